from glob import glob

from setuptools import find_packages, setup

NAME = "induction_lab"
PACKAGES = ["cospal_agent", "induction_lab", "lab_common", "mdl_learner", "sensor_bridge"]

setup(
    name=NAME,
    version="0.1.0",
    description="Learn robot behaviours as automata, and a shape sorter's rules as logic, on ROS 2",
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
        "mcap>=1.2",
        "networkx>=2.8",
        "numba>=0.59",
        "numpy>=1.26",
        "pydantic>=2.7",
        "pyserial>=3.5",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.11",
        "typer>=0.16",
    ],
    entry_points={
        "console_scripts": [
            "induction-lab = induction_lab.cli:main",
            "sensor_bridge = sensor_bridge.__main__:main",
            "mdl_learner = mdl_learner.__main__:main",
            "cospal_agent = cospal_agent.__main__:main",
        ]
    },
)
