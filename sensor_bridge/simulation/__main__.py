"""The `simulated_room` executable."""

from lab_common.startup import run


def main() -> None:
    run("sensor_bridge.simulation.node:SimulatedRoomNode")


if __name__ == "__main__":
    main()
