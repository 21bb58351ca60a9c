"""The crawl: one foot moves at a time, after the weight has been moved over the other three."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.control import Control, Ticks, ease

TRAVEL_PHASE = 0.62
"""In a step up or down, the part of the swing in which the foot is high and travels. In the rest it is low."""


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
    steep = min(abs(travel[2]) / settings.clearance, 1.0) * (1 - TRAVEL_PHASE)
    sets_off, travelling = (steep if travel[2] > 0 else 0.0), 1 - steep
    peak = sets_off + travelling / 2
    for phase, _ in zip(control.phases(seconds), control.shift(step.end_pose, seconds), strict=True):
        done, rate, _ = ease((phase - sets_off) / travelling)
        place, velocity = start + done * travel, rate / (travelling * seconds) * travel
        lead = steep / 2 if travel[2] > 0 else -steep / 2
        rising, falling = peak - max(lead, 0.0), 1 - peak + min(lead, 0.0)
        up, up_rate, _ = ease(phase / rising)
        down, down_rate, _ = ease((phase - 1 + falling) / falling)
        place[2] = start[2] + up * (top - start[2]) + down * (step.end[2] - top)
        velocity[2] = (up_rate / rising * (top - start[2]) + down_rate / falling * (step.end[2] - top)) / seconds
        control.aim.swings[step.leg] = place, velocity
        yield
