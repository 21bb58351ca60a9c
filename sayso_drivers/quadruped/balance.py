"""Whole-body control: finds the foot forces that move the trunk as it should, and the motor commands that give them."""

from dataclasses import dataclass, field

import daqp
import numpy as np
from transforms3d.euler import euler2mat

from sayso_drivers.quadruped.body import LEGS, Array, MotorCommand
from sayso_drivers.quadruped.model import Model
from sayso_drivers.quadruped.settings import BalanceSettings

UNBOUNDED = 1e30
_LEGS = np.arange(len(LEGS))
_CROSS = np.array([np.cross(axis, np.eye(3)).T for axis in np.eye(3)]).reshape(3, 9)
"""`(r @ _CROSS).reshape(3, 3)` is the matrix that crosses r with a vector."""


@dataclass
class Aim:
    """What the robot should be doing now, in the world frame."""

    pose: Array
    """x and y of the centre of mass, z of the trunk, then the trunk's roll, pitch (nose down) and yaw."""
    rate: Array = field(default_factory=lambda: np.zeros(6))
    acceleration: Array = field(default_factory=lambda: np.zeros(6))
    swings: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    """The place and velocity of each foot that is in the air. The others carry the robot."""
    load: Array | None = None
    """A force on the chin, which the feet must resist."""


class Balance:
    """Treats the robot as one rigid body, held up by forces at the standing feet that stay within friction."""

    def __init__(self, model: Model, settings: BalanceSettings) -> None:
        self._model, self._settings = model, settings
        self._stiffness = np.array([*settings.position_gain, *settings.attitude_gain])
        self._damping = np.array([*settings.velocity_gain, *settings.spin_gain])
        self._inertia = np.array([*[model.mass] * 3, *model.inertia])
        self._weights = np.array([*settings.force_weight, *[settings.moment_weight] * 3]) ** 2
        self._effort = settings.effort_weight**2 * np.eye(12)
        self._wrench_of_forces = np.vstack([np.tile(np.eye(3), 4), np.zeros((3, 12))])

        grip = settings.friction
        self._pyramids = np.kron(np.eye(4), [[1, 0, grip], [-1, 0, grip], [0, 1, grip], [0, -1, grip]])
        # daqp takes the bounds on the twelve forces first, then those on the pyramids' sixteen faces.
        self._lower = np.concatenate([np.tile([-UNBOUNDED, -UNBOUNDED, settings.min_load], 4), np.zeros(16)])
        self._upper = np.concatenate([np.tile([UNBOUNDED, UNBOUNDED, settings.max_load], 4), np.full(16, UNBOUNDED)])

        self.ground_force: Array = np.zeros(3)
        """The sum of the forces last asked of the ground."""

    def command(self, aim: Aim) -> MotorCommand:
        model, settings = self._model, self._settings
        turn = np.array([*aim.rate[3:5], 0.0]) + aim.rate[5] * model.rotation[2]
        forces = self._share(self._wrench(aim, turn), aim)
        self.ground_force = forces.sum(axis=0)

        legs = model.jacobians[:, :, 6:].reshape(4, 3, 4, 3)[_LEGS, :, _LEGS]
        torque = model.leg_weight - (forces[:, None] @ legs).ravel()

        angle = model.angles.copy()
        stiffness, damping = np.full(12, settings.stance.stiffness), np.full(12, settings.stance.damping)
        foot_speeds = model.jacobians[:, :, :6] @ -np.concatenate([aim.rate[:3], turn])
        for leg, (place, velocity) in aim.swings.items():
            joints = slice(3 * leg, 3 * leg + 3)
            angle[joints] = model.leg_angles(leg, (place - model.position) @ model.rotation)
            stiffness[joints], damping[joints] = settings.swing.stiffness, settings.swing.damping
            foot_speeds[leg] = velocity - model.velocity
        speed = np.linalg.solve(legs, foot_speeds[:, :, None]).ravel().astype(float)
        return MotorCommand(angle, speed, stiffness, damping, torque)

    def _wrench(self, aim: Aim, turn: Array) -> Array:
        """The force, and the moment about the centre of mass, that the feet should give together."""
        model = self._model
        twist = model.rotation.T @ euler2mat(*aim.pose[3:].tolist())
        attitude_error = (
            (twist[2, 1] - twist[1, 2]) / 2,
            (twist[0, 2] - twist[2, 0]) / 2,
            (twist[1, 0] - twist[0, 1]) / 2,
        )
        error = np.array([*(aim.pose[:2] - model.centre[:2]), aim.pose[2] - model.position[2], *attitude_error])
        rate_error = np.concatenate([aim.rate[:3] - model.velocity, turn - model.spin])
        wrench: Array = self._inertia * (aim.acceleration + self._stiffness * error + self._damping * rate_error)
        wrench[2] += model.mass * model.gravity
        wrench[3:] = model.rotation @ wrench[3:]
        if aim.load is not None:
            lever = model.position + model.rotation @ model.chin - model.centre
            wrench[:3] -= aim.load
            wrench[3:] -= (lever @ _CROSS).reshape(3, 3) @ aim.load
        return wrench

    def _share(self, wrench: Array, aim: Aim) -> Array:
        """The forces on the four feet that come closest to a wrench."""
        effect = self._wrench_of_forces
        levers = self._model.feet - self._model.centre
        effect[3:] = (levers @ _CROSS).reshape(4, 3, 3).transpose(1, 0, 2).reshape(3, 12)
        weighted = effect.T * self._weights
        lower, upper = self._lower.copy(), self._upper.copy()
        for leg in aim.swings:
            lower[3 * leg + 2], upper[3 * leg + 2] = 0.0, 1e-3
        forces, *_ = daqp.solve(weighted @ effect + self._effort, -weighted @ wrench, self._pyramids, upper, lower)
        return np.reshape(forces, (4, 3))
