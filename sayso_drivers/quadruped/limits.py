"""Refusals made before anything moves. Plans are checked already, but anyone can send a goal to an action server."""

import math
from dataclasses import astuple
from typing import TYPE_CHECKING

import numpy as np

from sayso_core.errors import Failed
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.quadruped import Climb, Push, Walk
from sayso_kinematics import planar
from sayso_kinematics.quadruped import MAX_ROUTE_M, QuadrupedBody, Stance

if TYPE_CHECKING:  # It loads MuJoCo, which a Go2 doesn't need.
    from sayso_drivers.quadruped.control import Control

SLACK_M = 0.01
"""Allows for measurement in sizes that a plan took from observations."""
PAW_SLACK_M = 0.03
SAME_LEVEL_M = 0.04
MAX_START_TURN = 0.5


def check_limits(primitive: Primitive, body: QuadrupedBody) -> None:
    """Raise Failed if a primitive is malformed, or asks for more than the body can do anywhere."""
    if not all(np.isfinite(value).all() for value in astuple(primitive) if not isinstance(value, str)):
        raise Failed("the goal holds a number that isn't finite")
    match primitive:
        case Walk(path, headings) if not path or len(path) != len(headings):
            raise Failed(
                f"a walk needs a heading for each point; it has {len(path)} points and {len(headings)} headings"
            )
        case Climb(rise=rise) if not -SLACK_M <= rise <= body.max_step + SLACK_M:
            raise Failed(f"the step is {rise:.2f} m; I climb from 0 to {body.max_step:.2f} m")
        case Climb(gap=gap) if gap > body.max_gap + SLACK_M:
            raise Failed(f"the gap is {gap:.2f} m; I cross {body.max_gap:.2f} m")
        case Push(object_name=name, size=(_, _, height)) if height < body.push_min_height - SLACK_M:
            raise Failed(f"{name} is {height:.2f} m high; my chin comes down to {body.push_min_height:.2f} m")


def check_path(control: "Control", walk: Walk) -> None:
    """Raise Failed if a path leaves the robot's level, or is too long to be meant."""
    if (step := max(abs(z - control.ground) for _, _, z in walk.path)) > SAME_LEVEL_M:
        raise Failed(f"the path is {step:.2f} m off my level, and walking stays on one level")
    if (length := sum(map(planar.distance, [control.stance, *walk.path], walk.path))) > MAX_ROUTE_M:
        raise Failed(f"the path is {length:.0f} m long; I walk {MAX_ROUTE_M:.0f} m at a time")


def check_reach(control: "Control", stance: Stance, target: planar.Vec3) -> None:
    """Raise Failed unless a robot that reared at `stance` can put its paw on `target`."""
    body = control.body
    height = target[2] - control.ground
    if not body.reach_low - PAW_SLACK_M <= height <= body.reach_high + PAW_SLACK_M:
        raise Failed(f"it is {height:.2f} m up; my paw reaches from {body.reach_low:.2f} to {body.reach_high:.2f} m")
    apart = planar.distance(stance, body.touch_stance(target, stance.heading))
    if apart > body.touch_tolerance + PAW_SLACK_M:
        raise Failed(f"I am {apart:.2f} m from where I could touch it")


def check_start(control: "Control", stance: Stance, ground: float) -> None:
    """Raise Failed unless the robot is within a shuffle of where a primitive starts."""
    here = control.stance
    apart = math.hypot(planar.distance(here, stance), control.ground - ground)
    if apart > control.body.align_distance + SLACK_M:
        raise Failed(f"I am {apart:.2f} m from where this must start")
    if abs(control.ground - ground) > SAME_LEVEL_M:
        raise Failed(f"I am {abs(control.ground - ground):.2f} m off the level where this must start")
    if (turn := abs(planar.wrap(stance.heading - here.heading))) > MAX_START_TURN:
        raise Failed(f"I face {math.degrees(turn):.0f} degrees away from where this must start")
