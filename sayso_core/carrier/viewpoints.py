"""Where a carrier stands and looks, to see all that is on a piece of furniture or on the ground of a room."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from shapely import Point

from sayso_core.carrier.course import Course
from sayso_core.carrier.floor import Floor, nearest_in
from sayso_core.errors import Infeasible
from sayso_core.placing import surface_of
from sayso_core.searching import closely, crowded_on, looked_over, needs_a_look, surfaces_in
from sayso_core.world import Room, Thing
from sayso_kinematics import planar
from sayso_kinematics.carrier import BasePose, carrier, facing
from sayso_kinematics.planar import Vec2, Vec3

GROUND_LOOKS = 7
"""Round the robot, each overlapping the next."""
GROUND_RANGE_M = 1.3
OPEN_GROUND_M = (4.0, 4.0)


def look_over(course: Course, floor: Floor, place: str) -> bool:
    """Add the views of a place: its furniture that hasn't been looked over or, where there is none, its ground.

    Says whether that is all. If not, the rest depends on what these views show.
    """
    world = course.world
    furniture = surfaces_in(world, place)
    waiting = furniture if place in world.objects else [t for t in furniture if needs_a_look(world, t)]
    if not waiting:
        return _look_over_ground(course, floor, world.rooms.get(place) or Room(place, course.pose[:2], OPEN_GROUND_M))
    while waiting:
        nearest = min(waiting, key=lambda thing: planar.distance(thing.position, course.pose))
        waiting.remove(nearest)
        if looked_over(world, nearest.name) and needs_a_look(world, nearest):
            _look_into_crowd(course, floor, nearest)
        else:
            _look_over_surface(course, floor, nearest)
    return True


def _look_into_crowd(course: Course, floor: Floor, furniture: Thing) -> None:
    """From far to each side, the camera sees what the first views left hidden."""
    crowd = crowded_on(course.world, furniture)
    x, y, z = (fmean(thing.position[axis] for thing in crowd) for axis in range(3))
    _view(course, floor, furniture, [(x, y, z)], carrier().head.crowd_angles, closely(furniture.name))


def _look_over_surface(course: Course, floor: Floor, furniture: Thing) -> None:
    _view(course, floor, furniture, list(_patches(surface_of(furniture))), carrier().head.view_angles, furniture.name)


def _view(
    course: Course, floor: Floor, furniture: Thing, points: Sequence[Vec3], angles: Sequence[float], remembered_as: str
) -> None:
    """See each point from each angle. Furniture that can't be got to is seen from here, so that a search still ends."""
    try:
        front = floor.beside(furniture)
    except Infeasible:
        course.look(points[0], remembered_as)
        return
    views = [(_viewpoint(floor, front, point, angle), point) for point in points for angle in angles]
    if planar.distance(views[-1][0], course.pose) < planar.distance(views[0][0], course.pose):
        views.reverse()
    for number, (spot, point) in enumerate(views, 1):
        arriving = facing(course.pose, spot) if number > 1 else facing(spot, point)  # The head turns faster.
        course.drive(floor, BasePose(*spot, arriving.yaw), furniture.name)
        course.look(point, remembered_as if number == len(views) else "")


def _patches(surface: Thing) -> Iterator[Vec3]:
    """The middles of the fewest equal parts of a surface that each fit in one view."""
    counts = [math.ceil(side / carrier().head.view_width - 1e-6) for side in surface.size[:2]]
    xs, ys = ([((k + 0.5) / n - 0.5) * side for k in range(n)] for n, side in zip(counts, surface.size, strict=False))
    return ((*planar.to_world(surface.position, surface.yaw, (x, y)), surface.surface) for x in xs for y in ys)


def _viewpoint(floor: Floor, front: BasePose, point: Vec3, angle: float) -> Vec2:
    wanted = planar.to_world(point, front.yaw + angle, (-carrier().head.viewing_distance, 0.0))
    return nearest_in(floor.with_a_view_of(point).union(Point(front[:2])), wanted)


def _look_over_ground(course: Course, floor: Floor, room: Room) -> bool:
    """It first looks at where it will stand, which it can't see from there, lest it drive over something."""
    spot = floor.nearest(room.position)
    heading = facing(course.pose, spot).yaw
    if not looked_over(course.world, closely(room.name)):
        short = planar.to_world(spot, heading, (-GROUND_RANGE_M, 0.0))
        short = nearest_in(floor.with_a_view_of(spot), short)
        course.drive(floor, facing(short, spot), floor.world.ground_at(short))
        course.look((*spot, 0.0), closely(room.name))
        return False
    course.drive(floor, BasePose(*spot, heading), floor.world.ground_at(spot))
    for number in range(GROUND_LOOKS):
        pan = math.tau * ((number + 0.5) / GROUND_LOOKS - 0.5)
        point = planar.to_world(spot, heading + pan, (GROUND_RANGE_M, 0.0))
        course.look((*point, 0.0), room.name if number == GROUND_LOOKS - 1 else "")
    return True
