"""What a quadruped's driver can be asked to do. World frame; metres and radians.

A *stance* is the point of the surface under the trunk's centre, with a heading. The stances at which each primitive
begins and ends are given by :class:`sayso_kinematics.quadruped.QuadrupedBody`.
"""

from dataclasses import dataclass

from sayso_core.primitives.base import Primitive
from sayso_kinematics.quadruped import Stance


@dataclass(frozen=True)
class Walk(Primitive):
    """Trot on one level from the present stance through ``path``, facing ``headings[i]`` at ``path[i]``.

    Place and heading change evenly between two stances, the heading by the shorter way round. So a leg of the path
    can go forwards, backwards or sideways, and a repeated point is a turn on the spot.
    """

    path: tuple[tuple[float, float, float], ...]
    headings: tuple[float, ...]

    @property
    def stances(self) -> list[Stance]:
        return [Stance(x, y, heading) for (x, y, _), heading in zip(self.path, self.headings, strict=True)]


@dataclass(frozen=True)
class Climb(Primitive):
    """Cross one edge: up it forwards, or down it backwards. Either way the robot faces the upper surface."""

    edge: tuple[float, float, float]
    """Where the robot's centre line crosses the rim of the upper surface; z is that surface's height."""
    heading: float
    """Square to the edge, from the lower surface towards the upper."""
    rise: float
    """Height of the upper surface above the lower; zero for a gap between two of one height."""
    gap: float
    """Width of the slot between the two surfaces; zero where the lower one runs up to the riser."""
    down: bool


@dataclass(frozen=True)
class Push(Primitive):
    """From behind a thing, push it with the chin until its centre is at ``target``, steering; then back away."""

    object_name: str
    size: tuple[float, float, float]
    """The thing's extent along the push, across it, and upwards."""
    target: tuple[float, float, float]
    heading: float
    """Direction of the push at its end. The face that is pushed ends square to it."""
    flush: bool
    """Something fixed stands just beyond the target: press the thing against it."""


@dataclass(frozen=True)
class Posture(Primitive):
    """Rear up onto the hind shins, or come back down to four feet at the stance where it reared."""

    reared: bool


@dataclass(frozen=True)
class Touch(Primitive):
    """While reared, press a point straight ahead with the left forepaw, and draw the paw back."""

    target: tuple[float, float, float]
    """The middle of the face to press."""
