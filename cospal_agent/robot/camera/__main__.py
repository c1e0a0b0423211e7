"""The `board_camera` executable."""

from lab_common.startup import run


def main() -> None:
    run("cospal_agent.robot.camera.node:BoardCamera")


if __name__ == "__main__":
    main()
