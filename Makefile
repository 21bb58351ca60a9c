VENV := $(CURDIR)/.venv

.PHONY: interfaces

# After a change under interfaces/: rebuilds only what changed, into the existing environment.
interfaces:
	@mkdir -p build/interfaces
	@PATH="$(VENV)/bin:$$PATH" AMENT_PREFIX_PATH="$(VENV)" CMAKE_PREFIX_PATH="$(VENV)" flock build/interfaces sh -c '\
		{ test -f build/interfaces/build.ninja || cmake -S . -B build/interfaces -G Ninja -Wno-dev -DSAYSO_PIP=ON \
			-DCMAKE_INSTALL_PREFIX="$(VENV)" -DCMAKE_SKIP_RPATH=ON -DPython3_EXECUTABLE="$(VENV)/bin/python"; } \
		&& ninja -C build/interfaces install' >build/interfaces.log 2>&1 || { tail -n 30 build/interfaces.log; false; }
