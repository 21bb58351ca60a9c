"""The way from where the hand is to another pose: up, across above everything between, and down. Base frame."""

import math
from collections.abc import Sequence
from itertools import pairwise

from sayso_core.manipulation import clearance
from sayso_core.manipulation.load import Load, hang_of
from sayso_core.manipulation.refusals import InTheWay, OutOfReach
from sayso_core.manipulation.station import NEAREST_M, Station
from sayso_core.names import spoken
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import distance_to_segment
from sayso_kinematics.yam import hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig
from sayso_kinematics.yam.track import between

_DETOUR_RADII_M = (0.17, 0.42)
"""A straight line that won't do is bent to pass this far from the base."""
_SAME_PLACE_M, _SAME_YAW = 0.005, 0.1
_LINK_CHECKS = 6


def route(world: World, station: Station, goal: Pose, load: Load | None) -> list[Pose]:
    """Waypoints that end at `goal`. Raises InTheWay, or OutOfReach."""
    start = station.pose(world)
    if planar.distance(start, goal) < _SAME_PLACE_M and abs(start.yaw - goal.yaw) < _SAME_YAW:
        return [goal]
    tall = clearance.tall_things(world, station, load.thing.name if load else "")
    blockers = []
    for radius in (None, *_DETOUR_RADII_M):
        corners = [start, goal] if radius is None else [start, _detour(station, start, goal, radius), goal]
        if any(
            distance_to_segment((0, 0), a[:2], b[:2]) < min(NEAREST_M, a.radius, b.radius) - 1e-6
            for a, b in pairwise(corners)
        ):
            continue
        height, tallest = _travel_height(station, corners, load, tall)
        aloft = [corner.at_height(max(height, corner.z)) for corner in corners]
        if not all(map(station.allows, aloft[1:])) or (start.z < height and not _can_rise(station, aloft[0])):
            blockers += [tallest.name] if tallest else []
        elif hit := _links_hit(station, aloft, tall):
            blockers.append(hit.name)
        else:
            return _without_repeats([start, *aloft, goal])[1:] or [goal]
    if blockers:
        raise InTheWay(
            f"{spoken(blockers[0])} is too tall for {station.title} to pass; it would have to move", blockers
        )
    raise OutOfReach(f"{station.title} has no way there")


def clear_height(world: World, station: Station, pose: Pose, load: Load | None) -> float:
    """How high the hand rises from a pose, straight up, to be ready to travel."""
    tall = clearance.tall_things(world, station, load.thing.name if load else "")
    wanted = max(_travel_height(station, [pose, pose], load, tall)[0], pose.z + rig().grasp.carry_margin)
    return wanted if station.allows(pose.at_height(wanted)) else pose.z + rig().grasp.approach_height


def parking_pose(world: World, station: Station, load: Load | None = None) -> Pose:
    """Home, or straight above it where something tall stands there."""
    home = Pose(*rig().home)
    lowest = clear_height(world, station, home.at_height(home.z - rig().grasp.carry_margin), load)
    return home.at_height(max(home.z, lowest))


def _can_rise(station: Station, pose: Pose) -> bool:
    """The start is as measured, so it may lie a hair outside the box: only its reach is in question."""
    return Station(station.robot, station.side, station.base).allows(pose)


def _detour(station: Station, start: Pose, goal: Pose, radius: float) -> Pose:
    azimuth = (start.azimuth + goal.azimuth) / 2
    x, y = station.clamped(Pose(*planar.to_world((0, 0), azimuth, (radius, 0)), 0.0))[:2]
    twist = (start.yaw - start.azimuth + goal.yaw - goal.azimuth) / 2
    return Pose(x, y, min(start.z, goal.z), math.atan2(y, x) + twist)


def _travel_height(
    station: Station, corners: Sequence[Pose], load: Load | None, tall: Sequence[Thing]
) -> tuple[float, Thing | None]:
    """The height at which the hand and its load clear all that is under a path, and the thing that decides it."""
    figures = rig().grasp
    radius = max(hand.RADIUS, load.radius if load else 0.0)
    lanes = clearance.lanes([station.base.to_world(corner.point) for corner in corners], radius)
    under = [thing for lane in lanes for thing in tall if lane.overlaps(clearance.outline(thing), 0.0)]
    tallest = max(under, key=lambda thing: thing.top, default=None)
    highest = max(tallest.top - station.base.z if tallest else 0.0, clearance.TALL_M)
    return max(figures.carry_height, highest + figures.carry_margin + hang_of(load)), tallest


def _links_hit(station: Station, path: Sequence[Pose], tall: Sequence[Thing]) -> Thing | None:
    poses = (between(a, b, index / _LINK_CHECKS) for a, b in pairwise(path) for index in range(1, _LINK_CHECKS + 1))
    return next((hit for pose in poses if (hit := clearance.links_hit(station, pose, tall))), None) if tall else None


def _without_repeats(poses: Sequence[Pose]) -> list[Pose]:
    return [poses[0], *(b for a, b in pairwise(poses) if a != b)]
