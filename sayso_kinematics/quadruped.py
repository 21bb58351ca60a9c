"""The quadruped's size and limits, and the stances from which it climbs, pushes and touches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sayso_kinematics.resources import load_config


class Stance(NamedTuple):
    """The point under the trunk's centre (metres) and the way it faces (radians), in the world frame."""

    x: float
    y: float
    heading: float

    def moved(self, ahead: float, left: float = 0.0) -> "Stance":
        """This stance shifted along its own axes."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return Stance(self.x + ahead * cos - left * sin, self.y + ahead * sin + left * cos, self.heading)


@dataclass(frozen=True)
class QuadrupedBody:
    """What plans may rely on. ``config/quadruped_body.yaml`` explains each number."""

    length: float
    width: float
    height: float
    stand_height: float
    turning_radius: float
    feet_length: float
    feet_width: float
    path_error: float
    align_distance: float
    max_step: float
    max_gap: float
    climb_foot: float
    climb_top: float
    climb_width: float
    push_standoff: float
    push_min_height: float
    push_min_width: float
    push_max_mass: float
    push_turn_per_metre: float
    push_error: float
    touch_standoff: float
    touch_offset: float
    touch_tolerance: float
    reach_low: float
    reach_high: float
    reared_height: float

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
