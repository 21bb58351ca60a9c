"""Moves one joint smoothly: the lift, or an axis of the head."""

import math

from sayso_drivers.carrier.body import JointBody


def approach_speed(distance: float, top_speed: float, deceleration: float) -> float:
    """The signed speed from which a motion can still stop within `distance`."""
    return math.copysign(min(top_speed, math.sqrt(2 * deceleration * abs(distance))), distance)


def ramped(now: float, wanted: float, most: float) -> float:
    """A value that has changed by no more than `most` towards the one wanted."""
    return min(max(wanted, now - most), now + most)


class JointServo:
    """Leads a joint to its goal within a speed and an acceleration. It starts where the joint is."""

    def __init__(self, body: JointBody, period: float, speed: float, acceleration: float) -> None:
        self.body, self._period, self._top_speed, self._acceleration = body, period, speed, acceleration
        self.goal = self._setpoint = body.position()
        self._speed = 0.0

    @property
    def moving(self) -> bool:
        return self._setpoint != self.goal

    @property
    def shortfall(self) -> float:
        """How far the joint is from where it should be by now."""
        return abs(self.body.position() - self._setpoint)

    def brake(self) -> None:
        self.goal = self._setpoint + self._speed * abs(self._speed) / (2 * self._acceleration)

    def tick(self) -> None:
        remaining = self.goal - self._setpoint
        wanted = approach_speed(remaining, self._top_speed, self._acceleration)
        self._speed = ramped(self._speed, wanted, self._acceleration * self._period)
        if self._speed * remaining >= 0 and abs(self._speed) * self._period >= abs(remaining):
            self._setpoint, self._speed = self.goal, 0.0
        self._setpoint += self._speed * self._period
        self.body.command(self._setpoint)
