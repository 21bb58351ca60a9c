"""What the controllers need of one arm. MuJoCo and the hardware each provide it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Reading(NamedTuple):
    """Six joint angles (rad), and the gripper from 0 (closed) to 1 (open)."""

    joints: tuple[float, ...]
    gripper: float


class ArmBody(Protocol):
    """An arm under joint position control, with the gains in config/yam.yaml and its own gravity compensation."""

    def read(self) -> Reading:
        """The arm as last measured."""

    def efforts(self) -> tuple[float, ...]:
        """The six joint torques (N m), then the gripper's effort."""

    def command(self, joints: Sequence[float], gripper: float) -> None:
        """Set the targets, which hold until the next call."""
