"""Turns "in a line" into a point for each object."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from llm_planner.solver.arms.room import distances, reached, standing
from llm_planner.solver.arms.spots import ROOMY_M
from sayso_core.errors import Infeasible
from sayso_core.goals import LINE_HEADINGS, LINE_TOLERANCE_M, InLine
from sayso_core.manipulation.grasps import grip_height
from sayso_core.manipulation.sieve import Spots, ring_array
from sayso_core.manipulation.station import Station
from sayso_core.regions import region_point, viewpoint_yaw
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

IN_PLACE_M = LINE_TOLERANCE_M / 3
_GAPS_M = (ROOMY_M, ROOMY_M / 2)
_SEARCH_RADIUS_M = 0.45
_LONGEST_M = 0.9
_MOST_COMPARED = 200


def line_up(world: World, stations: Sequence[Station], goal: InLine, fixed: frozenset[str]) -> dict[str, Vec3]:
    """A place for each object on a line that is in reach and clear of the rest. Objects in `fixed` stay put.

    A line on which more of them already lie is preferred, so that a second plan carries on with the first one's line.
    """
    things = [world.thing(name) for name in goal.objects]
    table, pinned = stations[0].base.z, fixed.intersection(goal.objects)
    others = standing(world, stations[0], goal.objects)
    width, height = max(max(thing.size[:2]) for thing in things), max(map(grip_height, things))
    middle = region_point(world, "middle")

    for gap in _GAPS_M if len(things) * width < _LONGEST_M else ():
        for lines in _lines(world, things, goal, width + gap):
            slots = lines.reshape(-1, 2)
            usable = np.any([reached(station, slots, table + height) for station in stations], axis=0)
            usable[usable] = (distances(slots[usable], others) >= width / 2 + gap).all(axis=1)
            found = [list(map(tuple, line)) for line in lines[usable.reshape(len(lines), -1).all(axis=1)].tolist()]
            found = [line for line in found if not pinned or pinned <= _staying(things, line).keys()][:_MOST_COMPARED]
            if found:
                best = min(
                    found, key=lambda line: (-len(_staying(things, line)), math.dist(line[len(line) // 2], middle))
                )
                return {name: (*slot, table) for name, slot in _assigned(things, best).items()}
    raise Infeasible(f"there is no room within reach for a line of {len(things)}; clearing a strip of table would help")


def _lines(world: World, things: list[Thing], goal: InLine, pitch: float) -> Iterator[Spots]:
    """Arrays of lines, each a row of slots: first those with a slot under one of the things, then any."""
    headings = viewpoint_yaw(world) + np.array(LINE_HEADINGS[goal.orientation])
    steps = pitch * np.stack([np.cos(headings), np.sin(headings)], axis=1)
    row = np.arange(len(things))[None, :, None] * steps[:, None, :]
    through_one = np.array([thing.position[:2] for thing in things])[:, None, None, :] - row
    yield (through_one[:, :, :, None, :] + row[None, :, None]).reshape(-1, len(things), 2)
    centres = ring_array(region_point(world, "middle"), _SEARCH_RADIUS_M)
    yield (centres[:, None, None, :] + row - row.mean(axis=1, keepdims=True)).reshape(-1, len(things), 2)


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
