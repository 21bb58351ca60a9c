"""The points of a frame that belong to neither the map nor a robot. World frame, metres."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from transforms3d.euler import euler2mat

from sayso_core.machinery import is_solid
from sayso_core.manipulation.station import pair_station
from sayso_core.placing import FOREARM_M, hands_of
from sayso_core.world import SHELL_M, Arm, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.carrier import carrier
from sayso_kinematics.pinhole import Frame, Points
from sayso_kinematics.planar import Mount
from sayso_kinematics.yam import chain, hand
from sayso_perception.levelling import levelled
from sayso_perception.settings import settings

STRIDE = 2
"""Each block of this many pixels a side becomes one point, which halves the noise."""
EDGE_STEP = 0.015
"""A block whose depths differ by more than this share of its distance straddles an edge."""
QUADRUPED_SIZE_M = (0.9, 0.5, 2.0)
TABLE_THICKNESS_M = 0.06
ARM_BASE_RADIUS_M = 0.045

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Cloud:
    """Points of a frame, each with its block's row and column, its depth and its colour."""

    frame: Frame
    points: Points
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    depths: Points
    colors: NDArray[np.uint8]

    def where(self, keep: Mask) -> "Cloud":
        kept = np.flatnonzero(keep)
        return Cloud(
            self.frame, self.points[kept], self.rows[kept], self.columns[kept], self.depths[kept], self.colors[kept]
        )


def foreground(frame: Frame, world: World) -> Cloud:
    """A camera on a base has a less certain pose than one on a table, and a wider view to correct it by."""
    figures, on_a_base = settings().foreground, any(robot.kind == "carrier" for robot in world.robots.values())
    cloud, sideways = _cloud(levelled(frame, world) if on_a_base else frame), figures.base_margin * on_a_base

    def margins() -> Points:
        return figures.map_margin + figures.noise_margin * cloud.depths**2

    cloud = cloud.where(cloud.points[:, 2] > margins())
    in_range = (t for t in _map(world) if t.covers(frame.view.position.tolist(), -figures.floor_range))
    for thing in sorted(in_range, key=lambda thing: planar.distance(thing.position, frame.view.position.tolist())):
        cloud = cloud.where(~_part_of(thing, cloud.points, margins(), sideways))
    for robot in world.robots.values():
        cloud = cloud.where(~_part_of_robot(world, robot, cloud.points))
    return cloud


def within(thing: Thing, points: Points, margin: float | Points) -> Mask:
    """Which points lie in a thing's box, grown by a margin."""
    x, y, z = (points[:, axis] - np.float32(thing.position[axis]) for axis in range(3))
    cos, sin = planar.to_world((0.0, 0.0), thing.yaw, (1.0, 0.0))
    if thing.is_round and thing.size[0] == thing.size[1]:
        inside = np.hypot(x, y) <= thing.size[0] / 2 + margin
    else:
        inside = (np.abs(cos * x + sin * y) <= thing.size[0] / 2 + margin) & (
            np.abs(cos * y - sin * x) <= thing.size[1] / 2 + margin
        )
    return np.asarray(inside & (np.abs(z) <= thing.size[2] / 2 + margin))


