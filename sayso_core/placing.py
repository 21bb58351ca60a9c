"""Where things fit: a free spot on a surface or in a person's hands, and whether two things are in the same place."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from sayso_core.errors import Infeasible
from sayso_core.world import RESTING_GAP_M, SHELL_M, Thing, World, bottom_of, is_fixed, is_person, radius_of, top_of
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

OVERLAP_M = 0.003
"""Things may reach this far into each other, since people round their numbers."""
SPACINGS_M = (0.08, 0.03, 0.004)
"""The gaps tried between things that a scene puts on one surface, widest first."""
MAX_GRID_STEPS = 40
_SPOTS_AT_FIRST = 16
_INSCRIBED = 0.98
"""A disc of this share of a thing's width lies inside its outline, even where that is a polygon for a circle."""
HANDS_SIZE_M = (0.28, 0.5, 0.02)
FOREARM_M = 0.15
HANDS_HEIGHT = 0.5
"""Where a person holds their hands out, as a share of their height."""
WITHIN_REACH_M = 0.3
"""A scene puts things no farther than this from an edge of the furniture at which one can stand."""
STANDING_ROOM_M = (0.3, 0.6)
"""An edge can be stood at if the floor is free at these distances from it."""

Edge = tuple[int, int]
"""An axis of a thing's frame, and a sign."""


def hands_of(person: Thing) -> Thing:
    """A person's outstretched hands, as a surface that has the person's name."""
    x, y = planar.to_world(person.position, person.yaw, (person.size[0] / 2 + FOREARM_M + HANDS_SIZE_M[0] / 2, 0.0))
    z = person.bottom + HANDS_HEIGHT * person.size[2]
    return Thing(person.name, "hands", (x, y, z), HANDS_SIZE_M, person.yaw, fixed=True, at=person.at)


def holder_of(world: World, thing: Thing) -> str:
    """The person on whose hands a thing lies, or an empty string."""
    for hands in map(hands_of, world.those(is_person)):
        if abs(thing.bottom - hands.top) <= RESTING_GAP_M and hands.covers(thing.position):
            return hands.name
    return ""


def surface_of(thing: Thing) -> Thing:
    """What is set down on when something goes to this thing: a person's hands, or else the thing itself."""
    return hands_of(thing) if thing.is_person else thing


def outline(thing: Thing) -> BaseGeometry:
    """The ground that a thing takes up, with a person's hands."""
    return thing.footprint.union(hands_of(thing).footprint).convex_hull if thing.is_person else thing.footprint


class Surfaces:
    """Finds spots on things, in a world that only gains objects: a search goes on from where the last like it ended."""

    def __init__(self) -> None:
        self._edges: dict[Hashable, list[Edge]] = {}
        self._searches: dict[Hashable, Iterator[Vec2]] = {}

    def place(self, world: World, thing: Thing, base: Thing) -> Thing:
        """The thing at a free spot on or in `base`, or in a person's hands. Raises Infeasible."""
        height = base.bottom if base.shape == "zone" else surface_of(base).surface
        thing = replace(thing, yaw=thing.yaw or (base.yaw if base.fixed else 0.0), at=base.name)
        is_furniture = base.fixed and not base.is_person and base.shape != "zone" and bool(world.rooms)
        on_base = world.on(base.name)
        for edges in (self._open_edges(world, base)[:1], []) if is_furniture else ([],):
            for spacing in SPACINGS_M:
                for x, y in self._untried(world, thing, base, spacing, edges):
                    placed = replace(thing, position=(x, y, height + thing.size[2] / 2))
                    near = world.index.pick(world.near((x, y), radius_of(thing) + spacing) & on_base)
                    if all(gap_is_at_least(placed, other, spacing) for other in near):
                        return placed
        raise Infeasible(f"there is no room left on {base.name!r}; give it a larger size, or give this a point")

    def _open_edges(self, world: World, base: Thing) -> list[Edge]:
        furnished = (base.name, np.count_nonzero(world.index.where(is_fixed)))
        if furnished not in self._edges:
            self._edges[furnished] = open_edges(world, base)
        return self._edges[furnished]

    def _untried(self, world: World, thing: Thing, base: Thing, spacing: float, edges: list[Edge]) -> Iterator[Vec2]:
        search = (base.name, thing.size, thing.shape, thing.yaw, spacing, *edges)
        if search not in self._searches:
            taken = STRtree([other.footprint for other in world.resting_on(base.name)])
            spots = _spots(surface_of(base), thing, spacing, edges)
            self._searches[search] = clear_of(taken, spots, _INSCRIBED * min(thing.size[:2]) / 2 + spacing)
        return self._searches[search]


