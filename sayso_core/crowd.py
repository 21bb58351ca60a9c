"""Finds the objects near a point, without visiting each of the others."""

from dataclasses import replace

from sayso_core.world import World
from sayso_kinematics.planar import Vec2, Vec3


class Crowd:
    def world_near(self, world: World, point: Vec2 | Vec3, distance: float = 0.0) -> World:
        """The world with only the objects that are `near` a point."""
        return replace(world, objects={thing.name: thing for thing in world.around(point, distance)})
