"""The floor as a carrier sees it: what it must drive round, and where it can stand. World frame, metres."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import shapely
from shapely import Point, Polygon
from shapely.affinity import scale
from shapely.geometry.base import BaseGeometry

from sayso_core.errors import Infeasible
from sayso_core.index import Mask
from sayso_core.machinery import is_keep_out, is_solid
from sayso_core.manipulation.sieve import in_frame
from sayso_core.names import spoken
from sayso_core.placing import hands_of, open_edges, surface_of
from sayso_core.world import Robot, Room, Thing, World, base_of, centre_of, is_fixed, radius_of
from sayso_kinematics import planar
from sayso_kinematics.carrier import BasePose, carrier, facing
from sayso_kinematics.driving import Box, free_space, way_out
from sayso_kinematics.planar import Vec2

FLUSH_M = 0.012
"""Things lower than this are driven over, unless they are loose."""
OTHER_ROBOTS_M = {"yam_pair": (0.3, 0.7, 1.5)}
"""How far ahead of a robot's position the box that it takes up is centred, and that box's length and width."""
ANY_OTHER_ROBOT_M = (0.0, 0.7, 0.5)
BESIDE_M = 0.45
"""From the base's axis to what it has gone to."""
DIRECTIONS = 24
DISTINCT_M = 0.12
"""Places to stand that are nearer to each other than this are no real alternatives."""
SHADOW_SCALE = 1000.0
DETOUR_WEIGHT = 0.05
"""How many metres of stretching the arm one metre of driving is worth."""


class FloorMap:
    """What stands on the floor, as boxes, and the space between them."""

    def __init__(self, boxes: Iterable[Box]) -> None:
        boxes = tuple(boxes)
        self.numbers = tuple(chain.from_iterable(boxes))
        self.space = free_space(boxes)
        self._tiles: dict[tuple[int | None, tuple[int, ...]], BaseGeometry] = {}

    def region(self, part: int | None) -> Polygon | shapely.MultiPolygon:
        """One part of the space, or all of it."""
        return shapely.MultiPolygon(self.space.parts) if part is None else self.space.parts[part]

    def region_round(self, part: int | None, point: Vec2, distance: float) -> BaseGeometry:
        """The same, cut to whole metres round a point. The piece is kept, since a large home's outline is long."""
        x, y = point
        bounds = math.floor(x - distance), math.floor(y - distance), math.ceil(x + distance), math.ceil(y + distance)
        if (part, bounds) not in self._tiles:
            pieces = shapely.get_parts(self.region(part).intersection(shapely.box(*bounds)))
            self._tiles[part, bounds] = shapely.MultiPolygon([piece for piece in pieces if piece.area])
        return self._tiles[part, bounds]


_last_mapped: deque[tuple[object, FloorMap]] = deque(maxlen=2)


class Floor:
    """The part of the floor that a robot can get to from where it is. Without a robot, all of it."""

    def __init__(self, world: World, robot: Robot | None = None, avoid: Sequence[str] = ()) -> None:
        self.world, self.robot = world, robot
        self.map = _map_of(world, robot, avoid)
        self.space = self.map.space
        self._part: int | None = None
        if robot:
            start = way_out(self.space, robot.position)
            if robot.position[2] > FLUSH_M or start is None:
                raise Infeasible(f"{spoken(robot.name)} isn't standing on free floor")
            self._part = self.space.part_at(start) or 0
        self.region = self.map.region(self._part)

    def holds(self, point: Sequence[float]) -> bool:
        return bool(shapely.dwithin(self.region, Point(point[:2]), 1e-4))

    def with_a_view_of(self, point: Sequence[float], within: float | None = None) -> BaseGeometry:
        """The part that no wall, or anything else too tall for the arm, cuts off from a point.

        What is more than `within` from the point may be left out.
        """
        spot = (point[0], point[1])
        region = self.region if within is None else self.map.region_round(self._part, spot, within)
        for thing in self.world.around(spot, 3 * BESIDE_M):
            screens = thing.fixed and is_solid(thing) and thing.bottom < carrier().lift.highest < thing.top
            if screens and thing.covers(spot, -2 * BESIDE_M) and not thing.covers(spot, -FLUSH_M):
                far = scale(thing.footprint, SHADOW_SCALE, SHADOW_SCALE, origin=spot)
                region = region.difference(shapely.MultiPolygon([thing.footprint, far]).convex_hull)
        return region

    def nearest(self, point: Sequence[float]) -> Vec2:
        return nearest_in(self.region, point)

    def stances(self, point: Sequence[float]) -> Iterator[BasePose]:
        """Poses from which the arm reaches a point, the best first: no stretch, and little driving."""
        arm = carrier().arm
        nearest, farthest = (carrier().lift.forward + limit for limit in arm.reach)
        easy, farthest = (nearest + farthest) / 2, farthest - arm.reach_margin
        rings = [
            (radius, math.tau * k / DIRECTIONS) for radius in np.linspace(easy, farthest, 4) for k in range(DIRECTIONS)
        ]
        around = np.array([planar.to_world(point, angle, (float(radius), 0.0)) for radius, angle in rings])
        region = self.with_a_view_of(point, farthest + BESIDE_M)
        spots: list[Vec2] = [(x, y) for x, y in around[shapely.contains_xy(region, *around.T)].tolist()]
        if region and easy <= planar.distance(closest := nearest_in(region, point), point) <= farthest:
            spots.append(closest)
        here = self.robot.position if self.robot else point
        spots.sort(key=lambda spot: planar.distance(spot, point) + DETOUR_WEIGHT * planar.distance(spot, here))
        offered: list[Vec2] = []
        for spot in spots:
            if all(planar.distance(spot, other) > DISTINCT_M for other in offered):
                offered.append(spot)
                yield facing(spot, point)

    def beside(self, thing: Thing) -> BasePose:
        """A pose that faces a thing from close by: from its front, if it has one that can be reached."""
        target = surface_of(thing)
        fronts = [(0, 1)] if thing.is_person else open_edges(self.world, thing) if thing.fixed else []
        for axis, sign in fronts:
            offset = sign * (target.size[axis] / 2 + BESIDE_M)
            spot = planar.to_world(target.position, target.yaw, (0.0, offset) if axis else (offset, 0.0))
            if self.holds(spot):
                return facing(spot, target.position)
        link = shapely.shortest_line(
            self.with_a_view_of(thing.position, radius_of(thing) + 2 * BESIDE_M), thing.footprint
        )
        if link is None or link.length > 2 * BESIDE_M:
            raise Infeasible(f"I can't find a way to {spoken(thing.name)}")
        return next(self.stances(thing.position), None) or facing(link.coords[0], thing.position)

    def inside(self, area: Room | Thing) -> Vec2:
        """The point nearest to the middle of a room or a zone."""
        spot = self.nearest(area.position)
        if not area.covers(spot):
            raise Infeasible(f"I can't find a way into {spoken(area.name)}")
        return spot


