"""Geometry seen from above. Metres and radians; outlines are shapely polygons."""

import math
from collections.abc import Sequence

from shapely import Polygon

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]

_UNIT_CIRCLE = [(math.cos(math.tau * k / 24), math.sin(math.tau * k / 24)) for k in range(24)]


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def distance(a: Sequence[float], b: Sequence[float]) -> float:
    """Horizontal distance between two points."""
    return math.hypot(a[0] - b[0], a[1] - b[1])


def to_world(origin: Sequence[float], yaw: float, local: Sequence[float]) -> Vec2:
    """Where a point lies that is given in a frame at `origin`, turned by `yaw`."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return origin[0] + cos * local[0] - sin * local[1], origin[1] + sin * local[0] + cos * local[1]


def to_local(origin: Sequence[float], yaw: float, point: Sequence[float]) -> Vec2:
    """The inverse of `to_world`."""
    return to_world((0.0, 0.0), -yaw, (point[0] - origin[0], point[1] - origin[1]))


def rectangle(centre: Sequence[float], size: Sequence[float], yaw: float = 0.0) -> Polygon:
    """A rectangle of full extent `size`."""
    x, y = size[0] / 2, size[1] / 2
    return Polygon([to_world(centre, yaw, corner) for corner in ((x, y), (-x, y), (-x, -y), (x, -y))])


def ellipse(centre: Sequence[float], size: Sequence[float], yaw: float = 0.0) -> Polygon:
    """An ellipse of full extent `size`."""
    return Polygon([to_world(centre, yaw, (x * size[0] / 2, y * size[1] / 2)) for x, y in _UNIT_CIRCLE])
