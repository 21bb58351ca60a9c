"""Relations between things, as the speaker sees them. Metres, in the world frame."""

import math
from collections.abc import Sequence

from sayso_core.goals import DIRECTIONS, Direction, is_borne_by
from sayso_core.searching import facing_yaw
from sayso_core.world import Thing, World
from sayso_kinematics import planar

TIE_M = 0.005
"""Things that differ by less than this are tied, and the user is asked."""
CLEARLY_NEARER = 1.5
"""How many times farther the runner-up must be for "the cube left of the bowl" to mean the nearest one."""
BESIDE_M = {False: 0.3, True: 1.2}
"""The widest gap between things that are next to each other: loose ones, and furniture."""
CONES = (math.radians(45), math.radians(80))

DIRECTION_OF: dict[str, Direction] = {
    "left_of": "left", "right_of": "right", "in_front_of": "near", "behind": "far", "above": "far", "under": "near",
}  # fmt: skip


def is_on(world: World, thing: Thing, landmark: Thing) -> bool:
    """On or in it, however indirectly."""
    if is_borne_by(world, thing, landmark):
        return True
    return landmark.shape == "zone" and thing is not landmark and landmark.covers(thing.position)


def related(world: World, things: Sequence[Thing], kind: str, anchors: Sequence[Thing]) -> list[Thing]:
    """The things beside an anchor, or in a direction from it. "Under" and "above" mean in a stack, if there is one."""
    pairs = [
        (thing, anchor, thing) if kind == "under" else (thing, thing, anchor) for thing in things for anchor in anchors
    ]
    stacked = {thing.name: thing for thing, upper, lower in pairs if is_on(world, upper, lower)}
    if stacked and kind in ("under", "above"):
        return list(stacked.values())
    direction = DIRECTION_OF.get(kind)
    return in_direction(world, things, anchors, direction) if direction else beside(world, things, anchors)


def in_direction(world: World, things: Sequence[Thing], anchors: Sequence[Thing], direction: Direction) -> list[Thing]:
    """The things squarely in that direction from an anchor, or failing that roughly so."""
    for cone in CONES:
        found = {}
        for anchor in anchors:
            for thing in things:
                x, y = planar.to_local(anchor.position, facing_yaw(world, anchor), thing.position)
                along = x * DIRECTIONS[direction][0] + y * DIRECTIONS[direction][1]
                if along > max(TIE_M, math.hypot(x, y) * math.cos(cone)) and _together(world, thing, anchor):
                    found[thing.name] = thing
        if found:
            return list(found.values())
    return []


def beside(world: World, things: Sequence[Thing], anchors: Sequence[Thing]) -> list[Thing]:
    return [
        thing
        for thing in things
        if any(_together(world, thing, anchor) and gap(thing, [anchor]) <= BESIDE_M[anchor.fixed] for anchor in anchors)
    ]


def between(things: Sequence[Thing], first: Thing, second: Thing) -> list[Thing]:
    """The things inside the circle that has the two on opposite sides."""
    middle, radius = midpoint(first, second), planar.distance(first.position, second.position) / 2
    return [each for each in things if each not in (first, second) and planar.distance(each.position, middle) < radius]


def midpoint(first: Thing, second: Thing) -> planar.Vec3:
    return (first.position[0] + second.position[0]) / 2, (first.position[1] + second.position[1]) / 2, first.bottom


def gap(thing: Thing, anchors: Sequence[Thing]) -> float:
    """From its outline to the nearest anchor's."""
    return min(
        (float(thing.footprint.distance(each.footprint)) for each in anchors if each is not thing), default=math.inf
    )


def clearly_nearest(things: Sequence[Thing], anchors: Sequence[Thing]) -> list[Thing]:
    """The nearest, with any that are nearly as near."""
    least = min((gap(thing, anchors) for thing in things), default=0.0)
    return [thing for thing in things if gap(thing, anchors) <= least * CLEARLY_NEARER + TIE_M]


def _together(world: World, thing: Thing, anchor: Thing) -> bool:
    """Loose things are only compared on one piece of furniture, and furniture within one room."""
    if thing is anchor or thing.at == anchor.name:
        return False
    if thing.fixed or anchor.fixed:
        return world.ground_at(thing.position) == world.ground_at(anchor.position)
    return _furniture_under(world, thing) == _furniture_under(world, anchor)


def _furniture_under(world: World, thing: Thing) -> str:
    return next(name for name in world.supports(thing.name) if name not in world.objects or world.objects[name].fixed)
