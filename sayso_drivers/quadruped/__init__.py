"""A quadruped that trots, climbs, pushes and rears on its twelve motors."""
