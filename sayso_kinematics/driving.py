"""Where the carrier's base may be on a map of boxes, for the checker and the driver alike. World frame, metres."""

from collections.abc import Sequence
from functools import lru_cache

from shapely import Polygon

from sayso_kinematics import planar
from sayso_kinematics.carrier import carrier
from sayso_kinematics.paths import FreeSpace
from sayso_kinematics.planar import Vec2

Box = tuple[float, float, float, float, float]
"""A rectangle: x, y, length, width and yaw."""

PARKING_MARGIN_M = 0.025
"""Plans keep this much more clearance than the least, for the error in parking and in following a path."""
ESCAPE_M = 0.3
"""A robot that stands too near something may drive this far to get clear of it."""


@lru_cache(maxsize=4096)
def box_outline(box: Box) -> Polygon:
    return planar.rectangle(box[:2], box[2:4], box[4])


@lru_cache(maxsize=16)
def free_space(boxes: tuple[Box, ...], clearance: float | None = None) -> FreeSpace:
    """Where the base's axis is `clearance` from every box; by default, where a plan may send it."""
    radius = clearance or carrier().body.clearance + PARKING_MARGIN_M
    return FreeSpace.for_disc([box_outline(box) for box in boxes], radius)


def way_out(space: FreeSpace, position: Sequence[float]) -> Vec2 | None:
    """The position itself if it is free, or else a free point close by."""
    if space.holds(position):
        return position[0], position[1]
    nearest = space.nearest(position)
    return nearest if nearest and planar.distance(nearest, position) <= ESCAPE_M else None


def find_path(boxes: tuple[Box, ...], start: Sequence[float], goal: Sequence[float]) -> list[Vec2] | None:
    """A path that keeps a comfortable distance from everything between its ends, or failing that a safe one."""
    safe = free_space(boxes)
    for space in (free_space(boxes, carrier().drive.comfortable_clearance), safe):
        first, last = way_out(space, start), way_out(space, goal)
        if first and last and (middle := space.path(first, last)):
            return list(dict.fromkeys([(start[0], start[1]), *middle, (goal[0], goal[1])]))
    return None
