"""The guards on move_to: absolute targets in each arm's own frame become moves that are safe, with a note for each
thing that had to change. The skill predicts with this, and the driver moves by it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sayso_kinematics.planar import distance_to_segment
from sayso_kinematics.yam.chain import INNER_RADIUS, MAX_TWIST, UPPER_ARM, Pose, inverse
from sayso_kinematics.yam.rig import SIDES, other_side, rig
from sayso_kinematics.yam.separation import Sweep
from sayso_kinematics.yam.track import between

TARGET_NAMES = tuple(f"{side}_{axis}" for side in SIDES for axis in (*Pose._fields, "gripper"))

_EASY_HEIGHTS = (0.0, 0.19)  # m: at the upper arm's length from the base, these are in reach with the hand down
_BISECTIONS = 12


@dataclass(frozen=True)
class Steering:
    """The arms in one leg move together, and the legs follow each other. The grippers move last."""

    legs: list[dict[str, Pose]]
    grippers: dict[str, float]
    notes: list[str]

    @property
    def poses(self) -> dict[str, Pose]:
        return {side: pose for leg in self.legs for side, pose in leg.items()}


def steer(now: Mapping[str, Pose], targets: Mapping[str, float]) -> Steering:
    """`targets` holds finite values for some of TARGET_NAMES."""
    notes: list[str] = []
    goals, grippers = {}, {}
    for side in SIDES:
        wanted = {axis: targets[f"{side}_{axis}"] for axis in Pose._fields if f"{side}_{axis}" in targets}
        if wanted:
            goals[side] = _within_reach(side, now[side], _within_bounds(side, now[side], wanted, notes), notes)
        if (name := f"{side}_gripper") in targets:
            grippers[side] = _clamp(name, targets[name], 0.0, 1.0, notes)
    return Steering(_kept_apart(now, goals, notes), grippers, notes)


def _clamp(name: str, value: float, low: float, high: float, notes: list[str]) -> float:
    clamped = min(max(value, low), high)
    if abs(clamped - value) > 1e-3:
        notes.append(f"{name} was clamped from {value:.3g} to {clamped:.3g}")
    return clamped


def _within_bounds(side: str, now: Pose, wanted: dict[str, float], notes: list[str]) -> Pose:
    tilt = math.pi / 2 if rig().free_tilt else 0.0
    bounds = (*rig().workspace.box(side), (-math.pi, math.pi), (-tilt, tilt), (-tilt, tilt))
    held = (now if rig().free_tilt else now._replace(pitch=0.0, roll=0.0))._asdict()
    limits = dict(zip(Pose._fields, bounds, strict=True))
    return Pose(
        **held | {axis: _clamp(f"{side}_{axis}", value, *limits[axis], notes) for axis, value in wanted.items()}
    )


def _within_reach(side: str, now: Pose, goal: Pose, notes: list[str]) -> Pose:
    def untwisted(pose: Pose) -> Pose:
        return pose._replace(yaw=min(max(pose.yaw, pose.azimuth - MAX_TWIST), pose.azimuth + MAX_TWIST))

    def reachable(pose: Pose) -> bool:
        in_box = all(low - 1e-3 <= value <= high + 1e-3 for value, (low, high) in zip(pose.point, box, strict=True))
        return in_box and inverse(untwisted(pose)) is not None

    box, reached = rig().workspace.box(side), goal
    if not reachable(goal):
        low, high = _EASY_HEIGHTS
        x, y = UPPER_ARM * math.cos(goal.azimuth), UPPER_ARM * math.sin(goal.azimuth)
        easy = Pose(max(x, box[0][0]), min(max(y, box[1][0]), box[1][1]), min(max(goal.z, low), high), goal.yaw)
        reached = _as_far_as(easy, goal, reachable)._replace(yaw=goal.yaw)
    reached = _as_far_as(now, untwisted(reached), lambda pose: _misses_the_base(now, pose))
    if math.dist(reached.point, goal.point) > 1e-3 or abs(reached.pitch - goal.pitch) > 1e-2:
        notes.append(f"the {side} arm can't reach {_said(goal)}, so it was clamped to {_said(reached)}")
    if abs(reached.yaw - goal.yaw) > 1e-2:
        notes.append(f"{side}_yaw was clamped from {goal.yaw:.3g} to {reached.yaw:.3g}, the wrist's limit")
    return reached


def _misses_the_base(start: Pose, end: Pose) -> bool:
    return distance_to_segment((0.0, 0.0), start[:2], end[:2]) >= min(INNER_RADIUS + 1e-3, start.radius)


def _kept_apart(now: Mapping[str, Pose], goals: dict[str, Pose], notes: list[str]) -> list[dict[str, Pose]]:
    def clear(side: str, end: Pose, *others: Pose) -> bool:
        return not Sweep(side, [now[side], end]).closes_in_on(Sweep(other_side(side), others))

    if len(goals) == 2 and clear("left", goals["left"], now["right"], goals["right"]):
        return [goals]
    order = sorted(goals, key=lambda side: not clear(side, goals[side], now[other_side(side)]))
    if len(order) == 2:
        notes.append(f"the arms took turns, {order[0]} first")
    standing, legs = dict(now), []
    for side in order:
        other = standing[other_side(side)]
        standing[side] = _as_far_as(now[side], goals[side], lambda pose: clear(side, pose, other))  # noqa: B023
        if standing[side] != goals[side]:
            notes.append(f"the {side} arm was stopped at {_said(standing[side])} to keep clear of the other")
        legs.append({side: standing[side]})
    return legs


def _as_far_as(start: Pose, end: Pose, allowed: Callable[[Pose], bool]) -> Pose:
    """The pose nearest to `end`, on the line from `start`, that is allowed."""
    if allowed(end):
        return end
    good, bad = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if allowed(between(start, end, middle)) else (good, middle)
    return between(start, end, good)


def _said(pose: Pose) -> str:
    return f"({pose.x:.3f}, {pose.y:.3f}, {pose.z:.3f})"
