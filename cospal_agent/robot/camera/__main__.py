"""The `board_camera` executable."""

import os

from lab_common.startup import run


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and threads only slow them
    run("cospal_agent.robot.camera.node:BoardCamera")


if __name__ == "__main__":
    main()
