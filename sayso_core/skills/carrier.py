"""The skills of a carrier. Those that drive take `avoid`: rooms and zones to keep out of."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from sayso_core.carrier import fetching, viewpoints
from sayso_core.carrier.course import Course
from sayso_core.carrier.floor import Floor
from sayso_core.errors import Infeasible
from sayso_core.goals import ROBOT_AT_POINT_M
from sayso_core.manipulation import handling
from sayso_core.manipulation.station import Station
from sayso_core.names import fold, spoken
from sayso_core.searching import matching, next_place, unseen
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import FLOOR, Position, Robot, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.carrier import BasePose, carrier, facing

Avoid = Annotated[tuple[str, ...], Field(max_length=100)]
Words = Annotated[str, Field(max_length=80)]


@skill("carrier")
def navigate_to_pose(context: Context, x: float, y: float, yaw_degrees: float, avoid: Avoid = ()) -> Resolution:
    """Drive to a point on the floor, round whatever is in the way, and face a heading."""
    floor = Floor(context.world, context.robot, avoid)
    return _driving(context, floor, _free_pose(floor, BasePose(x, y, planar.wrap(math.radians(yaw_degrees)))))


@skill("carrier")
def navigate_to(context: Context, target: Position, avoid: Avoid = ()) -> Resolution:
    """Drive into a room, up to a piece of furniture, a person or an object, or to a point on the floor."""
    world, here = context.world, context.robot.position
    floor = Floor(world, context.robot, avoid)
    if not isinstance(target, str):
        return _driving(context, floor, _free_pose(floor, BasePose(*target[:2], facing(here, target).yaw)))
    place = world.find(target)
    if isinstance(place, Robot):
        if place.name == context.robot.name:
            raise Infeasible("I can't drive to myself")
        return _driving(context, floor, facing(floor.nearest(place.position), place.position))
    if isinstance(place, Room) or place.shape == "zone":
        spot = floor.inside(place)
        return _driving(context, floor, BasePose(*spot, facing(here, spot).yaw), place.name)
    if world.supports(place.name)[-1] == context.robot.name:
        raise Infeasible(f"I am holding {spoken(place.name)}")
    return _driving(context, floor, floor.beside(place), fetching.place_of(world, place.name))


@skill("carrier")
def pick_up_object(context: Context, object_name: str, avoid: Avoid = ()) -> Resolution:
    """Drive to where an object can be reached, grasp it from above, and hold it ready to travel."""
    return fetching.fetching(context, context.world.thing(object_name), avoid)


@skill("carrier")
def place_object(context: Context, object_name: str, target: Position, avoid: Avoid = ()) -> Resolution:
    """Carry the held object to a free spot on furniture or an object, a person's hands, a room's floor, or a point."""
    thing = context.world.thing(object_name)
    if thing.at != context.robot.name:
        raise Infeasible(f"I am not holding {spoken(thing.name)}")
    return fetching.delivering(context, thing, target, avoid)


@skill("carrier")
def move_to_point(context: Context, target: Position) -> Resolution:
    """Move the grasp point to a point, or to just above what is named, with the arm and the lift but not the base."""
    course, point = Course(context.world, context.robot.name), context.world.point(target)
    if not course.pose.reaches(point):
        what = spoken(target) if isinstance(target, str) else "that point"
        raise Infeasible(f"{what} is out of the arm's reach from here; I would have to drive to it first")
    top = context.world.surface_under(point)[1] if isinstance(target, str) else point[2] - carrier().arm.stowed[2]
    course.lift(fetching.working_height(context.world, (point[0], point[1], top), None))
    return _with_the_arm(course, lambda world, station: handling.reaching(world, station, target))


@skill("carrier")
def open_gripper(context: Context) -> Resolution:
    """Open the gripper, which drops what it holds."""
    course = Course(context.world, context.robot.name)
    if course.held and course.stowed:
        raise Infeasible(f"{spoken(course.held.name)} would fall onto my base; tell me where to put it")
    return _with_the_arm(course, lambda world, station: handling.gripping(world, station, 1.0))


@skill("carrier")
def close_gripper(context: Context) -> Resolution:
    """Close the gripper on whatever is between its fingers."""
    course = Course(context.world, context.robot.name)
    return _with_the_arm(course, lambda world, station: handling.gripping(world, station, 0.0))


@skill("carrier")
def go_home(context: Context) -> Resolution:
    """Stow the arm and lower the lift. A held object stays held."""
    course = Course(context.world, context.robot.name)
    course.stow()
    course.lift(carrier().lift.travel)
    return Resolution(course.moves, course.world, needs_objects=False)


@skill("carrier")
def look_around(context: Context, place: str, looking_for: Words = "", avoid: Avoid = ()) -> Resolution:
    """Look over a piece of furniture, or the furniture of a room; if that has been done, over the room's floor.

    `looking_for` is a noun that the camera should know, if it doesn't already.
    """
    world = context.world
    found = None if fold(place) == FLOOR else world.find(place)
    if isinstance(found, Robot):
        raise Infeasible(f"I can't look over {spoken(found.name)}")
    course = Course(world, context.robot.name)
    name = fetching.place_of(world, found.name) if found else FLOOR
    if viewpoints.look_over(course, Floor(world, context.robot, avoid), name):
        return Resolution(course.moves, course.world)
    rest = Course(course.world, course.name)
    viewpoints.look_over(rest, Floor(rest.world, rest.robot, avoid), name)
    return Resolution(course.moves, rest.world, unfinished=True)


@skill("carrier")
def find_object(context: Context, object_name: Words, place: str | None = None, avoid: Avoid = ()) -> Resolution:
    """Search for an object by its name, or by words such as "white mug", in `place` first. Go to it, and look at it."""
    world = context.world
    hints = [world.find(place).name] if place else []
    found = matching(world, object_name)
    if world.complete and not found:
        world.thing(object_name)
    hinted = [thing for thing in found if set(hints) & {*world.supports(thing.name), world.ground_at(thing.position)}]
    if hinted or (found and (world.complete or not any(unseen(world, hint) for hint in hints))):
        nearest = min(hinted or found, key=lambda thing: planar.distance(thing.position, context.robot.position))
        return _looking_at(context, nearest, avoid)
    if (searched := next_place(world, hints)) is None:
        raise Infeasible(f"I looked everywhere, and saw no {object_name.replace('_', ' ')}")
    return replace(look_around(context, searched, avoid=avoid), unfinished=True)


def _looking_at(context: Context, thing: Thing, avoid: Avoid) -> Resolution:
    course, floor = Course(context.world, context.robot.name), Floor(context.world, context.robot, avoid)
    if thing.at != context.robot.name:
        course.drive(floor, floor.beside(thing), fetching.place_of(context.world, thing.name))
    course.look(thing.position)

    def confirm(seen: World) -> str | None:
        return None if thing.name in seen.objects else f"{spoken(thing.name)} isn't where I saw it"

    return Resolution(course.moves, course.world, confirm)


def _free_pose(floor: Floor, pose: BasePose) -> BasePose:
    if not floor.holds(pose):
        where = f"({pose.x:.2f}, {pose.y:.2f})"
        if floor.space.holds(pose):
            raise Infeasible(f"I can't find a way to {where}")
        raise Infeasible(
            "I can't stand at {}; the nearest free point is ({:.2f}, {:.2f})".format(where, *floor.nearest(pose))
        )
    return pose


def _driving(context: Context, floor: Floor, pose: BasePose, place: str = "") -> Resolution:
    course = Course(context.world, context.robot.name)
    course.drive(floor, pose, place or context.world.ground_at(pose[:2]))

    def confirm(seen: World) -> str | None:
        short = planar.distance(seen.robots[course.name].position, pose)
        return f"I stopped {short:.2f} m from where I was going" if short > ROBOT_AT_POINT_M else None

    return Resolution(course.moves, course.world, confirm, needs_objects=False)


def _with_the_arm(course: Course, action: Callable[[World, Station], Resolution]) -> Resolution:
    resolution = action(course.workplace, course.station)
    course.work(resolution)
    return replace(resolution, moves=course.moves, after=course.world)
