"""The edges at which the quadruped can get from one level to another."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sayso_core.legged.level import SLOT_M, Level
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain, same_level
from sayso_core.primitives.quadruped import Climb
from sayso_core.world import Thing
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import Stance

LONG_EDGE_M = 1.0
"""On a stretch of edge with more play than this, crossings are offered along it, and not only in its middle."""
MAX_PER_STRETCH = 5


class Face(NamedTuple):
    """One side of a thing. `middle` lies on it, and heads into the thing."""

    middle: Stance
    width: float
    depth: float

    def local(self, shape: BaseGeometry) -> list[Vec2]:
        """How far each corner of a shape lies beyond the face, and to the left of its middle."""
        return [planar.to_local(self.middle, self.middle.heading, xy) for xy in shapely.get_coordinates(shape).tolist()]


class Crossing(NamedTuple):
    """One climb, with where it begins and ends, and the name of the surface that it ends on."""

    start: Spot
    end: Spot
    onto: str
    climb: Climb


def faces(thing: Thing) -> list[Face]:
    found = []
    for quarter in range(4):
        depth, width = thing.size[quarter % 2], thing.size[1 - quarter % 2]
        centre = Stance(*thing.position[:2], planar.wrap(thing.yaw + quarter * math.pi / 2))
        found.append(Face(centre.moved(-depth / 2), width, depth))
    return found


def crossings(terrain: Terrain, spot: Spot) -> list[Crossing]:
    """Every climb that starts from the piece of ground under a spot: up, down, or across a slot."""
    height, gap, step = spot.height, terrain.body.max_gap + ROUNDING_M, terrain.body.max_step + ROUNDING_M
    piece = terrain.level(height).piece_at(spot.stance)
    near = [
        thing for thing in terrain.surfaces if abs(thing.top - height) <= step and piece.dwithin(thing.footprint, gap)
    ]
    own = [thing for thing in near if same_level(thing.top, height) and piece.contains(thing.footprint.centroid)]
    below: list[float] = []
    for top in sorted({0.0, *(thing.top for thing in near)}):
        if height - step <= top < height and not any(same_level(top, other) for other in (height, *below)):
            below.append(top)
    onward = [thing for thing in near if thing not in own and (thing.top > height or same_level(thing.top, height))]
    pairs = [*((height, thing, False) for thing in onward), *((lower, thing, True) for thing in own for lower in below)]
    return [crossing for lower, upper, down in pairs for crossing in _between(terrain, lower, upper, down=down)]


def _between(terrain: Terrain, lower: float, upper: Thing, *, down: bool) -> Iterator[Crossing]:
    rise = 0.0 if same_level(upper.top, lower) else upper.top - lower
    below, above = terrain.level(lower), terrain.level(upper.top)
    for face in faces(upper):
        for rim, gap in _lines(below, above, face):
            if rise or gap > SLOT_M:
                foot, top = terrain.body.climb_stances(rim, rim.heading)
                climb = Climb((rim.x, rim.y, upper.top), rim.heading, rise, gap, down)
                if down:
                    yield Crossing(Spot(top, upper.top), Spot(foot, lower), terrain.surface_at(foot, lower), climb)
                else:
                    yield Crossing(Spot(foot, lower), Spot(top, upper.top), upper.name, climb)


@lru_cache(maxsize=4096)
def _lines(below: Level, above: Level, face: Face) -> list[tuple[Stance, float]]:
    """Points of a face's rim with room and footing on both sides, each with the width of the slot before it."""
    body = below.body
    if face.width < body.climb_width - ROUNDING_M:
        return []

    def strip(near: float, far: float) -> Polygon:
        return planar.rectangle(face.middle.moved((near + far) / 2), (far - near, face.width), face.middle.heading)

    back, slot = -body.climb_foot, -body.max_gap - ROUNDING_M
    treading = strip(back - body.feet_length / 2, slot)
    if not below.support.intersects(treading):
        return []
    troubles = [
        treading - below.support,
        strip(ROUNDING_M, body.climb_top + body.feet_length / 2) - above.support,
        strip(back - body.length / 2, slot) & below.blocked,
        strip(back - body.length / 2, body.climb_top + body.length / 2) & above.blocked,
    ]
    spans = [(-math.inf, -face.width / 2), (face.width / 2, math.inf)]
    for part in shapely.get_parts(troubles):
        if part.area > ROUNDING_M**2:
            across = [left for _, left in face.local(part)]
            spans.append((min(across), max(across)))
    rims = [face.middle.moved(0.0, left) for left in _offsets(spans, body.climb_width - ROUNDING_M)]
    feet = [below.piece_at(rim.moved(back)) for rim in rims]
    return [(rim, round(piece.distance(shapely.Point(rim.x, rim.y)), 4)) for rim, piece in zip(rims, feet, strict=True)]


def _offsets(spans: list[tuple[float, float]], width: float) -> Iterator[float]:
    """Where to centre something of this width, in each stretch that the spans leave clear."""
    clear_from = -math.inf
    for low, high in sorted(spans):
        if clear_from > -math.inf and (play := low - clear_from - width) >= 0:
            count = min(1 + int(play / LONG_EDGE_M), MAX_PER_STRETCH)
            yield from (clear_from + width / 2 + play * (index + 0.5) / count for index in range(count))
        clear_from = max(clear_from, high)
