"""The crawl: one foot moves at a time, after the weight has been moved over the other three."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.control import Control, Ticks, ease

RISER_PHASE = 0.38
"""The part of a swing in which a foot only goes up, or down, beside a riser."""

Window = tuple[float, float]


@dataclass(frozen=True)
class Footstep:
    """Where a foot lands, and the trunk's pose (as in Aim.pose) as it does."""

    leg: int
    end: Array
    end_pose: Array


def supported(feet: Array, lifted: int, wish: Array, margin: float) -> Array:
    """The point nearest to `wish` (x and y) that is `margin` inside the triangle of the other three feet."""
    safe = shapely.Polygon(np.delete(feet, lifted, axis=0)[:, :2]).buffer(-margin)
    return np.array(shapely.shortest_line(safe, shapely.Point(wish)).coords[0])


def shift_weight(control: Control, pose: Array) -> Ticks:
    """Move the trunk on four feet, taking as long as the distance needs."""
    settings = control.settings.climb
    start = control.measured_pose() if control.locked else control.aim.pose
    return control.shift(pose, settings.shift_time + math.dist(pose[:3], start[:3]) / settings.shift_speed)


def swing(control: Control, step: Footstep) -> Ticks:
    """Move the foot. Going up it rises before it travels, and going down it travels before it sinks."""
    settings, start = control.settings.climb, control.model.feet[step.leg].copy()
    travel = step.end - start
    seconds = settings.swing_time + abs(travel[2]) / settings.swing_speed
    top = max(start[2], step.end[2]) + settings.clearance
    rises, travels, sinks = _windows(travel[2] / settings.clearance)
    moves = (
        (rises, np.array([0.0, 0.0, top - start[2]])),
        (travels, np.array([*travel[:2], 0.0])),
        (sinks, np.array([0.0, 0.0, step.end[2] - top])),
    )
    for phase, _ in zip(control.phases(seconds), control.shift(step.end_pose, seconds), strict=True):
        place, velocity = start.copy(), np.zeros(3)
        for (begins, ends), change in moves:
            done, rate, _ = ease((phase - begins) / (ends - begins))
            place += done * change
            velocity += rate / ((ends - begins) * seconds) * change
        control.aim.swings[step.leg] = place, velocity
        yield


def _windows(steepness: float) -> tuple[Window, Window, Window]:
    """When in its swing a foot rises, travels and sinks. From a `steepness` of 1 or -1 it has a riser to clear."""
    head_start, tail = (RISER_PHASE * min(max(way * steepness, 0.0), 1.0) for way in (1, -1))
    return (0.0, (1 - tail) / 2), (head_start, 1 - tail), ((1 + head_start) / 2, 1.0)
