"""Shortest paths round obstacles, seen from above. Metres, in any one frame."""

import heapq
from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import Point, Polygon
from shapely.geometry.base import BaseGeometry

from sayso_kinematics.planar import Vec2, distance, union

EVERYWHERE = shapely.box(-2000.0, -2000.0, 2000.0, 2000.0)
ROUNDING_M = 1e-5
"""A point this far outside the free space is taken to be on its rim."""
ARC_SEGMENTS = 3
"""Sides in a quarter circle. They cut a corner by 3.4% of the radius, which a caller's margin must cover."""


class FreeSpace:
    """Where a robot's centre may be. It falls into `parts`, between which there is no way."""

    def __init__(self, region: BaseGeometry) -> None:
        polygons = [part for part in shapely.get_parts(region) if isinstance(part, Polygon) and not part.is_empty]
        self.parts: list[Polygon] = polygons
        self._padded = [part.buffer(ROUNDING_M, join_style="mitre") for part in polygons]
        self._corners: dict[int, NDArray[np.float64]] = {}
        shapely.prepare(self._padded)

    @classmethod
    def for_disc(cls, obstacles: Sequence[Polygon], radius: float, within: BaseGeometry = EVERYWHERE) -> "FreeSpace":
        """For a round robot, or one that may turn anywhere. `within` bounds its centre."""
        grown = shapely.buffer(np.array(obstacles, dtype=object), radius, quad_segs=ARC_SEGMENTS)
        return cls(within.difference(union(grown)))

    def part_at(self, point: Sequence[float]) -> int | None:
        """The index of the part that holds a point. Two points with one index have a path between them."""
        hits = (index for index, part in enumerate(self._padded) if shapely.intersects_xy(part, point[0], point[1]))
        return next(hits, None)

    def holds(self, point: Sequence[float]) -> bool:
        return self.part_at(point) is not None

    def nearest(self, point: Sequence[float], part: int | None = None) -> Vec2 | None:
        """The closest free point, in any part or in the one given. None if there is no free space."""
        parts = self.parts if part is None else [self.parts[part]]
        if not parts:
            return None
        links = shapely.shortest_line(parts, Point(point[0], point[1]))
        x, y = links[shapely.length(links).argmin()].coords[0]
        return x, y

    def path(self, start: Sequence[float], goal: Sequence[float]) -> list[Vec2] | None:
        """The shortest path, with both its ends. None if an end isn't free, or there is no way between them."""
        part = self.part_at(start)
        if part is None or part != self.part_at(goal):
            return None
        first, last = (start[0], start[1]), (goal[0], goal[1])
        if self._padded[part].covers(shapely.LineString([first, last])):
            return [first, last]
        if part not in self._corners:
            self._corners[part] = _jutting_corners(self.parts[part])
        return _search(self._padded[part], self._corners[part], first, last)


def length(path: Sequence[Sequence[float]]) -> float:
    return sum(distance(a, b) for a, b in pairwise(path))


def hull(points: ArrayLike) -> BaseGeometry:
    """The convex outline of two or more points."""
    return cast(BaseGeometry, shapely.convex_hull(shapely.linestrings(np.asarray(points))))


def swept(shapes: Sequence[BaseGeometry], outline: Polygon) -> BaseGeometry:
    """All that a convex outline covers while its origin moves over each convex shape (their Minkowski sum)."""
    offsets = shapely.get_coordinates(outline)[:-1]
    sums = [(shapely.get_coordinates(shape)[:, None] + offsets).reshape(-1, 2) for shape in shapes]
    return union([hull(points) for points in sums])


def _jutting_corners(part: Polygon) -> NDArray[np.float64]:
    """The only corners that a shortest path bends at. A row is the corner, then the steps to its two neighbours."""
    oriented = shapely.orient_polygons(part)
    rows = []
    for ring in (oriented.exterior, *oriented.interiors):
        points = shapely.get_coordinates(ring)[:-1]
        back, ahead = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
        rows.append(np.stack([points, back, ahead], axis=1)[_cross(back, ahead) > 0])
    return np.concatenate(rows)


def _search(region: BaseGeometry, corners: NDArray[np.float64], start: Vec2, goal: Vec2) -> list[Vec2] | None:
    """A* over the lines of sight that graze corners. The start is node 0, and the goal node 1."""
    ends = np.array([[start, (0, 0), (0, 0)], [goal, (0, 0), (0, 0)]])
    points, back, ahead = np.concatenate([ends, corners]).transpose(1, 0, 2)
    to_go = np.hypot(*(points - goal).T)
    cost, parent = np.full(len(points), np.inf), np.zeros(len(points), dtype=int)
    cost[0], queue, closed = 0.0, [(0.0, 0)], set()
    while queue:
        _, node = heapq.heappop(queue)
        if node == 1:
            trail = [1]
            while trail[-1]:
                trail.append(parent[trail[-1]])
            return [(float(x), float(y)) for x, y in points[trail[::-1]]]
        if node in closed:
            continue
        closed.add(node)
        rays = points - points[node]
        via = cost[node] + np.hypot(*rays.T)
        worthwhile = (via < cost) & _grazes(rays, back, ahead) & _grazes(rays, back[node], ahead[node])
        others = np.flatnonzero(worthwhile)
        lines = shapely.linestrings(np.stack([points[others] - rays[others], points[others]], axis=1))
        for other in others[shapely.covers(region, lines)]:
            cost[other], parent[other] = via[other], node
            heapq.heappush(queue, (via[other] + to_go[other], other))
    return None


def _grazes(rays: NDArray[np.float64], back: NDArray[np.float64], ahead: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether both neighbours of a corner lie to one side of each ray through it."""
    return _cross(rays, back) * _cross(rays, ahead) >= -ROUNDING_M


def _cross(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
