"""Lays out what a scene gives no coordinates for: rooms, what stands in them, and robots placed by name."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from shapely import Point, union_all
from shapely.geometry.base import BaseGeometry

from sayso_core import floorplan
from sayso_core.carrier.floor import Floor
from sayso_core.carrier.holds import holding_at_start
from sayso_core.errors import Infeasible
from sayso_core.kinds import catalogue, kind_of, known_kind
from sayso_core.names import fold
from sayso_core.placing import grid_from_middle, outline, surface_of
from sayso_core.scene_schema import ObjectEntry, RoomEntry, SceneFile
from sayso_core.world import FLOOR, Robot, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

SMALLEST_ROOM_M = 4.0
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


def completed(scene: SceneFile) -> SceneFile:
    """The scene with a place and a size for every room, with and with its walls as objects."""
    placed = scene.model_copy(update={"rooms": _placed_rooms(scene)})
    walled = [name for name, entry in scene.rooms.items() if (entry.at is None if entry.walls is None else entry.walls)]
    taken = {fold(name) for name in (*scene.objects, *scene.rooms, *scene.robots)}
    names = (name for number in count(1) if (name := f"wall_{number}") not in taken)
    walls = {
        next(names): ObjectEntry(kind="wall", at=[*wall.middle, wall.wall_size[2] / 2], size=wall.wall_size, fixed=True)
        for wall in floorplan.walls(lay_out_rooms(placed), walled)
    }
    return placed.model_copy(update={"objects": walls | _sized_for_its_place(scene)})


def lay_out_rooms(scene: SceneFile) -> dict[str, Room]:
    """The scene's rooms. Those with no place of their own adjoin each other, in two rows."""
    entries = _placed_rooms(scene)
    return {name: Room(name, e.at, e.size, e.aliases) for name, e in entries.items() if e.at and e.size}


def place_in_room(world: World, thing: Thing, room: str) -> Thing:
    """The thing on the ground of a room: furniture and people along the walls, and the rest in the open."""
    area = _area(world, room)
    taken = _taken(world, area)
    thing = replace(thing, at=area.name, position=(0.0, 0.0, thing.size[2] / 2))
    if thing.fixed and area.name != FLOOR and not thing.yaw:
        aisles = union_all([_aisle(other) for other in _furniture(world, area)])
        for placed, aisle in _along_the_walls(thing, area):
            shape = outline(placed)
            if not (taken.dwithin(shape, FURNITURE_GAP_M) or taken.intersects(aisle) or aisles.intersects(shape)):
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
        x, y, yaw = Floor(world).beside(thing)
        return replace(robot, position=(x, y, 0.0), yaw=yaw, at=where)
    if thing.is_person:
        x, y = planar.to_world(thing.position, thing.yaw, (thing.size[0] / 2 + MARGIN_M, 0.0))
        return replace(robot, position=(x, y, thing.bottom), at=thing.at)
    return replace(robot, position=(*thing.position[:2], thing.top), at=where)


def place_in_hand(world: World, thing: Thing, robot: Robot) -> Thing:
    """The thing, held by a robot."""
    if robot.kind != "carrier":
        raise Infeasible(f"a {robot.kind} can't start out holding something")
    return holding_at_start(world, robot, thing)


def _placed_rooms(scene: SceneFile) -> dict[str, RoomEntry]:
    """The first room with no place is built round whatever has coordinates, unless there are rooms with places."""
    sizes = {name: entry.size or _size_for_contents(scene, name) for name, entry in scene.rooms.items()}
    places = {name: entry.at for name, entry in scene.rooms.items() if entry.at}
    waiting = [name for name in scene.rooms if name not in places]
    if waiting:
        width, depth = (max(sizes[name][axis] for name in waiting) for axis in (0, 1))
        sizes |= {name: (width, depth) for name in waiting if not scene.rooms[name].size}
        low, high = _bounds(scene, [(places[name], max(sizes[name]) / 2) for name in places])
        first = waiting[0]
        if places:
            left, line = high[0] + 2 * MARGIN_M, sizes[first][1] / 2
        else:
            needed = [high[axis] - low[axis] + 2 * MARGIN_M for axis in (0, 1)]
            sizes[first] = scene.rooms[first].size or (max(width, needed[0]), max(depth, needed[1]))
            left, line = (low[0] + high[0] - sizes[first][0]) / 2, (low[1] + high[1] + sizes[first][1]) / 2
        in_first_row = max(2, math.ceil(len(waiting) / 2))
        for row, side in ((waiting[:in_first_row], -1), (waiting[in_first_row:], 1)):
            edge = left
            for name in row:
                places[name] = (edge + sizes[name][0] / 2, line + side * sizes[name][1] / 2)
                edge += sizes[name][0]
    return {name: e.model_copy(update={"at": places[name], "size": sizes[name]}) for name, e in scene.rooms.items()}