def _cloud(frame: Frame) -> Cloud:
    height, width = (side // STRIDE * STRIDE for side in frame.depth.shape)
    samples = np.stack([frame.depth[i:height:STRIDE, j:width:STRIDE] for i in range(STRIDE) for j in range(STRIDE)])
    nearest, farthest = samples.min(axis=0), samples.max(axis=0)
    smooth = farthest - nearest < EDGE_STEP * nearest
    rows, columns = np.nonzero((samples[0] > 0) & (samples[0] < settings().foreground.floor_range))
    smooth = smooth[rows, columns]
    depths = np.where(smooth, samples.mean(axis=0)[rows, columns], samples[0][rows, columns])
    shift = smooth * np.float32((STRIDE - 1) / 2)
    points = frame.view.to_world(
        STRIDE * columns.astype(np.float32) + shift, STRIDE * rows.astype(np.float32) + shift, depths
    )
    return Cloud(frame, points, rows, columns, depths, frame.color[STRIDE * rows, STRIDE * columns])


def _map(world: World) -> Iterator[Thing]:
    for thing in world.objects.values():
        if thing.fixed and is_solid(thing):
            yield thing
        if thing.is_person:
            hands = hands_of(thing)
            yield hands
            shoulders = planar.to_world(thing.position, thing.yaw, (FOREARM_M / 2, 0.0))
            size = (thing.size[0] + FOREARM_M + 4 * SHELL_M, hands.size[1] + FOREARM_M, thing.size[2])
            yield replace(thing, position=(*shoulders, thing.position[2]), size=size, shape="box")


def _part_of(thing: Thing, points: Points, margins: Points, sideways: float) -> Mask:
    """What lies in an open container, or under a table's top and clear of its edge, is not part of it."""
    grown = (thing.size[0] + 2 * sideways, thing.size[1] + 2 * sideways, thing.size[2])
    inside = within(replace(thing, size=grown), points, margins)
    if thing.is_container or thing.shape == "table":
        wall, rise = (SHELL_M, SHELL_M) if thing.is_container else (TABLE_THICKNESS_M, -TABLE_THICKNESS_M)
        size = (thing.size[0] - 2 * wall, thing.size[1] - 2 * wall, thing.size[2])
        hollow = replace(thing, position=(*thing.position[:2], thing.position[2] + rise), size=size)
        inside &= ~within(hollow, points, -margins)
    return inside


def _part_of_robot(world: World, robot: Robot, points: Points) -> Mask:
    margin = settings().foreground.robot_margin
    if robot.kind == "carrier":
        return np.asarray(np.hypot(*(points[:, :2] - robot.position[:2]).T) < carrier().body.clearance)
    if robot.kind != "yam_pair":
        return within(Thing("", "", robot.position, QUADRUPED_SIZE_M, robot.yaw), points, margin)
    covered = np.zeros(len(points), bool)
    for side, arm in robot.arms.items():
        station = pair_station(robot, side)
        for thing in (*station.fences, *filter(None, [world.objects.get(arm.holding)])):
            covered |= within(thing, points, margin)
        covered |= _part_of_arm(station.base, arm, points, margin)
    return covered


def _part_of_arm(base: Mount, arm: Arm, points: Points, margin: float) -> Mask:
    pose = chain.forward(arm.joints)
    elbow, wrist = chain.elbow_and_wrist(arm.joints)
    palm = (pose.radius - hand.PALM * np.sin(pose.pitch), pose.z + hand.PALM * np.cos(pose.pitch))
    profile = [(0.0, 0.0), (chain.SHOULDER_FORWARD, chain.SHOULDER_HEIGHT), elbow, wrist, palm]
    knots = np.array([base.to_world((*planar.to_world((0, 0), arm.joints[0], (out, 0.0)), up)) for out, up in profile])
    radii = ARM_BASE_RADIUS_M, hand.LINK_RADIUS, hand.LINK_RADIUS + chain.FOREARM_OFFSET / 2, hand.LINK_RADIUS
    covered = np.zeros(len(points), bool)
    for (start, end), radius in zip(pairwise(knots), radii, strict=True):
        along = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0.0, 1.0)
        covered |= np.linalg.norm(points - start - along[:, None] * (end - start), axis=1) < radius + margin
    attitude = euler2mat(pose.yaw - arm.joints[0], -pose.pitch, base.yaw + arm.joints[0], "szyz")
    in_hand = (points - arm.position) @ attitude
    for block in hand.blocks(arm.gripper * hand.STROKE, arm.gripper * hand.STROKE):
        low, high = np.array(block).T
        covered |= ((in_hand > low - margin / 2) & (in_hand < high + margin / 2)).all(axis=1)
    return covered
