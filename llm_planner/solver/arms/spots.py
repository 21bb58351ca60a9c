"""Where an object might go: for a goal, out of the way, or from one arm to the other. Best first, in the world frame.

These only propose. The placing skill decides whether the hand fits, and the goal whether the result is right.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from llm_planner.solver.arms.room import away_from, distances, headroom, reached, standing, within_reach
from sayso_core.errors import Infeasible
from sayso_core.goals import AT_POINT_M, DIRECTIONS, AtPoint, InRegion, Near, On
from sayso_core.manipulation import clearance
from sayso_core.manipulation.grasps import grip_height
from sayso_core.manipulation.placements import SPACING_M, is_flat
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.manipulation.sieve import Spots, ring_array, spots_round
from sayso_core.manipulation.station import Station
from sayso_core.names import spoken
from sayso_core.regions import REGION_RADIUS_M, region_point, within_region
from sayso_core.searching import facing_yaw
from sayso_core.world import SHELL_M, Position, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.yam.rig import rig


@dataclass(frozen=True)
class Footing:
    """The solver's own goal for the foot of a stack: an arm can still work `rise` metres above it."""

    object: str
    rise: float
    stations: tuple[Station, ...]

    def holds(self, world: World) -> bool:
        thing = world.objects[self.object]
        return any(within_reach(station, thing.position, thing.top + self.rise) for station in self.stations)

    def describe(self, world: World) -> str:
        return f"the stack on {spoken(self.object)} is within reach"


Placing = On | Near | AtPoint | InRegion | Footing

ROOMY_M = 0.025
"""A gap that leaves room for fingers."""
_NEXT_TO_GAPS_M = (0.025, 0.045, 0.012, 0.065)
_GAP_NUDGES_M = (0.0, -0.012, 0.012)
_BEARINGS = tuple(math.radians(degrees) for degrees in (0, 10, -10, 20, -20, 25, -25))
_REGION_INSET_M = 0.006
_ASIDE_WITHIN_M = 0.6
_TRIES_A_TIER = 10


class Destination(NamedTuple):
    """What place_object is told."""

    target: Position
    offset: Vec2 | None = None


class Sharing(NamedTuple):
    """How many things are bound for one target."""

    things: int
    packed_from: float | None = None
    """They go round its middle; or, if this is given, against its rim, the first at this heading (rad, arm's frame)."""


def for_goals(
    world: World, station: Station, goals: Sequence[Placing], sharing: Sharing, leaving: Collection[str]
) -> Iterator[Destination]:
    """Places for one object's first goal. The things that are `leaving` will move."""
    goal, thing = goals[0], world.objects[goals[0].object]
    footings = [each for each in goals if isinstance(each, Footing)]

    def free(spots: Spots, *gaps: float) -> Iterator[Destination]:
        for footing in footings:
            spots = spots[reached(station, spots, station.base.z + thing.size[2] + footing.rise)]
        return _free(world, [station], thing, spots, gaps)

    match goal:
        case On():
            if offset := _at_the_rim(world, thing, goal.target, sharing) or _share_of(
                world, station, thing, goal.target, sharing.things
            ):
                yield Destination(goal.target, offset)
            yield Destination(goal.target)
        case AtPoint():
            yield from _at_point(world, thing, goal.point, leaving)
        case Near():
            yield from free(np.array(list(_beside(world, thing, goal))), SPACING_M)
        case InRegion():
            centre = region_point(world, goal.region)
            spots = within_region(world, goal.region, spots_round(centre, REGION_RADIUS_M), _REGION_INSET_M)
            yield from free(np.array(spots), ROOMY_M, SPACING_M)
            yield from _on_top(world, centre)
        case Footing():
            yield from free(ring_array(thing.position, _ASIDE_WITHIN_M), ROOMY_M, SPACING_M)


def wanted_point(world: World, goal: Placing) -> Vec3:
    """Roughly where a goal wants its object."""
    match goal:
        case AtPoint():
            return goal.point
        case InRegion():
            return (*region_point(world, goal.region), 0.0)
        case Near():
            return (*next(_beside(world, world.objects[goal.object], goal)), world.objects[goal.anchor].bottom)
        case On():
            return world.point(goal.target if goal.target in world.objects else goal.object)
        case Footing():
            return world.point(goal.object)


