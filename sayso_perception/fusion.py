"""Joins a scene and the observations made of it into one world."""

import time
from dataclasses import replace

from sayso_core.observation import Observation
from sayso_core.world import NEVER, World
from sayso_perception.loads import with_loads_moved


def first_world(scene: World, *, cameras: bool) -> World:
    """What is known before anything is observed. With cameras alone, that is the map and the furniture."""
    if cameras:
        known = {name: thing for name, thing in scene.objects.items() if thing.fixed or thing.at in scene.robots}
        scene = replace(scene, objects=known, complete=False)
    return replace(scene, revision=_next_revision(scene))


def fuse(world: World, seen: Observation) -> World:
    """The world after an observation. One of another scene, or older than what is known, changes nothing."""
    if seen.scene_id not in ("", world.scene_id):
        return world
    robots, objects = dict(world.robots), dict(world.objects)
    for robot in seen.robots:
        if robot.name in robots and robots[robot.name].seen_at <= seen.stamp:
            robots[robot.name] = replace(robot, seen_at=seen.stamp)
    for thing in seen.objects or ():
        if thing.name not in objects or objects[thing.name].seen_at <= seen.stamp:
            stamped = thing.seen_at == seen.stamp and not thing.let_go_unseen
            objects[thing.name] = thing if stamped else replace(thing, seen_at=seen.stamp, let_go_unseen=False)
    for name in seen.gone:
        if name in objects and objects[name].seen_at <= seen.stamp:
            del objects[name]
    objects |= {t.name: t for t in seen.assumed if t.name in objects and objects[t.name].seen_at == NEVER}
    if not world.complete:
        objects = with_loads_moved(world, robots, objects)
    seen_at = world.seen_at if seen.objects is None else max(world.seen_at, seen.stamp)
    current = any(robots[robot.name].seen_at == seen.stamp for robot in seen.robots if robot.name in robots)
    if not current and seen.stamp != seen_at and (objects, seen_at) == (world.objects, world.seen_at):
        return world
    return replace(world, robots=robots, objects=objects, seen_at=seen_at, revision=_next_revision(world))


def _next_revision(world: World) -> int:
    """Microseconds of wall time, so that revisions keep rising when the world node is restarted."""
    return max(world.revision + 1, time.time_ns() // 1000)
