"""Walking: a path is given a timetable, and the trot follows it."""

import math
from collections.abc import Generator, Sequence
from itertools import pairwise

import numpy as np

from sayso_core.errors import Failed
from sayso_drivers.quadruped.body import Array
from sayso_drivers.quadruped.control import Control, reporting
from sayso_drivers.quadruped.settings import WalkSettings
from sayso_drivers.quadruped.trot import Trot
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance

THERE_M = 0.008
"""A walk this short isn't worth a step."""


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


def walk(control: Control, trot: Trot, path: Sequence[Stance]) -> Generator[float, None, None]:
    """Trot through `path` and stand at its end."""
    here, radius = control.stance, control.body.turning_radius
    apart = max(planar.distance(here, goal) + radius * abs(planar.wrap(goal.heading - here.heading)) for goal in path)
    if trot.stepping or apart > THERE_M:
        yield from follow(control, trot, path)
        yield from reporting(trot.stop(path[-1]), 1.0)


def follow(control: Control, trot: Trot, path: Sequence[Stance]) -> Generator[float, None, None]:
    """Trot through `path`. The timetable waits for a robot that is held up or knocked aside, but not for ever."""
    settings, guard, period = control.settings.walk, control.settings.guard, control.settings.period
    stances = timetable([control.stance, *path], settings, period, control.body.turning_radius)
    rates = np.gradient(stances, period, axis=0)
    schedule = np.stack([stances, rates, np.gradient(rates, period, axis=0)], axis=1)
    clock, ticks = 0.0, 0
    last_clock, last_off = 0.0, 0.0
    patience = round(guard.blocked_time / period)
    while clock < len(schedule):
        goal, rate, acceleration = schedule[int(clock)]
        off = planar.distance(goal.tolist(), control.stance)
        pace = min(max(2 - off / settings.leash, 0.0), 1.0)
        if off > guard.max_stray:
            raise Failed(f"I was knocked {off:.2f} m off my path")
        ticks += 1
        if ticks % patience == 0:
            if clock - last_clock < patience / 10 and abs(off - last_off) < settings.leash:
                raise Failed("something is in my way")
            last_clock, last_off = clock, off
        trot.step(Stance(*goal.tolist()), (pace * rate).tolist(), (pace * acceleration).tolist())
        yield clock / len(schedule)
        clock += pace
