"""What the quadruped's skills share: being fit to move, walking somewhere, and confirming that it got there."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from sayso_core.errors import Infeasible
from sayso_core.legged.places import Place
from sayso_core.legged.terrain import Spot, Terrain
from sayso_core.machinery import MOVING
from sayso_core.names import spoken
from sayso_core.primitives.quadruped import Walk
from sayso_core.skill import Context
from sayso_core.world import World
from sayso_kinematics import planar
from sayso_kinematics.paths import length
from sayso_kinematics.quadruped import FALLEN, HAVE_FALLEN, MAX_ROUTE_M, REARED, Stance

ARRIVED_M = 0.08
SAME_HEIGHT_M = 0.03
MAX_WALK_M = 15.0
"""A longer route is walked in several primitives, each within its time limit."""


def upright(context: Context, avoid: Sequence[str] = ()) -> Terrain:
    """The robot's terrain. Raises Infeasible if it has fallen."""
    if context.robot.posture == FALLEN:
        raise Infeasible(HAVE_FALLEN)
    return Terrain(context.world, context.robot.name, frozenset(context.world.find(name).name for name in avoid))


def on_four_feet(context: Context, avoid: Sequence[str], verb: str) -> Terrain:
    if context.robot.posture == REARED:
        raise Infeasible(f"I can't {verb} while reared; I must sit down first")
    if (under := context.world.objects.get(context.robot.at)) and under.state == MOVING:
        raise Infeasible(f"I can't {verb} until {spoken(under.name)} has arrived")
    return upright(context, avoid)


def walk(terrain: Terrain, goal: Stance) -> list[Walk]:
    """The moves to a stance on the robot's level. Raises Infeasible."""
    start, height = terrain.here
    route = terrain.level(height).route(start, goal)
    if route is None:
        raise Infeasible(f"there is no way to ({goal.x:.2f}, {goal.y:.2f})")
    if (total := length([start, *route])) > MAX_ROUTE_M:
        raise Infeasible(f"that is {total:.0f} m away; I walk {MAX_ROUTE_M:.0f} m at most")
    parts: list[list[Stance]] = [[start]]
    for before, after in pairwise([start, *route]):
        pieces = int(planar.distance(before, after) / MAX_WALK_M) + 1
        for share in (piece / pieces for piece in range(1, pieces + 1)):
            if length(parts[-1]) > MAX_WALK_M:
                parts.append([parts[-1][-1]])
            parts[-1].append(Stance(*planar.between(before, after, share), planar.wrap(after.heading)))
    return [
        Walk(tuple((float(x), float(y), height) for x, y, _ in part[1:]), tuple(each.heading for each in part[1:]))
        for part in parts
        if part[1:]
    ]


def why_no_way(terrain: Terrain, place: Place) -> str:
    """Why a place can't be walked to from where the robot is."""
    here = terrain.here
    if not place.suits(here.height):
        height = min(max(here.height, place.low), place.high) if place.high - place.low > 0.1 else place.middle
        way = "above" if height > here.height else "below"
        return f"{place.label} is {abs(height - here.height):.2f} m {way} my level, and walking stays on one level"
    for door in terrain.shut_doors:
        if place.arrival(terrain.without([door.name]), here):
            return f"{spoken(door.name)} is shut"
    level = terrain.level(here.height)
    if place.stances and not any(level.fits(stance) for stance in place.stances):
        body = terrain.body
        trunk = planar.rectangle(place.stances[0], (body.length, body.width), place.stances[0].heading)
        hit = [thing for thing in terrain.obstacles_at(here.height) if thing.footprint.intersects(trunk)]
        for thing in sorted(hit, key=lambda thing: thing.footprint.distance(trunk.centroid)):
            size = f"{body.length:.2f} by {body.width:.2f} m"
            return f"at {place.label} I would run into {spoken(thing.name)}; my body is {size}"
        return f"at {place.label} my feet would be over the edge of {spoken(terrain.robot.at)}"
    return f"there is no way to {place.label} on my level that is wide enough for me ({terrain.body.width:.2f} m)"


def confirm_at(name: str, spot: Spot) -> Callable[[World], str | None]:
    def confirm(seen: World) -> str | None:
        robot = seen.robots[name]
        if robot.posture == FALLEN:
            return HAVE_FALLEN
        if abs(robot.position[2] - spot.height) > SAME_HEIGHT_M:
            return f"I stand at a height of {robot.position[2]:.2f} m, not {spot.height:.2f} m"
        miss = planar.distance(robot.position, spot.stance)
        return f"I ended {miss:.2f} m from where I meant to be" if miss > ARRIVED_M else None

    return confirm
