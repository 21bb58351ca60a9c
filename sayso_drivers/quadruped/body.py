"""What the driver needs of a quadruped's body: its state, twelve motors, and sight of the thing that it pushes."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LEGS = ("FL", "FR", "RL", "RR")
"""Front and rear, left and right. Each has three joints: hip (sideways), thigh and calf."""
HIND_LEGS = (2, 3)
JOINTS = tuple(f"{leg}_{joint}" for leg in LEGS for joint in ("hip", "thigh", "calf"))


class Reading(NamedTuple):
    """The body's state, laid out as in MuJoCo. It is valid until the body next moves."""

    position: Array
    """The trunk's place (3) and quaternion (4, w first) in the world frame, then the joints' angles (12)."""
    velocity: Array
    """The trunk's velocity in the world frame (3), its spin in its own frame (3), then the joints' speeds (12)."""


class MotorCommand(NamedTuple):
    """Each motor gives `torque + stiffness * (angle - measured) + damping * (speed - measured)`, up to its limit."""

    angle: Array
    speed: Array
    stiffness: Array
    damping: Array
    torque: Array


class QuadrupedIO(Protocol):
    """A body with motors in the order of JOINTS."""

    def read(self) -> Reading:
        """Its state now."""

    def command(self, motors: MotorCommand) -> None:
        """The motors keep to this until the next command."""

    def locate(self, name: str) -> tuple[float, float, float] | None:
        """The x, y and yaw of an object in the world frame, or None if it isn't seen."""
