"""Rearing onto the hind shins, and pressing something with the left forepaw.

Reared, the robot rests on two shins with its weight between knees and feet, so it needs no wall and no balancing.
Sitting back would leave the paw short of a wall that the nose had almost met, so the hind feet first step well forward.
"""

import math
from collections.abc import Callable

import numpy as np
from transforms3d.euler import euler2mat

from sayso_core.errors import Failed
from sayso_drivers.quadruped.body import HIND_LEGS, Array
from sayso_drivers.quadruped.control import Control, Ticks, ease
from sayso_drivers.quadruped.crawl import Footstep, shift_weight, swing
from sayso_drivers.quadruped.settings import Kneel

PAW = 0
MISSED_M = 0.03
"""A paw that ends further than this from its target hasn't pressed it."""


class Rearing:
    """The stages from four feet to upright, and how many of them have been begun.

    Trunk poses here are x, z and pitch (nose up) in the frame of the stance at which it reared.
    """

    def __init__(self, control: Control) -> None:
        self._control, self._settings = control, control.settings.rear
        self.stance = control.stance
        self._feet = control.model.hips + np.array([0.0, 0.0, control.model.foot_radius])
        self._feet[HIND_LEGS, 0] = self._settings.hind_feet
        for leg in (0, 1):
            self._feet[leg, :2] = self._local(control.model.feet[leg])[:2]
        self._stages: list[Callable[[bool], Ticks]] = [
            lambda up: self._gather(0, up),
            lambda up: self._gather(1, up),
            self._kneel,
            self._sit_back,
            self._rise,
        ]
        self._begun = 0
        self._kneeling = self._settings.upright
        self._tucked_paw: Array | None = None
        """While the paw is out, where it came from."""

    @property
    def upright(self) -> bool:
        return self._begun == len(self._stages)

    def rear(self) -> Ticks:
        yield from self._draw_back()
        while not self.upright:
            self._begun += 1
            yield from self._control.committed(self._stages[self._begun - 1](True))

    def come_down(self) -> Ticks:
        control = self._control
        yield from self._draw_back()
        while self._begun:
            self._begun -= 1
            yield from control.committed(self._stages[self._begun](False))
        yield from shift_weight(control, self._standing_over(0.0, 0.0))

    def touch(self, target: Array) -> Ticks:
        """Lean forward, bring the paw in square to the target, press, and draw back."""
        control, settings, model = self._control, self._settings, self._control.model
        ahead = np.array([math.cos(self.stance.heading), math.sin(self.stance.heading), 0.0])
        contact = target - model.foot_radius * ahead
        self._tucked_paw = model.feet[PAW].copy()
        yield from self._move_paw(contact - settings.approach * ahead, settings.reaching, settings.reach_time)
        yield from self._move_paw(contact + settings.press_depth * ahead, settings.reaching, settings.press_time)
        yield from (None for _ in control.phases(settings.dwell_time))
        miss = math.dist(model.feet[PAW], contact)
        yield from self._draw_back()
        if miss > MISSED_M:
            raise Failed(f"my paw stopped {miss:.2f} m short of it")

    def _draw_back(self) -> Ticks:
        if self._tucked_paw is not None:
            yield from self._move_paw(self._tucked_paw, self._settings.upright, self._settings.reach_time)
            self._tucked_paw = None

    def _move_paw(self, goal: Array, kneel: Kneel, seconds: float) -> Ticks:
        """Take the paw along a straight line with a soft leg, while the trunk moves to `kneel`."""
        control, model = self._control, self._control.model
        start, first_kneel = model.feet[PAW].copy(), self._kneeling
        for done in self._eased(seconds):
            self._kneeling = _between(first_kneel, kneel, done)
            angles = self._reared_angles(self._kneeling)
            angles[:3] = model.leg_angles(PAW, (start + done * (goal - start) - model.position) @ model.rotation)
            control.set_joints(angles, control.settings.balance.hold, soft=self._settings.paw)
            yield

    def _gather(self, side: int, up: bool) -> Ticks:
        """Step one hind foot forward, or back to under its hip."""
        control, leg = self._control, HIND_LEGS[side]
        pose = self._standing_over(*self._settings.gather_weight[side])
        usual = control.footholds(self.stance, self._control.ground)[leg]
        gathered = np.array([*self.stance.moved(*self._feet[leg, :2])[:2], usual[2]])
        yield from shift_weight(control, pose)
        yield from swing(control, Footstep(leg, gathered if up else usual, pose))

    def _kneel(self, up: bool) -> Ticks:
        """Lower the rump until the hind shins lie on the ground."""
        control, ahead = self._control, self._settings.gather_weight[1][0]
        if up:
            yield from shift_weight(control, self._standing_over(ahead, 0.0))
        standing, kneeling = np.array([ahead, control.body.stand_height, 0.0]), self._trunk(self._settings.kneeling)
        yield from self._play(
            lambda done: self._angles(standing + done * (kneeling - standing)), self._settings.kneel_time, up
        )

    def _sit_back(self, up: bool) -> Ticks:
        """Take the weight off the forefeet."""
        settings = self._settings
        return self._play(
            lambda done: self._angles(self._trunk(_between(settings.kneeling, settings.seated, done))),
            settings.sit_time,
            up,
        )

    def _rise(self, up: bool) -> Ticks:
        seated, upright = self._angles(self._trunk(self._settings.seated)), self._reared_angles(self._settings.upright)
        return self._play(lambda done: seated + done * (upright - seated), self._settings.rise_time, up)

    def _play(self, angles: Callable[[float], Array], seconds: float, forwards: bool) -> Ticks:
        for done in self._eased(seconds):
            self._control.set_joints(angles(done if forwards else 1 - done), self._control.settings.balance.hold)
            yield

    def _eased(self, seconds: float) -> list[float]:
        return [ease(phase)[0] for phase in self._control.phases(seconds)]

    def _trunk(self, kneel: Kneel) -> Array:
        """The trunk's pose with the hind shins flat on the ground."""
        model = self._control.model
        hip_x = self._settings.hind_feet - model.link + model.link * math.sin(kneel.lean)
        hip_z = model.knee_radius + model.link * math.cos(kneel.lean)
        half = model.hips[0, 0]
        return np.array([hip_x + half * math.cos(kneel.pitch), hip_z + half * math.sin(kneel.pitch), kneel.pitch])

    def _angles(self, trunk: Array) -> Array:
        """The joint angles that keep all four feet in place under a trunk pose."""
        feet = (self._feet - (trunk[0], 0.0, trunk[1])) @ euler2mat(0.0, -trunk[2], 0.0)
        return np.ravel([self._control.model.leg_angles(leg, foot) for leg, foot in enumerate(feet)])

    def _reared_angles(self, kneel: Kneel) -> Array:
        return np.array([*self._settings.tucked * 2, *self._angles(self._trunk(kneel))[6:]])

    def _standing_over(self, ahead: float, left: float) -> Array:
        """As in Aim.pose."""
        x, y, heading = self.stance.moved(ahead, left)
        return np.array([x, y, self._control.ground + self._control.body.stand_height, 0.0, 0.0, heading])

    def _local(self, point: Array) -> Array:
        return np.array(
            (point - (self.stance.x, self.stance.y, self._control.ground)) @ euler2mat(0, 0, self.stance.heading)
        )


def _between(start: Kneel, end: Kneel, done: float) -> Kneel:
    return Kneel(start.pitch + done * (end.pitch - start.pitch), start.lean + done * (end.lean - start.lean))
