"""How to push a thing to a mark: straight legs along its own axes, with a walk round to the next side between them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import shapely
from shapely.geometry.base import BaseGeometry

from sayso_core import machinery
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain
from sayso_core.names import spoken
from sayso_core.primitives.quadruped import Push
from sayso_core.world import Thing
from sayso_kinematics import planar
from sayso_kinematics.paths import FreeSpace, hull, length
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import Stance

ON_MARK_M = 0.012
SQUARE = 0.04
"""A thing that is turned by no more than this, in radians, needs no room to be straightened."""
DRIFT = 0.07
"""How far steering brings a thing sideways in a leg of a metre. In a shorter one it falls with the square."""
SIDESTEP = 0.15
"""How far off the line the robot commonly steps to steer, as a share of the thing's width."""
FLUSH_M = 0.02
"""A thing that is to end this near something fixed is pressed against it."""
NEIGHBOUR_M = 0.08
"""A thing that is to end this near another is squared up with it."""
SCRAPE_M = 0.005
OVERHANG_M = 0.06
BERTH_M = 0.12
RUN_UP_M = 0.7
LEG_COST_M, GRAZE_COST_M = 2.5, 4.0
"""A further leg, and sliding along a wall, weigh as much as pushing this far."""
MAX_LINES = 28
MAX_WALKS = 24


@dataclass(frozen=True)
class Leg:
    """Walk to `start`, and push. `after` is the terrain that this leaves."""

    start: Stance
    push: Push
    after: Terrain


def legs_to(terrain: Terrain, thing: Thing, target: Vec2) -> list[Leg]:
    """The legs that bring a thing on the robot's level to a mark. Raises Infeasible, or SearchExhausted."""
    yaws = _final_yaws(terrain, thing, target)
    faults = [why_not_rest(terrain, thing, target, yaw) for yaw in yaws]
    if all(faults):
        raise Infeasible(faults[0])
    _check_passage(terrain, thing, target)
    for yaw, fault in zip(yaws, faults, strict=True):
        if not fault and (legs := _Search(terrain, thing, target, yaw).best()) is not None:
            return legs
    raise SearchExhausted(f"I found no way to get behind {spoken(thing.name)} and push it there")


def squared(thing: Thing, yaw: float) -> float:
    """The thing's yaw, after the least turn that makes it square to another."""
    return thing.yaw + math.remainder(yaw - thing.yaw, math.pi / 2)


def why_not_rest(terrain: Terrain, thing: Thing, target: Vec2, yaw: float) -> str | None:
    """What is wrong with a place for a thing on its own level."""
    core = _outline(thing, [(target, yaw)], -SCRAPE_M, -SCRAPE_M)
    for other in _obstacles(terrain, thing):
        if other.footprint.intersects(core):
            overlap = planar.rectangle(target, thing.size, yaw).intersection(other.footprint)
            depth = shapely.minimum_clearance(overlap.minimum_rotated_rectangle)
            return f"there, {spoken(thing.name)} would overlap {spoken(other.name)} by {depth:.2f} m"
    base = _outline(thing, [(target, yaw)], -OVERHANG_M, -OVERHANG_M)
    if not terrain.level(thing.bottom, thing.name).support.covers(base):
        return f"there, {spoken(thing.name)} would go over the edge of {spoken(thing.at)}"
    return None


def _obstacles(terrain: Terrain, thing: Thing) -> list[Thing]:
    return terrain.obstacles_at(thing.bottom, thing.name, thing.size[2])


def _final_yaws(terrain: Terrain, thing: Thing, target: Vec2) -> list[float]:
    """Square to what it will lie against. Failing that, as it is, or square to the large things near its way."""
    way = shapely.LineString([thing.position[:2], target])
    large = [
        other for other in _obstacles(terrain, thing) if not other.is_round and other.name in terrain.world.objects
    ]
    for other in sorted(large, key=lambda other: not other.fixed):
        yaw = squared(thing, other.yaw)
        if other in terrain.surfaces and other.footprint.dwithin(
            planar.rectangle(target, thing.size, yaw), NEIGHBOUR_M
        ):
            return [yaw]
    fixed = sorted((other for other in large if other.fixed), key=lambda other: other.footprint.distance(way))
    yaws = list({round(squared(thing, other.yaw), 2): squared(thing, other.yaw) for other in fixed}.values())[:2]
    return [yaw for yaw in yaws if abs(yaw - thing.yaw) <= 2 * SQUARE][:1] or [thing.yaw, *yaws]


