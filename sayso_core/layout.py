"""Lays out what a scene gives no coordinates for: rooms, their furniture, and robots placed by name."""

from dataclasses import replace

from sayso_core.errors import Infeasible
from sayso_core.placing import place_on
from sayso_core.scene_schema import SceneFile
from sayso_core.world import Robot, Room, Thing, World

ROOM_SIZE_M = (6.0, 6.0)


def lay_out_rooms(scene: SceneFile) -> dict[str, Room]:
    """Rooms with no place of their own stand in a row along x."""
    rooms = {}
    for index, (name, entry) in enumerate(scene.rooms.items()):
        rooms[name] = Room(name, entry.at or (index * ROOM_SIZE_M[0], 0.0), entry.size or ROOM_SIZE_M, entry.aliases)
    return rooms


def place_in_room(world: World, thing: Thing, room: str) -> Thing:
    """The thing at a free spot on the ground of a room, or on the floor."""
    area = world.rooms.get(room) or Room(room, (0.0, 0.0), ROOM_SIZE_M)
    return place_on(world, thing, Thing(room, "room", (*area.position, 0.0), (*area.size, 0.0)))


def place_robot(world: World, robot: Robot, where: str) -> Robot:
    """The robot in a room, or on an object."""
    x, y, _ = world.point(where)
    return replace(robot, position=(x, y, world.objects[where].top if where in world.objects else 0.0), at=where)


def place_in_hand(world: World, thing: Thing, robot: Robot) -> Thing:
    """The thing, held by a robot."""
    raise Infeasible(f"a {robot.kind} can't start out holding something")
