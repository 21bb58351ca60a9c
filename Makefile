# ROS's wheels and ONNX Runtime have no build for a later Python.
PYTHON ?= python$(shell cat .python-version)
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
DEVELOPING := $(VENV)/.developing
REQUIREMENTS := requirements.txt requirements-ros.txt requirements-build.txt
INTERFACES := $(wildcard interfaces/*/*)
# The console serves one file of this wheel, three.js, which needs none of its 33 dependencies.
ONE_FILE := nicegui
PIP_INSTALL := $(BIN)/pip install --no-compile --no-warn-conflicts
# On every core, where pip would use one. As pip does, it passes over files that aren't meant to be compiled.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x /tests/ $(VENV)/lib action_executor llm_planner sayso_* || true

# The environment has its own ROS, which must not meet a sourced one.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH RMW_IMPLEMENTATION
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: install demo test lint interfaces

install: $(INSTALLED)
	@echo "Installed .venv/bin/sayso. Models download when first needed, or now with: .venv/bin/sayso setup"

demo: $(INSTALLED)
	$(BIN)/sayso demo

# The tests of the YAM hardware body are skipped unless i2rt is installed, or I2RT names a folder that has it.
test: $(DEVELOPING)
	$(if $(I2RT),PYTHONPATH="$(I2RT)") $(BIN)/pytest

lint: $(DEVELOPING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): .python-version $(REQUIREMENTS) setup.py setup.cfg CMakeLists.txt $(INTERFACES)
	@PYTHON=$(PYTHON) scripts/prerequisites
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	grep -hv ^$(ONE_FILE) $(REQUIREMENTS) >$(VENV)/requirements.txt
	$(PIP_INSTALL) -r $(VENV)/requirements.txt
	$(PIP_INSTALL) --no-deps $$(grep -o '^$(ONE_FILE)==[^ ]*' requirements.txt)
	PATH="$(BIN):$$PATH" $(PIP_INSTALL) --no-build-isolation --no-deps --editable .
	$(COMPILE)
	cd / && $(BIN)/python -c "import sayso.action"
	touch $@

$(DEVELOPING): $(INSTALLED) requirements-dev.txt
	$(PIP_INSTALL) -r requirements-dev.txt
	$(COMPILE)
	touch $@

# After a change under interfaces/: rebuilds only what changed, into the existing environment.
interfaces:
	@mkdir -p build/interfaces
	@PATH="$(BIN):$$PATH" AMENT_PREFIX_PATH="$(VENV)" CMAKE_PREFIX_PATH="$(VENV)" flock build/interfaces sh -c '\
		{ test -f build/interfaces/build.ninja || cmake -S . -B build/interfaces -G Ninja -DSAYSO_PIP=ON \
			-DCMAKE_INSTALL_PREFIX="$(VENV)" -DCMAKE_SKIP_RPATH=ON -DPython3_EXECUTABLE="$(BIN)/python"; } \
		&& ninja -C build/interfaces install' >build/interfaces.log 2>&1 || { tail -n 30 build/interfaces.log; false; }
