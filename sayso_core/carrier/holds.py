"""How the carrier takes hold of things: as any arm does, or by the rim where a dish is too wide for that."""

import math
from dataclasses import replace

from sayso_core.carrier.course import Course
from sayso_core.errors import Infeasible
from sayso_core.manipulation import clearance
from sayso_core.manipulation.grasps import Hold, check_graspable, choose_hold
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.manipulation.station import Station
from sayso_core.names import spoken
from sayso_core.world import SHELL_M, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.carrier import ARM, carrier
from sayso_kinematics.yam import hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig

RIM_TURNS = (-math.pi / 2, -math.pi / 4, 0.0, math.pi / 4, math.pi / 2)
"""The hand's yaws from its azimuth, beginning with the one that takes the nearest part of the rim."""
RIM_OPENING_M = 0.03
RIM_DEPTH_M = 0.015
TIP_GAP_M = 0.001
"""Between the inner fingertip and the dish's floor."""
START_DEPTH_M = 0.04
"""The farthest below its top that a thing is held, when a scene starts with it in the hand."""


def by_the_rim(thing: Thing) -> bool:
    return thing.shape == "dish" and not thing.toppled and min(thing.size[:2]) > rig().grasp.max_width


def check_portable(world: World, thing: Thing) -> None:
    """Raises Infeasible if the carrier couldn't take the thing, wherever it stood."""
    grip_size = (RIM_OPENING_M, RIM_OPENING_M, thing.size[2]) if by_the_rim(thing) else thing.size
    with_a_person = thing.at in world.objects and world.objects[thing.at].is_person
    check_graspable(world, replace(thing, size=grip_size, at="" if with_a_person else thing.at))
    if max(thing.size[:2]) > (longest := carrier().arm.longest_load):
        raise Infeasible(f"{spoken(thing.name)} is too long to carry: I take {longest * 100:g} cm at most")


def hold_for(world: World, station: Station, thing: Thing, attempt: int) -> Hold:
    """Raises OutOfReach or InTheWay."""
    if not by_the_rim(thing):
        return choose_hold(world, station, thing, attempt)
    x, y, _ = station.base.to_local(thing.position)
    near = clearance.obstacles(world, station, thing.position, max(thing.size[:2]) + hand.RADIUS, thing.name)
    near += world.resting_on(thing.name)
    blockers = []
    for turn in RIM_TURNS[attempt:]:
        yaw = math.atan2(y, x) + turn
        pose = Pose(*planar.to_world((x, y), yaw, (0.0, -_rim_radius(thing))), _rim_height(thing) - station.base.z, yaw)
        if station.works_at(pose, thing.size[2] + hand.TIP):
            if not (hit := clearance.hand_hits(station, pose, RIM_OPENING_M, SHELL_M, near)):
                return Hold(pose, SHELL_M, RIM_OPENING_M)
            blockers.append(hit.name)
    if blockers:
        raise InTheWay(f"{spoken(blockers[0])} keeps the gripper from the rim of {spoken(thing.name)}", blockers)
    raise station.out_of_reach(spoken(thing.name), thing.position, hand.TIP)


def holding_at_start(world: World, robot: Robot, thing: Thing) -> Thing:
    """The thing in the stowed hand of a carrier."""
    course = Course(world, robot.name)
    if course.held:
        raise Infeasible(f"{robot.name!r} has one hand, and already holds {course.held.name!r}")
    check_portable(world, thing)
    arm = course.robot.arms[ARM]
    if by_the_rim(thing):
        aside, rise = _rim_radius(thing), thing.position[2] - _rim_height(thing)
    else:
        aside, rise = 0.0, min(thing.size[2] / 2, START_DEPTH_M) - thing.size[2] / 2
    position = (*planar.to_world(arm.position, arm.yaw, (0.0, aside)), arm.position[2] + rise)
    yaw = arm.yaw if thing.size[0] >= thing.size[1] else arm.yaw + math.pi / 2
    return replace(thing, position=position, yaw=yaw, at=robot.name)


def _rim_radius(dish: Thing) -> float:
    return min(dish.size[:2]) / 2 - SHELL_M / 2


def _rim_height(dish: Thing) -> float:
    return max(dish.surface + hand.TIP + TIP_GAP_M, dish.top - RIM_DEPTH_M)
