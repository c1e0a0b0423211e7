# Every target sets up what it needs inside this folder. `make clean` removes it all.
PYTHON ?= python3
JAZZY_PYTHON ?= python3.12
VENV ?= .venv
BIN := $(VENV)/bin

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export GZ_IP := 127.0.0.1

# Over a sourced ROS, use its rclpy and the NumPy that it was built for. Otherwise rclpy comes from wheels.
ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
PINS ?= "numpy<2"
else
ROS_EXTRA := ros,
PINS ?= -c constraints.txt
endif

# Gazebo's environment has its own ROS, from the wheels, and must not see a sourced one.
CONDA ?= $(firstword $(shell which micromamba mamba conda 2>/dev/null))
WITHOUT_ROS := env -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH -u GZ_CONFIG_PATH
ACTIONS := $(CURDIR)/.gazebo/actions

.PHONY: demo test test-jazzy test-released lint gazebo test-gazebo clean

demo: $(VENV)/.run
	$(BIN)/induction-lab demo

test: $(VENV)/.test
	$(BIN)/python -m pytest -n 3 --dist worksteal

# The versions of Ubuntu 24.04, which Jazzy runs on.
test-jazzy:
	$(MAKE) test PYTHON=$(JAZZY_PYTHON) VENV=.venv-jazzy PINS=numpy==1.26.4

test-released: $(VENV)/.test
	$(BIN)/python -m pytest -m released test/front

lint: $(VENV)/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

gazebo: .gazebo/.ready
	$(WITHOUT_ROS) .gazebo/bin/python -m induction_lab.demo.gazebo config/gazebo.yaml config/turned_board.yaml

test-gazebo: $(ACTIONS)/.ready
	$(WITHOUT_ROS) PYTHONPATH=$(ACTIONS)/python LD_LIBRARY_PATH=$(ACTIONS)/lib \
		.gazebo/bin/python -m pytest -m gazebo test/arm

$(BIN)/python:
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)

$(VENV)/.run: setup.py constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PINS) --editable ".[$(ROS_EXTRA:,=)]"
	touch $@

$(VENV)/.test: setup.py constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PINS) --editable ".[$(ROS_EXTRA)test]"
	touch $@ $(VENV)/.run

.gazebo/.ready: environment.yml setup.py constraints.txt
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba, mamba or conda first))
	rm -rf .gazebo
	$(CONDA) env create --yes --quiet --prefix $(CURDIR)/.gazebo --file environment.yml
	$(WITHOUT_ROS) .gazebo/bin/python -m pip install --quiet -c constraints.txt --editable ".[ros,test]"
	touch $@

# control_msgs has no wheel, so the tests build the actions that they need.
$(ACTIONS)/.ready: .gazebo/.ready test/arm/build_control_msgs.py
	$(if $(shell which c++),,$(error The tests of the actions need a C++ compiler: install g++ first))
	$(WITHOUT_ROS) .gazebo/bin/python -m venv --clear $(ACTIONS)/generators
	$(WITHOUT_ROS) $(ACTIONS)/generators/bin/python test/arm/build_control_msgs.py $(ACTIONS)
	touch $@

clean:
	rm -rf $(VENV) .venv-jazzy .gazebo build dist *.egg-info
