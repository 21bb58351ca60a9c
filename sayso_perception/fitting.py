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
LOST_EDGES_M = 0.004
"""How much narrower a thing looks for the pixels that straddle its edges."""
FRONT_PERCENT = 15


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


def column(points: Points, camera: Points, *, partly_hidden: bool) -> Outline:
    """An upright round thing is as wide as it looks, which noise in depth doesn't change, unless a side is hidden."""
    middle = points[:, :2].mean(axis=0)
    away = math.atan2(middle[1] - camera[1], middle[0] - camera[0])
    axes = np.array([[math.cos(away), math.sin(away)], [-math.sin(away), math.cos(away)]])
    ahead, aside = axes @ (points[:, :2] - middle).T
    right, left = np.percentile(aside, (STRAY_PERCENT, 100 - STRAY_PERCENT))
    radius, aside = float(left - right + LOST_EDGES_M) / 2, aside - (left + right) / 2
    arc = _arc(points, rectangle(points)) if partly_hidden else None
    if arc and arc.length > 2 * radius + ON_THE_RIM_M:
        return arc
    flanks = np.abs(aside) >= np.median(np.abs(aside))  # A handle that faces the camera lies between them.
    depths = ahead[flanks] + np.sqrt(np.maximum(radius**2 - aside[flanks] ** 2, 0.0))
    x, y = (middle + np.array([np.percentile(depths, FRONT_PERCENT), (left + right) / 2]) @ axes).tolist()
    return Outline(x, y, 2 * radius, 2 * radius, 0.0)


def rim(points: Points) -> Outline:
    """Of a dish."""
    box = rectangle(points)
    return _arc(points, box) or Outline(box.x, box.y, box.length, box.length, 0.0)


def _arc(points: Points, box: Outline) -> Outline | None:
    """The circle that most of the outline follows, if there is one."""
    outline = hull(points)
    if not isinstance(outline, shapely.Polygon):
        return None
    steps = np.arange(RIM_POINTS) / RIM_POINTS
    edge = shapely.get_coordinates(shapely.line_interpolate_point(outline.exterior, steps, normalized=True)) - box[:2]
    arcs = ((np.arange(RIM_POINTS)[:, None] + np.arange(2 * ARC_STEP + 1)) % RIM_POINTS).tolist()
    fits = [_through(edge[arc]) for arc in arcs]
    on_it = [np.abs(np.linalg.norm(edge - centre, axis=1) - radius) < ON_THE_RIM_M for centre, radius in fits]
    centre, radius = _through(edge[max(on_it, key=np.count_nonzero)])
    hidden = max(2 * radius - box.width, box.length - 2 * radius) / 2
    if not 0.8 * box.width <= 2 * radius <= 1.2 * box.length or np.linalg.norm(centre) > hidden + 2 * ON_THE_RIM_M:
        return None
    diameter = min(2 * radius - ON_THE_RIM_M, box.length)
    return Outline(box.x + float(centre[0]), box.y + float(centre[1]), diameter, diameter, 0.0)


def ball(points: Points) -> Outline:
    """The sphere that the points lie on. From above, what is seen of it is no circle."""
    box, middle = rectangle(points), points.mean(axis=0)
    centre, radius = _through(points - middle)
    x, y, _ = (middle + centre).tolist()
    return Outline(x, y, 2 * radius, 2 * radius, 0.0) if box.width / 2 < 2 * radius < 1.3 * box.length else box


def _through(points: Points) -> tuple[Points, float]:
    """The least-squares circle, or sphere."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    solution = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=None)[0]
    return solution[:-1], math.sqrt(max(solution[-1] + solution[:-1] @ solution[:-1], 0.0))
