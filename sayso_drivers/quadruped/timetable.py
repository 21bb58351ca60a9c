"""Where a walking robot should be at each moment of a path. The trot and the Go2's firmware both follow it."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.settings import WalkSettings
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance


def timetable(stances: Sequence[Stance], settings: WalkSettings, period: float, radius: float) -> Array:
    """The stance at each control period, from rest to rest. `radius` is how far the body reaches from its middle.

    Each leg of the path is taken at a steady speed. Averaging over `ramp_time` then limits the acceleration, and a
    pause at each sharp corner keeps that average from cutting it.
    """
    points = np.array(stances)
    points[:, 2] = np.unwrap(points[:, 2])
    times, knots, last_rate = [0.0], [points[0]], None
    for start, end in pairwise(points):
        seconds = _time_for(start, end, settings)
        if seconds < period / 10:
            continue
        rate = (end - start) * (1, 1, radius) / seconds
        if last_rate is not None and (change := float(np.linalg.norm(rate - last_rate))) > 0:
            pause = settings.ramp_time - math.sqrt(8 * settings.ramp_time * settings.corner_cut / change)
            if pause > 0:
                times.append(times[-1] + pause)
                knots.append(start)
        times.append(times[-1] + seconds)
        knots.append(end)
        last_rate = rate
    window = round(settings.ramp_time / period)
    clock = np.arange(-window, math.ceil(times[-1] / period) + window + 1) * period
    average = np.full(window, 1 / window)
    return np.column_stack([np.convolve(np.interp(clock, times, axis), average, "valid") for axis in np.array(knots).T])


def _time_for(start: Array, end: Array, settings: WalkSettings) -> float:
    """Going ahead, going sideways and turning share the legs' stride."""
    slowest = 0.0
    for heading in np.linspace(start[2], end[2], 5):
        ahead, sideways = planar.to_local(start.tolist(), heading, end.tolist())
        speed = settings.forward_speed if ahead > 0 else settings.backward_speed
        turning = (end[2] - start[2]) / settings.turn_rate
        slowest = max(slowest, math.hypot(ahead / speed, sideways / settings.sideways_speed, turning))
    return slowest
