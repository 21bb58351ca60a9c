"""The shortest way to a place by walking and climbing, with everything left where it is."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import shapely
from shapely.geometry.base import BaseGeometry

from sayso_core.legged.crossings import Crossing, crossings
from sayso_core.legged.level import Level
from sayso_core.legged.places import Place
from sayso_core.legged.terrain import Spot, Terrain, same_level
from sayso_core.world import FLOOR
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance

CLIMB_COST_M = 6.0
"""A climb takes about as long as a walk of this length."""
TURN_COST_M = 0.3
"""For each radian."""


@dataclass(frozen=True)
class Survey:
    way: tuple[Crossing, ...] | None
    """The climbs after which the place can be walked to, or None."""
    spots: list[Spot]
    """One on each piece of ground that was come to. With no way, that is every piece that it can get to."""
    reached: frozenset[str]
    """The surfaces of those pieces, with FLOOR for the ground."""


def survey(terrain: Terrain, place: Place) -> Survey:
    """A* over the climbs. Whether one can be walked to is found out only when its turn comes."""
    order, outline = count(), place.outline
    queue: list[tuple[float, int, float, Spot, tuple[Crossing, ...]]] = [(0.0, next(order), 0.0, terrain.here, ())]
    spots: list[Spot] = []
    spots_on: dict[tuple[BaseGeometry, Level], list[Stance]] = defaultdict(list)
    while queue:
        _, _, cost, start, way = heapq.heappop(queue)
        spot = way[-1].end if way else start
        level = terrain.level(spot.height)
        known = spots_on[level.piece_at(spot.stance), level]
        if any(level.links(other, spot.stance) for other in known):
            continue
        if way and not terrain.level(start.height).links(start.stance, way[-1].start.stance):
            continue
        spots.append(spot)
        known.append(spot.stance)
        if place.arrival(terrain, spot):
            return Survey(way, spots, _surfaces(terrain, spots))
        for crossing in crossings(terrain, spot):
            foot, top = crossing.start.stance, crossing.end.stance
            turn = abs(planar.wrap(foot.heading - spot.stance.heading))
            total = cost + planar.distance(spot.stance, foot) + TURN_COST_M * turn + CLIMB_COST_M
            to_go = 0.0 if outline.is_empty else outline.distance(shapely.Point(top.x, top.y))
            heapq.heappush(queue, (total + to_go, next(order), total, spot, (*way, crossing)))
    return Survey(None, spots, _surfaces(terrain, spots))


def _surfaces(terrain: Terrain, spots: list[Spot]) -> frozenset[str]:
    names = {FLOOR for spot in spots if same_level(spot.height, 0.0)}
    for stance, height in spots:
        piece = terrain.level(height).piece_at(stance)
        names |= {each.name for each in terrain.surfaces_at(height) if piece.contains(each.footprint.centroid)}
    return frozenset(names)
