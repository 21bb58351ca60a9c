"""Finds the objects near a point, without visiting each of the others."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np

from sayso_core.world import Thing, World
from sayso_kinematics.planar import Vec2, Vec3

HANDS_REACH_M = 0.75
"""A person's outstretched hands are within this distance of the body."""


class Crowd:
    """An index of a world that only gains objects. An STRtree would have to be built again for each of them."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._discs = np.empty((0, 3))

    def around(self, world: World, point: Vec2 | Vec3, distance: float = 0.0) -> list[Thing]:
        """Every object within that distance of the point, seen from above, and perhaps some others. In their order."""
        if new := list(islice(world.objects.values(), len(self._names), None)):
            self._names += [thing.name for thing in new]
            self._discs = np.vstack([self._discs, [(*thing.position[:2], radius_of(thing)) for thing in new]])
        x, y, radius = self._discs.T
        near = np.hypot(x - point[0], y - point[1]) <= radius + distance
        return [world.objects[self._names[index]] for index in np.flatnonzero(near)]

    def world_near(self, world: World, point: Vec2 | Vec3, distance: float = 0.0) -> World:
        """The world with only those objects."""
        return replace(world, objects={thing.name: thing for thing in self.around(world, point, distance)})


def radius_of(thing: Thing) -> float:
    """Of a disc that holds all of it."""
    return math.hypot(*thing.size[:2]) / 2 + (HANDS_REACH_M if thing.is_person else 0.0)
