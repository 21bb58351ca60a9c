"""Turns names into waypoints for one YAM arm on any upright base: grasps, placements and the routes between."""
