"""What a robot that works by sight has looked over, and where it should look next."""

import math
from collections.abc import Iterable
from itertools import chain

from sayso_core.machinery import is_button, is_door, sort_of
from sayso_core.names import fold
from sayso_core.placing import gap_is_at_least, open_edges
from sayso_core.regions import viewpoint_yaw
from sayso_core.world import FLOOR, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.carrier import carrier

SMALLEST_SURFACE_M = 0.15
CROWDED_M = 0.02


def is_surface(thing: Thing) -> bool:
    """Whether it is fixed, and loose things could be seen lying on it."""
    below_the_camera = thing.surface < carrier().head.position[2] - SMALLEST_SURFACE_M
    plain = not (thing.is_person or is_door(thing) or is_button(thing) or sort_of(thing) == "wall")
    flat = thing.shape not in ("zone", "sphere") and min(thing.size[:2]) >= SMALLEST_SURFACE_M
    return thing.fixed and plain and flat and below_the_camera


def surfaces_in(world: World, place: str) -> list[Thing]:
    """The furniture of a room or of the floor outside all rooms; for an object, itself."""
    if place in world.objects:
        return [world.objects[place]] if world.objects[place].fixed else []
    return [t for t in world.those(is_surface) if world.ground_at(t.position) == place]


def looked_over(world: World, place: str) -> bool:
    """Whether a piece of furniture, or the ground of a room, was looked over not long ago."""
    memory = carrier().head.memory
    return any(place in robot.looked and robot.seen_at - robot.looked[place] < memory for robot in _searchers(world))


def unseen(world: World, place: str) -> bool:
    """Whether some furniture of a place still has to be looked over."""
    return bool(_searchers(world)) and any(needs_a_look(world, thing) for thing in surfaces_in(world, place))


def needs_a_look(world: World, furniture: Thing) -> bool:
    """Whether it hasn't been looked over, or was found crowded and hasn't yet been looked at closely."""
    if not looked_over(world, furniture.name):
        return True
    return not looked_over(world, closely(furniture.name)) and bool(crowded_on(world, furniture))


def closely(place: str) -> str:
    """The name under which a close look at a place is remembered."""
    return f"{place}, closely"


def crowded_on(world: World, furniture: Thing) -> list[Thing]:
    """The things on it that stand so near to another that they may hide a third."""
    things = world.resting_on(furniture.name)
    return [a for a in things if any(a is not b and not gap_is_at_least(a, b, CROWDED_M) for b in things)]


def next_place(world: World, hints: Iterable[str] = ()) -> str | None:
    """Where to look around next: the hinted places, then each room's furniture, then its ground. None: nowhere."""
    if world.complete or not _searchers(world):
        return None
    here = _searchers(world)[0].position
    rooms = sorted(world.rooms, key=lambda name: planar.distance(world.rooms[name].position, here)) or [FLOOR]
    hinted = [name for name in hints if name in world.objects or name in world.rooms or name == FLOOR]
    hinted.sort(key=lambda name: name not in world.objects)
    furniture = (place for place in (*hinted, *rooms, FLOOR) if unseen(world, place))
    grounds = (place for place in (*hinted, *rooms) if place in rooms and not looked_over(world, place))
    return next(furniture, None) or next(grounds, None)


def stale_place(world: World, hints: Iterable[str], since: float) -> str | None:
    """Furniture that was last looked over before a time, so that something may have been put there. Hinted first."""
    for robot in [] if world.complete else _searchers(world):
        stale = [t for t in world.objects.values() if t.fixed and robot.looked.get(t.name, math.inf) < since]
        stale.sort(key=lambda thing: planar.distance(thing.position, robot.position))
        hinted = (thing for thing in stale if {thing.name, *world.supports(thing.name)}.intersection(hints))
        return next((thing.name for thing in chain(hinted, stale)), None)
    return None


def matching(world: World, words: str) -> list[Thing]:
    """The object of that name, or else those whose colour and kind are these words, such as "white mug"."""
    wanted = fold(words)
    named = [thing for thing in world.objects.values() if wanted in map(fold, (thing.name, *thing.aliases))]
    described = (t for t in world.objects.values() if f"_{fold(f'{t.color} {t.kind}')}".endswith(f"_{wanted}"))
    return named or list(described)


def facing_yaw(world: World, thing: Thing) -> float:
    """The heading that "left of" and "in front of" a thing are judged from: that of someone facing its furniture."""
    below = (world.objects[name] for name in (thing.name, *world.supports(thing.name)) if name in world.objects)
    furniture = next((each for each in below if each.fixed), None)
    if furniture is None or not _searchers(world):
        return viewpoint_yaw(world)
    for axis, sign in open_edges(world, furniture)[:1]:
        inward = planar.to_world((0.0, 0.0), furniture.yaw, (0.0, -sign) if axis else (-sign, 0.0))
        return math.atan2(inward[1], inward[0])
    return viewpoint_yaw(world)


def _searchers(world: World) -> list[Robot]:
    return [robot for robot in world.robots.values() if robot.kind == "carrier"]
