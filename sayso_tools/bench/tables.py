"""Random tables for the arms' suites, and the geometry that judges them.

The judges use the simulator's positions and plain arithmetic. They share nothing with the goals that the robot
plans for and confirms by.
"""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sayso_core.kinds import kind_of
from sayso_core.scene import build_scene
from sayso_core.world import SHELL_M, Thing, World
from sayso_kinematics.planar import Vec2, distance
from sayso_kinematics.yam.rig import SIDES, rig

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "brown", "gray")
NEAREST_M, FARTHEST_M = 0.15, 0.45
"""Objects lie in an arm's workspace box, within these distances of its base."""
GAP_M = 0.02
"""The least gap between the circles round two objects."""
LEVEL_M, UNMOVED_M = 0.006, 0.01
_TRIES = 200

Check = Callable[[World], str | None]
"""Says what is wrong with the simulator's truth, or None."""


class Crowded(Exception):
    """This draw of the table doesn't admit the task: draw another."""


@dataclass(frozen=True)
class Trial:
    """A table, what is said, and what must be true afterwards. Objects not in `moving` must stay where they are."""

    scene: World
    text: str
    checks: Sequence[Check]
    moving: Sequence[str]
    faults: Sequence[dict[str, Any]] = field(default_factory=list)

    def unmet(self, truth: World) -> str | None:
        """What was asked for and isn't so."""
        missing = [f"{name} is gone" for name in self.moving if name not in truth.objects]
        return next(iter(missing), None) or next((cause for check in self.checks if (cause := check(truth))), None)

    def judge(self, truth: World) -> str | None:
        """What is unmet, or else what was disturbed."""
        bystanders = [thing for name, thing in self.scene.objects.items() if name not in self.moving]
        moved = [t.name for t in bystanders if math.dist(t.position, truth.objects[t.name].position) > UNMOVED_M]
        return self.unmet(truth) or (f"{moved[0]} was moved" if moved else None)


class Table:
    """A scene being drawn at random, in the frame of a pair of arms at the origin."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.objects: dict[str, dict[str, Any]] = {}
        self._taken: list[tuple[Vec2, float]] = []

    def spot(self, radius: float, where: Callable[[Vec2], bool] = lambda _: True) -> Vec2:
        """Reserve a uniformly random place in the workspace for a circle. Raises Crowded."""
        half = rig().base_separation / 2 + FARTHEST_M
        for _ in range(_TRIES * 10):
            spot = round(self.rng.uniform(0, FARTHEST_M), 4), round(self.rng.uniform(-half, half), 4)
            if in_workspace(spot) and where(spot) and self.is_free(spot, radius):
                self.reserve(spot, radius)
                return spot
        raise Crowded

    def is_free(self, spot: Vec2, radius: float) -> bool:
        bases = [((0.0, rig().base_y(side)), 0.04) for side in SIDES]
        return all(distance(spot, other) >= radius + size + GAP_M for other, size in [*self._taken, *bases])

    def reserve(self, spot: Vec2, radius: float) -> None:
        self._taken.append((spot, radius))

    def add(self, kind: str, colour: str = "", where: Callable[[Vec2], bool] = lambda _: True, **entry: Any) -> str:
        """Add an object at any yaw and, unless `entry` says where, at a random spot. Gives its name."""
        name = stem = f"{colour}_{kind}" if colour else kind
        while name in self.objects:
            name = f"{stem}_{len(self.objects)}"
        size, shape = entry.get("size", kind_of(kind, fixed=False).size), kind_of(kind, fixed=False).shape
        radius = math.hypot(*size[:2]) / 2 if entry.get("shape", shape) == "box" else size[0] / 2
        at = entry.pop("at", None) or self.spot(radius, where)
        coloured = {"color": colour} if colour else {}
        self.objects[name] = {"kind": kind, "at": at, "yaw": self.rng.uniform(-180, 180), **coloured, **entry}
        return name

    def at(self, name: str) -> Vec2:
        x, y = self.objects[name]["at"]
        return x, y

    def world(self) -> World:
        return build_scene({"robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}}, "objects": self.objects})


def draw(rng: random.Random, make: Callable[[Table], Trial]) -> Trial:
    """A trial from the first table that admits it, and on which it isn't done already."""
    for _ in range(_TRIES * 10):
        with suppress(Crowded):
            trial = make(Table(rng))
            if trial.unmet(trial.scene):
                return trial
    raise Crowded


def in_workspace(spot: Vec2) -> bool:
    for side in SIDES:
        (x_low, x_high), (y_low, y_high), _ = rig().workspace.box(side)
        x, y = spot[0], spot[1] - rig().base_y(side)
        if x_low <= x <= x_high and y_low <= y <= y_high and NEAREST_M <= math.hypot(x, y) <= FARTHEST_M:
            return True
    return False


def said(name: str) -> str:
    return "the " + name.replace("_", " ")


def resting(names: Iterable[str]) -> Check:
    """None of them is in a gripper."""

    def check(truth: World) -> str | None:
        return next((f"{name} is still held" for name in names if truth.objects[name].at in truth.robots), None)

    return check


def near_point(name: str, point: Vec2, within: float) -> Check:
    """On the table itself, with its centre this near to a point."""

    def check(truth: World) -> str | None:
        thing = truth.objects[name]
        if (error := distance(thing.position, point)) > within:
            return f"{name} is {error * 100:.1f} cm from where it should be"
        return f"{name} isn't on the table" if thing.bottom > LEVEL_M else resting([name])(truth)

    return check


def is_inside(thing: Thing, dish: Thing) -> bool:
    """Its centre is within the rim, and it lies no higher than a second layer would."""
    within = distance(thing.position, dish.position) < dish.size[0] / 2 - SHELL_M - min(thing.size[:2]) / 4
    return within and dish.bottom + SHELL_M / 2 < thing.bottom < dish.top + 2 * LEVEL_M


def inside(name: str, dish: str) -> Check:
    def check(truth: World) -> str | None:
        there = is_inside(truth.objects[name], truth.objects[dish])
        return resting([name])(truth) if there else f"{name} isn't in {dish}"

    return check


def stacked(top: str, base: str) -> Check:
    def check(truth: World) -> str | None:
        upper, lower = truth.objects[top], truth.objects[base]
        over = distance(upper.position, lower.position) < min(lower.size[:2]) / 2
        return resting([top])(truth) if over and abs(upper.bottom - lower.top) < LEVEL_M else f"{top} isn't on {base}"

    return check
