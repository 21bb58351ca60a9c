"""Finds a place in a room for the things and robots that a scene gives no coordinates."""

import math
from collections.abc import Iterator
from dataclasses import replace

from shapely import Point, STRtree
from shapely.geometry.base import BaseGeometry

from sayso_core import floorplan
from sayso_core.errors import Infeasible
from sayso_core.placing import clear_of, grid_from_middle, outline, surface_of
from sayso_core.world import FLOOR, Robot, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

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


def place_in_room(world: World, thing: Thing, room: str) -> Thing:
    """The thing on the ground of a room: furniture and people along the walls, and the rest in the open."""
    area = _area(world, room)
    taken = _taken(world, area)
    thing = replace(thing, at=area.name, position=(0.0, 0.0, thing.size[2] / 2))
    if thing.fixed and area.name != FLOOR and not thing.yaw:
        aisles = STRtree([_aisle(other) for other in _furniture(world, area)])
        for placed, aisle in _along_the_walls(thing, area):
            shape = outline(placed)
            if not (_near(taken, shape, FURNITURE_GAP_M) or _near(taken, aisle) or _near(aisles, shape)):
                return placed
    radius = math.hypot(*thing.size[:2]) / 2
    gaps = (AISLE_M,) if thing.fixed else (AISLE_M, FURNITURE_GAP_M, 0.05)
    x, y = _open_spot(area, taken, radius, gaps)
    return replace(thing, position=(x, y, thing.position[2]))


def place_robot(world: World, robot: Robot, where: str) -> Robot:
    """The robot in a room; a carrier beside an object; any other robot on it, or beside a person."""
    if where in world.robots:
        raise Infeasible("a robot can't start on another robot")
    if where not in world.objects:
        area = _area(world, where)
        x, y = _open_spot(area, _taken(world, area), ROBOT_RADIUS_M, (FURNITURE_GAP_M, 0.0))
        return replace(robot, position=(x, y, 0.0), at=area.name)
    thing = world.objects[where]
    if robot.kind == "carrier":
        from sayso_core.carrier.floor import Floor  # Every node reads a scene, and few need a carrier's geometry.

        x, y, yaw = Floor(world).beside(thing)
        return replace(robot, position=(x, y, 0.0), yaw=yaw, at=where)
    if thing.is_person:
        x, y = planar.to_world(thing.position, thing.yaw, (thing.size[0] / 2 + MARGIN_M, 0.0))
        return replace(robot, position=(x, y, thing.bottom), at=thing.at)
    return replace(robot, position=(*thing.position[:2], thing.top), at=where)


def place_in_hand(world: World, thing: Thing, robot: Robot) -> Thing:
    """The thing, held by a robot."""
    from sayso_core.carrier.holds import holding_at_start

    if robot.kind != "carrier":
        raise Infeasible(f"a {robot.kind} can't start out holding something")
    return holding_at_start(world, robot, thing)


def _area(world: World, name: str) -> Room:
    """The room of that name. The floor is the first room's, where there are rooms."""
    return world.rooms.get(name) or next(iter(world.rooms.values()), Room(FLOOR, (0.0, 0.0), (OPEN_FLOOR_M,) * 2))


def _furniture(world: World, area: Room) -> list[Thing]:
    return [thing for thing in world.resting_on(area.name) if thing.fixed and thing.kind != "wall"]


def _taken(world: World, area: Room) -> STRtree:
    """The ground that nothing more may stand on: objects, robots and the way through each doorway."""
    inside = planar.rectangle(area.position, [side - 2 * WALL_GAP_M for side in area.size])
    shapes: list[BaseGeometry] = [outline(thing) for thing in world.objects.values() if thing.at not in world.objects]
    shapes += [Point(robot.position[:2]).buffer(ROBOT_RADIUS_M, 2) for robot in world.robots.values()]
    for doorway in floorplan.doorways(world.rooms):
        shapes.append(planar.rectangle(doorway.middle, (2 * AISLE_M, FURNITURE_GAP_M), doorway.axis * math.pi / 2))
    everywhere = STRtree(shapes)
    return STRtree(everywhere.geometries[everywhere.query(inside, "intersects")])


def _near(shapes: STRtree, shape: BaseGeometry, distance: float = 0.0) -> bool:
    return bool(shapes.query(shape, "dwithin", distance).size)


def _along_the_walls(thing: Thing, area: Room) -> Iterator[tuple[Thing, BaseGeometry]]:
    """The thing with its back to each wall in turn, a step at a time, and the aisle that it would need."""
    length, depth = max(thing.size[:2]), min(thing.size[:2])
    for inward in (math.pi, -math.pi / 2, math.pi / 2, 0.0):
        across, along = area.size if inward in (0.0, math.pi) else area.size[::-1]
        slack = along / 2 - length / 2 - WALL_GAP_M - (FURNITURE_GAP_M if thing.is_person else 0.0)
        for step in range(math.floor(2 * slack / STEP_M) + 1):
            local = (WALL_GAP_M + depth / 2 - across / 2, step * STEP_M - slack)
            yaw = inward if thing.size[0] <= thing.size[1] else planar.wrap(inward + math.pi / 2)
            placed = replace(
                thing, position=(*planar.to_world(area.position, inward, local), thing.size[2] / 2), yaw=yaw
            )
            yield placed, _aisle(placed)


def _aisle(thing: Thing) -> BaseGeometry:
    """The floor in front of a thing, which faces along its shorter side: +x, or else -y."""
    facing = thing.yaw if thing.size[0] <= thing.size[1] else thing.yaw - math.pi / 2
    front = surface_of(thing)
    centre = planar.to_world(front.position, facing, (min(front.size[:2]) / 2 + AISLE_M / 2, 0.0))
    return planar.rectangle(centre, (AISLE_M, max(thing.size[:2])), facing)


def _open_spot(area: Room, taken: STRtree, radius: float, gaps: tuple[float, ...]) -> Vec2:
    """The point nearest the middle at which a disc has the widest of these gaps round it."""
    half = [side / 2 - WALL_GAP_M - radius for side in area.size]
    for gap in gaps:
        grid = grid_from_middle(half, 2 * STEP_M if gap >= FURNITURE_GAP_M else STEP_M)
        for spot in clear_of(taken, (planar.to_world(area.position, 0.0, local) for local in grid), radius + gap):
            return spot
    raise Infeasible(f"there is no space left in {area.name!r}; give it a larger size, or give this a point")
