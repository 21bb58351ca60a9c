"""Many spots at once, seen from above, and which of them are worth a closer look. World frame, metres."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import STRtree

from sayso_core.index import Mask
from sayso_core.manipulation.station import Station, working_span
from sayso_core.world import Thing, World, centre_of
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

Spots = NDArray[np.float64]
"""One row of x and y for each."""
_HAIR_M = 1e-9


def spots_round(centre: Vec2 | Vec3, radius: float) -> Iterator[Vec2]:
    """Points within `radius` of a centre, nearest first, and closer together the nearer they are."""
    return ((x, y) for x, y in ring_array(centre, radius).tolist())


def ring_array(centre: Vec2 | Vec3, radius: float) -> Spots:
    """The same as an array."""
    distances, offsets = _rings()
    return np.asarray(offsets[: distances.searchsorted(radius, "right")] + centre[:2])


def covered(thing: Thing, spots: Spots, margin: float) -> Mask:
    """`Thing.covers` for each spot."""
    x, y = in_frame(spots[:, 0] - thing.position[0], spots[:, 1] - thing.position[1], thing.yaw)
    half_x, half_y = thing.size[0] / 2 - margin, thing.size[1] / 2 - margin
    if min(half_x, half_y) <= 0:
        return np.zeros(len(spots), bool)
    return (x / half_x) ** 2 + (y / half_y) ** 2 <= 1 if thing.is_round else (abs(x) <= half_x) & (abs(y) <= half_y)


def apart(spots: Spots, point: Vec2 | Vec3) -> NDArray[np.float64]:
    """How far each spot is from a point."""
    return np.hypot(spots[:, 0] - point[0], spots[:, 1] - point[1])


def plainly_taken(world: World, things: Mask, spots: Spots, distance: float) -> Mask:
    """Whether each spot is within a distance of the largest disc that fits in one of these things."""
    centres, radii = world.index.column(centre_of, complex)[things], world.index.column(_inner_radius)[things]
    tree = STRtree(np.asarray(shapely.points(spots)))
    _, rows = tree.query(shapely.points(centres.real, centres.imag), "dwithin", radii + distance - _HAIR_M)
    taken = np.zeros(len(spots), bool)
    taken[rows] = True
    return taken


def at_arms_length(station: Station, spots: Spots, height: float, headroom: float, slack: float) -> Mask:
    """Whether each spot is within `slack` of a distance from the base at which the hand can point straight down."""
    nearest, farthest = working_span(height - station.base.z, headroom)
    radii = apart(spots, station.base[:2])
    return (radii >= nearest - slack) & (radii <= farthest + slack)


def in_frame(x: Spots, y: Spots, yaw: Spots | float) -> tuple[Spots, Spots]:
    """Offsets along and across a heading."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    return cos * x + sin * y, cos * y - sin * x


def _inner_radius(thing: Thing) -> float:
    return min(thing.size[:2]) / 2


@cache
def _rings() -> tuple[NDArray[np.float64], Spots]:
    points, distance = [(0.0, 0.0, 0.0)], 0.0
    while distance < 1.0:
        step = min(max(0.006, distance / 6), 0.03)
        distance += step
        count = round(math.tau * distance / step)
        points += [(distance, *planar.to_world((0, 0), math.tau * k / count, (distance, 0))) for k in range(count)]
    table = np.array(points)
    return table[:, 0].copy(), table[:, 1:].copy()
