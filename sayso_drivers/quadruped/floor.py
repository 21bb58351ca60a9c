"""Feels a floor that goes up or down, as in a lift, so that the gaits can work in its frame."""

from collections.abc import Sequence

from sayso_drivers.quadruped.body import Reading
from sayso_drivers.quadruped.settings import GuardSettings


class Floor:
    """The floor's vertical speed, and how far it has risen since `rise` was last zeroed."""

    def __init__(self, settings: GuardSettings, period: float) -> None:
        self._settings, self._period = settings, period
        self._estimate = 0.0
        self.speed = self.rise = 0.0

    def feel(self, standing_feet: Sequence[float]) -> None:
        """Take the standing feet's vertical speeds, relative to `speed`. Only what they all share is the floor's."""
        speeds = [self.speed + foot for foot in standing_feet]
        shared = min(max(self._estimate, min(speeds)), max(speeds))
        most = self._settings.floor_acceleration * self._period
        self._estimate += min(max(shared - self._estimate, -most), most)
        self.speed = self._estimate if abs(self._estimate) > self._settings.still_floor_speed else 0.0
        self.rise += self.speed * self._period

    def relative(self, reading: Reading) -> Reading:
        """A reading as it would be had the floor stayed still."""
        position, velocity = reading.position.copy(), reading.velocity.copy()
        position[2] -= self.rise
        velocity[2] -= self.speed
        return Reading(position, velocity)
