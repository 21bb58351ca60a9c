"""One YAM arm on the maker's i2rt library."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from sayso_core.errors import SaysoError
from sayso_drivers.hardware.device import require
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.yam.body import Reading

I2RT = "github.com/i2rt-robotics/i2rt"


class I2rtArm:
    """An ArmBody. Its first fault stays until the node is restarted, and it is sent nothing after that."""

    def __init__(self, robot: Any, channel: str) -> None:
        """`robot` is what `get_yam_robot` returned."""
        self.fault = ""
        self._robot, self._channel = robot, channel
        self._simulated = bool(robot.get_robot_info().get("sim"))
        self._feedback: object = None
        self._fed_at = time.monotonic()
        self._observed = robot.get_observations()

    def read(self) -> Reading:
        if not self.fault and (cause := self._find_fault()):
            self.fault = f"the arm on {self._channel} {cause}; support it, then restart the hardware node"
        if not self.fault:
            self._observed = self._robot.get_observations()
        gripper = float(np.clip(self._observed["gripper_pos"][0], 0.0, 1.0))
        return Reading(tuple(self._observed["joint_pos"].tolist()), gripper)

    def efforts(self) -> tuple[float, ...]:
        return (*self._observed["joint_eff"].tolist(), *self._observed["gripper_eff"].tolist())

    def command(self, joints: Sequence[float], gripper: float) -> None:
        if not self.fault:
            self._robot.command_joint_pos(np.array([*joints, gripper]))

    def close(self) -> None:
        """The arm goes limp."""
        with suppress(OSError):  # It ends by printing, to a terminal that may be gone.
            self._robot.close()

    def _find_fault(self) -> str:
        """After a failure i2rt goes on returning its last readings, with fresh timestamps, so look at its threads."""
        if self._simulated:
            return ""
        chain = self._robot.motor_chain
        if not (chain.running and self._robot._server_thread.is_alive()):
            return "lost its control thread"
        if chain.state is not self._feedback:  # Each round of the CAN bus makes a new list.
            self._feedback, self._fed_at = chain.state, time.monotonic()
        return "has frozen readings" if time.monotonic() - self._fed_at > hardware_settings().yam.frozen_after else ""


def connect_arm(channel: str) -> I2rtArm:
    """The gripper closes and opens, to calibrate itself. The arm holds the pose that it is in."""
    settings = hardware_settings().yam
    maker = require("i2rt.robots.get_robot", I2RT)
    try:
        gripper = maker.GripperType.from_string_name(settings.gripper)
        robot = maker.get_yam_robot(channel, gripper_type=gripper, zero_gravity_mode=False, sim=settings.simulate)
    except Exception as error:
        raise SaysoError(
            f"Couldn't connect to the arm on {channel} ({error}). Try `sayso doctor --hardware`."
        ) from error
    return I2rtArm(robot, channel)
