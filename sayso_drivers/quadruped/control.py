"""What all the gaits share: the model, the present aim, and smooth moves from one aim to another."""

from collections.abc import Generator, Iterator

import numpy as np

from sayso_drivers.quadruped.balance import Aim, Balance
from sayso_drivers.quadruped.body import HIND_LEGS, LEGS, Array, MotorCommand, QuadrupedIO
from sayso_drivers.quadruped.floor import Floor
from sayso_drivers.quadruped.model import Model
from sayso_drivers.quadruped.settings import Gains, Settings
from sayso_kinematics.quadruped import Stance, quadruped_body

Ticks = Iterator[None]
"""Part of a motion. It sets the aim, and yields once a control period."""


def ease(phase: float) -> tuple[float, float, float]:
    """A move from 0 to 1 that starts and ends at rest, with its first two derivatives."""
    if not 0.0 < phase < 1.0:
        return float(phase >= 1.0), 0.0, 0.0
    return phase * phase * (3 - 2 * phase), 6 * phase * (1 - phase), 6 - 12 * phase


def reporting(ticks: Ticks, progress: float) -> Generator[float, None, None]:
    """Run part of a motion, reporting one figure for its progress."""
    for _ in ticks:
        yield progress


class Control:
    """A gait either sets `aim`, which the robot balances towards, or locks the joints."""

    def __init__(self, io: QuadrupedIO, settings: Settings) -> None:
        self.io, self.settings, self.body = io, settings, quadruped_body()
        self.model = Model()
        self.balance = Balance(self.model, settings.balance)
        self.floor = Floor(settings.guard, settings.period)
        self.model.update(io.read())
        self.aim = Aim(self.measured_pose())
        self.locked = False
        self.unfinished: Ticks = iter(())
        """What is left of a move that mustn't be broken off."""
        self.unexplained_force: Array = np.zeros(3)
        """The part of the feet's last thrust that didn't accelerate the robot: what it exerts on something else."""
        self.lock()

    @property
    def stance(self) -> Stance:
        return Stance(float(self.model.centre[0]), float(self.model.centre[1]), self.model.heading)

    @property
    def ground(self) -> float:
        """The height of the surface under the lowest foot."""
        return float(self.model.feet[:, 2].min()) - self.model.foot_radius

    def measured_pose(self) -> Array:
        """As in Aim.pose."""
        model = self.model
        pitch = np.arctan2(-model.rotation[2, 0], model.rotation[2, 2])
        return np.array([*model.centre[:2], model.position[2], 0.0, pitch, model.heading])

    def footholds(self, stance: Stance, ground: float) -> Array:
        """Where the feet stand at a stance: each under its hip."""
        return np.array([(*stance.moved(x, y)[:2], ground + self.model.foot_radius) for x, y, _ in self.model.hips])

    def phases(self, seconds: float) -> Iterator[float]:
        """The part of a time that will have passed at the end of each control period."""
        ticks = max(1, round(seconds / self.settings.period))
        return (tick / ticks for tick in range(1, ticks + 1))

    def committed(self, ticks: Ticks) -> Ticks:
        """Run a move that a stop will let finish, such as the step of a foot that is in the air."""
        self.unfinished = ticks
        return (None for _ in ticks)  # Closing this leaves `ticks` open.

    def sense(self) -> None:
        """Read the body. While it balances, heights leave out what the floor has risen since it began to."""
        before = self.model.velocity.copy()
        if self.locked:
            self.floor.rise = 0.0
        self.model.update(self.floor.relative(self.io.read()))
        standing = HIND_LEGS if self.locked else [leg for leg in range(len(LEGS)) if leg not in self.aim.swings]
        vertical_speeds = self.model.foot_velocities()[:, 2].tolist()
        self.floor.feel([vertical_speeds[leg] for leg in standing])
        if not self.locked:
            acceleration = (self.model.velocity - before) / self.settings.period
            self.unexplained_force = self.balance.ground_force - self.model.mass * acceleration

    def act(self) -> None:
        if not self.locked:
            self.io.command(self.balance.command(self.aim))

    def steer(self, aim: Aim) -> None:
        self.aim, self.locked = aim, False

    def shift(self, pose: Array, seconds: float) -> Ticks:
        """Move the trunk smoothly from its present aim to a pose, on four feet."""
        start = self.measured_pose() if self.locked else self.aim.pose
        change = pose - start
        change[5] = np.remainder(change[5] + np.pi, 2 * np.pi) - np.pi
        for phase in self.phases(seconds):
            done, rate, acceleration = ease(phase)
            self.steer(Aim(start + done * change, rate / seconds * change, acceleration / seconds**2 * change))
            yield

    def lock(self) -> None:
        """Stiffen the legs as they are. The motors then hold the robot up unaided, on a moving floor too."""
        if not self.locked:
            torque = self.balance.command(Aim(self.measured_pose())).torque
            self.set_joints(self.model.angles.copy(), self.settings.balance.hold, torque)

    def set_joints(self, angles: Array, gains: Gains, torque: Array | None = None, soft: Gains | None = None) -> None:
        """Leave the joints to the motors' own loops. The left foreleg takes the `soft` gains, if any."""
        stiffness, damping = np.full(12, gains.stiffness), np.full(12, gains.damping)
        if soft:
            stiffness[:3], damping[:3] = soft.stiffness, soft.damping
            torque = self.model.leg_weight * (np.arange(12) < 3)
        torque = np.zeros(12) if torque is None else torque
        self.io.command(MotorCommand(angles, np.zeros(12), stiffness, damping, torque))
        self.locked = True
