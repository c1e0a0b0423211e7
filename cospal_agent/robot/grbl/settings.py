"""The `grbl` parameters."""

import re

from pydantic import Field, field_validator

from lab_common.settings import Settings


class GrblSettings(Settings):
    port: str = Field(default="", description="The gantry's serial port, such as /dev/ttyUSB0. Required")
    baud: int = Field(default=115200, gt=0, description="Its baud rate")
    open_command: str = Field(default="M5", max_length=40, description="G-code that opens the gripper")
    close_command: str = Field(
        default="M3 S1000", max_length=40, description="G-code that closes the gripper"
    )
    grip_seconds: float = Field(
        default=0.5, ge=0.01, le=60, description="Time for the gripper to open or close, s"
    )

    @field_validator("open_command", "close_command")
    @classmethod
    def _only_switches(cls, command: str) -> str:
        if not re.fullmatch(r"( *(M0?[345789]|S[0-9]+(\.[0-9]+)?))+ *", command.upper()):
            raise ValueError("a gripper command is one line of M3, M4, M5, M7, M8, M9 and S words")
        return command.upper().strip()
