"""The import rules of docs/architecture.md."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import grimp
import networkx as nx
import pytest

CORES = ["sensor_bridge", "mdl_learner", "cospal_agent"]
PACKAGES = [*CORES, "lab_common", "induction_lab"]


@pytest.fixture(scope="module")
def imports():
    graph = grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)
    return [
        (module, other)
        for module in graph.modules
        for other in graph.find_modules_directly_imported_by(module)
    ]


def package(module):
    return module.partition(".")[0]


def is_ros(module):
    """A ROS library, or one of our modules that may use one."""
    if package(module) not in PACKAGES:
        return module == "rclpy" or module.endswith(("_msgs", "_srvs", "_interfaces"))
    return module.endswith((".node", "_node")) or "ros" in module.split(".")


def test_the_cores_meet_only_on_topics_and_nothing_imports_the_front_door(imports):
    assert ("induction_lab.cli", "lab_common.errors") in imports
    assert not [
        (module, other)
        for module, other in imports
        if package(module) != "induction_lab"
        and package(other) in {*PACKAGES} - {package(module), "lab_common"}
    ]


def test_no_module_imports_itself_by_way_of_others(imports):
    assert [group for group in nx.strongly_connected_components(nx.DiGraph(imports)) if len(group) > 1] == []


def test_only_node_modules_use_ros(imports):
    starters = {
        "lab_common.startup",
        "induction_lab.demo.story",
        "induction_lab.demo.gazebo.__main__",
        "induction_lab.commands.camera",
    }
    assert ("lab_common.node", "rclpy") in imports
    assert not [(m, other) for m, other in imports if is_ros(other) and not is_ros(m) and m not in starters]


def test_package_xml_names_every_ros_package_that_is_imported(imports):
    manifest = ElementTree.parse(Path(__file__).parents[2] / "package.xml")
    used = {other for _, other in imports if package(other) not in PACKAGES and is_ros(other)}
    assert "rclpy" in used
    assert not used - {entry.text for entry in manifest.findall("exec_depend")}


def test_numba_loads_beside_an_old_coverage(imports, tmp_path):
    assert [module for module, other in imports if other == "numba"] == ["lab_common.compiled"]
    (tmp_path / "coverage.py").write_text("types = None  # like 7.4.4, it has no types.Tracer")
    program = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import mdl_learner.paper.exact, coverage"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_command_line_starts_without_heavy_libraries():
    program = "import sys, induction_lab.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "pydantic", "rich", "networkx", "pandas", "rclpy", "yaml"} & set(loaded)
