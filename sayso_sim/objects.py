"""Builds MuJoCo bodies for a scene's objects. They touch as primitive shapes, and some kinds are drawn in detail."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from sayso_core.kinds import kind_of, known_kind, rgb
from sayso_core.placing import hands_of
from sayso_core.world import SHELL_M, Thing
from sayso_sim.shapes import drawings, mesh_of

DISH_SIDES = 12
TABLE_TOP_M = 0.04
ROLLING_FRICTION_M = 0.002
"""Stands in for the flat spots and give that keep real fruit from rolling away."""
SLIDING_FRICTION = 0.4
"""Of cardboard on a floor. It is given to what is pushed rather than carried: heavy, flat and too wide to grip."""
PUSHED_KG, PUSHED_WIDTH_M = 1.0, 0.1
UNSEEN_GROUP = 3
"""MuJoCo doesn't draw geoms of this group."""

Geom = dict[str, Any]
_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER


def body_name(thing: str) -> str:
    return f"object:{thing}"


def add_object(spec: mujoco.MjSpec, thing: Thing, *, free: bool) -> mujoco.MjsBody:
    """Add a body whose origin is the thing's centre."""
    body = spec.worldbody.add_body(name=body_name(thing.name), pos=thing.position, quat=euler2quat(0, 0, thing.yaw))
    if free:
        body.add_freejoint()
    geoms = list(_geoms(thing))
    shares = [geom.pop("share", 1.0) for geom in geoms]
    surface: Geom = {"rgba": (*rgb(thing.color), 1.0), "group": UNSEEN_GROUP if _draw(spec, body, thing) else 0}
    if free and not thing.is_round and thing.mass >= PUSHED_KG and min(thing.size[:2]) >= PUSHED_WIDTH_M:
        surface |= {"priority": 1, "friction": (SLIDING_FRICTION, 0.0, 0.0)}
    for geom, share in zip(geoms, shares, strict=True):
        body.add_geom(**{**surface, "mass": thing.mass * share / sum(shares), **geom})
    if thing.is_person:
        hands = hands_of(replace(thing, position=(0.0, 0.0, 0.0), yaw=0.0))
        body.add_geom(type=_BOX, pos=hands.position, size=np.divide(hands.size, 2), rgba=(*rgb("tan"), 1.0), mass=0)
    return body


def _draw(spec: mujoco.MjSpec, body: mujoco.MjsBody, thing: Thing) -> bool:
    """Add the parts of the thing's kind, stretched to its size. Says whether there are any."""
    kind = kind_of(thing.kind, fixed=thing.fixed)
    parts = drawings().get(known_kind(thing.kind, fixed=thing.fixed), []) if thing.shape == kind.shape else []
    for number, part in enumerate(parts):
        points, faces = mesh_of(part)
        points = points * np.divide(thing.size, kind.size) - (0.0, 0.0, thing.size[2] / 2)
        mesh = spec.add_mesh(name=f"{body.name}:{number}", uservert=points.ravel(), userface=faces.ravel())
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        paint = (*rgb(part.color or thing.color), 1.0)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, rgba=paint, mass=0, contype=0, conaffinity=0)
    return bool(parts)


def _geoms(thing: Thing) -> Iterator[Geom]:
    x, y, z = (extent / 2 for extent in thing.size)
    rolls = {"condim": 6, "friction": (1.0, 0.005, ROLLING_FRICTION_M)}
    shell = SHELL_M / 2
    match thing.shape:
        case "box":
            yield {"type": _BOX, "size": (x, y, z)}
        case "zone":
            ghost = {"contype": 0, "conaffinity": 0, "rgba": (*rgb(thing.color), 0.3)}
            yield {"type": _BOX, "size": (x, y, 0.001), "pos": (0, 0, 0.001 - z), **ghost}
        case "cylinder":
            yield {"type": _CYLINDER, "size": (min(x, y), z, 0), **rolls}
        case "sphere":
            kind = mujoco.mjtGeom.mjGEOM_SPHERE if x == y == z else mujoco.mjtGeom.mjGEOM_ELLIPSOID
            yield {"type": kind, "size": (x, y, z), **rolls}
        case "dish":
            radius = min(x, y)
            yield {"type": _CYLINDER, "size": (radius, shell, 0), "pos": (0, 0, shell - z), "share": 3 * DISH_SIDES}
            for side in range(DISH_SIDES):
                angle, middle = math.tau * side / DISH_SIDES, radius - shell
                yield {
                    "type": _BOX,
                    "size": (shell, radius * math.tan(math.pi / DISH_SIDES), max(z - shell, 0.0005)),
                    "pos": (middle * math.cos(angle), middle * math.sin(angle), shell),
                    "quat": euler2quat(0, 0, angle),
                }
        case "bin":
            yield {"type": _BOX, "size": (x, y, shell), "pos": (0, 0, shell - z), "share": 8}
            for sign in (1, -1):
                yield {"type": _BOX, "size": (shell, y, max(z - shell, 0.0005)), "pos": (sign * (x - shell), 0, shell)}
                yield {"type": _BOX, "size": (x, shell, max(z - shell, 0.0005)), "pos": (0, sign * (y - shell), shell)}
        case "table":
            top = min(TABLE_TOP_M, z) / 2
            yield {"type": _BOX, "size": (x, y, top), "pos": (0, 0, z - top), "share": 8}
            for along, across in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                yield {"type": _BOX, "size": (top, top, z - top), "pos": (along * (x - top), across * (y - top), -top)}
