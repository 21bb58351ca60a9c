"""A robot's URDF and its links' poses, both read from its MuJoCo model so that they can't drift from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import qinverse, qmult, rotate_vector

from sayso_core.world import Robot, World
from sayso_kinematics.planar import Mount
from sayso_kinematics.yam.hand import STROKE
from sayso_sim.simulation import Simulation

_JOINT_TYPES = {int(mujoco.mjtJoint.mjJNT_HINGE): "revolute", int(mujoco.mjtJoint.mjJNT_SLIDE): "prismatic"}
_UNLIMITED = (-100.0, 100.0)


class Frame(NamedTuple):
    """A child frame in its parent: a position (m) and a quaternion (w, x, y, z)."""

    parent: str
    child: str
    position: Sequence[float]
    rotation: Sequence[float]


class Description:
    """Its root link, "<robot>/footprint", is the robot's position and yaw."""

    def __init__(self, robot: Robot) -> None:
        self.root = f"{robot.name}/footprint"
        simulation = Simulation(World({robot.name: replace(robot, position=(0.0, 0.0, 0.0), yaw=0.0)}))
        self.model, self.data = simulation.model, simulation.data
        self._bodies = [self.model.body(index) for index in range(1, self.model.nbody)]
        moving = (body for body in self._bodies if body.parentid[0] and body.jntnum[0] == 1)
        self._joints = {body.id: self.model.joint(body.jntadr[0]) for body in moving}

    def urdf(self) -> str:
        robot = Element("robot", name=self.root.partition("/")[0])
        SubElement(robot, "link", name=self.root)
        for body in self._bodies:
            link = SubElement(robot, "link", name=self._link(body.id))
            for index in range(body.geomadr[0], body.geomadr[0] + body.geomnum[0]):
                link.extend(_visuals(self.model.geom(index)))
            robot.append(self._joint_element(body))
        return tostring(robot, encoding="unicode")

    def pose(self, robot: Robot) -> dict[str, float]:
        """Put the model in a robot's measured state, and give every joint's position."""
        measured = {f"{robot.name}/{name}": value for name, value in robot.joints.items()}
        for side, arm in robot.arms.items():
            prefix = f"{robot.name}/{side}"
            measured |= {f"{prefix}/joint{number}": angle for number, angle in enumerate(arm.joints, 1)}
            measured |= {f"{prefix}/finger{number}": arm.gripper * STROKE / 2 for number in (1, 2)}
        for joint in self._joints.values():
            self.data.qpos[joint.qposadr] = measured.get(joint.name, self.data.qpos[joint.qposadr])
        if robot.trunk:
            base, (x, y, z, *turn) = Mount(*robot.position, robot.yaw), robot.trunk
            self.data.qpos[:7] = (*base.to_local((x, y, z)), *qmult(euler2quat(0.0, 0.0, -robot.yaw), turn))
        mujoco.mj_kinematics(self.model, self.data)
        return {joint.name: float(self.data.qpos[joint.qposadr[0]]) for joint in self._joints.values()}

    def frames(self, robot: Robot, world_frame: str) -> Iterator[Frame]:
        """Each link in its parent, as last posed."""
        yield Frame(world_frame, self.root, robot.position, euler2quat(0.0, 0.0, robot.yaw).tolist())
        places, turns = self.data.xpos, self.data.xquat
        for body in self._bodies:
            parent = body.parentid[0]
            back = qinverse(turns[parent])
            position, rotation = rotate_vector(places[body.id] - places[parent], back), qmult(back, turns[body.id])
            yield Frame(self._link(parent), self._link(body.id), position.tolist(), rotation.tolist())

    def _link(self, body: int) -> str:
        return (self.model.body(body).name or f"{self.root}_{body}") if body else self.root

    def _joint_element(self, body: Any) -> Element:
        joint, link = self._joints.get(body.id), self._link(body.id)
        name, kind = (joint.name, _JOINT_TYPES[joint.type[0]]) if joint else (f"{link}_mount", "fixed")
        element = Element("joint", name=name, type=kind)
        SubElement(element, "parent", link=self._link(body.parentid[0]))
        SubElement(element, "child", link=link)
        element.append(_origin(body.pos, body.quat))
        if joint:
            low, high = joint.range if joint.limited[0] else _UNLIMITED
            SubElement(element, "axis", xyz=_numbers(joint.axis))
            SubElement(element, "limit", lower=f"{low:g}", upper=f"{high:g}", effort="0", velocity="0")
        return element


def _visuals(geom: Any) -> Iterator[Element]:
    """URDF has no capsule, so one is a cylinder between two spheres. Any other shape is shown as its box."""
    radius, half_length = geom.size[:2]
    sphere, cylinder = {"radius": f"{radius:g}"}, {"radius": f"{radius:g}", "length": f"{2 * half_length:g}"}
    parts = {
        mujoco.mjtGeom.mjGEOM_SPHERE: [("sphere", sphere, 0.0)],
        mujoco.mjtGeom.mjGEOM_CYLINDER: [("cylinder", cylinder, 0.0)],
        mujoco.mjtGeom.mjGEOM_CAPSULE: [
            ("cylinder", cylinder, 0.0),
            ("sphere", sphere, -half_length),
            ("sphere", sphere, half_length),
        ],
    }.get(mujoco.mjtGeom(geom.type[0]), [("box", {"size": _numbers(2 * geom.size)}, 0.0)])
    for shape, attributes, along in parts:
        visual = Element("visual")
        visual.append(_origin(geom.pos + rotate_vector(np.array([0.0, 0.0, along]), geom.quat), geom.quat))
        SubElement(SubElement(visual, "geometry"), shape, attributes)
        SubElement(SubElement(visual, "material", name=f"geom{geom.id}"), "color", rgba=_numbers(geom.rgba))
        yield visual


def _origin(position: Sequence[float], rotation: Sequence[float]) -> Element:
    return Element("origin", xyz=_numbers(position), rpy=_numbers(quat2euler(rotation)))


def _numbers(values: Sequence[float]) -> str:
    return " ".join(f"{value:.7g}" for value in values)
