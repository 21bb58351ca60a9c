"""Corrects a camera's height and tilt from the floor and the furniture that it sees. World frame, metres."""

from dataclasses import replace

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from sayso_core.searching import is_surface
from sayso_core.world import World
from sayso_kinematics.pinhole import Frame, Points
from sayso_perception.settings import settings

SAMPLE_STRIDE = 12
NARROWING = (1.0, 0.5, 0.25, 0.125)
"""Each round fits the points within this share of `level_within` of the last fit, which sheds those of objects."""
LEAST_POINTS = 200


def levelled(frame: Frame, world: World) -> Frame:
    """The frame, with the pose under which the surfaces in it are level and at their heights in the map."""
    figures, view = settings().foreground, frame.view
    depths = frame.depth[::SAMPLE_STRIDE, ::SAMPLE_STRIDE]
    in_range = (depths > 0) & (depths < figures.floor_range)
    rows, columns = SAMPLE_STRIDE * np.argwhere(in_range).T.astype(float)
    points = view.to_world(columns, rows, depths[in_range].astype(float))
    errors, (x, y, _) = _heights_above_surfaces(points, world), (points - view.position).T
    terms = np.column_stack([y, -x, np.ones(len(points))])
    fit: Points = np.zeros(3)
    for share in NARROWING:
        on_a_surface = np.abs(errors - terms @ fit) < share * figures.level_within
        if on_a_surface.sum() < LEAST_POINTS:
            return frame
        fit = np.linalg.lstsq(terms[on_a_surface], errors[on_a_surface], rcond=None)[0]
    about_x, about_y, rise = fit
    rotation = Rotation.from_rotvec([-about_x, -about_y, 0.0]).as_matrix() @ view.rotation
    return replace(frame, view=replace(view, rotation=rotation, position=view.position - (0.0, 0.0, rise)))


def _heights_above_surfaces(points: Points, world: World) -> Points:
    """Above the floor, or above a top that the point is over and nearer to."""
    heights = points[:, 2].copy()
    for thing in filter(is_surface, world.objects.values()):
        above = points[:, 2] - thing.surface
        over = shapely.contains_xy(thing.footprint, *points[:, :2].T)
        heights = np.where(over & (np.abs(above) < np.abs(heights)), above, heights)
    return heights
