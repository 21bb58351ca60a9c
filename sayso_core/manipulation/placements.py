"""Chooses where a held object goes down, and which way the hand turns so that both fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sayso_core.errors import Infeasible
from sayso_core.manipulation import clearance
from sayso_core.manipulation.load import Load
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.manipulation.sieve import Spots, apart, at_arms_length, covered, ring_array
from sayso_core.manipulation.station import Station
from sayso_core.names import spoken
from sayso_core.world import FLOOR, SHELL_M, Position, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.yam import chain, hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig

SPACING_M = 0.005
"""The least gap between a thing that is put down and its neighbours."""
_TOUCHING_M = 0.003
_BALANCE_M = 0.008
"""How far inside its support's edge a thing's centre must be."""
_TOP_HEAVY = 4.0
"""A thing that overhangs its support tips it over from about this many times its mass."""
_MAX_DROP_M = 0.1
"""How far above a surface a target point may be."""
_SECOND_TRY_M = 0.04
_PILE_ABOVE_RIM_M = 0.01
_DEEP_M = 0.025
_TURNS = (0.0, math.pi / 2, math.pi / 4, -math.pi / 4)


@dataclass(frozen=True)
class Placement:
    """The thing as it will rest, and the hand's pose (base frame) when it touches down."""

    thing: Thing
    pose: Pose


def choose_placement(
    world: World, station: Station, load: Load, target: Position, offset: Vec2 | None = None, attempt: int = 0
) -> Placement:
    """Exactly at a point; or at the free spot on what is named that is nearest to `offset` from its middle.

    A second attempt prefers a spot away from the first.
    """
    if not isinstance(target, str):
        return _Fitting(world, station, load).at_point(target)
    place = world.place(target)
    if not isinstance(place, Thing | Room | None):
        raise Infeasible(f"I can't put things on {spoken(target)}")
    fitting = _Fitting(world, station, load)
    placements = fitting.on(place, offset) if isinstance(place, Thing) else fitting.on_the_ground(place)
    first = next(placements, None)
    if first is None:
        raise fitting.refusal(place)
    elsewhere = (other for other in placements if planar.distance(other.pose, first.pose) > _SECOND_TRY_M)
    return next(elsewhere, first) if attempt else first


def is_flat(thing: Thing) -> bool:
    """Whether something can rest on or in it."""
    return thing.shape != "sphere" and not (thing.toppled and thing.shape != "box")


