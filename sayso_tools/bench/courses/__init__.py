"""Random layouts for the quadruped. Each is solvable or not by construction: none of them asks the solver."""
