"""A world as posed solids, for the console and for films. The shapes are the simulator's; no physics runs.

It needs only /world, so it shows real robots and old records alike.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import sayso_sim  # noqa: F401  # It chooses MuJoCo's renderer, which must happen before MuJoCo is imported.

# isort: split
import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from sayso_core.errors import BadInput
from sayso_core.machinery import is_solid
from sayso_core.world import Robot, Thing, World
from sayso_sim.description import Description
from sayso_sim.objects import UNSEEN_GROUP, add_object

Pose = tuple[float, ...]
"""x, y, z in metres, then a quaternion w, x, y, z."""

SEE_THROUGH = 0.35
"""The opacity of walls and open doors, which would otherwise hide the robot."""
LIGHT_COLORS = {"on": (1.0, 0.92, 0.45, 1.0), "off": (0.25, 0.25, 0.25, 1.0)}
_ORIGIN = (0.0, 0.0, 0.0)
_SHAPES = {
    int(getattr(mujoco.mjtGeom, f"mjGEOM_{name.upper()}")): name
    for name in ("box", "sphere", "ellipsoid", "cylinder", "capsule", "mesh")
}


class Solid(NamedTuple):
    """`size` is as in MuJoCo: half extents, or a radius and a half length along z. `pose` is in its part's frame."""

    shape: str
    size: tuple[float, ...]
    pose: Pose
    rgba: tuple[float, ...]
    points: tuple[float, ...] = ()
    """A mesh's x, y, z, x, y, z, and so on."""
    triangles: tuple[int, ...] = ()


class Part(NamedTuple):
    """Something rigid: an object, or a robot's link. `pose` is in the world frame."""

    solids: tuple[Solid, ...]
    pose: Pose


def parts(world: World) -> dict[str, Part]:
    found = {f"object:{name}": thing_part(thing) for name, thing in world.objects.items()}
    for robot in world.robots.values():
        found |= {f"robot:{robot.name}:{index}": part for index, part in enumerate(_robot_parts(robot))}
    return found


def _compose(outer: Pose, inner: Pose) -> Pose:
    """`inner`, which is given in the frame of `outer`, in the frame that `outer` is given in."""
    result, first, second = np.empty(7), np.array(outer, float), np.array(inner, float)
    mujoco.mju_mulPose(result[:3], result[3:], first[:3], first[3:], second[:3], second[3:])
    return _rounded(result)


def thing_part(thing: Thing) -> Part:
    """A toppled thing's size is as it lies. A round one then has its axis along its y, or is upside down."""
    (x, y, z), roll = thing.size, 0.0
    if thing.toppled and thing.is_container and z < min(x, y):
        roll = math.pi
    elif thing.toppled and thing.shape in ("cylinder", "dish", "bin"):
        y, z, roll = z, y, math.pi / 2
    upright = replace(thing, position=_ORIGIN, size=(x, y, z), yaw=0.0, toppled=False, at="", seen_at=0.0)
    return Part(_thing_solids(upright), _rounded([*thing.position, *euler2quat(roll, 0.0, thing.yaw)]))


@lru_cache(maxsize=1024)
def _thing_solids(thing: Thing) -> tuple[Solid, ...]:
    spec = mujoco.MjSpec()
    add_object(spec, thing, free=False)
    solids = _solids(spec.compile(), body=1)
    if thing.state in LIGHT_COLORS and not thing.controls:
        return tuple(solid._replace(rgba=LIGHT_COLORS[thing.state]) for solid in solids)
    if thing.kind == "wall" or not is_solid(thing):
        return tuple(solid._replace(rgba=(*solid.rgba[:3], SEE_THROUGH)) for solid in solids)
    return solids


def _robot_parts(robot: Robot) -> list[Part]:
    """No parts for a kind of robot that has no simulated model."""
    try:
        description, links = _described(robot.name, robot.kind)
    except BadInput:
        return []
    description.pose(robot)
    poses = np.hstack([description.data.xpos, description.data.xquat])
    base = (*robot.position, *euler2quat(0.0, 0.0, robot.yaw))
    if robot.trunk:
        back = np.empty(7)
        mujoco.mju_negPose(back[:3], back[3:], poses[1, :3], poses[1, 3:])
        base = _compose(robot.trunk, tuple(back))
    return [Part(solids, _compose(base, poses[body])) for body, solids in links.items() if solids]


@lru_cache(maxsize=16)
def _described(name: str, kind: str) -> tuple[Description, dict[int, tuple[Solid, ...]]]:
    description = Description(Robot(name, kind, _ORIGIN))
    return description, {body: _solids(description.model, body) for body in range(1, description.model.nbody)}


def _solids(model: mujoco.MjModel, body: int) -> tuple[Solid, ...]:
    geoms = (model.geom(index) for index in np.flatnonzero(model.geom_bodyid == body))
    return tuple(_solid(model, geom) for geom in geoms if geom.rgba[3] > 0 and geom.group[0] < UNSEEN_GROUP)


def _solid(model: mujoco.MjModel, geom: Any) -> Solid:
    shape, pose = _SHAPES.get(geom.type[0], "box"), _rounded([*geom.pos, *geom.quat])
    solid = Solid(shape, _rounded(geom.size), pose, _rounded(geom.rgba))
    if shape != "mesh":
        return solid
    mesh = geom.dataid[0]
    points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    triangles = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    return solid._replace(points=_rounded(points.ravel()), triangles=tuple(triangles.ravel().tolist()))


def _rounded(values: object) -> tuple[float, ...]:
    return tuple(np.asarray(values, float).round(4).tolist())
