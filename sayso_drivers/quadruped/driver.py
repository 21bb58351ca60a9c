"""The quadruped's driver: starts each primitive from a safe stance, watches for shoves and falls, and brakes."""

import math

import numpy as np

from sayso_core.errors import Failed
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.quadruped import Climb, Posture, Push, Touch, Walk
from sayso_core.world import Robot
from sayso_drivers.driver import Motion
from sayso_drivers.quadruped.body import JOINTS, QuadrupedIO
from sayso_drivers.quadruped.climb import Crossing
from sayso_drivers.quadruped.control import Control, Ticks, reporting
from sayso_drivers.quadruped.limits import check_limits, check_path, check_reach, check_start
from sayso_drivers.quadruped.push import Pushing
from sayso_drivers.quadruped.rear import Rearing
from sayso_drivers.quadruped.settings import load_settings
from sayso_drivers.quadruped.trot import Trot
from sayso_drivers.quadruped.walk import walk
from sayso_kinematics.quadruped import FALLEN, HAVE_FALLEN, REARED, Stance

_DONE = object()


class QuadrupedDriver:
    """A sayso_drivers.driver.Driver."""

    primitives = (Walk, Climb, Push, Posture, Touch)

    def __init__(self, robot: Robot, io: QuadrupedIO) -> None:
        self._robot = robot
        self._control = Control(io, load_settings())
        self._trot = Trot(self._control)
        self._crossing: Crossing | None = None
        """A climb that is under way, or was stopped astride its edge."""
        self._rearing: Rearing | None = None
        self._braking: Ticks | None = None
        self._moving = False
        self._fallen = False

    @property
    def period(self) -> float:
        return self._control.settings.period

    @property
    def settled(self) -> bool:
        return self._braking is None

    def begin(self, primitive: Primitive) -> Motion:
        check_limits(primitive, self._control.body)
        while self._braking is not None and not self._fallen:
            yield 0.0
        self._check_upright()
        self._check_posture(primitive)
        self._moving = True
        for progress in self._perform(primitive):
            yield progress
            self._check_upright()
        self._moving = False
        return None

    def tick(self) -> None:
        control = self._control
        control.sense()
        if not self._fallen and self._is_falling():
            self._fallen, self._braking = True, self._collapse()
            self._crossing = self._rearing = None
        if self._braking is None and not (self._moving or self._fallen) and self._is_shoved():
            self._braking = self._trot.stop()
        if self._braking is not None and next(self._braking, _DONE) is _DONE:
            self._braking = None
        control.act()

    def halt(self, part: str) -> None:
        if self._moving and not self._fallen:
            self._braking = self._brake()
        self._moving = False

    def state(self) -> Robot:
        control, model = self._control, self._control.model
        x, y, heading = control.stance
        ground = control.ground + control.floor.rise
        if self._fallen:
            ground = min(ground, float(model.position[2]) - control.settings.guard.fall_height / 2)
        elif self._crossing:
            ground = self._crossing.height(self._crossing.nearer_the_top)
        elif self._rearing:
            x, y, heading = self._rearing.stance
        return Robot(
            self._robot.name,
            self._robot.kind,
            (x, y, ground),
            heading,
            posture=FALLEN if self._fallen else REARED if self._rearing else "",
            joints=dict(zip(JOINTS, model.angles.tolist(), strict=True)),
            trunk=tuple(control.io.read().position[:7].tolist()),
            fault=HAVE_FALLEN if self._fallen else "",
            aliases=self._robot.aliases,
        )

    def _perform(self, primitive: Primitive) -> Motion:
        control = self._control
        if self._crossing:
            yield from (0.0 for _ in self._cross(self._crossing, self._crossing.nearer_the_top))
        match primitive:
            case Walk():
                check_path(control, primitive)
                yield from walk(control, self._trot, primitive.stances)
            case Climb():
                crossing = Crossing(control, primitive)
                yield from self._align(
                    crossing.upper if primitive.down else crossing.lower, crossing.height(primitive.down)
                )
                yield from self._cross(crossing, not primitive.down)
            case Push():
                pushing = Pushing(control, self._trot, primitive)
                check_start(control, pushing.behind, control.ground)
                yield from pushing.run()
            case Posture(reared=True):
                if not self._rearing:
                    yield from reporting(self._trot.square_up(), 0.0)
                    self._rearing = Rearing(control)
                yield from reporting(self._rearing.rear(), 0.5)
            case Posture():
                yield from reporting(self._come_down(), 0.5)
            case Touch(target) if self._rearing:
                yield from reporting(self._rearing.touch(np.array(target)), 0.5)
        return None

    def _align(self, stance: Stance, ground: float) -> Motion:
        check_start(self._control, stance, ground)
        yield from (0.0 for _ in walk(self._control, self._trot, [stance]))
        yield from reporting(self._trot.square_up(), 0.0)
        return None

    def _cross(self, crossing: Crossing, up: bool) -> Motion:
        self._crossing = crossing
        yield from crossing.cross(up)
        self._crossing = None
        return None

    def _come_down(self) -> Ticks:
        if self._rearing:
            yield from self._rearing.come_down()
            yield from self._trot.stop(self._rearing.stance)  # The forefeet have slipped: step them back into place.
            self._rearing = None

    def _brake(self) -> Ticks:
        """End on four feet: put down a foot that is in the air, stop trotting, or come down from rearing."""
        control = self._control
        yield from control.unfinished
        if self._rearing:
            yield from self._come_down()
        elif self._trot.stepping:
            yield from self._trot.stop()
        elif not control.locked:
            yield from control.shift(control.aim.pose, control.settings.trot.settle_time)
            control.lock()

    def _collapse(self) -> Ticks:
        """Go limp rather than thrash, and wait to come to rest."""
        control = self._control
        control.set_joints(control.model.angles.copy(), control.settings.balance.limp)
        return (None for _ in control.phases(control.settings.guard.collapse_time))

    def _check_upright(self) -> None:
        if self._fallen:
            raise Failed(HAVE_FALLEN)

    def _check_posture(self, primitive: Primitive) -> None:
        if isinstance(primitive, Touch):
            if not self._rearing:
                raise Failed("I must stand up before I can touch anything")
            check_reach(self._control, self._rearing.stance, primitive.target)
        elif self._rearing and not isinstance(primitive, Posture):
            raise Failed("I must sit down first")

    def _is_falling(self) -> bool:
        """Rolled over, pitched further than any posture needs, or down on its belly."""
        model, guard = self._control.model, self._control.settings.guard
        roll, nose_up = math.asin(model.rotation[2, 1]), math.atan2(model.rotation[2, 0], model.rotation[2, 2])
        most_nose_up = guard.fall_pitch + (self._control.settings.rear.upright.pitch if self._rearing else 0.0)
        return (
            abs(roll) > guard.fall_roll
            or not -guard.fall_pitch < nose_up < most_nose_up
            or model.position[2] - self._control.ground < guard.fall_height
        )

    def _is_shoved(self) -> bool:
        """Astride an edge or reared it has nowhere to step, and relies on its stiff legs."""
        speed = math.hypot(*self._control.model.velocity[:2])
        return speed > self._control.settings.guard.shove_speed and not (self._crossing or self._rearing)
