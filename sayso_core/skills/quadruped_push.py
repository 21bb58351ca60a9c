"""The quadruped's skill of pushing."""

from functools import partial

from sayso_core.errors import Infeasible, first_feasible
from sayso_core.legged import marks
from sayso_core.legged.moves import on_four_feet, walk
from sayso_core.legged.pushing import legs_to
from sayso_core.legged.terrain import Terrain, same_level
from sayso_core.machinery import is_solid
from sayso_core.names import spoken
from sayso_core.primitives.quadruped import Push
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import Position, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import FALLEN, HAVE_FALLEN, quadruped_body

NEAR_CENTRE_M = 0.15
"""How far from a thing's centre an `object_position` may be, unless the thing is small."""
HEIGHT_TOLERANCE_M = 0.04
MAX_MARKS = 4
MAX_PUSH_M = 50.0


@skill("quadruped")
def push_to_position(
    context: Context,
    target_position: Position,
    object_name: str | None = None,
    object_position: Position | None = None,
    avoid: tuple[str, ...] = (),
) -> Resolution:
    """Get behind a movable thing on the present level, and push it until its centre is at the target.

    Give the thing by `object_name` or by `object_position`. A named target means into that room or zone, or up against
    that thing.
    """
    terrain = on_four_feet(context, avoid, "push")
    thing = _which(context.world, object_name, object_position)
    if cause := terrain.why_not_push(thing) or _why_not_from_here(terrain, thing):
        raise Infeasible(cause)
    legs = first_feasible(partial(legs_to, terrain, thing, mark) for mark in _marks(terrain, thing, target_position))
    if not legs:
        return Resolution([], context.world)
    moves = [*walk(terrain, legs[0].start), legs[0].push]
    confirm = partial(_confirm, terrain.name, legs[0].push)
    return Resolution(moves, legs[-1].after.world, confirm, unfinished=len(legs) > 1)


def _which(world: World, name: str | None, position: Position | None) -> Thing:
    if position is None:
        if name is None:
            raise Infeasible("it needs object_name or object_position")
        return world.thing(name)
    if isinstance(position, str):
        thing = world.thing(position)
    else:
        there = [t for t in world.objects.values() if is_solid(t) and t.covers(position) and position[2] <= t.top + 0.1]
        if not there:
            raise Infeasible(f"there is nothing to push at {_shown(position)}")
        thing = min(there, key=lambda each: (each.fixed, abs(each.position[2] - position[2])))
        if not thing.fixed and planar.distance(thing.position, position) > NEAR_CENTRE_M:
            raise Infeasible(f"{spoken(thing.name)} is at {_shown(thing.position)}, not at {_shown(position)}")
    if name is not None and world.thing(name) != thing:
        raise Infeasible(f"object_position is that of {spoken(thing.name)}, not of {spoken(world.thing(name).name)}")
    return thing


def _why_not_from_here(terrain: Terrain, thing: Thing) -> str | None:
    under = terrain.world.objects.get(terrain.robot.at)
    if not same_level(thing.bottom, terrain.here.height):
        places = f"{spoken(thing.name)} is on {spoken(thing.at)} and I am on {spoken(terrain.robot.at)}"
        return f"{places}; I push only what is on my own level"
    return f"I can't push while I stand on {spoken(under.name)}, which is loose" if under and not under.fixed else None


def _marks(terrain: Terrain, thing: Thing, target: Position) -> list[Vec2]:
    if isinstance(target, str):
        found = marks.for_name(terrain, thing, target)
        if not found:
            raise Infeasible(f"there is no room for {spoken(thing.name)} at {spoken(terrain.world.find(target).name)}")
        return found[:MAX_MARKS]
    if min(abs(target[2] - height) for height in (thing.position[2], thing.bottom)) > HEIGHT_TOLERANCE_M:
        raise Infeasible(
            f"{spoken(thing.name)} is {thing.size[2]:.2f} m high and stays on its level, so its centre will be at a "
            f"height of {thing.position[2]:.2f} m, not {target[2]:.2f} m"
        )
    if (far := planar.distance(thing.position, target)) > MAX_PUSH_M:
        raise Infeasible(f"that is {far:.0f} m away; I push {MAX_PUSH_M:.0f} m at most")
    return [target[:2]]


def _confirm(robot: str, push: Push, seen: World) -> str | None:
    if seen.robots[robot].posture == FALLEN:
        return HAVE_FALLEN
    thing = seen.objects.get(push.object_name)
    if thing is None:
        return f"I can't see {spoken(push.object_name)}"
    if thing.toppled and abs(thing.size[2] - push.size[2]) > HEIGHT_TOLERANCE_M:
        return f"{spoken(thing.name)} fell over"
    miss = planar.distance(thing.position, push.target)
    return f"{spoken(thing.name)} ended {miss:.2f} m off its mark" if miss > quadruped_body().push_error else None


def _shown(point: tuple[float, ...]) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"
