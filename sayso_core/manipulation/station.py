"""One arm at one place: its base, its limits, and its state in a world."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from sayso_core.manipulation.refusals import OutOfReach
from sayso_core.world import Arm, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Mount, Vec3
from sayso_kinematics.yam import chain
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import Span, rig

FENCE = "fence"
NEAREST_M = chain.INNER_RADIUS + 0.01
"""The hand works no nearer than this to the base's axis."""
_ANYWHERE = (-math.inf, math.inf)
_PARKED_WITHIN_M = 0.01


@dataclass(frozen=True)
class Station:
    """`side` is the arm's key in `Robot.arms`. `box` limits its grasp point in its base frame, as Poses are given."""

    robot: str
    side: str
    base: Mount
    box: tuple[Span, Span, Span] = (_ANYWHERE, _ANYWHERE, _ANYWHERE)
    fences: tuple[Thing, ...] = ()

    @property
    def title(self) -> str:
        return f"the {self.side} arm" if self.side in ("left", "right") else "the arm"

    def arm(self, world: World) -> Arm:
        return world.robots[self.robot].arms.get(self.side) or Arm(self.base.to_world(rig().home), self.base.yaw)

    def pose(self, world: World) -> Pose:
        arm = self.arm(world)
        return Pose(*self.base.to_local(arm.position), arm.yaw - self.base.yaw)

    def held(self, world: World) -> Thing | None:
        return world.objects.get(self.arm(world).holding)

    def parked(self, world: World) -> bool:
        """Whether it is at home, or straight above that to clear something tall."""
        pose, home = self.pose(world), rig().home
        return planar.distance(pose, home) < _PARKED_WITHIN_M and pose.z > home[2] - _PARKED_WITHIN_M

    def pose_at(self, point: Vec3, yaw: float) -> Pose:
        """The pose for a grasp point and a yaw in the world frame, give or take half a turn of the hand."""
        x, y, z = self.base.to_local(point)
        return Pose(x, y, z, chain.equivalent_yaw(yaw - self.base.yaw, x, y))

    def allows(self, pose: Pose) -> bool:
        """Whether a pose is in the workspace, and in reach if the hand may lean."""
        return self._in_box(pose) and chain.reach(pose) is not None

    def works_at(self, pose: Pose, headroom: float) -> bool:
        """Whether the hand can point straight down at a pose, and for `headroom` metres above it."""
        nearest, farthest = working_span(pose.z, headroom)
        untwisted = abs(pose.yaw - pose.azimuth) <= chain.MAX_TWIST
        return nearest <= pose.radius <= farthest and untwisted and self._in_box(pose) and _faces(pose.azimuth)

    def works_over(self, point: Vec3, headroom: float) -> bool:
        """The same for a point in the world, with the hand turned any way."""
        x, y, z = self.base.to_local(point)
        return self.works_at(Pose(x, y, z, math.atan2(y, x)), headroom)

    def clamped(self, pose: Pose) -> Pose:
        """The nearest pose, at the same height, that is inside the box seen from above."""
        (x_low, x_high), (y_low, y_high), _ = self.box
        return Pose(min(max(pose.x, x_low), x_high), min(max(pose.y, y_low), y_high), *pose[2:])

    def out_of_reach(self, what: str, point: Vec3, headroom: float) -> OutOfReach:
        """The refusal for a point in the world, which says how far it would have to move."""
        x, y, z = self.base.to_local(point)
        nearest, farthest = working_span(z, headroom)
        start = f"{what} is out of {self.title}'s reach"
        if not farthest or z < self.box[2][0]:
            return OutOfReach(f"{start}: it would have to be {'lower' if z > 0 else 'higher'}")
        inside = self.clamped(Pose(x, y, z))
        radius = inside.radius
        scale = min(max(radius, nearest), farthest) / (radius or 1.0)
        shift = planar.distance((x, y), (inside[0] * scale, inside[1] * scale))
        way = "farther in front of it" if x < self.box[0][0] or radius < nearest else "nearer"
        return OutOfReach(f"{start}: it would have to be about {math.ceil(shift * 100) + 1} cm {way}", shift)

    def with_arm(self, world: World, pose: Pose, gripper: float, holding: str) -> World:
        """A copy of the world in which the arm is in this state. Objects stay where they are."""
        robot = world.robots[self.robot]
        arm = Arm(self.base.to_world(pose.point), self.base.yaw + pose.yaw, gripper, holding)
        return world.with_robot(replace(robot, arms={**robot.arms, self.side: arm}))

    def _in_box(self, pose: Pose) -> bool:
        (x_low, x_high), (y_low, y_high), (z_low, z_high) = self.box
        slack = 1e-3
        return (
            x_low - slack <= pose.x <= x_high + slack
            and y_low - slack <= pose.y <= y_high + slack
            and z_low <= pose.z <= z_high
        )


@lru_cache(maxsize=256)
def working_span(z: float, headroom: float) -> Span:
    """The distances from the base at which the hand can point straight down at a height, and for some way above it."""
    low, high = chain.tool_down_span(z), chain.tool_down_span(z + headroom)
    return max(low[0], high[0], NEAREST_M), min(low[1], high[1])


def _faces(azimuth: float) -> bool:
    low, high = chain.JOINT_LIMITS[0]
    return low + chain.JOINT_MARGIN <= azimuth <= high - chain.JOINT_MARGIN


def pair_station(robot: Robot, side: str) -> Station:
    """One arm of a yam_pair."""
    return _pair_station(robot.name, Mount(*robot.position, robot.yaw), side)


@lru_cache(maxsize=16)
def _pair_station(robot: str, pair: Mount, side: str) -> Station:
    centre, size = rig().fence_box(side)
    fence = Thing(FENCE, FENCE, pair.to_world(centre), size, pair.yaw, fixed=True)
    return Station(robot, side, rig().arm_mount(pair, side), rig().workspace.box(side), (fence,))
