"""The motions of a carrier's base, lift and head. Metres and radians in the world frame. Its arm's are in arm.py."""

from dataclasses import dataclass

from sayso_core.primitives.base import Primitive
from sayso_kinematics.planar import Vec3

BOX_FIELDS = 5


@dataclass(frozen=True)
class Drive(Primitive):
    """Find a path to a pose and follow it, with the arm stowed. Something unmapped in the way gets a new path."""

    x: float
    y: float
    yaw: float
    place: str
    """What the robot is at once it has arrived."""
    obstacles: tuple[float, ...]
    """The map, as boxes of five numbers each: x, y, length, width and yaw."""

    @property
    def time_limit(self) -> float:
        return 600.0


@dataclass(frozen=True)
class Lift(Primitive):
    """Bring the arm's base to a height above the floor."""

    height: float


@dataclass(frozen=True)
class Look(Primitive):
    """Turn the camera to a point and hold it still. `place` is what this look finishes looking over, if anything."""

    x: float
    y: float
    z: float
    place: str = ""

    @property
    def point(self) -> Vec3:
        return self.x, self.y, self.z