class _Fitting:
    """Tries one load at spots, and remembers why they failed."""

    def __init__(self, world: World, station: Station, load: Load) -> None:
        self.world, self.station, self.load = world, station, load
        self.shape = clearance.outline(load.thing)
        self.tall = clearance.tall_things(world, station, load.thing.name)
        self._headroom = rig().grasp.approach_height
        self.blockers: list[str] = []

    def at_point(self, point: Vec3) -> Placement:
        thing, where = self.load.thing, f"({point[0]:.2f}, {point[1]:.2f})"
        held = [name for name, other in self.world.objects.items() if other.at in (*self.world.robots, thing.name)]
        below = max(point[2], self.station.base.z) + 2 * SHELL_M
        name, height = self.world.surface_under(point, below, held)
        support = self.world.objects.get(name)
        placement = next(self._fits(np.array([point[:2]]), name, height), None)
        if placement is None and not self.blockers:
            raise self._out_of_reach(f"the point {where}", point, height)
        if placement is None:
            raise InTheWay(f"{spoken(self.blockers[0])} is in the way at {where}; it would have to move", self.blockers)
        if point[2] > placement.thing.top + _MAX_DROP_M:
            raise Infeasible(f"there is nothing for {spoken(thing.name)} to rest on at that height")
        if support and (support.is_person or not is_flat(support) or not _balances(support, thing, point)):
            raise InTheWay(f"{spoken(thing.name)} would fall off {spoken(name)} at {where}", [name])
        return placement

    def on(self, support: Thing, offset: Vec2 | None) -> Iterator[Placement]:
        self._check_support(support)
        wanted = planar.to_world(support.position, self.station.base.yaw, offset or (0.0, 0.0))
        if offset is None and min(support.size[:2]) > 2 * rig().workspace.x[1] / 3:
            wanted = self._in_front()
        span = planar.distance(wanted, support.position) + clearance.outline(support).radius
        inset = min(self.shape.half_x, self.shape.half_y) + SHELL_M
        if support.shape == "zone":
            name, height = self.world.surface_under(support.position, support.bottom + SHELL_M)
        else:
            name, height = support.name, support.surface
        if offset is None and wanted == support.position[:2]:
            yield from self._fits(np.array([wanted]), name, height)
        spots = ring_array(wanted, span)
        yield from self._fits(spots[covered(support, spots, inset)], name, height)
        if support.is_container and support.size[2] > _DEEP_M:
            yield from self._piled_in(support)

    def on_the_ground(self, room: Room | None) -> Iterator[Placement]:
        spots = ring_array(self._in_front(), rig().workspace.x[1])
        if room:
            spots = spots[(abs(spots - room.position) <= np.array(room.size) / 2).all(axis=1)]
        return self._fits(spots, room.name if room else self.world.ground_at(self._in_front()), 0.0)

    def refusal(self, place: Thing | Room | None) -> Infeasible:
        name = spoken(place.name if place else FLOOR)
        if not self.blockers:
            height = place.surface if isinstance(place, Thing) else 0.0
            return self._out_of_reach(name, place.position if place else self._in_front(), height)
        others = [blocker for blocker in self.blockers if not place or blocker != place.name]
        thing = spoken(self.load.thing.name)
        if not others:
            return Infeasible(f"{thing} doesn't fit in {name} with the gripper round it; a wider one would help")
        cause = f"there is no room left for {thing} where I can reach {name}; moving {spoken(others[0])} would help"
        return InTheWay(cause, others)

    def _check_support(self, support: Thing) -> None:
        name, thing = spoken(support.name), self.load.thing
        if support.name == thing.name or thing.name in self.world.supports(support.name):
            raise Infeasible(f"I can't put {spoken(thing.name)} on itself")
        if support.at in self.world.robots:
            raise Infeasible(f"{name} would have to be put down first")
        if support.is_person:
            raise Infeasible("I don't put things on people")
        if not is_flat(support):
            raise Infeasible(f"{spoken(thing.name)} would roll off {name}; it needs something flat to rest on")
        if not _balances(support, thing, support.position):
            raise Infeasible(f"{spoken(thing.name)} would tip {name} over; it needs something bigger to rest on")

    def _piled_in(self, container: Thing) -> Iterator[Placement]:
        """Further layers, on things that are no higher than the rim."""
        near = self.world.around(self.station.base, chain.SHOULDER_FORWARD + 2 * chain.UPPER_ARM + self.load.radius)
        inside = [thing for thing in near if container.name in self.world.supports(thing.name)]
        for base in sorted(inside, key=lambda thing: thing.top):
            if is_flat(base) and base.top <= container.top + _PILE_ABOVE_RIM_M:
                yield from self._fits(np.array([base.position[:2]]), base.name, base.surface)

    def _in_front(self) -> Vec2:
        return self.station.arm(self.world).position[:2]

    def _out_of_reach(self, what: str, spot: Vec2 | Vec3, height: float) -> Infeasible:
        return self.station.out_of_reach(what, (spot[0], spot[1], height + self.load.hang), self._headroom)

    def _fits(self, spots: Spots, support: str, height: float) -> Iterator[Placement]:
        """For each spot where it can be done, the best way to put the load down there on a surface."""
        station, load, base = self.station, self.load, self.world.objects.get(support)
        width = station.arm(self.world).gripper * hand.STROKE
        opening = min(width + 2 * rig().grasp.release_gap, hand.STROKE)
        square = base.yaw if base and not base.is_round else station.base.yaw
        squarely = max(map(abs, load.offset[:2])) < _TOUCHING_M
        core = min(self.shape.half_x, self.shape.half_y) + SPACING_M
        slack = math.hypot(*load.offset[:2]) + _TOUCHING_M
        spots = spots[at_arms_length(station, spots, height + load.hang, self._headroom, slack)]
        hopeful, struck = np.ones(len(spots), bool), set[str]()
        for row in (row for row in range(len(spots)) if hopeful[row]):
            spot = spots.item(row, 0), spots.item(row, 1)
            if squarely and not station.works_over((*spot, height + load.hang), self._headroom):
                continue
            poses = [pose for turn in _TURNS if (pose := self._hand_for(spot, height, square + turn))]
            if not poses:
                continue
            near = clearance.obstacles(self.world, station, spot, max(hand.RADIUS, load.radius) + 0.03, load.thing.name)
            for pose in poses:
                shape = self.shape._replace(x=spot[0], y=spot[1], yaw=station.base.yaw + pose.yaw + load.turn)
                hit = (
                    clearance.lowered_onto(shape, height + _TOUCHING_M, near, SPACING_M)
                    or clearance.hand_hits(station, pose, opening, width, near)
                    or clearance.links_hit(station, pose, self.tall)
                )
                if hit is None:
                    yield Placement(replace(load.carried_to(station, pose), at=support), pose)
                    break
                self.blockers.append(hit.name)
                if not hit.is_container and hit.name not in struck:  # This near to it, no turn of the hand would help.
                    struck.add(hit.name)
                    hopeful &= apart(spots, hit.position) >= core + min(hit.size[:2]) / 2

    def _hand_for(self, spot: Vec2, height: float, thing_yaw: float) -> Pose | None:
        station, load = self.station, self.load
        pose = station.pose_at((*spot, height + load.hang), thing_yaw - load.turn)
        x, y = planar.to_world(pose, pose.yaw, (-load.offset[0], -load.offset[1]))
        pose = Pose(x, y, pose.z, pose.yaw)
        return pose if station.works_at(pose, self._headroom) else None


def _balances(support: Thing, thing: Thing, point: Vec3) -> bool:
    """Whether a thing is far enough inside its support's edge, and not both wider and much heavier than that."""
    top_heavy = max(thing.size[:2]) > min(support.size[:2]) and thing.mass > _TOP_HEAVY * support.mass
    if top_heavy and not (support.fixed or support.is_container or support.shape == "zone"):
        return False
    return support.covers(point, min(_BALANCE_M, min(support.size[:2]) / 4))
