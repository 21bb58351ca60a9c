"""What the carrier's controllers need of its parts. MuJoCo and the hardware each provide them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sayso_drivers.yam.body import ArmBody
from sayso_kinematics.carrier import BasePose
from sayso_kinematics.planar import Vec2


class BaseBody(Protocol):
    """A base that turns on the spot, and takes what a `cmd_vel` topic carries."""

    def pose(self) -> BasePose:
        """Where it is, in the world frame."""

    def command(self, speed: float, turn_rate: float) -> None:
        """Drive forward (m/s) and turn left (rad/s) until the next call."""

    def scan(self) -> Sequence[Vec2]:
        """The points, in the world frame, at which its range sensor meets something. Empty if it has none."""


class JointBody(Protocol):
    """One joint under position control: the lift's height (m), or the head's pan or tilt (rad)."""

    def position(self) -> float:
        """As last measured."""

    def command(self, position: float) -> None:
        """Set the target, which holds until the next call."""


@dataclass(frozen=True)
class CarrierBody:
    base: BaseBody
    lift: JointBody
    pan: JointBody
    tilt: JointBody
    arm: ArmBody
