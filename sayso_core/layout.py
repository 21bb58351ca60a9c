"""Finds a place in a room for the things and robots that a scene gives no coordinates."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Point, STRtree
from shapely.geometry.base import BaseGeometry

from sayso_core import floorplan
from sayso_core.errors import Infeasible
from sayso_core.placing import clear_of, grid_from_middle, outline, surface_of
from sayso_core.world import FLOOR, Robot, Room, Thing, World, radius_of
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

OPEN_FLOOR_M = 12.0
"""The side of the square that "floor" stands for in a scene without rooms."""
MARGIN_M = 1.2
"""Between a room's walls and the things with coordinates that it is built round."""
FURNITURE_GAP_M = 0.4
WALL_GAP_M = floorplan.WALL_THICKNESS_M / 2 + 0.03
AISLE_M = 0.9
"""Kept free in front of furniture, on both sides of a doorway, and round what stands in the open."""
STEP_M = 0.2
ROBOT_RADIUS_M = 0.45

Pose = tuple[Vec2, float]


class Floors:
    """Finds places on the ground, in a world that only gains things: a spot that was found taken isn't tried again."""

    def __init__(self) -> None:
        self._along_walls: dict[Hashable, Iterator[Pose]] = {}
        self._grids: dict[Hashable, tuple[NDArray[np.float64], NDArray[np.float64]]] = {}
        """For a room and a pitch: its points from the middle outwards, and the most space that each may have."""

    def place(self, world: World, thing: Thing, room: str) -> Thing:
        """The thing on the ground of a room: furniture and people along the walls, and the rest in the open."""
        ground = _Ground(world, room)
        thing = replace(thing, at=ground.area.name, position=(0.0, 0.0, thing.size[2] / 2))
        if thing.fixed and ground.area.name != FLOOR and not thing.yaw:
            for spot, yaw in self._untried_along_walls(ground, thing):
                if ground.has_space_for(placed := replace(thing, position=(*spot, thing.position[2]), yaw=yaw)):
                    return placed
        gaps = (AISLE_M,) if thing.fixed else (AISLE_M, FURNITURE_GAP_M, 0.05)
        x, y = self._open_spot(ground, math.hypot(*thing.size[:2]) / 2, gaps)
        return replace(thing, position=(x, y, thing.position[2]))

    def place_robot(self, world: World, robot: Robot, room: str) -> Robot:
        ground = _Ground(world, room)
        x, y = self._open_spot(ground, ROBOT_RADIUS_M, (FURNITURE_GAP_M, 0.0))
        return replace(robot, position=(x, y, 0.0), at=ground.area.name)

    def _untried_along_walls(self, ground: "_Ground", thing: Thing) -> Iterator[Pose]:
        search = (ground.area.name, thing.size, thing.shape, thing.is_person)
        if search not in self._along_walls:
            taken = STRtree(ground.taken(ground.area.position, math.inf))
            self._along_walls[search] = _along_the_walls(thing, ground.area, taken)
        return self._along_walls[search]

    def _open_spot(self, ground: "_Ground", radius: float, gaps: tuple[float, ...]) -> Vec2:
        """The point nearest the middle at which a disc has the widest of these gaps round it."""
        area = ground.area
        for gap in gaps:
            pitch = 2 * STEP_M if gap >= FURNITURE_GAP_M else STEP_M
            if (area.name, pitch) not in self._grids:
                points = np.array(grid_from_middle([side / 2 for side in area.size], pitch))
                self._grids[area.name, pitch] = points, np.full(len(points), math.inf)
            points, space = self._grids[area.name, pitch]
            corner = grid_from_middle([side / 2 - WALL_GAP_M - radius for side in area.size], pitch)[-1]
            for index in np.flatnonzero((space > radius + gap) & (np.abs(points) <= corner).all(axis=1)):
                spot = planar.to_world(area.position, 0.0, points[index].tolist())
                space[index] = shapely.distance(ground.taken(spot, radius + gap), Point(spot)).min(initial=math.inf)
                if space[index] > radius + gap:
                    return spot
        raise Infeasible(f"there is no space left in {area.name!r}; give it a larger size, or give this a point")


