"""Builds MuJoCo bodies for a scene's objects, from primitive shapes."""

import math
from collections.abc import Iterator
from typing import Any

import mujoco
from transforms3d.euler import euler2quat

from sayso_core.kinds import rgb
from sayso_core.world import SHELL_M, Thing

DISH_SIDES = 12
TABLE_TOP_M = 0.04
ROLLING_FRICTION_M = 0.002
"""Stands in for the flat spots and give that keep real fruit from rolling away."""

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
    for geom, share in zip(geoms, shares, strict=True):
        body.add_geom(**{"rgba": (*rgb(thing.color), 1.0), "mass": thing.mass * share / sum(shares), **geom})
    return body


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
