"""A path through waypoints as joint angles against time, within the speed limits."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sayso_kinematics.yam.chain import MAX_TWIST, Joints, Pose, forward, reach
from sayso_kinematics.yam.rig import rig

_SPACING = 0.02  # m between the points at which the inverse kinematics is solved
_CORNER_POINTS = 4
_SAME_PLACE = 1e-4


@dataclass(frozen=True)
class Track:
    """Joint angles, and the time (s) at which each is passed at full speed."""

    times: list[float]
    joints: list[Joints]

    @property
    def duration(self) -> float:
        return self.times[-1]

    def at(self, time: float) -> Joints:
        if time >= self.duration:
            return self.joints[-1]
        index = bisect_right(self.times, time)
        share = (time - self.times[index - 1]) / (self.times[index] - self.times[index - 1])
        return tuple([a + share * (b - a) for a, b in zip(self.joints[index - 1], self.joints[index], strict=True)])


def plan_track(start: Joints, waypoints: Sequence[Pose], speed: float) -> Track | None:
    """Straight lines with rounded corners, at up to `speed` (m/s). None if any part is out of reach."""
    motion = rig().motion
    limits = (motion.joint_speed,) * 3 + (motion.wrist_speed,) * 3
    here = forward(start)
    times, path = [0.0], [start]
    for pose in _subdivided(_rounded([here, *waypoints], motion.corner_radius)):
        joints = reach(pose)
        if joints is None:
            return None
        turning = max(abs(b - a) / limit for a, b, limit in zip(path[-1], joints, limits, strict=True))
        times.append(times[-1] + max(turning, math.dist(here.point, pose.point) / speed))
        path.append(joints)
        here = pose
    return Track(times, path)


def between(a: Pose, b: Pose, share: float) -> Pose:
    """A pose on the straight line from a to b. The wrist's twist changes evenly, so it stays within its limits."""
    x, y, z, _, pitch, roll = (p + share * (q - p) for p, q in zip(a, b, strict=True))
    twist = (1 - share) * (a.yaw - a.azimuth) + share * (b.yaw - b.azimuth)
    if share < 1:
        twist = min(max(twist, -MAX_TWIST), MAX_TWIST)
    return Pose(x, y, z, math.atan2(y, x) + twist, pitch, roll)


def _rounded(poses: Sequence[Pose], radius: float) -> list[Pose]:
    rounded = [poses[0]]
    for before, corner, after in zip(poses, poses[1:], poses[2:], strict=False):
        arriving, leaving = math.dist(before.point, corner.point), math.dist(corner.point, after.point)
        if min(arriving, leaving) < _SAME_PLACE:
            rounded.append(corner)
            continue
        enter = between(corner, before, min(radius / arriving, 0.5))
        leave = between(corner, after, min(radius / leaving, 0.5))
        for index in range(_CORNER_POINTS + 1):
            share = index / _CORNER_POINTS
            rounded.append(between(between(enter, corner, share), between(corner, leave, share), share))
    return [*rounded, poses[-1]]


def _subdivided(poses: Sequence[Pose]) -> Iterator[Pose]:
    for a, b in pairwise(poses):
        pieces = max(1, math.ceil(math.dist(a.point, b.point) / _SPACING))
        for index in range(1, pieces + 1):
            yield between(a, b, index / pieces)
