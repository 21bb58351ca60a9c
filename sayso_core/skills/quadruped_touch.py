"""The quadruped's skills for pressing a button: rear up, touch it, and come down again."""

import math
from dataclasses import replace
from functools import partial

from sayso_core import machinery
from sayso_core.errors import Infeasible
from sayso_core.legged import places
from sayso_core.legged.moves import upright, walk
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain
from sayso_core.names import spoken
from sayso_core.primitives.quadruped import Posture, Touch
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import Position, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3
from sayso_kinematics.quadruped import FALLEN, HAVE_FALLEN, REARED, Stance

SQUARE_UP_M = 0.3
"""From this near to where a button is pressed, it steps into place before it rears."""
IN_PLACE_M = 0.03
FACING = 0.15
"""Radians by which it may be turned from square to a button."""
PAW_M = 0.03
"""How far outside a thing a point may be, and still mean that thing."""


@skill("quadruped")
def stand_up(context: Context) -> Resolution:
    """Rear up onto the hind legs. Right in front of a button, it first squares up to it."""
    terrain = upright(context)
    if context.robot.posture == REARED:
        return Resolution([], context.world, needs_objects=False)
    spot = Spot(_rearing_stance(terrain), terrain.here.height)
    body = terrain.body
    room = planar.rectangle(
        spot.stance, (body.length - 2 * IN_PLACE_M, body.width - 2 * IN_PLACE_M), spot.stance.heading
    )
    for thing in terrain.obstacles_at(spot.height, clearance=body.reared_height):
        if thing.bottom > spot.height + body.height and thing.footprint.intersects(room):
            free = f"{thing.bottom - spot.height:.2f} m over me"
            raise Infeasible(f"{spoken(thing.name)} is {free}; reared, I am {body.reared_height:.2f} m tall")
    moves = [*(walk(terrain, spot.stance) if spot != terrain.here else ()), Posture(reared=True)]
    after = _in_posture(terrain.at(spot), REARED)
    return Resolution(moves, after, partial(_confirm_posture, terrain.name, REARED), needs_objects=False)


@skill("quadruped")
def sit_down(context: Context) -> Resolution:
    """Come down from the hind legs onto all four feet."""
    terrain = upright(context)
    confirm = partial(_confirm_posture, terrain.name, "")
    return Resolution([Posture(reared=False)], _in_posture(terrain, ""), confirm, needs_objects=False)


@skill("quadruped")
def hand_touch_position(context: Context, target_position: Position) -> Resolution:
    """While reared right in front of a button, press it with the left forepaw, 0.55 to 0.70 m over the footing."""
    terrain = upright(context)
    if context.robot.posture != REARED:
        raise Infeasible("I must stand up before I can touch anything")
    thing, point = _touched(terrain, target_position)
    (stance, ground), body = terrain.here, terrain.body
    if not body.reach_low - ROUNDING_M <= point[2] - ground <= body.reach_high + ROUNDING_M:
        raise Infeasible(
            f"{spoken(thing.name)} is {point[2] - ground:.2f} m above {spoken(context.robot.at)}; "
            f"my paw reaches from {body.reach_low:.2f} to {body.reach_high:.2f} m"
        )
    front = min(places.fronts(terrain, thing), key=lambda front: abs(planar.wrap(front.heading - stance.heading)))
    if not machinery.is_button(thing):
        front = front.moved(0.0, planar.to_local(front, front.heading, point)[1])
    apart = planar.distance(stance, body.touch_stance(front, front.heading))
    if apart > body.touch_tolerance:
        raise Infeasible(f"{spoken(thing.name)} is out of reach: I am {apart:.2f} m from where I could touch it")
    if (turn := abs(planar.wrap(front.heading - stance.heading))) > FACING:
        raise Infeasible(f"I am turned {math.degrees(turn):.0f} degrees away from {spoken(thing.name)}")
    moves = [Touch((front.x, front.y, point[2]))]
    if not machinery.is_button(thing):
        return Resolution(moves, context.world, needs_objects=False)
    return Resolution(moves, machinery.pressed(context.world, thing.name), partial(_confirm_press, thing))


def _rearing_stance(terrain: Terrain) -> Stance:
    """Where it stands, or the place before the button that it is most nearly in front of."""
    here = terrain.here
    near = [
        stance
        for button in filter(machinery.is_button, terrain.world.objects.values())
        if planar.distance(button.position, here.stance) < 1.0
        and (place := places.before(terrain, button)).suits(here.height)
        for stance in place.stances
        if planar.distance(stance, here.stance) <= SQUARE_UP_M
    ]
    for stance in near:
        square = abs(planar.wrap(stance.heading - here.stance.heading)) <= FACING / 2
        if square and planar.distance(stance, here.stance) <= IN_PLACE_M:
            return here.stance
    near.sort(key=lambda stance: planar.distance(stance.moved(0.0, terrain.body.touch_offset / 2), here.stance))
    return next((stance for stance in near if terrain.level(here.height).links(here.stance, stance)), here.stance)


def _touched(terrain: Terrain, target: Position) -> tuple[Thing, Vec3]:
    """The thing meant, and the point on it. A button is pressed in its middle."""
    if isinstance(target, str):
        thing = terrain.world.thing(target)
        return thing, thing.position
    things = [thing for thing in terrain.world.objects.values() if machinery.is_solid(thing)]
    over = [thing for thing in things if thing.covers(target, -PAW_M)]
    for button in filter(machinery.is_button, sorted(over, key=lambda thing: math.dist(thing.position, target))):
        if button.bottom - ROUNDING_M <= target[2] <= button.top + ROUNDING_M:
            return button, button.position
        ground = terrain.here.height
        raise Infeasible(
            f"{spoken(button.name)} is at a height of {button.position[2]:.2f} m, not {target[2]:.2f} m: heights count "
            f"from the ground, and I stand at {ground:.2f} m"
        )
    for thing in over:
        if thing.fixed and not thing.is_person and thing.bottom <= target[2] <= thing.top:
            return thing, target
    raise Infeasible(f"there is nothing to touch at ({target[0]:.2f}, {target[1]:.2f}, {target[2]:.2f})")


def _in_posture(terrain: Terrain, posture: str) -> World:
    return terrain.world.with_robot(replace(terrain.robot, posture=posture))


def _confirm_posture(robot: str, wanted: str, seen: World) -> str | None:
    posture = seen.robots[robot].posture
    if posture == wanted:
        return None
    return HAVE_FALLEN if posture == FALLEN else "I am still reared" if posture else "I didn't get up"


def _confirm_press(button: Thing, seen: World) -> str | None:
    now = seen.objects.get(button.name)
    return None if now and now.presses > button.presses else f"{spoken(button.name)} didn't register my touch"
