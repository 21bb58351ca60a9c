"""The carrier in MuJoCo: two driven wheels and two casters, a lift with a YAM arm, and `<robot>/head_cam` on a mast."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from sayso_core.carrier.course import as_it_starts
from sayso_core.carrier.holds import by_the_rim
from sayso_core.world import SHELL_M, Robot, World
from sayso_drivers.carrier.body import CarrierBody
from sayso_drivers.carrier.driver import CarrierDriver
from sayso_kinematics.carrier import ARM, BasePose, carrier, stowed_pose
from sayso_kinematics.planar import Vec2
from sayso_kinematics.yam import chain, hand
from sayso_sim.robots.yam_arm import SimulatedArm, add_arm
from sayso_sim.simulation import Simulation

_SHELL, _DARK = (0.85, 0.87, 0.9, 1.0), (0.16, 0.16, 0.18, 1.0)
_OWN_GROUP = 2  # of geoms: drawn, but not met by its own range sensor
_TOUCHES_SCENERY = {"contype": 8, "conaffinity": 1, "group": _OWN_GROUP}
_DRAWN_ONLY = {"contype": 0, "conaffinity": 0, "group": _OWN_GROUP}
_GROUND_CLEARANCE, _DECK_HEIGHT = 0.025, 0.19
_CASTER_RADIUS, _CASTER_OFFSET = 0.03, 0.2
_MAST_X, _MAST_HALF = -0.14, 0.03
_WHEEL_DAMPING, _WHEEL_ARMATURE = 40.0, 0.05  # N m s/rad, kg m^2
_LIFT_GAINS, _HEAD_GAINS = (40000.0, 1200.0), (40.0, 1.0)  # stiffness and damping
_SCAN_RAYS, _SCAN_HEIGHT, _SCAN_RANGE = 61, 0.06, 2.0  # over the half circle ahead
_SQUEEZE = 0.004  # strokes: the fingers start pressed into what they hold, so that they touch it from the first instant
_BOX, _CYLINDER, _SPHERE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER, mujoco.mjtGeom.mjGEOM_SPHERE


def add(spec: mujoco.MjSpec, robot: Robot, scene: World) -> None:
    name, figures = robot.name, carrier().body
    base = spec.worldbody.add_body(name=f"{name}/base", pos=robot.position, quat=euler2quat(0, 0, robot.yaw))
    base.add_freejoint(name=f"{name}/base")
    half = (_DECK_HEIGHT - _GROUND_CLEARANCE) / 2
    hull = {"size": (figures.radius, half, 0), "pos": (0, 0, _GROUND_CLEARANCE + half), "mass": figures.mass}
    base.add_geom(type=_CYLINDER, rgba=_SHELL, **hull, **_TOUCHES_SCENERY)
    for side, sign in (("left", 1), ("right", -1)):
        _add_wheel(spec, base, f"{name}/{side}_wheel", sign * figures.wheel_separation / 2)
        caster = {"size": (_CASTER_RADIUS, 0, 0), "pos": (sign * _CASTER_OFFSET, 0, _CASTER_RADIUS), "mass": 0.2}
        base.add_geom(type=_SPHERE, condim=1, priority=3, rgba=_DARK, **caster, **_TOUCHES_SCENERY)
    half = (figures.height - _DECK_HEIGHT) / 2
    mast = {"size": (_MAST_HALF, _MAST_HALF, half), "pos": (_MAST_X, 0, _DECK_HEIGHT + half), "mass": 3.0}
    base.add_geom(type=_BOX, rgba=_SHELL, **mast, **_TOUCHES_SCENERY)
    _add_lift(spec, base, name)
    _add_head(spec, base, name)


def connect(simulation: Simulation, robot: Robot) -> CarrierDriver:
    model, data, name = simulation.model, simulation.data, robot.name
    lift, pan, tilt = (_Joint(model, data, f"{name}/{joint}") for joint in ("lift", "pan", "tilt"))
    start = as_it_starts(simulation.scene, robot).arms[ARM]
    held = simulation.scene.objects.get(start.holding)
    gripper = SHELL_M / hand.STROKE if held and by_the_rim(held) else start.gripper
    arm = SimulatedArm(model, data, f"{name}/{ARM}")
    arm.command(chain.reach(stowed_pose()) or (), gripper - _SQUEEZE * bool(held))
    lift.command(carrier().lift.travel)
    for actuator in range(model.actuator(f"{name}/lift").id, model.actuator(f"{name}/pan").id):
        data.qpos[model.jnt_qposadr[model.actuator_trnid[actuator, 0]]] = data.ctrl[actuator]
    body = CarrierBody(_Base(model, data, name), lift, pan, tilt, arm)
    return CarrierDriver(robot, body, lambda: simulation.time, start.holding)


def _add_wheel(spec: mujoco.MjSpec, base: mujoco.MjsBody, name: str, y: float) -> None:
    """It meets the floor as a sphere does, at one point."""
    radius = carrier().body.wheel_radius
    wheel = base.add_body(name=name, pos=(0, y, radius))
    wheel.add_joint(name=name, axis=(0, 1, 0), damping=_WHEEL_DAMPING, armature=_WHEEL_ARMATURE)
    wheel.add_geom(type=_SPHERE, size=(radius, 0, 0), mass=1.0, rgba=_DARK, **_TOUCHES_SCENERY)
    motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    motor.gainprm[0] = _WHEEL_DAMPING  # With the joint's damping, that makes its control a speed.


def _add_lift(spec: mujoco.MjSpec, base: mujoco.MjsBody, robot: str) -> None:
    forward = carrier().lift.forward
    carriage = base.add_body(name=f"{robot}/carriage", gravcomp=1.0)
    _add_servo(spec, carriage, f"{robot}/lift", mujoco.mjtJoint.mjJNT_SLIDE, (0, 0, 1), _LIFT_GAINS)
    plate = {"size": ((forward - _MAST_X) / 2 + 0.045, 0.045, 0.01), "pos": ((forward + _MAST_X) / 2, 0, -0.01)}
    carriage.add_geom(type=_BOX, mass=1.0, rgba=_DARK, **plate, **_DRAWN_ONLY)
    add_arm(spec, carriage, f"{robot}/{ARM}", (forward, 0.0, 0.0))


def _add_head(spec: mujoco.MjSpec, base: mujoco.MjsBody, robot: str) -> None:
    head, top = carrier().head, carrier().body.height
    boom = {"size": ((head.position[0] - _MAST_X) / 2, 0.015, 0.005), "pos": ((head.position[0] + _MAST_X) / 2, 0, top)}
    base.add_geom(type=_BOX, mass=0.1, rgba=_SHELL, **boom, **_DRAWN_ONLY)
    body = base.add_body(name=f"{robot}/neck", pos=head.position, gravcomp=1.0)
    _add_servo(spec, body, f"{robot}/pan", mujoco.mjtJoint.mjJNT_HINGE, (0, 0, 1), _HEAD_GAINS)
    body.add_geom(type=_CYLINDER, size=(0.015, 0.015, 0), pos=(0, 0, 0.035), mass=0.2, rgba=_DARK, **_DRAWN_ONLY)
    body = body.add_body(name=f"{robot}/head", gravcomp=1.0)
    _add_servo(spec, body, f"{robot}/tilt", mujoco.mjtJoint.mjJNT_HINGE, (0, 1, 0), _HEAD_GAINS)
    body.add_geom(type=_BOX, size=(0.015, 0.06, 0.018), pos=(-0.016, 0, 0), mass=0.2, rgba=_DARK, **_DRAWN_ONLY)
    level_and_ahead = euler2quat(math.pi / 2, 0, -math.pi / 2)
    body.add_camera(name=f"{robot}/head_cam", quat=level_and_ahead, fovy=math.degrees(head.field_of_view))


def _add_servo(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, kind: mujoco.mjtJoint, axis: Sequence[int], gains: Vec2
) -> None:
    body.add_joint(name=name, type=kind, axis=axis, damping=gains[1], armature=0.01)
    spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=gains[0])


class _Joint:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, name: str) -> None:
        self._position, self._target = data.joint(name).qpos, data.actuator(name).ctrl

    def position(self) -> float:
        return float(self._position[0])

    def command(self, position: float) -> None:
        self._target[0] = position


class _Base:
    """It knows its true pose, as a robot with good localisation would."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, robot: str) -> None:
        self._model, self._data = model, data
        self._pose = data.joint(f"{robot}/base").qpos
        self._wheels = [data.actuator(f"{robot}/{side}_wheel").ctrl for side in ("left", "right")]
        self._groups = np.array([group != _OWN_GROUP for group in range(mujoco.mjNGROUP)], dtype=np.uint8)

    def pose(self) -> BasePose:
        x, y, _, w, _, _, z = self._pose.tolist()
        return BasePose(x, y, math.remainder(2 * math.atan2(z, w), math.tau))  # It stands level.

    def command(self, speed: float, turn_rate: float) -> None:
        figures = carrier().body
        for wheel, sign in zip(self._wheels, (-1, 1), strict=True):
            wheel[0] = (speed + sign * turn_rate * figures.wheel_separation / 2) / figures.wheel_radius

    def scan(self) -> Sequence[Vec2]:
        x, y, yaw = self.pose()
        angles = yaw + np.linspace(-math.pi / 2, math.pi / 2, _SCAN_RAYS)
        origin, rays = np.array([x, y, _SCAN_HEIGHT]), np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
        geoms, ranges = np.empty(_SCAN_RAYS, np.int32), np.empty(_SCAN_RAYS)
        mujoco.mj_multiRay(
            self._model,
            self._data,
            origin,
            rays.ravel(),
            self._groups,
            True,
            -1,
            geoms,
            ranges,
            None,
            _SCAN_RAYS,
            _SCAN_RANGE,
        )
        met = (ranges > 0) & (ranges < _SCAN_RANGE)
        return [(px, py) for px, py, _ in (origin + rays[met] * ranges[met, None]).tolist()]
