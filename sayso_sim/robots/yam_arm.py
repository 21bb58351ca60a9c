"""One YAM arm in MuJoCo, built from primitive shapes at the maker's dimensions and masses. It holds by friction."""

import math
from collections.abc import Sequence

import mujoco
from transforms3d.euler import euler2quat

from sayso_drivers.yam.body import Reading
from sayso_kinematics.planar import Vec3
from sayso_kinematics.yam import chain, hand
from sayso_kinematics.yam.rig import rig

_DARK, _LIGHT, _RUBBER = (0.16, 0.16, 0.18, 1.0), (0.88, 0.88, 0.9, 1.0), (0.05, 0.05, 0.05, 1.0)
_BASE_HEIGHT = 0.068
_AXES = ((0, 0, 1), (0, 1, 0), (0, -1, 0), (0, -1, 0), (0, 0, -1), (0, 0, -1))
_TORQUE_LIMITS = (28.0,) * 3 + (10.0,) * 3  # N m
_FINGER_STIFFNESS, _FINGER_DAMPING, _FINGER_ARMATURE = 6000.0, 120.0, 0.3  # N/m, N s/m, kg
_STIFF = (0.005, 1.0)
_PAD_FRICTION = (1.0, 0.01, 0.0005)
_CAMERA_AT, _CAMERA_TILT, _CAMERA_FOVY = (0.068, 0.0, 0.085), math.radians(25), 70.0
_SCENERY_BIT, ARM_BITS = 1, (2, 4)

_SHOULDER = (chain.SHOULDER_FORWARD, 0.0, chain.SHOULDER_HEIGHT - _BASE_HEIGHT)
_ELBOW = (-chain.UPPER_ARM, 0.0, 0.0)
_WRIST = (chain.FOREARM, 0.0, chain.FOREARM_OFFSET)
_ORIGIN = (0.0, 0.0, 0.0)
# Each link with all joints at zero: where it starts on its parent, then its capsule's ends, radius, mass and colour.
_LINKS = (
    ((0.0, 0.0, _BASE_HEIGHT), _ORIGIN, _SHOULDER, hand.LINK_RADIUS, 0.10, _DARK),
    (_SHOULDER, _ORIGIN, _ELBOW, hand.LINK_RADIUS - 0.002, 1.47, _LIGHT),
    (_ELBOW, (0.02, 0.0, chain.FOREARM_OFFSET - 0.01), _WRIST, hand.LINK_RADIUS - 0.006, 0.98, _LIGHT),
    (_WRIST, _ORIGIN, (chain.WRIST, 0.0, 0.0), 0.03, 0.46, _DARK),
    ((chain.WRIST, 0.0, 0.0), _ORIGIN, (chain.FLANGE, 0.0, 0.0), 0.029, 0.40, _DARK),
)


def add_arm(spec: mujoco.MjSpec, parent: mujoco.MjsBody, name: str, position: Vec3, index: int = 0) -> None:
    """Mount an arm at a position in `parent`'s frame, facing its +x, with a wrist camera called `<name>_cam`.

    Its bodies, joints and actuators are called `<name>/...`. Arms with different `index` (0 or 1) can hit each other.
    """
    collision = {"contype": ARM_BITS[index], "conaffinity": _SCENERY_BIT | ARM_BITS[1 - index]}
    body = parent.add_body(name=f"{name}/base", pos=position)
    half = _BASE_HEIGHT / 2
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=(0.04, half, 0), pos=(0, 0, half), mass=0.87, rgba=_DARK, **collision
    )
    for number, (start, near, far, radius, mass, colour) in enumerate(_LINKS):
        body = body.add_body(name=f"{name}/link{number + 1}", pos=start, gravcomp=1.0)
        capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
        body.add_geom(type=capsule, fromto=(*near, *far), size=(radius, 0, 0), mass=mass, rgba=colour, **collision)
        _add_motor(spec, body, name, number)

    grasp_point = (chain.FLANGE + chain.GRIPPER, 0.0, 0.0)
    body = body.add_body(name=f"{name}/hand", pos=grasp_point, quat=euler2quat(0, -math.pi / 2, 0), gravcomp=1.0)
    _add_motor(spec, body, name, len(_LINKS))
    _add_block(body, hand.HOUSING, mass=0.3, rgba=_DARK, **collision)
    _add_block(body, hand.MOTOR_AND_CAMERA, mass=0.25, rgba=_DARK, **collision)
    looking_past_the_tips = euler2quat(-math.pi / 2, _CAMERA_TILT, 0, "szyx")
    body.add_camera(name=f"{name}_cam", pos=_CAMERA_AT, quat=looking_past_the_tips, fovy=_CAMERA_FOVY)

    for number in (1, 2):
        _add_finger(spec, body, f"{name}/finger{number}", (number - 1) * math.pi, collision)
    coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=f"{name}/finger1", name2=f"{name}/finger2")
    coupling.data[:5], coupling.solref = (0, 1, 0, 0, 0), _STIFF


