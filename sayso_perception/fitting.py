"""Fits an outline, seen from above, to the points that a camera sees of an object. World frame, metres."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from sayso_kinematics.pinhole import Points
from sayso_perception.segmentation import hull

YAWS = np.linspace(0.0, math.pi / 2, 45, endpoint=False)
STRAY_PERCENT = 0.7
"""Of the points, at each end of an extent: depth noise would otherwise make everything larger."""
LOPSIDEDNESS = 2.0
"""How much it counts against a heading that the points are not symmetric about it, as a hammer is about its shaft."""
RIM_POINTS, ARC_STEP = 36, 6
ON_THE_RIM_M = 0.002


class Outline(NamedTuple):
    x: float
    y: float
    length: float
    width: float
    yaw: float


def rectangle(points: Points) -> Outline:
    """The tightest rectangle. Its centre is much nearer the truth than the points' mean, which leans to the camera."""
    middle = points[:, :2].mean(axis=0)
    flat = (points[:, :2] - middle).astype(np.float64)
    axes = np.array([[np.cos(YAWS), np.sin(YAWS)], [-np.sin(YAWS), np.cos(YAWS)]])
    low, high = np.percentile(np.einsum("nk,aky->nay", flat, axes), (STRAY_PERCENT, 100 - STRAY_PERCENT), axis=0)
    sides, centres = np.maximum(high - low, ON_THE_RIM_M), (high + low) / 2
    centroid = np.einsum("k,aky->ay", shapely.get_coordinates(hull(flat).centroid)[0], axes)
    lopsided = np.take_along_axis(np.abs(centroid - centres) / sides, sides.argmin(axis=0)[None], axis=0)[0]
    best = int((sides.prod(axis=0) * (1 + LOPSIDEDNESS * lopsided)).argmin())
    x, y = (middle + centres[:, best] @ axes[:, :, best]).tolist()
    length, width = sides[:, best].tolist()
    yaw = float(YAWS[best])
    return Outline(x, y, length, width, yaw) if length >= width else Outline(x, y, width, length, yaw - math.pi / 2)


def circle(points: Points, box: Outline) -> Outline:
    """The circle that most of the outline follows, so that neither a handle nor a hidden back moves it."""
    outline = hull(points)
    if not isinstance(outline, shapely.Polygon):
        return box
    steps = np.arange(RIM_POINTS) / RIM_POINTS
    rim = shapely.get_coordinates(shapely.line_interpolate_point(outline.exterior, steps, normalized=True)) - box[:2]
    arcs = ((np.arange(RIM_POINTS)[:, None] + np.arange(2 * ARC_STEP + 1)) % RIM_POINTS).tolist()
    fits = [_through(rim[arc]) for arc in arcs]
    on_it = [np.abs(np.linalg.norm(rim - centre, axis=1) - radius) < ON_THE_RIM_M for centre, radius in fits]
    centre, radius = _through(rim[max(on_it, key=np.count_nonzero)])
    if not 0.8 * box.width <= 2 * radius <= 1.2 * box.length:
        return Outline(box.x, box.y, box.length, box.length, 0.0)
    diameter = min(2 * radius - ON_THE_RIM_M, box.length)
    return Outline(box.x + float(centre[0]), box.y + float(centre[1]), diameter, diameter, 0.0)


def ball(points: Points, box: Outline) -> Outline:
    """The sphere that the points lie on. From above, what is seen of it is no circle."""
    middle = points.mean(axis=0)
    centre, radius = _through(points - middle)
    x, y, _ = (middle + centre).tolist()
    return Outline(x, y, 2 * radius, 2 * radius, 0.0) if box.width / 2 < 2 * radius < 1.3 * box.length else box


def _through(points: Points) -> tuple[Points, float]:
    """The least-squares circle, or sphere."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    solution = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=None)[0]
    return solution[:-1], math.sqrt(max(solution[-1] + solution[:-1] @ solution[:-1], 0.0))
