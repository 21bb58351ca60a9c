"""The motions of a YAM arm. Points (m) and yaws (rad) are in that arm's own base frame, with the hand pointing down.

Gripper settings run from 0 (closed) to 1 (open).
"""

from dataclasses import dataclass

from sayso_core.primitives.base import Primitive
from sayso_kinematics.planar import Vec3

KEEP = -1.0
"""As a gripper setting: leave the fingers as they are."""


@dataclass(frozen=True)
class ArmPrimitive(Primitive):
    """A motion of one arm."""

    arm: str

    @property
    def part(self) -> str:
        return self.arm


@dataclass(frozen=True)
class MoveArm(ArmPrimitive):
    """Travel through waypoints, with a yaw for each, and set the gripper on the way."""

    waypoints: tuple[Vec3, ...]
    yaws: tuple[float, ...]
    gripper: float = KEEP


@dataclass(frozen=True)
class Grasp(ArmPrimitive):
    """Descend to `height`, close on the object, and lift it to `rise_to`. `width` is the object's, or 0 if unknown."""

    object_name: str
    height: float
    rise_to: float
    width: float = 0.0


@dataclass(frozen=True)
class Release(ArmPrimitive):
    """Descend until the load touches down, which it should with the grasp point at `height`; let go, and rise."""

    height: float
    rise_to: float


@dataclass(frozen=True)
class Grip(ArmPrimitive):
    """Set the gripper. `object_name` is what is expected between the fingers, if anything."""

    gripper: float
    object_name: str = ""


@dataclass(frozen=True)
class Steer(Primitive):
    """Move a pair's arms slowly and straight to absolute targets, such as left_x or right_gripper. The rest hold."""

    names: tuple[str, ...]
    values: tuple[float, ...]
