"""Picking up and putting down, each in two rounds: go and look, then work from where the base really stopped."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import shapely

from sayso_core.carrier.course import Course
from sayso_core.carrier.floor import Floor
from sayso_core.carrier.holds import check_portable, hold_for
from sayso_core.errors import Infeasible
from sayso_core.manipulation import clearance, handling
from sayso_core.manipulation.refusals import InTheWay, OutOfReach
from sayso_core.manipulation.sieve import Spots, apart, covered, in_frame, plainly_taken
from sayso_core.manipulation.station import Station
from sayso_core.names import fold, spoken
from sayso_core.placing import gap_is_at_least, grid_from_middle, surface_of
from sayso_core.skill import Context, Resolution
from sayso_core.world import FLOOR, Position, Robot, Room, Thing, World, radius_of
from sayso_kinematics import planar
from sayso_kinematics.carrier import carrier
from sayso_kinematics.planar import Vec2, Vec3

MAX_SPOTS, MAX_STANCES = 5, 6
SAME_STANCE_M = 0.03
NEIGHBOURHOOD_M = 0.6
"""The lift raises the arm over loose things within this distance of its work."""
GAPS_M = (0.07, 0.015)
"""Round a thing that is put down. With the first, a camera can tell it from its neighbours."""
EDGE_M = 0.03
SURFACE_PITCH_M, FLOOR_PITCH_M = 0.06, 0.25
OPEN_FLOOR_M = (3.0, 3.0)
EASY_REACH_M = 0.5
"""From the base's axis. Spots that it can come this near to are equally good."""

Action = Callable[[World, Station], Resolution]


@dataclass(frozen=True)
class _Aim:
    """Something for the arm to do at a point."""

    point: Vec3
    action: Action


def fetching(context: Context, thing: Thing, avoid: Sequence[str]) -> Resolution:
    """Go to a thing, take it, and stow it for the journey."""
    world = context.world
    if held := Course(world, context.robot.name).held:
        raise Infeasible(f"I am already holding {spoken(held.name)}")
    check_portable(world, thing)

    def pick(now: World, station: Station) -> Resolution:
        return handling.picking(now, station, thing, hold=hold_for(now, station, thing, context.attempt))

    def still_there(seen: World) -> str | None:
        return None if thing.name in seen.objects else f"{spoken(thing.name)} isn't where I saw it"

    aim = _Aim(thing.position, pick)
    resolution = _working(context, Floor(world, context.robot, avoid), [aim], place_of(world, thing.name), thing.name)
    return replace(resolution, confirm=still_there) if resolution.unfinished else resolution


def delivering(context: Context, thing: Thing, target: Position, avoid: Sequence[str]) -> Resolution:
    """Go to a place, and put the load down on a free spot there."""
    world, floor = context.world, Floor(context.world, context.robot, avoid)

    def put(point: Vec3, on: str = "") -> _Aim:
        def place(now: World, station: Station) -> Resolution:
            offset = planar.to_local(now.objects[on].position, station.base.yaw, point) if on else None
            return handling.placing(now, station, on or point, offset, context.attempt)

        return _Aim(point, place)

    if not isinstance(target, str):
        under, height = world.surface_under(target, target[2] + EDGE_M, [thing.name])
        if under in world.objects and world.objects[under].is_person:
            raise Infeasible("I don't put things on people")
        where = "the point ({:.2f}, {:.2f})".format(*target)
        aim = replace(put(target), point=(target[0], target[1], height))
        return _working(context, floor, [aim], place_of(world, under), where=where)
    is_ground = fold(target) == FLOOR and FLOOR not in world.objects
    place = _ground_round(world, context.robot) if is_ground else world.find(target)
    if isinstance(place, Robot):
        raise Infeasible(f"I can't put things on {spoken(place.name)}")
    if isinstance(place, Room):
        aims = (put((*spot, 0.0)) for spot in _floor_spots(floor, context.robot, place))
        return _working(context, floor, aims, place.name, place.name)
    surface = surface_of(place)
    height = surface.bottom if surface.shape == "zone" else surface.surface
    on = "" if place.name == FLOOR else place.name  # To the arm, that name means the ground.
    aims = (put((*spot, height), on) for spot in _surface_spots(floor, context.robot, thing, surface))
    return _working(context, floor, aims, place_of(world, place.name), place.name)


def place_of(world: World, name: str) -> str:
    """The furniture, person or room that one goes to for a thing."""
    chain_down = [name, *world.supports(name)]
    return next((each for each in chain_down if each in world.objects and world.objects[each].fixed), chain_down[-1])


def working_height(world: World, point: Vec3, load: Thing | None) -> float:
    """The lift's height for work at a point: where the reach is longest, and the links pass over what is near."""
    near = [
        thing.top
        for thing in world.around(point, NEIGHBOURHOOD_M)
        if thing.at not in world.robots
        and (
            (thing.is_container and thing.covers(point))
            or (not thing.fixed and planar.distance(thing.position, point) < NEIGHBOURHOOD_M)
        )
    ]
    grasp = point[2] + (load.size[2] / 2 if load else 0.0)
    return max(grasp + carrier().arm.base_above_work, max(near, default=0.0) - clearance.TALL_M + 0.005)