def no_place(world: World, station: Station, goal: Placing) -> Infeasible:
    """Why `for_goals` had nothing to propose."""
    thing, (x, y, _) = world.objects[goal.object], wanted_point(world, goal)
    height, what = station.base.z + grip_height(thing), f"the place {_where(world, goal)}"
    near = clearance.obstacles(world, station, (x, y), clearance.outline(thing).radius + ROOMY_M, thing.name)
    there = [other.name for other in near if other.top > station.base.z + SHELL_M / 2]
    there = [name for name in there if not isinstance(goal, Near) or name != goal.anchor]
    if not there or not within_reach(station, (x, y), height):
        return station.out_of_reach(what, (x, y, height), headroom())
    return no_room(world, goal, there)


def no_room(world: World, goal: Placing, blockers: Sequence[str]) -> InTheWay:
    return InTheWay(f"there is no room {_where(world, goal)}; moving {spoken(blockers[0])} would help", blockers)


def _where(world: World, goal: Placing) -> str:
    """Such as "left of the bowl"."""
    if isinstance(goal, Footing):
        return f"for a stack on {spoken(goal.object)}"
    return goal.describe(world).removeprefix(f"{spoken(goal.object)} is ")


def aside(world: World, station: Station, thing: Thing, reserved: Sequence[Vec3]) -> Iterator[Destination]:
    """Free spots near a thing, away from where it is now and from the points that other things are bound for."""
    away = 2 * clearance.outline(thing).radius + ROOMY_M
    spots = away_from(ring_array(thing.position, _ASIDE_WITHIN_M), [thing.position, *reserved], away)
    return _free(world, [station], thing, spots, (ROOMY_M, SPACING_M))


def between_arms(world: World, stations: Sequence[Station], thing: Thing) -> Iterator[Destination]:
    """Free spots that both arms reach."""
    return _free(world, stations, thing, _shared(world, stations, thing), (ROOMY_M, 2 * SPACING_M))


def no_hand_over(world: World, stations: Sequence[Station], thing: Thing) -> Infeasible:
    """Why none of those would do. Its blockers are the things that take up most of the shared patch."""
    need, shared = f"{spoken(thing.name)} has to pass from one arm to the other", _shared(world, stations, thing)
    if not len(shared):
        return Infeasible(f"{need}, and is too tall for the patch that both reach; it would have to start on that side")
    others = standing(world, stations[0], [thing.name])
    covered = (distances(shared, others) < clearance.outline(thing).radius + ROOMY_M).sum(axis=0)
    blockers = [others[index].name for index in np.argsort(-covered, kind="stable") if covered[index]]
    return InTheWay(f"{need}, and there is no room for that; a clear patch in the middle would help", blockers)


def _shared(world: World, stations: Sequence[Station], thing: Thing) -> Spots:
    spots = ring_array(region_point(world, "middle"), rig().base_separation / 3)
    return spots[np.all([reached(one, spots, one.base.z + grip_height(thing)) for one in stations], axis=0)]


def _free(
    world: World, stations: Sequence[Station], thing: Thing, spots: Spots, gaps: Sequence[float]
) -> Iterator[Destination]:
    """Those spots that all these arms reach and that are clear by each gap in turn: on the table, then in dishes."""
    table, radius = stations[0].base.z, min(thing.size[:2]) / 2
    for station in stations:
        spots = spots[reached(station, spots, table + grip_height(thing))]
    others = standing(world, stations[0], [thing.name])
    room = distances(spots, others) - radius
    for gap in gaps:
        for x, y in spots[(room >= gap).all(axis=1)][:_TRIES_A_TIER].tolist():
            yield _destination(x, y, table)
    for gap, (index, dish) in product(gaps, enumerate(others)):
        if (dish.is_container or dish.fixed) and is_flat(dish):
            inside = room[:, index] < -2 * (radius + SHELL_M)
            for x, y in spots[inside & ((room < gap).sum(axis=1) == 1)][:_TRIES_A_TIER].tolist():
                yield _destination(x, y, dish.surface)


