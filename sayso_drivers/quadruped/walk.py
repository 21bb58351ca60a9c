"""Walking: the trot follows a path's timetable."""

from collections.abc import Generator, Sequence

import numpy as np

from sayso_core.errors import Failed
from sayso_drivers.quadruped.control import Control, reporting
from sayso_drivers.quadruped.timetable import timetable
from sayso_drivers.quadruped.trot import Trot
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance

THERE_M = 0.008
"""A walk this short isn't worth a step."""


def walk(control: Control, trot: Trot, path: Sequence[Stance]) -> Generator[float, None, None]:
    """Trot through `path` and stand at its end."""
    apart = max(control.body.apart(control.stance, goal) for goal in path)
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
