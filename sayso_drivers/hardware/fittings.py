"""A carrier's lift and head on ROS topics, and stand-ins for the parts that a base doesn't have."""

import math
import time
from collections.abc import Sequence

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.yam.body import Reading

JOINTS_TOPIC = "measured_joint_states"


class TopicJoint:
    """A JointBody on a ros2_control position controller: `<joint>/commands` out, `measured_joint_states` in."""

    def __init__(self, node: Node, name: str) -> None:
        self._name, self._position, self._heard_at = name, math.nan, -math.inf
        self._publisher = node.create_publisher(Float64MultiArray, f"{name}/commands", 10)
        node.create_subscription(JointState, JOINTS_TOPIC, self._take, qos_profile_sensor_data)

    @property
    def fault(self) -> str:
        silent = time.monotonic() - self._heard_at > hardware_settings().velocity.state_timeout
        return f"{JOINTS_TOPIC} doesn't report {self._name}" if silent else ""

    def position(self) -> float:
        return self._position

    def command(self, position: float) -> None:
        self._publisher.publish(Float64MultiArray(data=[float(position)]))

    def _take(self, state: JointState) -> None:
        position = dict(zip(state.name, state.position, strict=False)).get(self._name, math.nan)
        if math.isfinite(position):
            self._position, self._heard_at = position, time.monotonic()


class AbsentJoint:
    """Always where a drive wants it. The primitives that would move it are declared as lacking."""

    fault = ""

    def __init__(self, position: float) -> None:
        self._position = position

    def position(self) -> float:
        return self._position

    def command(self, position: float) -> None:
        """There is nothing to move."""


class AbsentArm:
    """Always stowed, likewise."""

    def __init__(self, joints: tuple[float, ...]) -> None:
        self._reading = Reading(joints, 1.0)

    def read(self) -> Reading:
        return self._reading

    def efforts(self) -> tuple[float, ...]:
        return ()

    def command(self, joints: Sequence[float], gripper: float) -> None:
        """There is nothing to move."""
