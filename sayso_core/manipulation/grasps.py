"""Chooses how to take hold of an object from above: which way to turn the hand, how deep, and how wide to open."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sayso_core.errors import Infeasible
from sayso_core.manipulation import clearance
from sayso_core.manipulation.refusals import InTheWay, OutOfReach
from sayso_core.manipulation.station import FENCE, Station
from sayso_core.names import listed, spoken
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.yam import chain, hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig

_TURNS_ROUND_A_CIRCLE = 8
_UNDER_THE_PALM_M = 0.012
_SHALLOW_M = 0.006
"""The least depth of the grasp point below a flat top."""
_DEPTH_SHARE = 0.3
"""Gripping above the middle keeps the knuckles over the rim of a bowl."""
_ABOVE_THE_SURFACE_M = 0.003
_OFF_CENTRE = 0.4
"""How far from its middle a box may be gripped, as a share of its width."""
_FINGER_ROOM_M = 0.03
_ALIKE_M = 0.01
"""Sides that differ by less are equally good to grip."""


@dataclass(frozen=True)
class Hold:
    """Where the hand closes (base frame), the object's width there, and the open fingers' distance, in metres."""

    pose: Pose
    width: float
    opening: float


def check_graspable(world: World, thing: Thing) -> None:
    """Raises Infeasible if no arm could pick the thing up, wherever it stood."""
    name, figures, width = spoken(thing.name), rig().grasp, min(thing.size[:2])
    if thing.is_person:
        raise Infeasible("I don't pick up people")
    if thing.fixed or thing.shape == "zone":
        raise Infeasible(f"{name} is fixed in place")
    if thing.at in world.robots:
        raise Infeasible(f"{name} is already being held")
    if thing.at in world.objects and world.objects[thing.at].is_person:
        raise Infeasible(f"{name} is in someone's hand; it would have to be put down first")
    if width > figures.max_width:
        limit = f"{figures.max_width * 100:g} cm at most"
        raise Infeasible(
            f"{name} is too wide to grip: it is {width * 100:.3g} cm across, and the gripper takes {limit}"
        )
    if max(thing.size[:2]) < figures.min_width or thing.size[2] < 2 * _ABOVE_THE_SURFACE_M:
        raise Infeasible(f"{name} is too thin to grip; it would have to be {figures.min_width * 1000:g} mm thick")
    if thing.mass > figures.max_mass:
        raise Infeasible(
            f"{name} is too heavy: it weighs {thing.mass:g} kg, and I lift {figures.max_mass:g} kg at most"
        )
    if not thing.is_container and (riders := [rider.name for rider in world.resting_on(thing.name)]):
        raise InTheWay(f"{listed(map(spoken, riders))} would have to come off {name} first", riders)


def choose_hold(world: World, station: Station, thing: Thing, attempt: int = 0) -> Hold:
    """The hold that leaves the fingers most room. A second attempt turns the hand another way, if there is one."""
    check_graspable(world, thing)
    headroom = rig().grasp.approach_height
    near = clearance.obstacles(world, station, thing.position, hand.RADIUS + 0.01, thing.name)
    tall = clearance.tall_things(world, station, thing.name)
    poses = [(pose, width) for pose, width in _poses(station, thing) if station.works_at(pose, headroom)]
    if not poses:
        if clearance.lowered_onto(clearance.outline(thing), thing.bottom, station.fences, _FINGER_ROOM_M):
            raise OutOfReach(
                f"{spoken(thing.name)} is against the fence; {rig().fence.gap * 100:g} cm farther in would do",
                0.0,
            )
        depth = _depths(thing)[0]
        raise station.out_of_reach(spoken(thing.name), (*thing.position[:2], thing.top - depth), headroom)

    blockers: list[str] = []
    first: Hold | None = None
    for gap in rig().grasp.finger_gaps:
        for pose, width in poses:
            opening = min(width + 2 * gap, hand.STROKE)
            hit = clearance.hand_hits(station, pose, opening, width, near) or clearance.links_hit(station, pose, tall)
            if hit:
                blockers.insert(0, hit.name)
            elif not attempt or (first and abs(math.sin(pose.yaw - first.pose.yaw)) > 0.5):
                return Hold(pose, width, opening)
            else:
                first = first or Hold(pose, width, opening)
    if first:
        return first
    name, blocker = spoken(thing.name), spoken(blockers[0])
    relation = "against" if blockers[0] == FENCE else "too close to"
    raise InTheWay(
        f"{name} is {relation} {blocker} for the gripper to fit; a gap of {_FINGER_ROOM_M * 100:g} cm would help",
        blockers,
    )


def grip_height(thing: Thing) -> float:
    """How far above a thing's underside it is usually gripped."""
    return thing.size[2] - _depths(thing)[0]


def _poses(station: Station, thing: Thing) -> Iterator[tuple[Pose, float]]:
    """Each way to close on the thing's middle, and its width that way. Deep, narrow and untwisted ones come first."""
    figures, shape = rig().grasp, clearance.outline(thing)
    azimuth = planar.bearing(station.base, thing.position)
    if shape.circular:
        yaws = [azimuth + math.pi * turn / _TURNS_ROUND_A_CIRCLE for turn in range(_TURNS_ROUND_A_CIRCLE)]
    else:
        yaws = [thing.yaw, thing.yaw + math.pi / 2]
    widths = {yaw: 2 * shape.extent(yaw + math.pi / 2) for yaw in yaws}
    narrowest = min(widths.values())
    yaws = [yaw for yaw in yaws if figures.min_width <= widths[yaw] <= figures.max_width + 1e-9]
    yaws.sort(key=lambda yaw: (widths[yaw] > narrowest + _ALIKE_M, abs(math.sin(yaw - azimuth))))
    for depth in _depths(thing):
        for yaw in yaws:
            pose, width = _inside_the_box(station, thing, depth, yaw, widths[yaw])
            yield pose, width
            twist = planar.wrap(pose.yaw + math.pi - pose.azimuth)
            if abs(twist) < chain.MAX_TWIST:  # The camera sticks out on one side, so half a turn may fit better.
                yield pose._replace(yaw=pose.azimuth + twist), width


def _inside_the_box(station: Station, thing: Thing, depth: float, yaw: float, width: float) -> tuple[Pose, float]:
    """A box whose middle is just outside the workspace is taken off centre, with the fingers opened to match."""
    pose = station.pose_at((*thing.position[:2], thing.top - depth), yaw)
    inside = station.clamped(pose)
    wider = width + 2 * abs(planar.to_local(pose, pose.yaw, inside)[1])
    near_enough = planar.distance(pose, inside) <= _OFF_CENTRE * min(thing.size[:2])
    if thing.shape == "box" and near_enough and wider <= max(width, rig().grasp.max_width):
        return inside, wider
    return pose, width


def _depths(thing: Thing) -> list[float]:
    """How far below its top a thing may be gripped. Round things squirt out unless gripped at their middle."""
    height = thing.size[2]
    deepest = min(height / 2, hand.PALM - _UNDER_THE_PALM_M, height - hand.TIP - _ABOVE_THE_SURFACE_M)
    rounded = thing.shape == "sphere" or (thing.toppled and thing.shape == "cylinder")
    if rounded or deepest <= _SHALLOW_M:
        return [deepest]
    return [min(deepest, height * _DEPTH_SHARE if height < hand.PALM else deepest), _SHALLOW_M]
