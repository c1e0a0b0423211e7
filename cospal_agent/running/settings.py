"""The parameters of the cospal_agent node."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cospal_agent.games.choice import ON_THE_TABLE
from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.robot.settings import PhysicalSettings


class AgentSettings(PhysicalSettings):
    strategy: Literal["curious", "bootstrap", "passive"] = Field(
        default="curious", description="How to choose moves"
    )
    world: Literal["grid", "ros2_control", "grbl"] = Field(
        default="grid", description="What the agent acts on"
    )
    game: str = Field(
        default="sorter", description="sorter, hanoi, stacking, DOMAIN.pddl, FILE.py:CLASS or MODULE:CLASS"
    )
    problem: str = Field(default="", description="Path of the problem, if the game is a PDDL domain")
    goal: str = Field(default="", description="Facts to reach in place of the game's goal: on a b; on b c")
    turning: bool | None = Field(
        default=None,
        description="Whether the sorter's pieces may be turned. By default as in the log, or true",
    )
    board: str = Field(
        default="", description="Path of the board's YAML. Without one the grid deals random boards"
    )
    modes: str = Field(default="", description="Path of a file of Progol modes to use instead of the paper's")
    log: str = Field(default="", description="Path of the trial log. By default there is one for each world")
    seed: int = Field(
        default=0, ge=0, lt=2**32, description="Seeds the choice of moves, and the grid's boards"
    )
    autostart: bool = Field(default=False, description="Explore without waiting for start. For the grid only")
    rate: float = Field(default=20.0, ge=0, description="Most attempts a second in the grid; 0 for no limit")
    max_attempts: int = Field(
        default=0, ge=0, description="Most attempts for one call of start; 0 for no limit"
    )
    grbl: GrblSettings = GrblSettings()

    @property
    def hardware(self) -> bool:
        return self.world != "grid"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.hardware and not self.board:
            raise ValueError(f"the world {self.world} needs board, the path of the board's YAML")
        if self.game not in ON_THE_TABLE and (self.hardware or self.board):
            raise ValueError(f"world and board are for the games on the table: {', '.join(ON_THE_TABLE)}")
        if self.game in ON_THE_TABLE and self.problem:
            raise ValueError("problem is for a game that is a PDDL domain")
        if self.world == "grbl" and not self.grbl.port:
            raise ValueError("the world grbl needs grbl.port, such as /dev/ttyUSB0")
        return self
