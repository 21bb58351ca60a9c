"""Pushing with the chin.

The chin is smooth, so a pushed thing moves along its own axis, and turns away from the side on which it is pushed.
That makes it a vehicle with a steering wheel: the chin's offset from the middle of the face sets its path's curvature.
"""

import math
from collections.abc import Generator

import numpy as np

from sayso_core.errors import Failed
from sayso_core.primitives.quadruped import Push
from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.control import Control, Ticks, reporting
from sayso_drivers.quadruped.trot import Trot
from sayso_drivers.quadruped.walk import follow
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance

ARRIVED_M = 0.003
TOUCHING_M = 0.01
MAX_SKEW = 0.8
"""Radians between the thing and the line of the push, beyond which it has got away."""


class Pushing:
    """One push, from the stance behind the thing to the same stance behind where it ends."""

    def __init__(self, control: Control, trot: Trot, push: Push) -> None:
        self._control, self._trot, self._push, self._settings = control, trot, push, control.settings.push
        self._offset = 0.0
        """Of the chin, to the left of the face's middle."""
        self._sidestep = 0.0
        self._force = 0.0

    @property
    def behind(self) -> Stance:
        """The stance from which the thing, where it is now, would be pushed."""
        thing = self._thing()
        return self._control.body.push_stance(thing, thing.heading, self._push.size[0])

    def run(self) -> Generator[float, None, None]:
        yield from self._drive()
        yield from reporting(self._back_away(), 1.0)
        miss = planar.distance(self._thing(), self._push.target)
        if miss > self._control.body.push_error:
            raise Failed(f"{self._push.object_name} ended {miss:.2f} m from its mark")

    def _drive(self) -> Generator[float, None, None]:
        """Push until the thing arrives or, if it is to lie flush, until it has been pressed home."""
        control, push, settings = self._control, self._push, self._settings
        period, guard = control.settings.period, control.settings.guard
        total = nearest = max(self._remaining(self._thing()), ARRIVED_M)
        speed, stalled = 0.0, 0.0
        while True:
            thing = self._thing()
            remaining = self._remaining(thing)
            gap = self._gap(thing)
            if remaining < nearest - ARRIVED_M:
                nearest, stalled = remaining, 0.0
            stalled += period
            pressing = push.flush and remaining < control.body.push_error and gap < TOUCHING_M
            if remaining < (-control.body.push_error if push.flush else ARRIVED_M):
                return
            if pressing and stalled > settings.press_time:
                return
            if stalled > 2 * guard.blocked_time:
                raise Failed(f"{push.object_name} won't move; it is {remaining:.2f} m short of its mark")
            if abs(planar.wrap(thing.heading - push.heading)) > MAX_SKEW or gap > guard.max_stray:
                raise Failed(f"{push.object_name} got away from me")

            room = gap if gap > TOUCHING_M else max(remaining, 0.0)
            limit = min(settings.speed, math.sqrt(settings.creep_speed**2 + 2 * settings.braking * room))
            offset = self._steering(thing, remaining)
            unsteered = abs(offset - self._offset) / settings.steering_lag
            limit = max(settings.creep_speed, limit / (1 + unsteered**2))
            speed = min(limit, speed + 2 * settings.braking * period)
            self._crouch()
            self._feel(thing, gap)
            self._step(thing, speed, offset)
            yield min(max(1 - remaining / total, 0.0), 1.0)

    def _steering(self, thing: Stance, remaining: float) -> float:
        """The chin's offset on the gentlest curve that brings the thing to the target's line, and square to it.

        This is least-effort control with a soft end point, so a small error isn't chased when there is little room.
        """
        push, settings = self._push, self._settings
        if remaining < settings.last_stretch:
            return self._offset
        depth, width, _ = push.size
        spread = (depth**2 + width**2) / 4  # Friction acts at the corners: their distance from the middle, squared.
        room = min(remaining, settings.lookahead)
        skew = planar.wrap(thing.heading - push.heading)
        limit = settings.max_offset * width / 2
        s_bend = settings.s_bend_share * limit / spread * room**2 / 4  # Chasing more drift would leave it askew.
        drift = min(max(planar.to_local(push.target, push.heading, thing)[1], -s_bend), s_bend)
        unsteered = (drift + room * skew, skew)
        reach = np.array([[room**3 / 3, room**2 / 2], [room**2 / 2, room]])
        softness = np.diag([settings.drift_tolerance**2, settings.skew_tolerance**2]) / settings.easy_curvature**2
        curvature = -float(np.linalg.solve(reach + softness, unsteered) @ (room, 1.0))
        return min(max(-curvature * spread, -limit), limit)

    def _step(self, thing: Stance, speed: float, offset: float) -> None:
        """Trot square to the face, sidestepping towards an offset."""
        control, settings = self._control, self._settings
        period = control.settings.period
        wish = np.clip(
            (offset - self._offset) / settings.sidestep_time, -settings.sidestep_speed, settings.sidestep_speed
        )
        most = settings.sidestep_acceleration * period  # In a trot, a jerk sideways is a lurch forwards too.
        self._sidestep += min(max(float(wish) - self._sidestep, -most), most)
        self._offset += self._sidestep * period
        ahead, _ = planar.to_local(thing, thing.heading, control.stance)
        rate = planar.to_world((0.0, 0.0), thing.heading, (speed, self._sidestep))
        self._trot.step(
            thing.moved(ahead + settings.lead, self._offset), (*rate, 0.0), load=_along(thing, -self._force)
        )

    def _feel(self, thing: Stance, gap: float) -> None:
        """Estimate the thing's resistance: whatever part of the feet's thrust hasn't gone into acceleration."""
        control, settings = self._control, self._settings
        thrust = planar.to_local((0.0, 0.0), thing.heading, control.unexplained_force.tolist())[0]
        felt = min(max(thrust, 0.0), settings.max_force) if gap < TOUCHING_M else 0.0
        self._force += (felt - self._force) * control.settings.period / settings.force_time

    def _crouch(self) -> None:
        """Crouch and dip the nose, until the chin is under the top of the thing and too low to tip it over."""
        model, settings = self._control.model, self._settings
        depth, _, height = self._push.size
        lowest = settings.chin_fraction * self._control.body.push_min_height
        chin = max(lowest, min(settings.chin_height, settings.chin_fraction * height, settings.tip_fraction * depth))
        pitch = settings.pitch_per_metre * (self._control.body.stand_height + model.chin[2] - chin)
        self._trot.carry(chin + model.chin[0] * math.sin(pitch) - model.chin[2] * math.cos(pitch), pitch)

    def _back_away(self) -> Ticks:
        """Ease off first: the feet stand behind the body to push, and it would lurch on if the load just vanished."""
        thing, held = self._thing(), self._control.stance
        for phase in self._control.phases(self._settings.release_time):
            self._trot.step(held.moved(-phase * TOUCHING_M), load=_along(thing, -self._force * (1 - phase)))
            yield
        goal = self.behind
        clear = goal.moved(0.0, planar.to_local(goal, goal.heading, self._control.stance)[1])
        for _ in follow(self._control, self._trot, [clear, goal]):
            yield
        yield from self._trot.stop(goal)

    def _thing(self) -> Stance:
        """Its centre, and the direction square to the face that is pushed."""
        seen = self._control.io.locate(self._push.object_name)
        if seen is None:
            raise Failed(f"I can't see {self._push.object_name}")
        x, y, yaw = seen
        return Stance(x, y, self._push.heading + math.remainder(yaw - self._push.heading, math.pi / 2))

    def _remaining(self, thing: Stance) -> float:
        return -planar.to_local(self._push.target, self._push.heading, thing)[0]

    def _gap(self, thing: Stance) -> float:
        """Between the chin and the face."""
        model = self._control.model
        chin = (model.position + model.rotation @ model.chin).tolist()
        return -planar.to_local(thing, thing.heading, chin)[0] - self._push.size[0] / 2 - model.chin_radius


def _along(thing: Stance, force: float) -> Array:
    """A level force in the direction of the push."""
    return np.array([force * math.cos(thing.heading), force * math.sin(thing.heading), 0.0])
