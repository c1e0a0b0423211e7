"""What the launch files share. It runs in `ros2 launch`'s own Python, so it imports nothing but launch."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

PACKAGE = "induction_lab"

Arguments = Mapping[str, tuple[str, str]]  # name: (default, description)


def config(name: str) -> str:
    return str(get_package_share_path(PACKAGE) / "config" / name)


class Lab:
    """The values of the launch arguments, and nodes that are made from them."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values

    def flag(self, name: str) -> bool:
        return self.choice(name, ("true", "false")) == "true"

    def choice(self, name: str, choices: Sequence[str]) -> str:
        if self.values[name].lower() not in choices:
            raise ValueError(f"{name}:={self.values[name]} must be one of {', '.join(choices)}")
        return self.values[name].lower()

    def file(self, name: str) -> str:
        """A parameter file. launch_ros would only warn of a missing one, and start with the defaults."""
        path = Path(self.values[name]).expanduser()
        if not path.is_file():
            raise ValueError(f"{name}:={path} is not a file")
        return str(path)

    def node(self, executable: str, files: Sequence[str], given: Mapping[str, str], **options: Any) -> Node:
        """A node with its parameter files, overridden by those of `given` that are not empty."""
        # As text, which the node checks and converts: YAML would read a token such as 1e5 as a number.
        overrides = {name: ParameterValue(value, value_type=str) for name, value in given.items() if value}
        return Node(
            package=PACKAGE,
            executable=executable,
            namespace=self.values["namespace"] or None,
            parameters=[*files, *([overrides] if overrides else [])],
            output="screen",
            **options,
        )

    def learner(self, **defaults: str) -> Node:
        given = {name: self.values[name] or defaults.get(name, "") for name in ("room", "model", "windows")}
        return self.node("mdl_learner", [self.file("learner_config")], given)

    def page(self) -> list[Node]:
        given = {"port": self.values["page_port"]}
        return [self.node("lab_page", [self.file("page_config")], given)] if self.flag("page") else []


def describe_launch(arguments: Arguments, nodes: Callable[[Lab], list[Node]]) -> LaunchDescription:
    """A launch description with the common arguments and `arguments`, that starts `nodes`."""
    arguments = {
        **arguments,
        "namespace": ("", "A ROS namespace, for a second room."),
        "room": ("", "A room's YAML file, for another size, grid or set of robots."),
        "model": ("", "The model file that the learner loads, and that Learn saves to."),
        "windows": ("", "The file in which the learner stores labelled windows."),
        "learner_config": (config("mdl_learner.yaml"), "The learner's parameter file."),
        "page": ("true", "Whether to serve the live page."),
        "page_port": ("", "The live page's port."),
        "page_config": (config("lab_page.yaml"), "The live page's parameter file."),
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    start = OpaqueFunction(function=lambda context: nodes(Lab(context.launch_configurations)))
    return LaunchDescription([*declarations, start])
