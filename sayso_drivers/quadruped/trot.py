"""The trot: diagonal pairs of feet take turns, and each lands where it will carry or catch the body."""

import math

import numpy as np

from sayso_drivers.quadruped.balance import Aim
from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.control import Control, Ticks, ease
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance

PAIRS = ((0, 3), (1, 2))
AT_REST = (0.0, 0.0, 0.0)
MAX_POSITION_ERROR = 0.04
"""Metres. Further off than this, leaning harder doesn't help, and the feet do the homing."""
MAX_HEADING_ERROR = 0.2
MAX_SQUARINGS = 3


class Trot:
    """Follows a moving stance, a control period at a time."""

    def __init__(self, control: Control) -> None:
        self._control, self._settings = control, control.settings.trot
        self._ticks_a_step = round(self._settings.step_time / control.settings.period)
        self._tick = 0
        self._lift_offs = control.model.feet.copy()
        self._ground = 0.0
        self.stepping = False
        self.height, self.pitch = control.body.stand_height, 0.0
        """How the trunk is carried."""

    @property
    def between_steps(self) -> bool:
        return self._tick % self._ticks_a_step == 0

    def carry(self, height: float, pitch: float) -> None:
        """Bring the trunk one period's worth nearer to a height and a pitch."""
        share = self._control.settings.period / self._settings.crouch_time
        self.height += share * (height - self.height)
        self.pitch += share * (pitch - self.pitch)

    def step(
        self, goal: Stance, rate: planar.Vec3 = AT_REST, acceleration: planar.Vec3 = AT_REST, load: Array | None = None
    ) -> None:
        """Aim for one period at a stance that moves at `rate` (x, y and heading), with `load` on the chin."""
        control, settings = self._control, self._settings
        if self.between_steps:
            self._lift_offs = control.model.feet.copy()
            self._ground = control.ground
        pair = PAIRS[self._tick // self._ticks_a_step % 2]
        phase = (self._tick % self._ticks_a_step + 1) / self._ticks_a_step
        self._tick += 1
        self.stepping = True

        here = control.stance
        off_x, off_y = goal.x - here.x, goal.y - here.y
        off = max(math.hypot(off_x, off_y), 1e-9)
        homing = min(settings.homing_gain, settings.max_homing_speed / off)
        wanted = (rate[0] + homing * off_x, rate[1] + homing * off_y, rate[2])
        lean = min(1.0, MAX_POSITION_ERROR / off)
        turn = min(max(planar.wrap(goal.heading - here.heading), -MAX_HEADING_ERROR), MAX_HEADING_ERROR)

        swings = {leg: self._swing(leg, self._landing(leg, here, wanted, phase, load), phase) for leg in pair}
        pose = (
            here.x + lean * off_x,
            here.y + lean * off_y,
            self._ground + self.height,
            0,
            self.pitch,
            here.heading + turn,
        )
        control.steer(Aim(np.array(pose), _spatial(rate), _spatial(acceleration), swings, load))

    def stop(self, goal: Stance | None = None) -> Ticks:
        """Step until the body is calm, at `goal` or wherever that is; then stand."""
        control = self._control
        calm_steps = 0
        while calm_steps < len(PAIRS):
            self.carry(control.body.stand_height, 0.0)
            self.step(goal or control.stance)
            yield
            if self.between_steps:
                calm = math.hypot(*control.model.velocity[:2]) < control.settings.guard.calm_speed
                calm_steps = calm_steps + 1 if calm else 0
        self.stepping = False
        self.height, self.pitch = control.body.stand_height, 0.0
        x, y, heading = goal or control.stance
        yield from control.shift(
            np.array([x, y, self._ground + self.height, 0, 0, heading]), self._settings.settle_time
        )
        control.lock()

    def square_up(self) -> Ticks:
        """Step on the spot if a foot isn't under its hip. A crawl puts the weight where it expects the feet to be."""
        control, stance = self._control, self._control.stance
        for _ in range(MAX_SQUARINGS):
            astray = control.model.feet - control.footholds(control.stance, control.ground)
            if np.linalg.norm(astray[:, :2], axis=1).max() <= self._settings.square_within:
                return
            yield from self.stop(stance)

    def _landing(self, leg: int, here: Stance, wanted: planar.Vec3, phase: float, load: Array | None) -> planar.Vec2:
        """Raibert's rule: under where the hip will be in mid-stance, and further out to cancel unwanted speed."""
        model, settings = self._control.model, self._settings
        until_landing = (1 - phase) * settings.step_time
        velocity = model.velocity[:2]
        stride = velocity * settings.step_time / 2 + settings.capture_time * (velocity - wanted[:2])
        if load is not None:
            chin_height = model.position[2] + model.rotation[2] @ model.chin - self._ground
            stride += load[:2] * chin_height / (model.mass * model.gravity)
        stride *= min(1.0, settings.max_stride / max(math.hypot(*stride), 1e-9))
        centre = (model.centre[:2] + velocity * until_landing + stride).tolist()
        heading = here.heading + wanted[2] * (until_landing + settings.step_time / 2)
        return planar.to_world(centre, heading, model.hips[leg].tolist())

    def _swing(self, leg: int, landing: planar.Vec2, phase: float) -> tuple[Array, Array]:
        """Where a foot is in its arc, and how fast it moves."""
        settings, start = self._settings, self._lift_offs[leg]
        travel = np.array([*landing, self._ground + self._control.model.foot_radius]) - start
        done, rate, _ = ease(phase)
        place, velocity = start + done * travel, rate / settings.step_time * travel
        place[2] += settings.lift * math.sin(math.pi * phase) ** 2
        velocity[2] += settings.lift * math.pi / settings.step_time * math.sin(math.tau * phase)
        return place, velocity


def _spatial(planar_rate: planar.Vec3) -> Array:
    x, y, yaw = planar_rate
    return np.array([x, y, 0.0, 0.0, 0.0, yaw])
