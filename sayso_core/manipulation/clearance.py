"""What the hand, its load and the arm's links would touch. World frame.

The hand comes from above, so a part of it hits whatever stands higher than that part's underside, within its outline.
The tests are plain arithmetic rather than polygons, since a solver runs thousands of them for one plan.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sayso_core.manipulation.station import Station
from sayso_core.world import SHELL_M, Thing, World, top_of
from sayso_kinematics import planar
from sayso_kinematics.planar import distance_to_segment
from sayso_kinematics.yam import chain, hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig

TALL_M = chain.SHOULDER_HEIGHT - hand.LINK_RADIUS
"""Things that stand lower than this above the arm's base are under all its links, and under every route."""
_OVERHEAD_M = 0.65
"""Things that hang this far above the arm's base, such as a lamp, are above all that it does."""
_POINTS_ON_A_LINK = 6


class Outline(NamedTuple):
    """A rectangle, or a circle, seen from above."""

    x: float
    y: float
    yaw: float
    half_x: float
    half_y: float
    circular: bool = False

    @property
    def radius(self) -> float:
        return self.half_x if self.circular else math.hypot(self.half_x, self.half_y)

    def corners(self) -> list[planar.Vec2]:
        signs = ((1, 1), (1, -1), (-1, 1), (-1, -1))
        return [planar.to_world((self.x, self.y), self.yaw, (i * self.half_x, j * self.half_y)) for i, j in signs]

    def extent(self, heading: float) -> float:
        """Half its width along a heading."""
        if self.circular:
            return self.half_x
        return self.half_x * abs(math.cos(heading - self.yaw)) + self.half_y * abs(math.sin(heading - self.yaw))

    def overlaps(self, other: "Outline", margin: float) -> bool:
        """Whether the two are less than about `margin` apart."""
        dx, dy = other.x - self.x, other.y - self.y
        if math.hypot(dx, dy) >= self.radius + other.radius + margin:
            return False
        if self.circular:
            return other.circular or other.overlaps(self, margin)
        if other.circular:
            along, across = planar.to_local((0.0, 0.0), self.yaw, (dx, dy))
            beyond = max(abs(along) - self.half_x, 0.0), max(abs(across) - self.half_y, 0.0)
            return math.hypot(*beyond) < other.radius + margin
        return all(
            abs(dx * math.cos(axis) + dy * math.sin(axis)) < self.extent(axis) + other.extent(axis) + margin
            for axis in (self.yaw, self.yaw + math.pi / 2, other.yaw, other.yaw + math.pi / 2)
        )

    def within(self, thing: Thing, margin: float) -> bool:
        """Whether all of it lies over a thing, at least `margin` inside that thing's edge."""
        if self.circular:
            return thing.covers((self.x, self.y), self.radius + margin)
        return all(thing.covers(corner, margin) for corner in self.corners())


def outline(thing: Thing) -> Outline:
    x, y = thing.size[0] / 2, thing.size[1] / 2
    return Outline(thing.position[0], thing.position[1], thing.yaw, x, y, thing.is_round and abs(x - y) < 1e-4)