def _size_for_contents(scene: SceneFile, room: str) -> Vec2:
    """A square whose walls have space for the furniture, beside the doorways and corners."""
    inside = [e for e in scene.objects.values() if isinstance(e.at, str) and fold(e.at) == fold(room)]
    sizes = [(_size(entry), entry.fixed) for entry in inside]
    frontage = sum(max(size[:2]) + FURNITURE_GAP_M + STEP_M for size, fixed in sizes if fixed)
    deepest = max((min(size[:2]) for size, fixed in sizes if fixed), default=0.0)
    along_walls = frontage / 4 + floorplan.DOORWAY_M + 2 * FURNITURE_GAP_M + deepest
    open_floor = math.sqrt(sum((max(size[:2]) + AISLE_M) ** 2 for size, fixed in sizes if not fixed))
    longest = max((max(size[:2]) for size, _ in sizes), default=0.0)
    side = max(SMALLEST_ROOM_M, along_walls, open_floor + 2 * (deepest + AISLE_M), longest + 2 * AISLE_M + deepest)
    return (math.ceil(side * 2) / 2,) * 2


def _bounds(scene: SceneFile, discs: list[tuple[Vec2, float]]) -> tuple[Vec2, Vec2]:
    """The corners of a box round these discs and everything that has coordinates."""
    for entry in scene.objects.values():
        if not isinstance(entry.at, str):
            discs.append(((entry.at[0], entry.at[1]), max(_size(entry)[:2]) / 2))
    discs += [((r.at[0], r.at[1]), 0.0) for r in scene.robots.values() if not isinstance(r.at, str)]
    xs, ys = ([at[axis] + sign * r for at, r in discs for sign in (-1, 1)] or [0.0] for axis in (0, 1))
    return (min(xs), min(ys)), (max(xs), max(ys))


def _size(entry: ObjectEntry) -> planar.Vec3:
    return entry.size or kind_of(entry.kind, fixed=entry.fixed).size


def _sized_for_its_place(scene: SceneFile) -> dict[str, ObjectEntry]:
    """Something fixed on top of furniture is an appliance, and a carrier's dishes are ones that it can carry."""
    objects, known = {fold(name) for name in scene.objects}, catalogue()
    only_carriers = all(fold(robot.kind) == "carrier" for robot in scene.robots.values())
    sized = dict(scene.objects)
    for name, entry in scene.objects.items():
        key = known_kind(entry.kind, fixed=entry.fixed)
        if entry.fixed:
            is_fixture = isinstance(entry.at, str) and fold(entry.at) in objects and key not in known.kinds
            kind = known.fixture if is_fixture else None
        else:
            kind = known.for_carriers.get(key) if only_carriers else None
        if kind and not entry.size:
            given = {"size": kind.size, "shape": entry.shape or kind.shape, "mass": entry.mass or kind.mass}
            sized[name] = entry.model_copy(update=given)
    return sized


def _area(world: World, name: str) -> Room:
    """The room of that name. The floor is the first room's, where there are rooms."""
    return world.rooms.get(name) or next(iter(world.rooms.values()), Room(FLOOR, (0.0, 0.0), (OPEN_FLOOR_M,) * 2))


def _furniture(world: World, area: Room) -> list[Thing]:
    return [thing for thing in world.resting_on(area.name) if thing.fixed and thing.kind != "wall"]


def _taken(world: World, area: Room) -> BaseGeometry:
    """The ground that nothing more may stand on: objects, robots and the way through each doorway."""
    inside = planar.rectangle(area.position, [side - 2 * WALL_GAP_M for side in area.size])
    shapes: list[BaseGeometry] = [outline(thing) for thing in world.objects.values() if thing.at not in world.objects]
    shapes += [Point(robot.position[:2]).buffer(ROBOT_RADIUS_M, 2) for robot in world.robots.values()]
    for doorway in floorplan.doorways(world.rooms):
        shapes.append(planar.rectangle(doorway.middle, (2 * AISLE_M, FURNITURE_GAP_M), doorway.axis * math.pi / 2))
    return union_all([shape for shape in shapes if shape.intersects(inside)])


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


def _open_spot(area: Room, taken: BaseGeometry, radius: float, gaps: tuple[float, ...]) -> Vec2:
    """The point nearest the middle at which a disc has the widest of these gaps round it."""
    half = [side / 2 - WALL_GAP_M - radius for side in area.size]
    for gap in gaps:
        for local in grid_from_middle(half, 2 * STEP_M if gap >= FURNITURE_GAP_M else STEP_M):
            spot = planar.to_world(area.position, 0.0, local)
            if not taken.dwithin(Point(spot), radius + gap):
                return spot
    raise Infeasible(f"there is no space left in {area.name!r}; give it a larger size, or give this a point")
