"""The motion that a plan means to make, found by playing it on the world as the checker does."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso_core.checker import resolve
from sayso_core.errors import Infeasible
from sayso_core.manipulation.station import pair_station
from sayso_core.plan import Step
from sayso_core.primitives.arm import MoveArm
from sayso_core.primitives.carrier import BOX_FIELDS, Drive
from sayso_core.primitives.quadruped import Walk
from sayso_core.skill import Resolution
from sayso_core.world import Robot, Thing, World
from sayso_kinematics.carrier import BasePose
from sayso_kinematics.driving import find_path
from sayso_kinematics.planar import Vec3

OFF_THE_GROUND_M = 0.02


class Intent(NamedTuple):
    """One step's paths of hands and feet in the world frame, and the objects that it sets down, where they will be."""

    number: int
    paths: list[list[Vec3]]
    placed: list[Thing]


def preview(world: World, steps: Sequence[Step]) -> list[Intent]:
    """It ends early at a step that depends on something not yet seen."""
    intents = []
    for number, step in enumerate(steps, 1):
        try:
            robot, resolution = resolve(world, step)
        except Infeasible:
            break
        after = resolution.after
        moved = [new for new in after.changed_since(world) if new.name in world.objects and new.at not in after.robots]
        placed = [new for new in moved if new.position != world.objects[new.name].position]
        paths = [_ground_path(robot, resolution), *_hand_paths(world, robot, resolution)]
        intents.append(Intent(number, [path for path in paths if len(set(path)) > 1], placed))
        world = after
    return intents


def _ground_path(robot: Robot, resolution: Resolution) -> list[Vec3]:
    points = [robot.position]
    for move in resolution.moves:
        if isinstance(move, Walk):
            points += move.path
        elif isinstance(move, Drive):
            boxes = tuple(zip(*[iter(move.obstacles)] * BOX_FIELDS, strict=True))
            route = find_path(boxes, BasePose(*points[-1][:2], 0.0), BasePose(move.x, move.y, move.yaw))
            points += [(point[0], point[1], robot.position[2]) for point in route or ()]
    points.append(resolution.after.robots[robot.name].position)
    return [(x, y, z + OFF_THE_GROUND_M) for x, y, z in points]


def _hand_paths(world: World, robot: Robot, resolution: Resolution) -> Iterator[list[Vec3]]:
    if robot.kind != "yam_pair":
        return
    for side, end in resolution.after.robots[robot.name].arms.items():
        station = pair_station(robot, side)
        moves = [move for move in resolution.moves if isinstance(move, MoveArm) and move.arm == side]
        through = [station.base.to_world(point) for move in moves for point in move.waypoints]
        yield [station.arm(world).position, *through, end.position]
