"""Robot models, reach, inverse kinematics, collision and paths."""
