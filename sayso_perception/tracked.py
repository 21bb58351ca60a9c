"""Turns a tracker's bare poses into the scene's objects: what each rests on, who holds it, whether a door is open."""

import math
from dataclasses import replace

from sayso_core.machinery import is_button
from sayso_core.placing import holder_of
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3

IN_HAND_M = 0.08
"""How far outside an object's outline a grasp point may be, for the hand's load to be that object."""


def door_at(shut: Thing, position: Vec3, yaw: float, shift: float, turn: float) -> Thing:
    """A door keeps the place that the scene gives it, shut. Only its state tells that it has moved."""
    moved = math.dist(shut.position, position) > shift or abs(planar.wrap(yaw - shut.yaw)) > turn
    return replace(shut, state="open" if moved else "closed")


def in_state(thing: Thing, state: str) -> Thing:
    """A button that comes into a new state has been pressed, unless it has just gone dark."""
    pressed = is_button(thing) and state not in ("", thing.state)
    return replace(thing, state=state, presses=thing.presses + pressed)


def supported(world: World, thing: Thing) -> Thing:
    """The object with its `at` worked out from where it is in `world`."""
    if thing.fixed:
        return thing
    for robot in world.robots.values():
        for arm in robot.arms.values():
            near = math.dist(arm.position, thing.position) < max(thing.size) / 2 + IN_HAND_M
            if arm.holding == thing.name and near:
                return replace(thing, at=robot.name)
    return replace(thing, at=holder_of(world, thing) or world.support_of(thing))
