"""The reference is complete. `python -m test.front.test_reference` rewrites its page of commands."""

from copy import copy
from inspect import signature
from pathlib import Path

import pytest
import typer

from cospal_agent.robot.camera.settings import CameraSettings
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.running.settings import AgentSettings
from induction_lab.cli import app
from induction_lab.commands.recordings import read_options
from induction_lab.page.settings import PageSettings
from lab_common.settings import Settings
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.replay.script import ReplaySettings
from sensor_bridge.settings import BridgeSettings
from sensor_bridge.simulation.live import SimulatorSettings

DOCS = Path(__file__).parents[2] / "docs"
INTRODUCTION = """# Commands

Results go to standard output, and progress to standard error. Bad input gets one line that names the
file, the place and the cause, and exit status 2. `DATA` is a [recording](recordings.md), and `MODEL` a
[model file](models.md). Only `demo` and `locate` need ROS. This page follows `--help`.
Every command that reads `DATA` also takes the options for reading it that are listed under `inspect`.
`--json` prints one JSON object a line, `--report FILE.html` writes a [report](../reports.md), and the same
`--seed` gives the same result.
"""
SHARED = {"as_json", "report", "seed"}


def commands_page():
    """What many commands share stands once: the options of reading DATA, and those in the introduction."""
    reading = set(signature(read_options).parameters)
    page = INTRODUCTION
    for name, command in typer.main.get_command(app).commands.items():
        command, names = copy(command), {option.name for option in command.params}
        shared = SHARED | (reading if name != "inspect" and reading <= names else set())
        also = [f"`{option.opts[0]}`" for option in command.params if option.name in SHARED]
        command.params = [copy(option) for option in command.params if option.name not in shared]
        for option in command.params:
            option.hidden |= option.name in ("data", "model_file")
        context = typer.Context(command, info_name=name, terminal_width=110, help_option_names=[])
        page += f"\n## {name}\n\n```text\n{command.get_help(context)}\n```\n"
        page += f"\nAlso {', '.join(also)}.\n" * bool(also)
    return page


def fields(kind):
    for name, field in kind.model_fields.items():
        if isinstance(field.default, Settings):
            yield from fields(type(field.default))
        else:
            yield name, field


def test_the_page_of_commands_is_current():
    assert (DOCS / "reference" / "commands.md").read_text().split() == commands_page().split()


@pytest.mark.parametrize(
    "kind",
    [
        BridgeSettings,
        LearnerSettings,
        AgentSettings,
        CameraSettings,
        GazeboSettings,
        PageSettings,
        ReplaySettings,
        SimulatorSettings,
    ],
)
def test_every_parameter_is_described_and_in_the_manual(kind):
    manual = "".join(page.read_text() for page in DOCS.rglob("*.md"))
    for name, field in fields(kind):
        assert field.description, name
        assert f"`{name}`" in manual or f".{name}`" in manual, name


if __name__ == "__main__":
    (DOCS / "reference" / "commands.md").write_text(commands_page())
