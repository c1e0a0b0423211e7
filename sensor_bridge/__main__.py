"""The `sensor_bridge` executable."""

from lab_common.startup import run


def main() -> None:
    run("sensor_bridge.node:SensorBridge")


if __name__ == "__main__":
    main()
