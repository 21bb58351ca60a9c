"""How near the two arms of a pair come to each other, seen from above.

An arm lies along the line from its base to its grasp point, so a move sweeps a fan of triangles round the base.
Heights are ignored: one arm never passes over the other.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from sayso_kinematics.planar import Vec2, distance_to_segment
from sayso_kinematics.yam.rig import rig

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


def _apart(a: Vec2, b: Vec2, c: Vec2, d: Vec2) -> float:
    if _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0:
        return 0.0
    ends = (a, c, d), (b, c, d), (c, a, b), (d, a, b)
    return min(distance_to_segment(*end) for end in ends)


def _turn(a: Vec2, b: Vec2, c: Vec2) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
