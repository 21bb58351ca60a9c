"""Geometry seen from above. Metres and radians; outlines are shapely polygons."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]

GRID_M = 1e-7
_UNIT_CIRCLE = [(math.cos(math.tau * k / 24), math.sin(math.tau * k / 24)) for k in range(24)]


class Mount(NamedTuple):
    """An upright frame in the world, such as an arm's base: its origin (m) and heading (rad)."""

    x: float
    y: float
    z: float
    yaw: float

    def to_world(self, point: Vec3) -> Vec3:
        return *to_world(self, self.yaw, point), self.z + point[2]

    def to_local(self, point: Vec3) -> Vec3:
        return *to_local(self, self.yaw, point), point[2] - self.z


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def distance(a: Sequence[float], b: Sequence[float]) -> float:
    """Horizontal distance between two points."""
    return math.hypot(a[0] - b[0], a[1] - b[1])


def bearing(start: Sequence[float], end: Sequence[float]) -> float:
    """The heading from one point to another."""
    return math.atan2(end[1] - start[1], end[0] - start[0])


def between(start: Sequence[float], end: Sequence[float], share: float) -> Vec2:
    """The point that share of the way along a straight line."""
    return float(start[0] + (end[0] - start[0]) * share), float(start[1] + (end[1] - start[1]) * share)


def distance_to_segment(point: Vec2, a: Vec2, b: Vec2) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1.0)
    return math.dist(point, between(a, b, min(max(along, 0.0), 1.0)))


def to_world(origin: Sequence[float], yaw: float, local: Sequence[float]) -> Vec2:
    """Where a point lies that is given in a frame at `origin`, turned by `yaw`."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return origin[0] + cos * local[0] - sin * local[1], origin[1] + sin * local[0] + cos * local[1]


def to_local(origin: Sequence[float], yaw: float, point: Sequence[float]) -> Vec2:
    """The inverse of `to_world`."""
    cos, sin, x, y = math.cos(yaw), math.sin(yaw), point[0] - origin[0], point[1] - origin[1]
    return cos * x + sin * y, cos * y - sin * x


def rectangle(centre: Sequence[float], size: Sequence[float], yaw: float = 0.0) -> Polygon:
    """A rectangle of full extent `size`."""
    x, y = size[0] / 2, size[1] / 2
    return Polygon([to_world(centre, yaw, corner) for corner in ((x, y), (-x, y), (-x, -y), (x, -y))])


def union(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    """All that the shapes cover. It is snapped to a grid: in floating point, GEOS can fail on edges that lie flush."""
    return shapely.union_all(list(shapes), grid_size=GRID_M)


def ellipse(centre: Sequence[float], size: Sequence[float], yaw: float = 0.0) -> Polygon:
    """An ellipse of full extent `size`."""
    return Polygon([to_world(centre, yaw, (x * size[0] / 2, y * size[1] / 2)) for x, y in _UNIT_CIRCLE])
