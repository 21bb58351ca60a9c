"""The quadruped's size and limits, and the stances from which it climbs, pushes and touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import NonNegativeFloat, PositiveFloat

from sayso_kinematics import planar
from sayso_kinematics.resources import load_config

REARED, FALLEN = "reared", "fallen"
"""Its postures, beside the ordinary one."""
HAVE_FALLEN = "I have fallen, and can't get up"
MAX_ROUTE_M = 200.0


class Stance(NamedTuple):
    """The point under the trunk's centre (metres) and the way it faces (radians), in the world frame."""

    x: float
    y: float
    heading: float

    def moved(self, ahead: float, left: float = 0.0) -> "Stance":
        """This stance shifted along its own axes."""
        return Stance(*planar.to_world(self, self.heading, (ahead, left)), self.heading)


@dataclass(frozen=True)
class QuadrupedBody:
    """What plans may rely on. ``config/quadruped_body.yaml`` explains each number."""

    length: PositiveFloat
    width: PositiveFloat
    height: PositiveFloat
    stand_height: PositiveFloat
    turning_radius: PositiveFloat
    feet_length: PositiveFloat
    feet_width: PositiveFloat
    path_error: NonNegativeFloat
    align_distance: PositiveFloat
    max_step: NonNegativeFloat
    max_gap: NonNegativeFloat
    climb_foot: PositiveFloat
    climb_top: PositiveFloat
    climb_width: PositiveFloat
    push_standoff: PositiveFloat
    push_min_height: PositiveFloat
    push_min_width: PositiveFloat
    push_max_mass: PositiveFloat
    push_turn_per_metre: NonNegativeFloat
    push_error: NonNegativeFloat
    touch_standoff: PositiveFloat
    touch_offset: float
    touch_tolerance: PositiveFloat
    reach_low: PositiveFloat
    reach_high: PositiveFloat
    reared_height: PositiveFloat

    def apart(self, first: Stance, second: Stance) -> float:
        """How far the body's furthest point moves between two stances, at most."""
        return planar.distance(first, second) + self.turning_radius * abs(planar.wrap(second.heading - first.heading))

    def climb_stances(self, edge: Sequence[float], heading: float) -> tuple[Stance, Stance]:
        """The lower and the upper stance of a climb over ``edge``; ``heading`` points up the step."""
        rim = Stance(edge[0], edge[1], heading)
        return rim.moved(-self.climb_foot), rim.moved(self.climb_top)

    def push_stance(self, centre: Sequence[float], heading: float, depth: float) -> Stance:
        """Where it stands behind a thing that is ``depth`` long in the direction of the push."""
        return Stance(centre[0], centre[1], heading).moved(-depth / 2 - self.push_standoff)

    def touch_stance(self, target: Sequence[float], heading: float) -> Stance:
        """Where it rears to press ``target``; ``heading`` points into the wall."""
        return Stance(target[0], target[1], heading).moved(-self.touch_standoff, -self.touch_offset)


def quadruped_body() -> QuadrupedBody:
    """The configured body."""
    return load_config("quadruped_body", QuadrupedBody)
