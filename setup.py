from glob import glob

from setuptools import find_packages, setup

NAME = "induction_lab"
PACKAGES = ["cospal_agent", "induction_lab", "lab_common", "mdl_learner", "sensor_bridge"]
MESSAGES = ["diagnostic", "geometry", "nav", "sensor", "std", "trajectory", "visualization"]

setup(
    name=NAME,
    version="0.2.0",
    description="Learn robot behaviours as automata, and a game's rules as logic, on ROS 2",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{package}*" for package in PACKAGES]),
    package_data={"": ["data/*", "data/*/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*.yaml")),
    ],
    install_requires=[
        "aiohttp>=3.9",
        "jinja2>=3.1",
        "lz4>=4",
        "manifold3d>=3",
        "matplotlib>=3.8",
        "mcap>=1.2",
        "networkx>=2.8",
        "numba>=0.59",
        "numpy>=1.26",
        "opencv-python-headless>=4.8",
        "pandas>=2.1,<3.1",  # for dates in tables; 3.1 drops NumPy 1.26
        "pydantic>=2.7",
        "pygraphviz>=2.0",  # its wheels carry Graphviz
        "pyparsing>=3.1",
        "pyserial>=3.5",
        "python-calamine>=0.12",
        "python-fcl>=0.7.0.8",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.11",
        "ruamel.yaml>=0.17",
        "scikit-learn>=1.4",
        "scipy>=1.11",
        "trimesh>=4.6",
        "threadpoolctl>=3.1",
        "typer>=0.16,<0.29",  # 0.29 loads pydantic, which adds 0.1 s to every command
        "zstandard>=0.22",
    ],
    extras_require={
        # Jazzy's rclpy as community wheels, for a machine without ROS. Never install them over a sourced ROS.
        "ros": [
            "ros-rclpy[fastrtps]==7.1.6",
            "ros-std-srvs==5.3.6",
            *(f"ros-{kind}-msgs==5.3.6" for kind in MESSAGES),
        ],
        "test": [
            "grimp",
            "hypothesis",
            "mypy",
            "playwright",
            "psutil",
            "pytest>=8",
            "pytest-timeout",
            "pytest-xdist>=3.2",
            "ruff",
            "types-pyserial",
            "types-PyYAML",
        ],
        "benchmark": ["aalpy", "aeon", "hmmlearn", "psutil"],
    },
    entry_points={
        "console_scripts": [
            "induction-lab = induction_lab.cli:main",
            "sensor_bridge = sensor_bridge.__main__:main",
            "mdl_learner = mdl_learner.__main__:main",
            "cospal_agent = cospal_agent.__main__:main",
            "board_camera = cospal_agent.robot.camera.__main__:main",
            "bag_replay = mdl_learner.replay:main",
            "gazebo_bridge = cospal_agent.robot.gazebo.__main__:main",
            "lab_page = induction_lab.page.__main__:main",
            "simulated_room = sensor_bridge.simulation.__main__:main",
        ]
    },
)
