"""Geometry of the YAM arm, shared by the checker, the solver, the drivers and the simulator."""
