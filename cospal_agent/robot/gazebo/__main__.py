"""The `gazebo_bridge` executable."""

from lab_common.startup import run


def main() -> None:
    run("cospal_agent.robot.gazebo.node:GazeboBridge")


if __name__ == "__main__":
    main()