def _on_top(world: World, centre: Vec2) -> Iterator[Destination]:
    """The tops of the things that already stand round a point, lowest first."""
    there = [
        thing
        for thing in world.objects.values()
        if planar.distance(thing.position, centre) < REGION_RADIUS_M and thing.at not in world.robots
    ]
    for thing in sorted(there, key=lambda thing: thing.top):
        if is_flat(thing) and not thing.is_container and not world.resting_on(thing.name):
            yield _destination(*thing.position[:2], thing.top)


def _at_point(world: World, thing: Thing, point: Vec3, leaving: Collection[str]) -> Iterator[Destination]:
    shape = clearance.outline(thing)._replace(x=point[0], y=point[1])
    for other in (world.objects[name] for name in leaving):
        if other.at not in world.robots and shape.overlaps(clearance.outline(other), SPACING_M):
            raise InTheWay(f"{spoken(other.name)} is in the way", [other.name])
    held = [name for name, other in world.objects.items() if other.at in world.robots]
    overhead = [name for name, other in world.objects.items() if other.bottom > point[2] + rig().workspace.z[1]]
    for x, y in spots_round(point, AT_POINT_M / 2):
        yield _destination(x, y, world.surface_under((x, y), ignore=held + overhead)[1])


def _beside(world: World, thing: Thing, goal: Near) -> Iterator[Vec2]:
    anchor, facing = clearance.outline(world.objects[goal.anchor]), facing_yaw(world, world.objects[goal.anchor])
    ways = [DIRECTIONS[goal.direction]] if goal.direction else list(DIRECTIONS.values())
    headings = [facing + math.atan2(y, x) for x, y in ways]
    headings.sort(
        key=lambda heading: planar.distance(planar.to_world(anchor, heading, (anchor.radius, 0)), thing.position)
    )
    gaps = _NEXT_TO_GAPS_M if goal.gap is None else [max(goal.gap + nudge, 2 * SPACING_M) for nudge in _GAP_NUDGES_M]
    halves = sorted({round(size / 2, 3) for size in thing.size[:2]})
    for bearing, gap, heading, half in product(_BEARINGS, gaps, headings, halves):
        yield planar.to_world(anchor, heading + bearing, (anchor.extent(heading + bearing) + gap + half, 0.0))


def _share_of(world: World, station: Station, thing: Thing, target: str, sharing: int) -> Vec2 | None:
    """Where several things share a plate or a bowl, they go round its middle: the free place nearest to this arm."""
    support, shape = world.objects.get(target), clearance.outline(thing)
    if support is None or sharing < 2:
        return None
    own, half, inner = shape.radius, min(shape.half_x, shape.half_y), min(support.size[:2]) / 2 - SHELL_M
    if inner - own >= own:
        widest, count = inner - own, min(sharing, int(math.pi / math.asin(own / (inner - own))))
    elif inner > 2 * half + SPACING_M:  # Only two fit, side by side.
        widest, count = half + SPACING_M * 0.6, 2
    else:
        return None
    radius = min((own + ROOMY_M / 2) / math.sin(math.pi / count), widest)
    ring = [planar.to_world((0, 0), math.tau * (k / count + 0.25), (radius, 0)) for k in range(count)]
    places = {offset: planar.to_world(support.position, station.base.yaw, offset) for offset in ring}
    there = world.resting_on(target)
    free = [offset for offset, spot in places.items() if all(planar.distance(spot, t.position) > own for t in there)]
    nearest = min(free, key=lambda offset: planar.distance(places[offset], station.base), default=None)
    return nearest and (round(nearest[0], 3) + 0.0, round(nearest[1], 3) + 0.0)


def _at_the_rim(world: World, thing: Thing, target: str, sharing: Sharing) -> Vec2 | None:
    """As far out as a thing may go, which leaves the most room for the next."""
    support = world.objects.get(target)
    if support is None or sharing.things < 2 or sharing.packed_from is None:
        return None
    heading = sharing.packed_from + math.tau * len(world.resting_on(target)) / sharing.things
    radius = (min(support.size[:2]) - min(thing.size[:2])) / 2 - SHELL_M - SPACING_M
    x, y = planar.to_world((0, 0), heading, (max(radius, 0.0), 0))
    return round(x, 3) + 0.0, round(y, 3) + 0.0


def _destination(x: float, y: float, z: float) -> Destination:
    return Destination((round(x, 3), round(y, 3), round(z, 3)))