def lanes(path: Sequence[Sequence[float]], radius: float) -> Iterator[Outline]:
    """The ground that a disc covers in following a path."""
    for a, b in pairwise(path):
        heading, half = planar.bearing(a, b), planar.distance(a, b) / 2
        yield Outline((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, heading, half + radius, radius)


def obstacles(world: World, station: Station, point: Sequence[float], radius: float, ignore: str = "") -> list[Thing]:
    """The solid things that may come within `radius` of a point, except `ignore`, what is in it and what is held."""
    return _solid(world, station, world.around(point, radius), point, radius, ignore)


def _solid(
    world: World, station: Station, things: Iterable[Thing], point: Sequence[float], radius: float, ignore: str
) -> list[Thing]:
    x, y, ceiling = point[0], point[1], station.base.z + _OVERHEAD_M
    return [
        thing
        for thing in (*things, *station.fences)
        if math.hypot(thing.position[0] - x, thing.position[1] - y) < radius + math.hypot(*thing.size[:2]) / 2
        and thing.shape != "zone"
        and thing.bottom < ceiling
        and ignore not in (thing.name, thing.at)
        and thing.at not in world.robots
    ]


def lowered_onto(shape: Outline, underside: float, things: Iterable[Thing], margin: float) -> Thing | None:
    """The first thing that a shape hits, or comes within `margin` of sideways, when lowered to a height."""
    for thing in things:
        if thing.top > underside and shape.overlaps(outline(thing), margin):
            is_open = thing.is_container and not thing.toppled and thing.surface <= underside
            if not (is_open and shape.within(thing, SHELL_M + min(margin, rig().grasp.hand_margin))):
                return thing
    return None


def hand_hits(station: Station, pose: Pose, gap: float, closing_to: float, things: Sequence[Thing]) -> Thing | None:
    """What the hand hits on its way down to a pose with its fingers `gap` apart, or as they then close."""
    margin = rig().grasp.hand_margin
    point, yaw = station.base.to_world(pose.point), station.base.yaw + pose.yaw
    tallest = max((thing.top for thing in things), default=-math.inf)
    for (x_low, x_high), (y_low, y_high), (z_low, _) in hand.blocks(gap, closing_to):
        if (underside := point[2] + z_low - margin) < tallest:
            x, y = planar.to_world(point, yaw, ((x_low + x_high) / 2, (y_low + y_high) / 2))
            shape = Outline(x, y, yaw, (x_high - x_low) / 2, (y_high - y_low) / 2)
            if hit := lowered_onto(shape, underside, things, margin):
                return hit
    return None


def tall_things(world: World, station: Station, ignore: str = "") -> list[Thing]:
    """The things within the arm's length that stand high enough to meet its links."""
    tall, length = world.index.column(top_of) > station.base.z + TALL_M, 2 * chain.UPPER_ARM
    if not tall.any():
        return []
    near = world.index.pick(tall & world.near(station.base, length))
    return _solid(world, station, near, station.base, length, ignore)


def links_hit(station: Station, pose: Pose, things: Sequence[Thing]) -> Thing | None:
    """What the upper arm or the forearm touches with the hand at a pose."""
    line = station.base[:2], station.base.to_world(pose.point)[:2]
    things = [t for t in things if distance_to_segment(t.position[:2], *line) < hand.LINK_RADIUS + outline(t).radius]
    joints = chain.reach(pose) if things else None
    if joints is None:
        return None
    shoulder, (elbow, wrist) = (chain.SHOULDER_FORWARD, chain.SHOULDER_HEIGHT), chain.elbow_and_wrist(joints)
    heading, outs = station.base.yaw + joints[0], (shoulder[0], elbow[0], wrist[0])
    ends = [planar.to_world(station.base, heading, (out, 0.0)) for out in (min(outs), max(outs))]
    lowest = station.base.z + min(shoulder[1], elbow[1], wrist[1]) - hand.LINK_RADIUS
    things = [thing for thing in things if thing.top > lowest and not _to_one_side(thing, ends, hand.LINK_RADIUS)]
    for near, far in ((shoulder, elbow), (elbow, wrist)) if things else ():
        for index in range(1, _POINTS_ON_A_LINK + 1):
            out, up = (a + (b - a) * index / _POINTS_ON_A_LINK for a, b in zip(near, far, strict=True))
            point = station.base.to_world((out * math.cos(joints[0]), out * math.sin(joints[0]), up))
            for thing in things:
                level = thing.bottom - hand.LINK_RADIUS < point[2] < thing.top + hand.LINK_RADIUS
                if level and thing.covers(point, -hand.LINK_RADIUS):
                    return thing
    return None


def _to_one_side(thing: Thing, ends: Sequence[planar.Vec2], margin: float) -> bool:
    """Whether both ends of a line are more than a margin beyond the same side of a thing."""
    first, second = (planar.to_local(thing.position, thing.yaw, end) for end in ends)
    return any(
        first[axis] * second[axis] > 0 and min(abs(first[axis]), abs(second[axis])) > thing.size[axis] / 2 + margin
        for axis in (0, 1)
    )
