"""The driver's model of the robot: where its feet and its centre of mass are, and what angles put a foot somewhere."""

import math

import mujoco
import numpy as np

from sayso_drivers.quadruped.body import LEGS, Array, Reading
from sayso_kinematics.planar import Vec3
from sayso_kinematics.resources import share_dir

JOINT_LIMIT_MARGIN = 0.01
"""Radians that a commanded knee keeps from its stops."""


def quadruped_spec() -> mujoco.MjSpec:
    """The robot's description, which the simulator uses too."""
    return mujoco.MjSpec.from_file(str(share_dir() / "resource" / "quadruped.xml"))


class Model:
    """The robot in the state of its last reading. World frame, unless a name says otherwise."""

    def __init__(self) -> None:
        model = self._model = quadruped_spec().compile()
        data = self._data = mujoco.MjData(model)
        trunk = self._trunk = model.body("trunk").id

        self.mass = float(model.body_subtreemass[trunk])
        self.gravity = float(-model.opt.gravity[2])
        self.link = float(-model.body("FL_calf").pos[2])
        """The length of a thigh, and of a calf."""
        self.foot_radius = float(model.geom("FL_foot").size[0])
        self.knee_radius = float(model.geom("FL_knee").size[0])
        self.chin_radius = float(model.geom("chin").size[0])
        self.chin: Array = model.geom("chin").pos
        """In the trunk's frame."""
        self.hips: Array = np.array([model.body(f"{leg}_hip").pos + model.body(f"{leg}_thigh").pos for leg in LEGS])
        """Where each thigh is hinged, in the trunk's frame."""
        self._mounts = [(*model.body(f"{leg}_hip").pos[:2].tolist(), model.body(f"{leg}_thigh").pos[1]) for leg in LEGS]
        folded, straight = model.joint("FL_calf").range + np.array([JOINT_LIMIT_MARGIN, -JOINT_LIMIT_MARGIN])
        self._shortest, self._longest = (2 * self.link * math.cos(knee / 2) for knee in (folded, straight))

        self.position: Array = data.qpos[:3]
        self.rotation: Array = data.xmat[trunk].reshape(3, 3)
        self.angles: Array = data.qpos[7:]
        self.spin: Array = data.qvel[3:6]
        """In the trunk's frame."""
        self.centre: Array = data.subtree_com[trunk]
        self.velocity: Array = data.subtree_linvel[trunk]
        """Of the centre of mass."""
        self.feet: Array = data.site_xpos
        """The centres of the feet, a row for each."""
        self.jacobians: Array = np.zeros((len(LEGS), 3, model.nv))
        self._bias = np.zeros(model.nv)
        self.leg_weight: Array = self._bias[6:]
        """The torques that carry the legs themselves."""
        self.inertia = self._standing_inertia()

    @property
    def heading(self) -> float:
        """Taken from the trunk's sideways axis, so that it holds at any pitch."""
        return math.atan2(-self.rotation[0, 1], self.rotation[1, 1])

    def update(self, reading: Reading) -> None:
        model, data = self._model, self._data
        data.qpos[:], data.qvel[:] = reading
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_subtreeVel(model, data)
        mujoco.mj_rne(model, data, 0, self._bias)
        for leg, jacobian in enumerate(self.jacobians):
            mujoco.mj_jacSite(model, data, jacobian, None, leg)

    def foot_velocities(self) -> Array:
        return np.asarray(self.jacobians @ self._data.qvel)

    def leg_angles(self, leg: int, foot: Array) -> Vec3:
        """The joint angles that put a foot at a point in the trunk's frame, or as near as the knee allows."""
        mount_x, mount_y, offset = self._mounts[leg]
        x, y, z = foot.tolist()
        x, y = x - mount_x, y - mount_y
        drop = math.sqrt(max(y * y + z * z - offset * offset, 0.0))
        length = min(max(math.hypot(x, drop), self._shortest), self._longest)
        half_bend = math.acos(length / (2 * self.link))
        return math.atan2(y, -z) - math.atan2(offset, drop), math.atan2(-x, drop) + half_bend, -2 * half_bend

    def standing_angles(self, height: float) -> Array:
        """All twelve, with the trunk level at `height` and each foot under its hip."""
        feet = self.hips - (0.0, 0.0, height - self.foot_radius)
        return np.ravel([self.leg_angles(leg, foot) for leg, foot in enumerate(feet)])

    def _standing_inertia(self) -> Array:
        """About the trunk's own axes, with the legs half bent."""
        self.angles[:] = self.standing_angles(self.link * math.sqrt(2))
        mujoco.mj_forward(self._model, self._data)
        return np.array(self._data.crb[self._trunk, :3])
