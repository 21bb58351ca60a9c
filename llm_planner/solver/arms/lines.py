"""Turns "in a line" into a point for each object."""

from collections.abc import Iterator, Sequence
from itertools import product

from llm_planner.solver.arms.spots import ROOMY_M, within_reach
from sayso_core.errors import Infeasible
from sayso_core.goals import LINE_HEADINGS, LINE_TOLERANCE_M, InLine
from sayso_core.manipulation import clearance
from sayso_core.manipulation.placements import spots_round
from sayso_core.manipulation.station import Station
from sayso_core.regions import region_point, viewpoint_yaw
from sayso_core.world import SHELL_M, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

IN_PLACE_M = LINE_TOLERANCE_M / 3
_GAPS_M = (ROOMY_M, ROOMY_M / 2)
_SEARCH_RADIUS_M = 0.45
_LONGEST_M = 0.9


def line_up(world: World, stations: Sequence[Station], goal: InLine, fixed: frozenset[str]) -> dict[str, Vec3]:
    """A place for each object on a line that is in reach and clear of the rest. Objects in `fixed` stay put.

    A line on which more of them already lie is preferred, so that a second plan carries on with the first one's line.
    """
    things = [world.thing(name) for name in goal.objects]
    table = stations[0].base.z
    others = [t for t in world.objects.values() if t.name not in goal.objects and t.top > table + SHELL_M / 2]
    others = clearance.obstacles(World(world.robots, {t.name: t for t in others}), stations[0], stations[0].base, 2.0)
    shapes = [clearance.outline(other) for other in others]
    width, height = max(max(thing.size[:2]) for thing in things), max(thing.size[2] for thing in things)

    def usable(slot: Vec2, gap: float) -> bool:
        disc = clearance.Outline(*slot, 0.0, width / 2, width / 2, circular=True)
        reached = any(within_reach(station, slot, table + height / 2) for station in stations)
        return reached and not any(disc.overlaps(shape, gap) for shape in shapes)

    for gap in _GAPS_M if len(things) * width < _LONGEST_M else ():
        for slots in _lines(world, things, goal, width + gap):
            if (
                all(usable(slot, gap) for slot in slots)
                and fixed.intersection(goal.objects) <= _staying(things, slots).keys()
            ):
                return {name: (*slot, table) for name, slot in _assigned(things, slots).items()}
    raise Infeasible(f"there is no room within reach for a line of {len(things)}; clearing a strip of table would help")


def _lines(world: World, things: list[Thing], goal: InLine, pitch: float) -> Iterator[list[Vec2]]:
    def slots(through: Vec2 | Vec3, index: float, heading: float) -> list[Vec2]:
        return [planar.to_world(through, heading, ((k - index) * pitch, 0.0)) for k in range(len(things))]

    headings = [viewpoint_yaw(world) + heading for heading in LINE_HEADINGS[goal.orientation]]
    middle = region_point(world, "middle")
    through_one = [slots(t.position, k, heading) for heading, t, k in product(headings, things, range(len(things)))]
    yield from sorted(
        through_one, key=lambda line: (-len(_staying(things, line)), planar.distance(line[len(line) // 2], middle))
    )
    for centre, heading in product(spots_round(middle, _SEARCH_RADIUS_M), headings):
        yield slots(centre, (len(things) - 1) / 2, heading)


def _staying(things: list[Thing], slots: list[Vec2]) -> dict[str, Vec2]:
    """The lowest thing at each slot that has one."""
    lowest_last = sorted(things, key=lambda thing: -thing.bottom)
    at = {slot: t.name for t in lowest_last for slot in slots if planar.distance(t.position, slot) < IN_PLACE_M}
    return {name: slot for slot, name in at.items()}


def _assigned(things: list[Thing], slots: list[Vec2]) -> dict[str, Vec2]:
    """Those already in place stay, and the rest keep their order along the line."""
    staying = _staying(things, slots)
    moving = [thing for thing in things if thing.name not in staying]
    moving.sort(key=lambda t: planar.distance(t.position, slots[0]) ** 2 - planar.distance(t.position, slots[-1]) ** 2)
    free = [slot for slot in slots if slot not in staying.values()]
    return staying | {thing.name: slot for thing, slot in zip(moving, free, strict=True)}