def _check_passage(terrain: Terrain, thing: Thing, target: Vec2) -> None:
    """Raise Infeasible if even the largest disc inside the thing has no way there."""
    radius, obstacles = min(thing.size[:2]) / 2 - 2 * SCRAPE_M, _obstacles(terrain, thing)
    support = terrain.level(thing.bottom, thing.name).support

    def passes(others: list[Thing]) -> bool:
        space = FreeSpace.for_disc([other.footprint for other in others], radius, support)
        return space.part_at(thing.position) == space.part_at(target)

    if passes(obstacles):
        return
    for door in filter(machinery.is_door, obstacles):
        if passes([other for other in obstacles if other is not door]):
            raise Infeasible(f"{spoken(door.name)} is shut, and can't be pushed open")
    raise Infeasible(f"{spoken(thing.name)} is {min(thing.size[:2]):.2f} m wide, and no way there is wide enough")


def _outline(thing: Thing, poses: list[tuple[Vec2, float]], more_x: float, more_y: float) -> BaseGeometry:
    """The hull of a thing over several poses, grown on each side along its own two axes."""
    x, y = (max(size / 2 + more, ROUNDING_M) for size, more in zip(thing.size[:2], (more_x, more_y), strict=True))
    corners = [planar.to_world(at, yaw, xy) for at, yaw in poses for xy in ((x, y), (-x, y), (-x, -y), (x, -y))]
    return hull(corners)


