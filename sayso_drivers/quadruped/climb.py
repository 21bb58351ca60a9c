"""Climbing one edge at a crawl. Going down is the way up, played backwards."""

import math
from collections.abc import Generator

import numpy as np

from sayso_core.primitives.quadruped import Climb
from sayso_drivers.quadruped.body import LEGS, Array
from sayso_drivers.quadruped.control import Control, reporting
from sayso_drivers.quadruped.crawl import Footstep, shift_weight, supported, swing
from sayso_kinematics import planar

CRAWL_ORDER = (2, 0, 3, 1)


class Crossing:
    """The footsteps from the lower stance to the upper, and how many of them lie behind the robot."""

    def __init__(self, control: Control, climb: Climb) -> None:
        self._control, self._climb = control, climb
        self.lower, self.upper = control.body.climb_stances(climb.edge, climb.heading)
        self._steps = self._plan()
        self._taken = len(self._steps) if climb.down else 0

    @property
    def nearer_the_top(self) -> bool:
        """Whether the trunk's centre is past the rim."""
        return planar.to_local(self._climb.edge, self._climb.heading, self._control.model.position.tolist())[0] > 0

    def height(self, upper: bool) -> float:
        """Of one of the two surfaces."""
        return self._climb.edge[2] - (0.0 if upper else self._climb.rise)

    def cross(self, up: bool) -> Generator[float, None, None]:
        """Go on to one end from wherever the robot is, and stand there."""
        control, steps = self._control, self._steps
        while self._taken != (len(steps) if up else 0):
            leaving, landing = steps[self._taken] if up else steps[self._taken - 1][::-1]
            progress = self._taken / len(steps) if up else 1 - self._taken / len(steps)
            yield from reporting(shift_weight(control, leaving.end_pose), progress)
            self._taken += 1 if up else -1
            yield from reporting(control.committed(swing(control, landing)), progress)
        x, y, heading = self.upper if up else self.lower
        height = self.height(up) + control.body.stand_height
        yield from reporting(shift_weight(control, np.array([x, y, height, 0.0, 0.0, heading])), 1.0)
        control.lock()

    def _plan(self) -> list[tuple[Footstep, Footstep]]:
        """Each step as it would end going down, and going up."""
        control, climb = self._control, self._climb
        high, low = climb.edge[2], climb.edge[2] - climb.rise
        feet, last = control.footholds(self.lower, low), control.footholds(self.upper, high)
        moves = []
        for name, past_rim in control.settings.climb.footholds:
            leg = LEGS.index(name)
            x, y = planar.to_world(climb.edge, climb.heading, (past_rim, control.model.hips[leg, 1]))
            moves.append((leg, np.array([x, y, (high if past_rim > 0 else low) + control.model.foot_radius])))
        steps = []
        for leg, foothold in [*moves, *((leg, last[leg]) for leg in CRAWL_ORDER)]:
            after = feet.copy()
            after[leg] = foothold
            steps.append(
                (Footstep(leg, feet[leg], self._pose(feet, leg)), Footstep(leg, foothold, self._pose(after, leg)))
            )
            feet = after
        return steps

    def _pose(self, feet: Array, lifted: int) -> Array:
        """The trunk's pose over three of the feet: each end as high as usual, or as its longer leg allows."""
        control, heading = self._control, self._climb.heading
        settings, hips = control.settings.climb, control.model.hips
        centre = supported(feet, lifted, feet[:, :2].mean(axis=0), settings.margin)
        usual = control.body.stand_height - control.model.foot_radius
        pitch = 0.0
        for _ in range(3):  # The pitch moves the hips, which changes the legs' reach a little.
            ceilings = []
            for hip, foot in zip(hips, feet, strict=True):
                under_hip = planar.to_world(centre.tolist(), heading, (hip[0] * math.cos(pitch), hip[1]))
                ceilings.append(foot[2] + math.sqrt(settings.max_leg**2 - planar.distance(under_hip, foot) ** 2))
            front = min(*ceilings[:2], self._climb.edge[2] + control.body.stand_height)
            hind = min(*ceilings[2:], feet[:, 2].max() + usual)
            pitch = math.asin((hind - front) / (hips[0, 0] - hips[2, 0]))
        return np.array([*centre, (front + hind) / 2, 0.0, pitch, heading])
