"""The corners, sides and middle of the table in front of a pair of arms."""

from typing import Literal

from sayso_core.errors import Infeasible
from sayso_core.world import Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

Region = Literal[
    "top left corner", "top side", "top right corner",
    "left side", "middle", "right side",
    "bottom left corner", "bottom side", "bottom right corner",
]  # fmt: skip

ROWS_M = {"top": 0.40, "bottom": 0.17, "": 0.28}
COLUMNS_M = {"left": 0.30, "right": -0.30, "": 0.0}
REGION_RADIUS_M = 0.10


def viewpoint_yaw(world: World) -> float:
    """The heading that "left" and "far" are seen from: that of the arms, or else the world's +x."""
    pair = _pair(world)
    return pair.yaw if pair else 0.0


def region_point(world: World, region: Region) -> Vec2:
    """The middle of a region, in the world frame."""
    pair = _pair(world)
    if pair is None:
        raise Infeasible(f"there is no table with a {region} here")
    row = next(offset for word, offset in ROWS_M.items() if word in region)
    column = next(offset for word, offset in COLUMNS_M.items() if word in region)
    return planar.to_world(pair.position, pair.yaw, (row, column))


def region_holds(world: World, region: Region, thing: Thing) -> bool:
    return planar.distance(thing.position, region_point(world, region)) <= REGION_RADIUS_M


def _pair(world: World) -> Robot | None:
    return next((robot for robot in world.robots.values() if robot.kind == "yam_pair"), None)