def clear_of(taken: STRtree, spots: Iterable[Vec2], distance: float) -> Iterator[Vec2]:
    """The spots that are more than a distance from every shape, in their order."""
    remaining, count = iter(spots), _SPOTS_AT_FIRST
    while batch := list(islice(remaining, count)):
        count *= 2
        blocked = set(taken.query(shapely.points(batch), "dwithin", distance)[0].tolist())
        yield from (spot for index, spot in enumerate(batch) if index not in blocked)


def gap_is_at_least(first: Thing, second: Thing, gap: float) -> bool:
    """Whether two things are that far apart, seen from above."""
    apart = planar.distance(first.position, second.position) - gap
    if apart >= (math.hypot(*first.size[:2]) + math.hypot(*second.size[:2])) / 2:
        return True
    if apart < (min(first.size[:2]) + min(second.size[:2])) / 2:
        return False
    return first.footprint.distance(second.footprint) >= gap


def open_edges(world: World, furniture: Thing) -> list[Edge]:
    """The edges that one can stand at, the longest first."""
    room = world.rooms.get(world.ground_at(furniture.position))
    near = world.near(furniture.position, radius_of(furniture) + 2 * max(STANDING_ROOM_M))
    others = [
        t
        for t in world.index.pick(near & world.index.where(is_fixed))
        if t.shape != "zone" and t.name != furniture.name
    ]

    def is_open(axis: int, sign: int) -> bool:
        for distance in STANDING_ROOM_M:
            offset = sign * (furniture.size[axis] / 2 + distance)
            point = planar.to_world(furniture.position, furniture.yaw, (0.0, offset) if axis else (offset, 0.0))
            if (room and not room.covers(point)) or any(other.covers(point, -0.25) for other in others):
                return False
        return True

    axes = sorted((0, 1), key=lambda axis: furniture.size[axis])
    return [(axis, sign) for axis in axes for sign in ((-1, 1) if axis else (1, -1)) if is_open(axis, sign)]


def grid_from_middle(half: Sequence[float], pitch: float) -> tuple[Vec2, ...]:
    """Points `pitch` apart within these half extents, from the middle outwards."""
    columns, rows = (min(max(int(extent / pitch), 0), MAX_GRID_STEPS) for extent in half[:2])
    return _grid(columns, rows, pitch)


@lru_cache(maxsize=64)
def _grid(columns: int, rows: int, pitch: float) -> tuple[Vec2, ...]:
    grid = [(i * pitch, j * pitch) for i in range(-columns, columns + 1) for j in range(-rows, rows + 1)]
    return tuple(sorted(grid, key=lambda point: math.hypot(*point)))


def _spots(base: Thing, thing: Thing, spacing: float, edges: list[Edge]) -> Iterator[Vec2]:
    """Spots at which the whole thing is over the base, or else its middle. With `edges`, only those near the first."""
    radius = math.hypot(*thing.size[:2]) / 2 if not thing.is_round else max(thing.size[:2]) / 2
    pitch = max(thing.size[:2]) + spacing + 1e-6
    half = [extent / 2 for extent in base.size]
    start = [0.0, 0.0]
    for axis, sign in edges[:1]:
        half[axis] = min(half[axis], WITHIN_REACH_M / 2)
        start[axis] = sign * max(base.size[axis] / 2 - max(half[axis], radius + 2 * SHELL_M), 0.0)
        pitch /= 2
    for x, y in grid_from_middle(half, pitch):
        local = start[0] + x, start[1] + y
        spot = planar.to_world(base.position, base.yaw, local)
        if local == (0, 0) or base.covers(spot, radius + SHELL_M):
            yield spot


def overlapping(world: World) -> Iterator[tuple[Thing, Thing]]:
    """Pairs that fill the same space. Two fixed things may, as walls do at a corner."""
    bottoms, tops, fixed = world.index.column(bottom_of), world.index.column(top_of), world.index.where(is_fixed)
    for row, first in enumerate(world.objects.values()):
        level = (tops > first.bottom + OVERLAP_M) & (first.top > bottoms + OVERLAP_M)
        others = world.near(first.position, radius_of(first)) & level & ~(fixed & first.fixed)
        others[: row + 1] = False
        yield from ((first, second) for second in world.index.pick(others) if _collide(world, first, second))


def _collide(world: World, first: Thing, second: Thing) -> bool:
    if any(thing.shape == "zone" or thing.at in world.robots for thing in (first, second)):
        return False
    if _apart(first, second) or _apart(second, first) or gap_is_at_least(first, second, OVERLAP_M):
        return False
    if first.name in world.supports(second.name) or second.name in world.supports(first.name):
        return False
    return first.footprint.buffer(-OVERLAP_M / 2).intersects(second.footprint.buffer(-OVERLAP_M / 2))


def _apart(lower: Thing, upper: Thing) -> bool:
    under_a_table = upper.shape == "table" and lower.top < upper.top - 0.05
    return lower.top <= upper.bottom + OVERLAP_M or under_a_table
