"""The parts of the quadruped's solver. sayso_core.legged says what is possible; these choose what to do."""
