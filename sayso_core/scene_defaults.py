"""Fills in what a scene file leaves unsaid: where its rooms lie and how large they are, its walls, and some sizes."""

import math
from itertools import count

from sayso_core import floorplan
from sayso_core.kinds import catalogue, kind_of, known_kind
from sayso_core.layout import AISLE_M, FURNITURE_GAP_M, MARGIN_M, STEP_M
from sayso_core.names import fold
from sayso_core.scene_schema import ObjectEntry, RoomEntry, SceneFile
from sayso_core.world import Room
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

SMALLEST_ROOM_M = 4.0


def completed(scene: SceneFile) -> SceneFile:
    """The scene with a place and a size for every room, and with its walls as objects."""
    placed = scene.model_copy(update={"rooms": _placed_rooms(scene)})
    walled = [name for name, entry in scene.rooms.items() if (entry.at is None if entry.walls is None else entry.walls)]
    taken = {fold(name) for name in (*scene.objects, *scene.rooms, *scene.robots)}
    names = (name for number in count(1) if (name := f"wall_{number}") not in taken)
    walls = {
        next(names): ObjectEntry.model_construct(  # A room that is sized for its contents may pass a file's limits.
            kind="wall", at=[*wall.middle, wall.wall_size[2] / 2], size=wall.wall_size, fixed=True
        )
        for wall in floorplan.walls(lay_out_rooms(placed), walled)
    }
    return placed.model_copy(update={"objects": walls | _sized_for_its_place(scene)})


def lay_out_rooms(scene: SceneFile) -> dict[str, Room]:
    """The scene's rooms. Those with no place of their own adjoin each other, in two rows."""
    entries = _placed_rooms(scene)
    return {name: Room(name, e.at, e.size, e.aliases) for name, e in entries.items() if e.at and e.size}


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
