"""Where things fit: a free spot on a surface, and whether two things are in the same place."""

import math
from collections.abc import Iterator
from dataclasses import replace

from shapely import STRtree

from sayso_core.errors import Infeasible
from sayso_core.world import SHELL_M, Thing, World
from sayso_kinematics import planar

OVERLAP_M = 0.003
"""Things may reach this far into each other, since people round their numbers."""
SPACINGS_M = (0.08, 0.03, 0.004)
"""The gaps tried between things that a scene puts on one surface, widest first."""
HAND_HEIGHT_M = 0.9


def place_on(world: World, thing: Thing, base: Thing) -> Thing:
    """The thing at a free spot on or in `base`, or in a person's hand. Raises Infeasible."""
    if base.is_person:
        height = base.bottom + HAND_HEIGHT_M + sum(other.size[2] for other in world.resting_on(base.name))
        x, y = planar.to_world(base.position, base.yaw, (base.size[0] / 2 + thing.size[0] / 2, 0.0))
        return replace(thing, position=(x, y, height + thing.size[2] / 2), at=base.name)
    height = base.bottom if base.shape == "zone" else base.surface
    neighbours = world.resting_on(base.name)
    for spacing in SPACINGS_M:
        for x, y in _spots(base, thing, spacing):
            placed = replace(thing, position=(x, y, height + thing.size[2] / 2), at=base.name)
            if all(placed.footprint.distance(other.footprint) >= spacing for other in neighbours):
                return placed
    raise Infeasible(f"there is no room left on {base.name!r}; give it a larger size, or give this a point")


def _spots(base: Thing, thing: Thing, spacing: float) -> Iterator[planar.Vec2]:
    """The middle, then a grid from the middle outwards on which the whole thing is over the base."""
    radius = math.hypot(*thing.size[:2]) / 2 if not thing.is_round else max(thing.size[:2]) / 2
    pitch = max(thing.size[:2]) + spacing + 1e-6
    columns, rows = (min(int(base.size[axis] / 2 / pitch), 40) for axis in (0, 1))
    grid = [(i * pitch, j * pitch) for i in range(-columns, columns + 1) for j in range(-rows, rows + 1)]
    for local in sorted(grid, key=lambda point: math.hypot(*point)):
        spot = planar.to_world(base.position, base.yaw, local)
        if local == (0, 0) or base.covers(spot, radius + SHELL_M):
            yield spot


def overlapping(world: World) -> Iterator[tuple[Thing, Thing]]:
    """Pairs that fill the same space. Two fixed things may, as walls do at a corner."""
    things = [thing for thing in world.objects.values() if thing.shape != "zone" and thing.at not in world.robots]
    if not things:
        return
    cores = [thing.footprint.buffer(-OVERLAP_M / 2) for thing in things]
    for i, j in zip(*STRtree(cores).query(cores, "intersects"), strict=True):
        first, second = things[i], things[j]
        if i < j and not (first.fixed and second.fixed) and not (_apart(first, second) or _apart(second, first)):
            if first.name not in world.supports(second.name) and second.name not in world.supports(first.name):
                yield first, second


def _apart(lower: Thing, upper: Thing) -> bool:
    under_a_table = upper.shape == "table" and lower.top < upper.top - 0.05
    return lower.top <= upper.bottom + OVERLAP_M or under_a_table