class _Search:
    """Tries paths of up to four legs, cheapest first. Points are in the frame of the thing as it will lie."""

    def __init__(self, terrain: Terrain, thing: Thing, target: Vec2, yaw: float) -> None:
        self.terrain, self.thing, self.target, self.yaw, self.body = terrain, thing, target, yaw, terrain.body
        self.start = planar.to_local(target, yaw, thing.position)
        self.level = terrain.level(thing.bottom, thing.name)
        self.obstacles = _obstacles(terrain, thing)
        self.walks = 0
        self._costs: dict[tuple[Vec2, Vec2], float] = {}
        ends = shapely.union(thing.footprint, planar.rectangle(target, thing.size, yaw))
        outlines = [other.footprint for other in self.obstacles]
        self.anything = planar.union(outlines)
        self.strangers = planar.union([each for each in outlines if not each.dwithin(ends, 2 * NEIGHBOUR_M)])
        """What it neither starts nor ends beside, and so has no call to come near."""
        shapely.prepare([self.anything, self.strangers])

    def best(self) -> list[Leg] | None:
        if math.hypot(*self.start) <= ON_MARK_M and abs(self.yaw - self.thing.yaw) <= SQUARE:
            return []
        if not self._can_begin():
            return None
        for counts in ((1, 2), (3,), (4,)):
            paths = [path for count in counts for path in self._paths(count)]
            priced = sorted((cost, path) for path in paths if (cost := self._path_cost(path)) < math.inf)
            if counts == (1, 2) and priced and priced[0][0] - length(priced[0][1]) > 2 * LEG_COST_M + ROUNDING_M:
                priced = sorted([*priced, *((self._path_cost(path), path) for path in self._paths(3))])
            for cost, path in priced:
                if cost < math.inf and self.walks < MAX_WALKS and (legs := self._legs(path)):
                    return legs
        return None

    def _can_begin(self) -> bool:
        """Whether the robot has room behind the thing where it is, and where it is to end."""
        turns = [(quarter * math.pi / 2, self.thing.size[quarter % 2]) for quarter in range(4)]
        ends = ((self.thing.position, self.thing.yaw), (self.target, self.yaw))
        return all(
            any(self.level.fits(self.body.push_stance(at, yaw + turn, depth)) for turn, depth in turns)
            for at, yaw in ends
        )

    def _paths(self, count: int) -> Iterator[list[Vec2]]:
        """The corners of each path whose legs take turns along the two axes."""
        if count == 1:
            yield [self.start, (0.0, 0.0)]
            return
        for first in (0, 1):
            axes = [(first + leg) % 2 for leg in range(count - 1)]
            for stops in product(*(self._lines[axis] for axis in axes[:-1]), [0.0]):
                path = [self.start]
                for axis, stop in zip(axes, stops, strict=True):
                    path.append((stop, path[-1][1]) if axis == 0 else (path[-1][0], stop))
                yield [*path, (0.0, 0.0)]

    @cached_property
    def _lines(self) -> list[list[float]]:
        """For each axis, where a leg might stop: clear of a thing, with room to get behind, or between two things."""
        way = shapely.LineString([self.thing.position[:2], self.target])
        near = sorted(self.obstacles, key=lambda other: other.footprint.distance(way))[:6]
        corners = [[planar.to_local(self.target, self.yaw, xy) for xy in t.footprint.exterior.coords] for t in near]
        turn = abs(self.yaw - self.thing.yaw) / self.body.push_turn_per_metre
        lines = []
        for axis in (0, 1):
            start, berth = self.start[axis], self.thing.size[axis] / 2 + BERTH_M
            room = berth + self.body.push_standoff + self.body.length / 2
            spans = [(min(xy[axis] for xy in each), max(xy[axis] for xy in each)) for each in corners]
            run = max(RUN_UP_M, turn)
            stops = [RUN_UP_M, -RUN_UP_M, start + run, start - run]
            stops += [(high + low) / 2 for _, high in spans for low, _ in spans if 0 < low - high < 2 * room]
            stops += [stop for low, high in spans for far in (berth, room) for stop in (low - far, high + far)]
            lines.append(list(dict.fromkeys(round(stop, 2) for stop in stops))[:MAX_LINES])
        return lines

    def _path_cost(self, path: list[Vec2]) -> float:
        """The outer legs come first, since many paths share them."""
        legs, total = list(pairwise(path)), 0.0
        for leg in (legs[0], *legs[:0:-1]):
            if leg not in self._costs:
                self._costs[leg] = self._leg_cost(*leg)
            total += self._costs[leg]
            if total == math.inf:
                break
        return total

    def _leg_cost(self, start: Vec2, end: Vec2) -> float:
        """Infinite if the thing can't be steered along the leg, or it or the robot would hit something."""
        axis, heading = self._direction(start, end)
        run, drift = abs(end[axis] - start[axis]), abs(end[1 - axis] - start[1 - axis])
        skew = self.thing.yaw - self.yaw if start == self.start else 0.0
        steerable = drift <= ON_MARK_M + DRIFT * min(run, run**2)
        if run < SCRAPE_M or not steerable or abs(skew) > SQUARE + self.body.push_turn_per_metre * run:
            return math.inf
        poses = [(self._world(start), self.yaw + skew), (self._world(end), self.yaw)]
        if self.anything.intersects(_outline(self.thing, poses, -SCRAPE_M, -SCRAPE_M)):
            return math.inf
        depth, aside = self.thing.size[axis], SIDESTEP * self.thing.size[1 - axis]
        line = [self.body.push_stance(at, heading + yaw - self.yaw, depth) for at, yaw in poses]
        stances = [stance.moved(0.0, left) for stance in line for left in (aside, -aside)]
        if not self.level.fits(*stances, margin=self.body.path_error / 2):
            return math.inf
        if not self.level.support.covers(_outline(self.thing, poses, -OVERHANG_M, -OVERHANG_M)):
            return math.inf
        sway = self.body.push_error + abs(skew) * run / 4
        lane = _outline(self.thing, poses, *((-NEIGHBOUR_M, sway) if axis == 0 else (sway, -NEIGHBOUR_M)))
        if self.strangers.intersects(lane):
            return math.inf
        return run + LEG_COST_M + GRAZE_COST_M * self.anything.intersects(lane)

    def _legs(self, path: list[Vec2]) -> list[Leg] | None:
        """The path's legs, if the robot can walk to the start of each."""
        terrain, legs = self.terrain, []
        for start, end in pairwise(path):
            thing = terrain.world.objects[self.thing.name]
            axis, heading = self._direction(start, end)
            size = (thing.size[axis], thing.size[1 - axis], thing.size[2])
            stance = self.body.push_stance(thing.position, heading + thing.yaw - self.yaw, size[0])
            self.walks += start != self.start
            if not terrain.level(terrain.here.height).links(terrain.here.stance, stance):
                self._costs[start, end] = math.inf
                return None
            centre = Stance(*self._world(end), planar.wrap(heading))
            gap = self._gap_ahead(centre, size[0], size[1]) if end == (0.0, 0.0) else None
            target = (*centre.moved(gap or 0.0)[:2], thing.position[2])
            moved = terrain.of(
                terrain.world.moved(thing.name, target, terrain.surface_at(target, thing.bottom), self.yaw)
            )
            terrain = moved.at(Spot(self.body.push_stance(target, heading, size[0]), terrain.here.height))
            legs.append(Leg(stance, Push(thing.name, size, target, centre.heading, gap is not None), terrain))
        return legs

    def _gap_ahead(self, centre: Stance, depth: float, width: float) -> float | None:
        """How far it is to something fixed that a thing can be pressed against, squarely."""
        probe = planar.rectangle(centre.moved(depth / 2), (2 * FLUSH_M, width / 2), centre.heading)
        for other in self.obstacles:
            if other.fixed and other.name in self.terrain.world.objects and other.footprint.intersects(probe):
                touched = shapely.get_coordinates(other.footprint.intersection(probe)).tolist()
                return float(min(planar.to_local(centre, centre.heading, xy)[0] for xy in touched)) - depth / 2
        return None

    def _direction(self, start: Vec2, end: Vec2) -> tuple[int, float]:
        """The axis that a leg runs along, and its heading in the world."""
        axis = int(abs(end[1] - start[1]) > abs(end[0] - start[0]))
        return axis, self.yaw + axis * math.pi / 2 + (math.pi if end[axis] < start[axis] else 0.0)

    def _world(self, point: Vec2) -> Vec2:
        return planar.to_world(self.target, self.yaw, point)
