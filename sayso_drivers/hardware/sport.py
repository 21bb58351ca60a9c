"""A Go2 through Unitree's sport interface. Remap the two topics if the robot's differ."""

import json
import math
import time
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from sayso_drivers.hardware.device import require
from sayso_drivers.hardware.velocity import Deadman, Odometry
from sayso_kinematics.planar import Mount

UNITREE = "github.com/unitreerobotics/unitree_ros2"
REQUEST_TOPIC, STATE_TOPIC = "api/sport/request", "sportmodestate"
BALANCE_STAND, STOP_MOVE, MOVE = 1002, 1003, 1008
DOWN_MODES = {5: "lying down", 7: "limp", 10: "sitting"}


class SportLink:
    """Velocities out, odometry in. It never sends Damp, on which the robot collapses, nor makes it stand up."""

    def __init__(self, node: Node, odometry: Odometry) -> None:
        self.odometry = odometry
        self._mode = 0
        self.nose_up = 0.0
        """The trunk's pitch, in radians."""
        self._request = require("unitree_api.msg", UNITREE).Request
        self._publisher = node.create_publisher(self._request, REQUEST_TOPIC, 10)
        self._deadman = Deadman(self.stop)
        state = require("unitree_go.msg", UNITREE).SportModeState
        node.create_subscription(state, STATE_TOPIC, self._receive, qos_profile_sensor_data)

    @property
    def fault(self) -> str:
        down = DOWN_MODES.get(self._mode)
        return self.odometry.fault or (f"it is {down}; stand it up with the remote" if down else "")

    def balance(self) -> None:
        """Unlock the joints of a standing robot, so that it can walk."""
        self._send(BALANCE_STAND)

    def move(self, forward: float, left: float, turn_rate: float) -> None:
        """In the robot's frame, m/s and rad/s. Repeat it every period, or a stop follows."""
        self._deadman.feed()
        self._send(MOVE, json.dumps({"x": forward, "y": left, "z": turn_rate}))

    def stop(self) -> None:
        self._deadman.disarm()
        self._send(STOP_MOVE)

    def _send(self, api_id: int, parameter: str = "") -> None:
        request = self._request(parameter=parameter)
        request.header.identity.id, request.header.identity.api_id = time.monotonic_ns(), api_id
        request.header.policy.noreply = api_id == MOVE
        self._publisher.publish(request)

    def _receive(self, state: Any) -> None:
        self._mode, self.nose_up = state.mode, -float(state.imu_state.rpy[1])
        x, y, z = state.position.tolist()
        under_the_trunk = Mount(x, y, z - state.body_height, float(state.imu_state.rpy[2]))
        self.odometry.report(under_the_trunk, math.hypot(*state.velocity[:2]), state.yaw_speed)