class _Ground:
    """A room's floor as it now is. The floor itself is the first room's, where there are rooms."""

    def __init__(self, world: World, room: str) -> None:
        self._world = world
        open_floor = Room(FLOOR, (0.0, 0.0), (OPEN_FLOOR_M,) * 2)
        self.area = world.rooms.get(room) or next(iter(world.rooms.values()), open_floor)
        self._inside = planar.rectangle(self.area.position, [side - 2 * WALL_GAP_M for side in self.area.size])
        kept_free = [Point(robot.position[:2]).buffer(ROBOT_RADIUS_M, 2) for robot in world.robots.values()]
        for door in floorplan.doorways(world.rooms):
            kept_free.append(planar.rectangle(door.middle, (2 * AISLE_M, FURNITURE_GAP_M), door.axis * math.pi / 2))
        self._kept_free = self._within(kept_free)

    def taken(self, point: Vec2 | Vec3, distance: float) -> list[BaseGeometry]:
        """The ground near a point that nothing more may stand on: objects, robots and the way through each doorway."""
        near = self._world.around(point, distance)
        return self._kept_free + self._within([outline(thing) for thing in near if thing.at not in self._world.objects])

    def has_space_for(self, furniture: Thing) -> bool:
        """Whether it would have a gap round it and a free aisle, and stand in no other's."""
        shape, reach = outline(furniture), radius_of(furniture) + AISLE_M
        taken = self.taken(furniture.position, reach)
        if shapely.dwithin(taken, shape, FURNITURE_GAP_M).any() or shapely.intersects(taken, _aisle(furniture)).any():
            return False
        near = self._world.around(furniture.position, reach)
        others = (other for other in near if other.at == self.area.name and other.fixed and other.kind != "wall")
        return not any(_aisle(other).intersects(shape) for other in others)

    def _within(self, shapes: Sequence[BaseGeometry]) -> list[BaseGeometry]:
        return list(compress(shapes, shapely.intersects(shapes, self._inside)))


def place_robot_at(world: World, robot: Robot, thing: Thing) -> Robot:
    """A carrier beside an object; any other robot on it, or beside a person."""
    if robot.kind == "carrier":
        from sayso_core.carrier.floor import Floor  # Every node reads a scene, and few need a carrier's geometry.

        x, y, yaw = Floor(world).beside(thing)
        return replace(robot, position=(x, y, 0.0), yaw=yaw, at=thing.name)
    if thing.is_person:
        x, y = planar.to_world(thing.position, thing.yaw, (thing.size[0] / 2 + MARGIN_M, 0.0))
        return replace(robot, position=(x, y, thing.bottom), at=thing.at)
    return replace(robot, position=(*thing.position[:2], thing.top), at=thing.name)


def place_in_hand(world: World, thing: Thing, robot: Robot) -> Thing:
    """The thing, held by a robot."""
    from sayso_core.carrier.holds import holding_at_start

    if robot.kind != "carrier":
        raise Infeasible(f"a {robot.kind} can't start out holding something")
    return holding_at_start(world, robot, thing)


def _along_the_walls(thing: Thing, area: Room, taken: STRtree) -> Iterator[Pose]:
    """Poses with the thing's back to each wall in turn, a step apart, less those whose middle is plainly taken."""
    length, depth = max(thing.size[:2]), min(thing.size[:2])
    for inward in (math.pi, -math.pi / 2, math.pi / 2, 0.0):
        across, along = area.size if inward in (0.0, math.pi) else area.size[::-1]
        slack = along / 2 - length / 2 - WALL_GAP_M - (FURNITURE_GAP_M if thing.is_person else 0.0)
        yaw = inward if thing.size[0] <= thing.size[1] else planar.wrap(inward + math.pi / 2)
        spots = (
            planar.to_world(area.position, inward, (WALL_GAP_M + depth / 2 - across / 2, step * STEP_M - slack))
            for step in range(math.floor(2 * slack / STEP_M) + 1)
        )
        for spot in clear_of(taken, spots, FURNITURE_GAP_M):
            yield spot, yaw


def _aisle(thing: Thing) -> BaseGeometry:
    """The floor in front of a thing, which faces along its shorter side: +x, or else -y."""
    facing = thing.yaw if thing.size[0] <= thing.size[1] else thing.yaw - math.pi / 2
    front = surface_of(thing)
    centre = planar.to_world(front.position, facing, (min(front.size[:2]) / 2 + AISLE_M / 2, 0.0))
    return planar.rectangle(centre, (AISLE_M, max(thing.size[:2])), facing)
