"""A Go2 on its stock firmware, which can walk but has no stair command and no paw reach."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

from rclpy.node import Node

from sayso_core.errors import Failed
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.quadruped import Climb, Posture, Push, Touch, Walk
from sayso_core.world import Robot
from sayso_drivers.driver import Motion
from sayso_drivers.hardware.device import unless
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.hardware.sport import SportLink
from sayso_drivers.hardware.velocity import STOP_REPEATS, tracked_odometry
from sayso_drivers.quadruped.limits import check_limits
from sayso_drivers.quadruped.timetable import timetable
from sayso_kinematics import planar
from sayso_kinematics.quadruped import REARED, Stance, quadruped_body

BEYOND_THE_FIRMWARE = (Climb, Push, Posture, Touch)
HEADWAY_M = 0.02
LEVEL_PITCH, REARED_PITCH = 0.1, 0.8
"""Radians, nose up. A climb tilts the trunk by less than the second."""


class SportDriver:
    """Follows paths by measured motion: a command that the firmware ignores makes no progress."""

    period = 0.02
    primitives = (Walk,)

    def __init__(self, robot: Robot, link: SportLink) -> None:
        self._settings, self._link, self.odometry = hardware_settings().go2, link, link.odometry
        names = (primitive.action_name() for primitive in BEYOND_THE_FIRMWARE)
        self._robot = replace(robot, lacks=tuple(name for name in names if name not in self._settings.supplied))
        self._stops_left = 0
        self._level_pose = self.odometry.pose

    @property
    def settled(self) -> bool:
        return not self._stops_left

    def begin(self, primitive: Primitive) -> Motion:
        if not isinstance(primitive, Walk):
            raise Failed(f"the Go2's firmware can't {primitive.action_name()}")
        check_limits(primitive, quadruped_body())
        return (yield from unless(lambda: self._link.fault, self._walk(primitive.stances)))

    def tick(self) -> None:
        """StopMove is repeated until the robot is measured to be still."""
        if self._link.nose_up < LEVEL_PITCH:
            self._level_pose = self.odometry.pose
        if self._stops_left:
            self._link.stop()
            self._stops_left -= self.odometry.still or bool(self.odometry.fault)

    def halt(self, part: str) -> None:
        self._link.stop()
        self._stops_left = STOP_REPEATS

    def state(self) -> Robot:
        """A lab's own server can rear it. Its place is then the one from which it reared."""
        reared = self._link.nose_up > REARED_PITCH
        x, y, z, yaw = self._level_pose if reared else self.odometry.pose
        posture = REARED if reared else ""
        return replace(self._robot, position=(x, y, z), yaw=yaw, posture=posture, fault=self._link.fault)

    @property
    def _stance(self) -> Stance:
        x, y, _, yaw = self.odometry.pose
        return Stance(x, y, yaw)

    def _walk(self, path: Sequence[Stance]) -> Motion:
        while not self.settled:
            yield 0.0
        self._link.balance()
        yield from self._with_headway(self._follow(path))
        self.halt("")
        while not self.settled:
            yield 1.0
        return None

    def _follow(self, path: Sequence[Stance]) -> Generator[float, None, None]:
        """The timetable's clock waits for a robot that lags behind it."""
        settings, radius = self._settings, quadruped_body().turning_radius
        stances = [
            Stance(*row) for row in timetable([self._stance, *path], settings.walk, self.period, radius).tolist()
        ]
        last, clock = len(stances) - 1, 0.0
        while clock < last or not self._is_at(stances[last]):
            goal, following = stances[min(int(clock), last)], stances[min(int(clock) + 1, last)]
            if (off := planar.distance(goal, self._stance)) > settings.max_stray:
                raise Failed(f"I am {off:.2f} m off my path")
            pace = min(max(2 - quadruped_body().apart(goal, self._stance) / settings.walk.leash, 0.0), 1.0)
            self._steer(goal, [pace * (b - a) / self.period for a, b in zip(goal, following, strict=True)])
            yield min(clock / last, 1.0)
            clock += pace

    def _steer(self, goal: Stance, rate: Sequence[float]) -> None:
        """Command the path's own rate in the world frame, plus a pull towards `goal`, within the speed limits."""
        here, gain, limits = self._stance, self._settings.gain, self._settings.walk
        velocity = rate[0] + gain * (goal.x - here.x), rate[1] + gain * (goal.y - here.y)
        forward, left = planar.to_local((0.0, 0.0), here.heading, velocity)
        turn_rate = rate[2] + gain * planar.wrap(goal.heading - here.heading)
        self._link.move(
            min(max(forward, -limits.backward_speed), limits.forward_speed),
            math.copysign(min(abs(left), limits.sideways_speed), left),
            math.copysign(min(abs(turn_rate), limits.turn_rate), turn_rate),
        )

    def _with_headway(self, motion: Generator[float, None, None]) -> Generator[float, None, None]:
        mark, patience, cause = self._stance, self._settings.start_patience, "the Go2 didn't respond to Move"
        for progress in motion:
            if quadruped_body().apart(mark, self._stance) > HEADWAY_M:
                mark, patience, cause = self._stance, self._settings.blocked_patience, "something is in my way"
            if (patience := patience - self.period) < 0:
                raise Failed(cause)
            yield progress

    def _is_at(self, goal: Stance) -> bool:
        near = planar.distance(goal, self._stance) < self._settings.tolerance
        return near and abs(planar.wrap(goal.heading - self._stance.heading)) < self._settings.heading_tolerance


def connect(node: Node, robot: Robot) -> SportDriver:
    return SportDriver(robot, SportLink(node, tracked_odometry(node, robot)))
