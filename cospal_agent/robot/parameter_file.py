"""The agent's ROS parameter file, for the camera and the commands that must agree with the agent."""

import io
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ConfigDict
from ruamel.yaml import YAML, CommentedSeq

from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.robot.settings import PhysicalSettings
from lab_common.errors import InputError
from lab_common.files import write_atomically
from lab_common.settings import load_yaml, validated

PARAMETERS = "ros__parameters"


class RobotParameters(PhysicalSettings):
    """Those of the agent's parameters that describe its hardware."""

    model_config = ConfigDict(extra="ignore")

    world: str = "grid"
    board: str = ""
    grbl: GrblSettings = GrblSettings()


def read_parameters(path: Path) -> RobotParameters:
    values: dict[str, Any] = {}
    for section in _agent_sections(load_yaml(path, dict[str, Any]), path):
        _merge(values, section)
    return validated(RobotParameters, values, path)


def write_board_pose(path: Path, pose: Sequence[float]) -> None:
    """Set motion.board_pose, and keep the rest of the file, with its comments."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.allow_duplicate_keys, yaml.width = True, True, 1000
    yaml.indent(sequence=4, offset=2)
    document, numbers = yaml.load(path), CommentedSeq(pose)
    numbers.fa.set_flow_style()
    section = _agent_sections(document, path)[-1]
    if isinstance(section.get("motion"), dict) and "motion.board_pose" not in section:
        section["motion"]["board_pose"] = numbers
    else:
        section["motion.board_pose"] = numbers
    yaml.dump(document, text := io.StringIO())
    write_atomically(path, text.getvalue())


def _agent_sections(document: dict[str, Any], path: Path) -> list[dict[str, Any]]:
    """The sections that apply to the agent. Later ones override earlier ones."""
    sections = _sections(document)
    if not sections:
        raise InputError(f"{path}: no {PARAMETERS} for cospal_agent; see config/ur5e.yaml")
    return sections


def _sections(document: dict[str, Any]) -> list[dict[str, Any]]:
    sections = []
    for name, entry in document.items():
        if isinstance(entry, dict) and PARAMETERS not in entry:  # a namespace
            sections += _sections(entry)
        elif isinstance(entry, dict) and str(name).rpartition("/")[2] in ("cospal_agent", "*", "**"):
            sections += [entry[PARAMETERS]] if isinstance(entry[PARAMETERS], dict) else []
    return sections


def _merge(values: dict[str, Any], section: dict[str, Any]) -> None:
    """ROS takes `table.pitch: 1` to mean `table: {pitch: 1}`."""
    for name, value in section.items():
        group, *inner = str(name).split(".")
        value = reduce(lambda nested, key: {key: nested}, reversed(inner), value)
        if isinstance(value, dict) and isinstance(values.setdefault(group, {}), dict):
            _merge(values[group], value)
        elif value is not None:  # a group that holds only comments
            values[group] = value
