"""How near the two arms of a pair come to each other, seen from above.

An arm lies along the line from its base to its grasp point, so a move sweeps a fan of triangles round the base.
Heights are ignored: one arm never passes over the other.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sayso_kinematics.yam.rig import rig

XY = tuple[float, float]
_ROUNDING = 1e-9


class Sweep:
    """The ground that one arm covers while its grasp point passes through points given in its own base frame."""

    def __init__(self, side: str, points: Iterable[Sequence[float]]) -> None:
        base = 0.0, rig().base_y(side)
        path = [(point[0], point[1] + base[1]) for point in points]
        self._edges = [(base, point) for point in dict.fromkeys(path)] + [(a, b) for a, b in pairwise(path) if a != b]
        ys = [base[1], *(y for _, y in path)]
        self._low, self._high = min(ys), max(ys)

    def meets(self, other: "Sweep", margin: float = 0.0) -> bool:
        """Whether the two come within the rig's arm clearance, plus `margin` (m), of each other."""
        clearance = rig().arm_clearance + margin
        if max(self._low - other._high, other._low - self._high) >= clearance:
            return False
        return any(_apart(*mine, *theirs) < clearance for mine in self._edges for theirs in other._edges)

    def closes_in_on(self, other: "Sweep", margin: float = 0.0) -> bool:
        """Like `meets`, except that arms which start too close together may still draw apart."""
        at_first = _apart(*self._edges[0], *other._edges[0])
        return self.meets(other, min(margin, at_first - rig().arm_clearance - _ROUNDING))


def nearest_on_segment(point: XY, a: XY, b: XY) -> XY:
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1.0)
    share = min(max(along, 0.0), 1.0)
    return a[0] + share * dx, a[1] + share * dy


def distance_to_segment(point: XY, a: XY, b: XY) -> float:
    return math.dist(point, nearest_on_segment(point, a, b))


def _apart(a: XY, b: XY, c: XY, d: XY) -> float:
    if _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0:
        return 0.0
    ends = (a, c, d), (b, c, d), (c, a, b), (d, a, b)
    return min(distance_to_segment(*end) for end in ends)


def _turn(a: XY, b: XY, c: XY) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