def _add_motor(spec: mujoco.MjSpec, body: mujoco.MjsBody, arm: str, number: int) -> None:
    name, gains = f"{arm}/joint{number + 1}", rig().servo
    to_spec_units = math.degrees if spec.compiler.degree else float
    limits = [to_spec_units(limit) for limit in chain.JOINT_LIMITS[number]]
    rotor = chain.ROTOR_INERTIAS[number]
    body.add_joint(name=name, axis=_AXES[number], range=limits, armature=rotor, damping=gains.damping[number])
    _add_spring(spec, name, gains.stiffness[number], _TORQUE_LIMITS[number])


def _add_finger(spec: mujoco.MjSpec, palm: mujoco.MjsBody, name: str, turn: float, collision: dict[str, int]) -> None:
    finger = palm.add_body(name=name, quat=euler2quat(0, 0, turn), gravcomp=1.0)
    slide = mujoco.mjtJoint.mjJNT_SLIDE
    finger.add_joint(name=name, type=slide, axis=(0, 1, 0), damping=_FINGER_DAMPING, armature=_FINGER_ARMATURE)
    firm = {"priority": 1, "solref": _STIFF, "solimp": (0.98, 0.995, 0.001, 0.5, 2.0)}
    _add_block(finger, hand.PAD, mass=0.02, rgba=_RUBBER, condim=4, friction=_PAD_FRICTION, **firm, **collision)
    _add_block(finger, hand.KNUCKLE, mass=0.05, rgba=_LIGHT, **firm, **collision)
    _add_spring(spec, name, _FINGER_STIFFNESS, rig().servo.grip_force)


def _add_spring(spec: mujoco.MjSpec, joint: str, stiffness: float, limit: float) -> None:
    actuator = spec.add_actuator(
        name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-limit, limit)
    )
    actuator.set_to_position(kp=stiffness)


def _add_block(body: mujoco.MjsBody, block: hand.Block, **attributes: object) -> None:
    centre, half = [(low + high) / 2 for low, high in block], [(high - low) / 2 for low, high in block]
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=centre, size=half, **attributes)


class SimulatedArm:
    """The ArmBody of an arm that `add_arm` built. It starts at `start`, or else at home, with its gripper open."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, name: str, start: chain.Joints | None = None
    ) -> None:
        first, actuator = model.joint(f"{name}/joint1"), model.actuator(f"{name}/joint1").id
        position, dof = first.qposadr[0], first.dofadr[0]
        self._positions, self._targets = data.qpos[position : position + 8], data.ctrl[actuator : actuator + 8]
        self._forces = data.qfrc_actuator[dof : dof + 7], data.qfrc_passive[dof : dof + 7]
        self.command(start or chain.home_joints(), 1.0)
        self._positions[:] = self._targets

    def read(self) -> Reading:
        *joints, finger, other_finger = self._positions.tolist()
        return Reading(tuple(joints), min(max((finger + other_finger) / hand.STROKE, 0.0), 1.0))

    def efforts(self) -> tuple[float, ...]:
        spring, damping_and_gravity = self._forces
        return tuple((spring + damping_and_gravity).tolist())

    def command(self, joints: Sequence[float], gripper: float) -> None:
        finger = gripper * hand.STROKE / 2
        self._targets[:] = (*joints, finger, finger)
