"""The gripper's part of an arm's control loop. Settings and readings are strokes: 0 is closed, and 1 open."""

from sayso_kinematics.yam import hand
from sayso_kinematics.yam.rig import rig

_STILL = 0.002  # from one tick to the next
_STILL_TICKS = 3
_FULL_SQUEEZE = 0.2  # by which the fingers fall short of their command once they press with all their force


class Fingers:
    """Paces the command towards a goal, and tells from the readings whether something is in the way."""

    def __init__(self, reading: float, period: float) -> None:
        self._step = rig().motion.gripper_speed * period
        self.goal = self._command = self._reading = self._widest = reading
        self._still_ticks = _STILL_TICKS
        self._squeezing = False

    @property
    def settled(self) -> bool:
        return self._still_ticks >= _STILL_TICKS

    @property
    def just_clear(self) -> float:
        """The setting that frees whatever the fingers touch now."""
        return min(self._reading + 2 * rig().grasp.release_gap / hand.STROKE, 1.0)

    def move_to(self, goal: float) -> None:
        if goal == self.goal:
            return
        self.goal, self._widest, self._still_ticks = goal, max(goal, self._command), 0
        self._squeezing &= goal < self._reading
        if not self._squeezing:
            self._command = self._reading

    def halt(self) -> bool:
        """A grip is kept. Travelling fingers stop just clear, so nothing is left half held. Says whether they did."""
        travelling = self._command != self.goal and not self._squeezing
        if travelling:
            self.move_to(min(self.just_clear, self._widest))
        return travelling

    def tick(self, reading: float) -> float:
        """Gives the command for the coming period."""
        moved, squeeze, self._reading = abs(reading - self._reading), reading - self._command, reading
        self._squeezing = squeeze > rig().grasp.empty_reading and moved < self._step / 2
        if squeeze > _FULL_SQUEEZE and moved < _STILL:  # The rest of the way moves nothing, so it needs no pacing.
            self._command = min(self._command, self.goal)
        self._command = min(max(self.goal, self._command - self._step), self._command + self._step)
        self._still_ticks = self._still_ticks + 1 if self._command == self.goal and moved < _STILL else 0
        return self._command
