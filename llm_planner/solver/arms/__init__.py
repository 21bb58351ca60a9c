"""The parts of the solver for a pair of arms."""
