"""The corners, sides and middle of the table in front of a pair of arms."""

import math
from collections.abc import Iterable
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

REGIONS_M: dict[Region, Vec2] = {
    "top left corner": (0.43, 0.33), "top side": (0.37, 0.0), "top right corner": (0.43, -0.33),
    "left side": (0.29, 0.33), "middle": (0.25, 0.0), "right side": (0.29, -0.33),
    "bottom left corner": (0.15, 0.33), "bottom side": (0.13, 0.0), "bottom right corner": (0.15, -0.33),
}  # fmt: skip
"""In the pair's frame. The middle column lies nearer, since the arms reach less far there."""
REGION_RADIUS_M = 0.11


def viewpoint_yaw(world: World) -> float:
    """The heading that "left" and "far" are seen from: that of the arms, or else the world's +x."""
    pair = _pair(world)
    return pair.yaw if pair else 0.0


def region_point(world: World, region: Region) -> Vec2:
    """The middle of a region, in the world frame."""
    pair = _pair(world)
    if pair is None:
        raise Infeasible(f"there is no table with a {region} here")
    return planar.to_world(pair.position, pair.yaw, REGIONS_M[region])


def region_holds(world: World, region: Region, thing: Thing) -> bool:
    return bool(within_region(world, region, [thing.position[:2]]))


def within_region(world: World, region: Region, spots: Iterable[Vec2], inset: float = 0.0) -> list[Vec2]:
    """The spots that are near a region's middle and nearer to it than to any other's, with `inset` (m) to spare."""
    middle = region_point(world, region)
    others = [region_point(world, other) for other in REGIONS_M if other != region]
    rivals = [other for other in others if math.dist(middle, other) < 2 * REGION_RADIUS_M]
    return [
        spot
        for spot in spots
        if (away := math.dist(spot, middle) + inset) <= REGION_RADIUS_M
        and all(away + inset <= math.dist(spot, rival) for rival in rivals)
    ]


def _pair(world: World) -> Robot | None:
    return next((robot for robot in world.robots.values() if robot.kind == "yam_pair"), None)