def _working(
    context: Context, floor: Floor, aims: Iterable[_Aim], place: str, name: str = "", where: str = ""
) -> Resolution:
    """The first aim that can be met, from the best stance. The present one is best, if it will do."""
    start = Course(context.world, context.robot.name)
    refusals: list[Infeasible] = []
    for aim in islice(aims, MAX_SPOTS):
        here = [start.pose] if start.pose.reaches(aim.point) else []
        others = (pose for pose in floor.stances(aim.point) if not here or math.dist(pose, here[0]) > SAME_STANCE_M)
        prepared = start.robot.at == place and (context.world.complete or start.has_in_view(aim.point))
        for pose in islice(chain(here, others), MAX_STANCES):
            try:
                if prepared and pose in here:
                    return _from_here(start.world, start.name, aim)
                going = Course(start.world, start.name)
                going.drive(floor, pose, place)
                going.look(aim.point)
                return Resolution(going.moves, _from_here(going.world, start.name, aim).after, unfinished=True)
            except (InTheWay, OutOfReach) as refusal:
                refusals.append(refusal)
    if refusals:
        raise min(refusals, key=lambda refusal: isinstance(refusal, OutOfReach))
    raise OutOfReach(f"there is nowhere that I can get to and reach {where or spoken(name)} from")


def _from_here(world: World, robot: str, aim: _Aim) -> Resolution:
    course = Course(world, robot)
    course.lift(working_height(world, aim.point, course.held))
    resolution = aim.action(course.workplace, course.station)
    course.work(resolution)
    course.look(aim.point)
    wanted = course.held

    def confirm(seen: World) -> str | None:
        if wanted is None:
            return resolution.confirm(seen)
        in_hand = Course(seen, robot).held
        return None if in_hand and in_hand.name == wanted.name else f"{spoken(wanted.name)} isn't in the gripper"

    return Resolution(course.moves, course.world, confirm)


def _ground_round(world: World, robot: Robot) -> Room:
    return world.rooms.get(world.ground_at(robot.position)) or Room(FLOOR, robot.position[:2], OPEN_FLOOR_M)


def _floor_spots(floor: Floor, robot: Robot, room: Room) -> Iterator[Vec2]:
    """Open floor, where the thing will block no doorway: within reach already, or else near the room's middle."""
    half = [side / 2 - 2 * EASY_REACH_M for side in room.size]
    grid = [planar.to_world(room.position, 0.0, local) for local in grid_from_middle(half, FLOOR_PITCH_M)]
    pose = Course(floor.world, robot.name).pose
    return filter(floor.holds, sorted(grid, key=lambda spot: not pose.reaches(spot)))


def _surface_spots(floor: Floor, robot: Robot, thing: Thing, surface: Thing) -> Iterator[Vec2]:
    """Free spots that can be reached, the roomiest and easiest first. Last comes the middle, for a closer search."""
    world, pose = floor.world, Course(floor.world, robot.name).pose
    radius = clearance.outline(thing).radius
    half = [side / 2 - radius - EDGE_M for side in surface.size]
    along, across = np.array(grid_from_middle(half, SURFACE_PITCH_M)).T
    grid: Spots = np.column_stack(in_frame(along, across, -surface.yaw)) + surface.position[:2]
    grid = grid[covered(surface, grid, radius)]
    arm = carrier().arm
    farthest = carrier().lift.forward + arm.reach[1] - arm.reach_margin
    region = floor.with_a_view_of(surface.position, radius_of(surface) + farthest)
    stretch = np.asarray(shapely.distance(region, shapely.points(grid)))
    grid, stretch = grid[stretch <= farthest], stretch[stretch <= farthest]
    at_hand = apart(grid, pose[:2]) <= farthest + arm.reach_margin
    at_hand[at_hand] = [pose.reaches(spot, arm.reach_margin) for spot in grid[at_hand].tolist()]
    spots = grid[np.lexsort((np.maximum(stretch, EASY_REACH_M), ~at_hand))]
    disc = replace(thing, size=(2 * radius, 2 * radius, thing.size[2]), shape="cylinder", toppled=False)
    for gap in GAPS_M:
        yield from islice(_free(world, surface, disc, spots, gap), MAX_SPOTS // len(GAPS_M))
    x, y = spots[0].tolist() if len(spots) else surface.position[:2]
    yield x, y


def _free(world: World, surface: Thing, disc: Thing, spots: Spots, gap: float) -> Iterator[Vec2]:
    """The spots at which a disc is that far from everything on a surface."""
    radius, neighbours = disc.size[0] / 2, world.on(surface.name)
    for x, y in spots[~plainly_taken(world, neighbours, spots, radius + gap)].tolist():
        trial = replace(disc, position=(x, y, 0.0))
        near = world.index.pick(neighbours & world.near((x, y), radius_of(disc) + gap))
        if all(gap_is_at_least(trial, other, gap) for other in near):
            yield x, y