def nearest_in(region: BaseGeometry, point: Sequence[float]) -> Vec2:
    x, y = shapely.shortest_line(region, Point(point[:2])).coords[0]
    return x, y


def _map_of(world: World, robot: Robot | None, avoid: Sequence[str]) -> FloorMap:
    """The last maps are kept, since most steps change nothing that stands on the floor."""
    shunned = {world.find(name).name for name in avoid}
    blocking = world.index.where(_blocks_the_floor)
    for name in world.robots:
        blocking = blocking & ~(world.on(name) & ~world.index.where(is_fixed))
    blocking = blocking & ~_enclosed(world, blocking)
    zones = [thing for thing in world.those(_is_zone) if thing.name in shunned and not is_keep_out(thing)]
    things, others = world.index.pick(blocking) + zones, list(_rooms_and_robots(world, robot, shunned))
    for mapped, found in _last_mapped.copy():
        if mapped == (things, others):
            return found
    found = FloorMap(chain(*map(_boxes_of, things), others))
    _last_mapped.append(((things, others), found))
    return found


def _enclosed(world: World, blocking: Mask) -> Mask:
    """Loose things that lie wholly within fixed furniture that blocks the floor anyway, as in a bin."""
    fixed, enclosed = world.index.where(is_fixed), np.zeros(len(blocking), bool)
    for name in set(world.index.column(base_of, object)[blocking & ~fixed]) & world.objects.keys():
        if (base := world.objects[name]).fixed and _blocks_the_floor(base):
            offsets = world.index.column(centre_of, complex) - centre_of(base)
            along, across = in_frame(offsets.real, offsets.imag, base.yaw)
            to_a_side = np.minimum(base.size[0] / 2 - abs(along), base.size[1] / 2 - abs(across))
            inside = min(base.size[:2]) / 2 - abs(offsets) if base.is_round else to_a_side
            enclosed |= ~fixed & (inside >= world.index.column(radius_of))
    return enclosed


def _blocks_the_floor(thing: Thing) -> bool:
    """Unless a robot holds it."""
    on_the_floor = thing.fixed or thing.bottom < carrier().lift.lowest
    in_the_way = thing.bottom < carrier().body.height and (thing.top > FLUSH_M or not thing.fixed)
    return is_keep_out(thing) or (on_the_floor and in_the_way and is_solid(thing))


def _is_zone(thing: Thing) -> bool:
    return thing.shape == "zone"


def _boxes_of(thing: Thing) -> Iterator[Box]:
    for part in (thing, hands_of(thing)) if thing.is_person else (thing,):
        yield _box(part.position, part.size, 0.0 if part.is_round and part.size[0] == part.size[1] else part.yaw)


def _rooms_and_robots(world: World, robot: Robot | None, shunned: set[str]) -> Iterator[Box]:
    for room in world.rooms.values():
        if room.name in shunned and not (robot and room.covers(robot.position)):
            yield _box(room.position, room.size, 0.0)
    for other in world.robots.values():
        if robot is None or other.name != robot.name:
            ahead, *size = OTHER_ROBOTS_M.get(other.kind, ANY_OTHER_ROBOT_M)
            yield _box(planar.to_world(other.position, other.yaw, (ahead, 0.0)), size, other.yaw)


def _box(centre: Sequence[float], size: Sequence[float], yaw: float) -> Box:
    """Rounded, so that noise in an observation doesn't make a new map."""
    return round(centre[0], 3), round(centre[1], 3), round(size[0], 3), round(size[1], 3), round(yaw, 3)
