"""Keeps track of what a hand holds, which no camera follows: it moves as the hand does, until it is let go."""

from collections.abc import Mapping
from dataclasses import replace

from sayso_core.placing import holder_of
from sayso_core.world import Arm, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3
from sayso_kinematics.yam import chain


def with_loads_moved(before: World, robots: Mapping[str, Robot], objects: Mapping[str, Thing]) -> dict[str, Thing]:
    """The objects, given the robots as they are now. Being taken or let go counts as news of a thing."""
    world = replace(before, objects=objects)
    for robot in robots.values():
        for side, arm in robot.arms.items():
            was = before.robots[robot.name].arms.get(side)
            if was and was != arm and (load := world.objects.get(was.holding)):
                world = world.moved(
                    load.name, _carried(load.position, was, arm), robot.name, load.yaw + arm.yaw - was.yaw
                )
                if arm.holding != was.holding:
                    world = _let_go(world, world.objects[load.name], robot.seen_at)
            if (load := world.objects.get(arm.holding)) and load.at != robot.name:
                world = world.with_thing(replace(load, at=robot.name, seen_at=robot.seen_at, let_go_unseen=False))
    return dict(world.objects)


def _let_go(world: World, thing: Thing, now: float) -> World:
    """It is taken to lie straight below, until a camera says otherwise."""
    at, height = world.surface_under(thing.position, thing.position[2], [thing.name])
    if person := holder_of(world, thing):
        at, height = person, thing.bottom
    world = world.with_thing(replace(thing, seen_at=now, let_go_unseen=True))
    return world.moved(thing.name, (*thing.position[:2], height + thing.size[2] / 2), at)


def _carried(point: Vec3, was: Arm, arm: Arm) -> Vec3:
    """Where a point that is fixed to a hand has gone."""
    heading, lean = _attitude(was)
    out, aside = planar.to_local(was.position, heading, point)
    out, up = planar.to_local((0.0, 0.0), lean, (out, point[2] - was.position[2]))
    new_heading, new_lean = _attitude(arm)
    out, aside = planar.to_world((0.0, 0.0), (arm.yaw - new_heading) - (was.yaw - heading), (out, aside))
    out, up = planar.to_world((0.0, 0.0), new_lean, (out, up))
    return *planar.to_world(arm.position, new_heading, (out, aside)), arm.position[2] + up


def _attitude(arm: Arm) -> tuple[float, float]:
    """The heading of the arm's vertical plane, and how far the hand leans outward in it."""
    return (arm.yaw + arm.joints[5], chain.forward(arm.joints).pitch) if arm.joints else (arm.yaw, 0.0)
