"""Turns the parts in resource/shapes.yaml into triangle meshes."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import numpy as np
import yaml
from numpy.typing import NDArray

from sayso_core.wire import adapter
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.resources import share_dir

SIDES = 16
METRES_A_MILLIMETRE = 0.001

Points = NDArray[np.float64]
Faces = NDArray[np.int64]
_TURN = np.linspace(0.0, math.tau, SIDES, endpoint=False)


@dataclass(frozen=True)
class Part:
    """One of its five shapes is given. The file explains them."""

    lathe: tuple[Vec2, ...] = ()
    tube: tuple[tuple[float, float, float, float], ...] = ()
    ring: Vec2 | None = None
    ball: Vec3 | None = None
    box: Vec3 | None = None
    axis: Literal["x", "y", "z"] = "z"
    at: tuple[Vec3, ...] = ((0.0, 0.0, 0.0),)
    color: str = ""


@cache
def drawings() -> dict[str, list[Part]]:
    """The parts of each kind that has a look of its own."""
    text = (share_dir() / "resource" / "shapes.yaml").read_bytes()
    parts: dict[str, list[Part]] = adapter(dict[str, list[Part]]).validate_python(yaml.load(text, yaml.CSafeLoader))
    return parts


@cache
def mesh_of(part: Part) -> tuple[Points, Faces]:
    """Its vertices in metres, at each of its places, and its faces."""
    points, faces = _box(part.box) if part.box else _skin(_rings(part))
    points = np.roll(points, "zxy".index(part.axis), axis=1)
    copies = np.concatenate([points + place for place in part.at])
    return copies * METRES_A_MILLIMETRE, np.concatenate([faces + k * len(points) for k in range(len(part.at))])


def _rings(part: Part) -> Points:
    """Closed loops of points, which follow each other along the surface."""
    if part.tube:
        return _tube(np.array([(*part.tube[0][:3], 0.0), *part.tube, (*part.tube[-1][:3], 0.0)]))
    if part.ball:
        arc = np.linspace(0.0, math.pi, SIDES // 2 + 1)
        return np.multiply(_turned(np.stack([np.sin(arc), -np.cos(arc)], axis=1)) / 2, part.ball)
    if part.ring:
        circle = np.linspace(0.0, math.tau, SIDES // 2 + 3)
        return _turned(np.stack([np.cos(circle), np.sin(circle)], axis=1) * part.ring[1] / 2 + (part.ring[0], 0.0))
    return _turned(np.array(part.lathe))


def _turned(profile: Points) -> Points:
    radii, heights = profile[:, :1], profile[:, 1:]
    return np.stack([radii * np.cos(_TURN), radii * np.sin(_TURN), heights + 0 * _TURN], axis=2)


def _tube(knots: Points) -> Points:
    """The knots lie in a plane, or nearly so. The direction across it keeps the rings from twisting."""
    centres, radii = knots[:, :3], knots[:, 3, None, None]
    along = np.gradient(centres[1:-1], axis=0)
    along = np.concatenate([along[:1], along, along[-1:]])
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    first = np.cross(along, np.eye(3)[np.ptp(centres, axis=0).argmin()])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    outward = first[:, None] * np.cos(_TURN)[:, None] + np.cross(along, first)[:, None] * np.sin(_TURN)[:, None]
    rings: Points = centres[:, None] + radii * outward
    return rings


def _skin(rings: Points) -> tuple[Points, Faces]:
    index = np.arange(len(rings) * SIDES).reshape(-1, SIDES)
    beside = np.roll(index, -1, axis=1)
    lower = np.stack([index[:-1], beside[:-1], beside[1:]], axis=2)
    upper = np.stack([index[:-1], beside[1:], index[1:]], axis=2)
    return rings.reshape(-1, 3), np.concatenate([lower, upper]).reshape(-1, 3)


def _box(size: Vec3) -> tuple[Points, Faces]:
    """Each face has corners of its own, so that it is shaded flat."""
    square = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)])
    sides = [np.roll(sign * square[::sign], axis, axis=1) for axis, sign in product(range(3), (1, -1))]
    faces = np.concatenate([np.array([(0, 1, 2), (0, 2, 3)]) + 4 * k for k in range(len(sides))])
    return np.concatenate(sides) * np.array(size) / 2, faces
