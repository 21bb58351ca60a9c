"""Sifts many spots on the table at once, by reach and by their distance from things. World frame, metres."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_core.manipulation import clearance
from sayso_core.manipulation.sieve import Spots, in_frame
from sayso_core.manipulation.station import Station, working_span
from sayso_core.world import SHELL_M, Thing, World
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.yam.rig import rig


def headroom() -> float:
    """What the skills need above a spot, and half as much again, since a thing never lands exactly on it."""
    return 1.5 * rig().grasp.approach_height


def within_reach(station: Station, spot: Vec2 | Vec3, height: float) -> bool:
    return station.works_over((spot[0], spot[1], height), headroom())


def reached(station: Station, spots: Spots, height: float) -> NDArray[np.bool_]:
    """`within_reach` for each spot."""
    x, y = in_frame(spots[:, 0] - station.base.x, spots[:, 1] - station.base.y, station.base.yaw)
    limits = (*station.box[:2], working_span(height - station.base.z, headroom()))
    within = [
        (low <= value) & (value <= high) for value, (low, high) in zip((x, y, np.hypot(x, y)), limits, strict=True)
    ]
    return np.asarray(np.all(within, axis=0))


def standing(world: World, station: Station, ignore: Collection[str]) -> list[Thing]:
    """What stands on the table, anywhere that a pair works."""
    near = clearance.obstacles(world, station, station.base, rig().workspace.x[1] + rig().base_separation)
    return [thing for thing in near if thing.name not in ignore and thing.top > station.base.z + SHELL_M / 2]


def distances(spots: Spots, things: Sequence[Thing]) -> NDArray[np.float64]:
    """For each spot (row), how far it is from each thing's outline (column): negative inside it."""
    x, y, yaw, half_x, half_y, circular = np.array([clearance.outline(thing) for thing in things]).reshape(-1, 6).T
    along, across = in_frame(spots[:, :1] - x, spots[:, 1:] - y, yaw)
    beyond_x, beyond_y = np.abs(along) - half_x, np.abs(across) - half_y
    outside = np.sqrt(np.maximum(beyond_x, 0) ** 2 + np.maximum(beyond_y, 0) ** 2)
    from_rectangle = outside + np.minimum(np.maximum(beyond_x, beyond_y), 0)
    return np.asarray(np.where(circular, np.sqrt(along**2 + across**2) - half_x, from_rectangle))


def away_from(spots: Spots, points: Sequence[Vec3], distance: float) -> Spots:
    """The spots that are more than a distance from all of these points."""
    x, y, _ = np.array(points).T
    far: Spots = spots[((spots[:, :1] - x) ** 2 + (spots[:, 1:] - y) ** 2 > distance**2).all(axis=1)]
    return far
