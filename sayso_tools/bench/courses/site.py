"""Builds a layout facing +x, then mirrors, turns and moves it at random. Also judges what came of it."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from sayso_core.goals import Goal
from sayso_core.scene import build_scene
from sayso_core.world import World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

ROBOT = "dog"
AISLE_M = 1.0
"""Clutter keeps this far from everything else, so there is always a way round it."""
PUSHING_ROOM_M = 0.5
"""With the aisle, the room to get behind a box at any point of its way."""
CLUTTER = ("pillar", "cabinet", "planter", "wall")
UNMOVED_M = 0.01

Judge = Callable[[World], str | None]
"""Given the simulator's truth, says what is wrong, or None."""


@dataclass(frozen=True)
class Course:
    scene: World
    text: str
    goal: Goal
    """What the text means, for timing the solver alone."""
    judge: Judge


class Site:
    """A scene in the making. Sizes are full extents in metres, and `base` is the height of a thing's underside."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.objects: dict[str, dict[str, Any]] = {}
        self.start: Vec3 = (0.0, 0.0, 0.0)
        self._lanes: list[BaseGeometry] = []

    def add(self, name: str, kind: str, size: Vec3, at: Vec2, base: float = 0.0, **more: object) -> None:
        self.objects[name] = {"kind": kind, "size": size, "at": (*at, base + size[2] / 2), "fixed": True, **more}

    def span(self, name: str, kind: str, xs: Vec2, ys: Vec2, zs: Vec2, **more: object) -> None:
        """Add a fixed thing by its bounds."""
        size = (abs(xs[1] - xs[0]), abs(ys[1] - ys[0]), zs[1] - zs[0])
        self.add(name, kind, size, (sum(xs) / 2, sum(ys) / 2), zs[0], **more)

    def box(self, name: str, size: Vec3, at: Vec2, mark: Vec2, base: float = 0.0, **more: object) -> None:
        """Add a loose box, and keep clutter off the whole rectangle between it and the mark where it belongs."""
        given = {"fixed": False, "mass": self.rng.uniform(4.5, 7.5), "color": "orange", **more}
        self.add(name, str(given.pop("kind", "box")), size, at, base, **given)
        self._lanes.append(shapely.envelope(shapely.union(planar.rectangle(at, size), planar.rectangle(mark, size))))

    def button(self, name: str, face: float, y: float, height: float, controls: str, **more: object) -> None:
        """Add a button on a wall whose face is at x = `face`, and looks towards -x."""
        self.span(name, "button", (face - 0.012, face), (y - 0.05, y + 0.05), (height - 0.05, height + 0.05), **more)
        self.objects[name]["controls"] = controls

    def sign(self) -> int:
        return self.rng.choice((-1, 1))

    def scatter(self, xs: Vec2, ys: Vec2, base: float = 0.0, towards: Vec2 = (0.0, 0.0)) -> None:
        """Put the robot somewhere within bounds, and up to three fixed things about, the first in its way."""
        rng = self.rng
        low = (entry for entry in self.objects.values() if base < entry["at"][2] < base + 2.0)
        taken = shapely.union_all([planar.rectangle(entry["at"], entry["size"]) for entry in low])
        while True:
            self.start = (rng.uniform(*xs), rng.uniform(*ys), base)
            if not taken.dwithin(shapely.Point(self.start[:2]), 0.6):
                break
        taken = shapely.union_all([taken, shapely.Point(self.start[:2]), *shapely.buffer(self._lanes, PUSHING_ROOM_M)])
        wanted, placed = rng.randint(0, 3), 0
        for attempt in range(30):
            share, size = rng.random(), (rng.uniform(0.1, 0.6), rng.uniform(0.3, 1.4), rng.uniform(0.7, 1.2))
            x, y = (start + (end - start) * share for start, end in zip(self.start[:2], towards, strict=True))
            at, yaw = (x, y) if attempt < 10 else (rng.uniform(*xs), rng.uniform(*ys)), rng.uniform(0, 180)
            outline = planar.rectangle(at, size, math.radians(yaw))
            if placed < wanted and not taken.dwithin(outline, AISLE_M):
                placed, taken = placed + 1, taken | outline
                self.add(f"obstacle_{placed}", rng.choice(CLUTTER), size, at, base, yaw=yaw, shape="box")

    def world(self) -> World:
        """Half are mirrored. Half are turned by any angle, and the rest by right angles."""
        rng = self.rng
        mirror, origin = self.sign(), (rng.uniform(-2, 2), rng.uniform(-2, 2))
        turn = rng.uniform(0, 360) if rng.random() < 0.5 else rng.choice((0, 90, 180, 270))

        def placed(at: Sequence[float]) -> list[float]:
            return [*planar.to_world(origin, math.radians(turn), (at[0], at[1] * mirror)), at[2]]

        objects = {
            name: {**entry, "at": placed(entry["at"]), "yaw": turn + mirror * entry.get("yaw", 0.0)}
            for name, entry in self.objects.items()
        }
        robot = {"kind": "quadruped", "at": placed(self.start), "yaw": rng.uniform(-180, 180)}
        return build_scene({"robots": {ROBOT: robot}, "objects": objects})


def upright(truth: World) -> str | None:
    posture = truth.robots[ROBOT].posture
    return f"the robot ended {posture}" if posture else None


def standing_on(name: str) -> Judge:
    def judge(truth: World) -> str | None:
        surface, position = truth.objects[name], truth.robots[ROBOT].position
        there = surface.covers(position, 0.15) and abs(position[2] - surface.top) < 0.03
        return upright(truth) if there else f"the robot isn't on {name}"

    return judge


def switched_off(truth: World) -> str | None:
    return upright(truth) if truth.objects["lamp"].state == "off" else "the lamp is still on"


def delivered(truth: World) -> str | None:
    package = truth.objects["package"]
    inside = truth.objects["hall"].footprint.contains(package.footprint) and not package.toppled
    return upright(truth) if inside else "the package isn't upright and wholly in the hall"


def unmoved(scene: World, truth: World) -> str | None:
    for name in (ROBOT, *scene.objects):
        if math.dist(scene.point(name), truth.point(name)) > UNMOVED_M:
            return f"{name} moved"
    return None
