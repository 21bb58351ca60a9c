"""What robots that are driven by velocity commands share: odometry in the world frame, and a command time-out."""

import math
import threading
import time
from collections.abc import Callable

from rclpy.node import Node

from sayso_core.world import Robot
from sayso_drivers.hardware.settings import hardware_settings
from sayso_kinematics import planar
from sayso_kinematics.planar import Mount
from sayso_ros.tracking import follow_poses

STOP_REPEATS = 5
"""A stop is sent for at least this many periods, in case one is lost."""


class Odometry:
    """A robot's own measure of its motion, pinned to the world: first where the scene puts it, then by a tracker."""

    def __init__(self, robot: Robot) -> None:
        self.pose = self._anchor = Mount(*robot.position, robot.yaw)
        self.speed = self.turn_rate = 0.0
        self._own: Mount | None = None
        self._own_anchor: Mount | None = None
        self._heard_at = -math.inf

    @property
    def fault(self) -> str:
        silent = time.monotonic() - self._heard_at > hardware_settings().velocity.state_timeout
        return "its odometry is silent" if silent else ""

    @property
    def still(self) -> bool:
        return max(abs(self.speed), abs(self.turn_rate)) < hardware_settings().velocity.still_speed

    def report(self, own: Mount, speed: float, turn_rate: float) -> None:
        """Take a reading in the robot's own odometry frame. One that isn't finite counts as silence."""
        if not all(map(math.isfinite, (*own, speed, turn_rate))):
            return
        origin = self._own_anchor = self._own_anchor or own
        x, y, z = self._anchor.to_world(origin.to_local((own.x, own.y, own.z)))
        self.pose = Mount(x, y, z, planar.wrap(self._anchor.yaw + own.yaw - origin.yaw))
        self._own, self.speed, self.turn_rate, self._heard_at = own, speed, turn_rate, time.monotonic()

    def locate(self, pose: Mount) -> None:
        """Take the robot's true pose in the world."""
        self.pose, self._anchor, self._own_anchor = pose, pose, self._own


class Deadman:
    """Sends a stop, from a thread of its own, if the control loop stalls while the robot is moving."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        self._armed, self._fed = threading.Event(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def feed(self) -> None:
        """A velocity has been commanded."""
        self._armed.set()
        self._fed.set()

    def disarm(self) -> None:
        """A stop has been commanded."""
        self._armed.clear()

    def _watch(self) -> None:
        while self._armed.wait():
            self._fed.clear()
            if not self._fed.wait(hardware_settings().velocity.command_timeout) and self._armed.is_set():
                self._armed.clear()
                self._stop()


def tracked_odometry(node: Node, robot: Robot) -> Odometry:
    """Odometry that the lab's tracker, or /tf, corrects whenever it reports this robot."""
    odometry = Odometry(robot)
    follow_poses(node, [robot.name], lambda seen: odometry.locate(Mount(*seen.position, seen.yaw)))
    return odometry
