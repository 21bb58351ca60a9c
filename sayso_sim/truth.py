"""Reads the true world out of MuJoCo's state: poses from the bodies, and what rests on what from the contacts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from sayso_core.footing import footing
from sayso_core.placing import holder_of
from sayso_core.world import Robot, Thing, World
from sayso_sim.objects import body_name

GONE_BELOW_M = -0.5
"""An object this far under the ground has been taken out of the scene."""


class Truth:
    """The simulator's own account, which owes nothing to what a planner or an executor believes."""

    def __init__(self, scene: World, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.scene, self.model, self.data = scene, model, data
        self.bodies = {name: int(model.body(body_name(name)).id) for name in scene.objects}
        self.changes: dict[str, dict[str, object]] = defaultdict(dict)
        """Fields of objects that physics doesn't give, such as a light's `state`. Mechanisms write them."""
        self._fingers = {
            body: model.body(body).name.rpartition("/")[0]
            for body in range(model.nbody)
            if "finger" in model.body(body).name.rpartition("/")[2] and not model.body(body).name.startswith("object:")
        }
        """The hand of each body named "<robot>/[<arm>/]...finger..."."""

    def read(self, robots: Sequence[Robot]) -> World:
        """The world now, given the robots as their drivers measure them."""
        now = float(self.data.time)
        things = {name: self._posed(thing, now) for name, thing in self.scene.objects.items()}
        world = replace(self.scene, objects={n: t for n, t in things.items() if t.top > GONE_BELOW_M}, seen_at=now)
        hands = self._hands()
        placed = [replace(thing, at=self._at(world, thing, hands)) for thing in world.objects.values()]
        world = world.with_thing(*(replace(thing, **self.changes[thing.name]) for thing in placed))  # type: ignore[arg-type]
        return replace(world, robots={robot.name: self._robot(world, robot, hands, now) for robot in robots})

    def _posed(self, thing: Thing, now: float) -> Thing:
        body = self.bodies[thing.name]
        x, y, z = self.data.xpos[body].tolist()
        if thing.shape == "sphere" and len(set(thing.size)) == 1:
            return replace(thing, position=(x, y, z), seen_at=now)
        axes = self.data.xmat[body].reshape(3, 3)
        up = int(np.abs(axes[2]).argmax())
        first, second = (axis for axis in range(3) if axis != up)
        size = (thing.size[first], thing.size[second], thing.size[up])
        toppled = size != thing.size if thing.shape == "box" else up != 2 or (thing.is_container and axes[2, 2] < 0)
        yaw = math.atan2(axes[1, first], axes[0, first])
        return replace(thing, position=(x, y, z), size=size, yaw=yaw, toppled=bool(toppled), seen_at=now)

    def _hands(self) -> dict[str, str]:
        """For each object that two fingers of one hand are touching, that hand."""
        touching: dict[tuple[int, str], set[int]] = defaultdict(set)
        for first, second in self.model.geom_bodyid[self.data.contact.geom].tolist():
            for finger, other in ((first, second), (second, first)):
                if finger in self._fingers:
                    touching[other, self._fingers[finger]].add(finger)
        gripped = {body: hand for (body, hand), fingers in touching.items() if len(fingers) > 1}
        return {name: gripped[body] for name, body in self.bodies.items() if body in gripped}

    def _at(self, world: World, thing: Thing, hands: dict[str, str]) -> str:
        if thing.name in hands:
            return max((name for name in world.robots if f"{hands[thing.name]}/".startswith(f"{name}/")), key=len)
        if self.model.body_dofnum[self.bodies[thing.name]] < 6:
            return thing.at
        return holder_of(world, thing) or world.support_of(thing)

    def _robot(self, world: World, robot: Robot, hands: dict[str, str], now: float) -> Robot:
        held = {hand: name for name, hand in hands.items()}
        arms = {
            side: replace(arm, holding=held.get(f"{robot.name}/{side}") or held.get(robot.name, ""))
            for side, arm in robot.arms.items()
        }
        at = robot.at
        if robot.kind == "quadruped":
            at = footing(world, robot)[0]
        return replace(robot, arms=arms, at=at, seen_at=now)
