"""Rearranges a table with two arms.

Objects go straight to their places whenever they can. When none can, something that is in the way is set aside, and
they try again. That one rule unstacks, swaps and digs out. The arms are scheduled afterwards.
"""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from llm_planner.solver.arms import spots
from llm_planner.solver.arms.draft import Draft
from llm_planner.solver.arms.transfers import put_down, transfer
from llm_planner.solver.arms.wishes import Wishes
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import AtPoint, Constraints, Goal, InRegion, Near, On
from sayso_core.manipulation.refusals import InTheWay, OutOfReach
from sayso_core.names import spoken
from sayso_core.plan import Step
from sayso_core.regions import region_point
from sayso_core.world import Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.yam.rig import SIDES, other_side

_MAX_SET_ASIDE = 2
"""How often one object may be moved out of the way."""
_MAX_DIGGING = 12
"""How long a chain of things, each in the way of the last, is followed."""
_PACKINGS = tuple(map(math.radians, (0, 180, 90, -90)))
"""The headings from which a dish is packed, where its things don't fit round its middle."""
_SLACK_M = 0.004
"""A packing must also work in a dish this much narrower, since nothing lands exactly where it is put."""


class _Overfull(Infeasible):
    """A thing doesn't fit beside those that went to its target before it."""


def solve(world: World, robot: Robot, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    """Steps, with `after`, that make the goals hold and leave idle arms parked. Raises Infeasible."""
    try:
        return _Rearrangement(world, robot, goals, constraints).plan()
    except _Overfull:
        narrowed = _with_narrower_dishes(world, goals)
        for heading in _PACKINGS:
            with suppress(Infeasible):
                _Rearrangement(narrowed, robot, goals, constraints, heading).plan()
                return _Rearrangement(world, robot, goals, constraints, heading).plan()
        raise
    except OutOfReach as refusal:
        if constraints.arm is None:
            raise
        other = other_side(constraints.arm)
        with suppress(Infeasible):
            _Rearrangement(world, robot, goals, Constraints(constraints.avoid)).plan()
            refusal = OutOfReach(f"{refusal}, or I could use the {other} arm too")
        raise refusal from None


def _with_narrower_dishes(world: World, goals: Sequence[Goal]) -> World:
    targets = {goal.target for goal in goals if isinstance(goal, On)}
    dishes = [world.objects[name] for name in targets if name in world.objects and world.objects[name].is_container]
    sizes = [(dish.size[0] - _SLACK_M, dish.size[1] - _SLACK_M, dish.size[2]) for dish in dishes]
    return world.with_thing(*(replace(dish, size=size) for dish, size in zip(dishes, sizes, strict=True)))


class _Rearrangement:
    def __init__(
        self,
        world: World,
        robot: Robot,
        goals: Sequence[Goal],
        constraints: Constraints,
        packed_from: float | None = None,
    ) -> None:
        self.packed_from = packed_from
        self.avoid = constraints.avoid
        self.sides = [constraints.arm] if constraints.arm else list(SIDES)
        zones = tuple(thing for thing in world.objects.values() if thing.name in self.avoid and thing.shape == "zone")
        self.draft = Draft(world, robot.name, zones)
        self.wishes = Wishes(world, [self.draft.station(side) for side in self.sides], goals, constraints)
        self.set_aside: Counter[str] = Counter()
        self.blocked: dict[str, tuple[InTheWay, list[Thing]]] = {}
        """Why an object last couldn't go, and the things concerned: until one of them moves, it still can't."""
        self.displaced: list[Thing] = []
        """Bystanders that were moved to make room for the fingers, as they stood."""

    def plan(self) -> list[Step]:
        while pending := self.wishes.pending(self.draft.world):
            self._advance(pending)
        for name in self.wishes.to_hold:
            self._take(name)
        if not self.wishes.to_hold:
            self._put_back()
        for side in SIDES:
            idle = self.draft.station(side).arm(self.draft.world).holding not in self.wishes.to_hold
            if idle and side in self.sides:
                with suppress(Infeasible):
                    self.draft = self.draft.park(side)
        return self.draft.scheduled()

    def _advance(self, pending: list[str]) -> None:
        """Move every object that can go straight to its place. If none can, clear the way for one."""
        leaving, blocked = set(pending), []
        for name in self._alternating(self.wishes.ready(pending)):
            if refusal := self._still_blocked(name) or self._try(name, leaving - {name}):
                blocked.append(refusal)
                if self.packed_from is not None:  # Nothing shorter may take its place.
                    break
            else:
                leaving.discard(name)
        if len(leaving) == len(pending):
            self._clear_the_way(blocked)

    def _try(self, name: str, leaving: set[str]) -> InTheWay | None:
        """Deliver an object, or say what is in the way. Where nothing that may be moved is, the answer is final."""
        try:
            self._deliver(name, self.wishes.of[name], leaving)
        except InTheWay as refusal:
            objects = self.draft.world.objects
            blockers = [objects[other] for other in refusal.blockers if other in objects and not objects[other].fixed]
            if not blockers:
                raise (_Overfull if self._follows_others(name) else Infeasible)(str(refusal)) from refusal
            self.blocked[name] = refusal, [objects[name], *blockers]
            return refusal
        return None

    def _follows_others(self, name: str) -> bool:
        """Whether this plan has already put something where an object is bound."""
        goal, moved = self.wishes.of[name][0], {each for entry in self.draft.entries for each in entry.objects}
        return isinstance(goal, On) and any(other.name in moved for other in self.draft.world.resting_on(goal.target))

    def _still_blocked(self, name: str) -> InTheWay | None:
        refusal, things = self.blocked.get(name, (None, []))
        return refusal if all(self.draft.world.objects[thing.name] is thing for thing in things) else None

    def _alternating(self, names: list[str]) -> list[str]:
        """What is in a hand first; then left and right by turns, top down, so that both arms have work."""
        world, robot = self.draft.world, self.draft.world.robots[self.draft.robot]
        things = sorted((world.objects[name] for name in names), key=lambda thing: -round(thing.bottom, 2))
        left = [t.name for t in things if planar.to_local(robot.position, robot.yaw, t.position)[1] >= 0]
        right = [t.name for t in things if planar.to_local(robot.position, robot.yaw, t.position)[1] < 0]
        turns = [name for pair in zip_longest(left, right) for name in pair if name]
        if self.packed_from is not None:  # The longest has the least choice of places.
            turns.sort(key=lambda name: -max(world.objects[name].size[:2]))
        return sorted(turns, key=lambda name: world.objects[name].at != robot.name)

    def _deliver(self, name: str, goals: Sequence[spots.Placing], leaving: set[str]) -> None:
        self._check_allowed(name)
        goal = goals[0]
        target = goal.target if isinstance(goal, On) else ""
        sharing = spots.Sharing(self.wishes.sharing[target], self.packed_from)

        def check(placed: Draft) -> None:
            self._check_support(placed.world, name, leaving)
            if not all(each.holds(placed.world) for each in goals):
                raise SearchExhausted(f"I found no place where {goal.describe(placed.world)}")

        def finish(draft: Draft, side: str) -> Draft:
            station = draft.station(side)
            try:
                places = spots.for_goals(draft.world, station, goals, sharing, leaving)
                if placed := put_down(draft, side, name, places, check):
                    return placed
                raise spots.no_place(draft.world, station, goal)
            except InTheWay as refusal:
                movable = [other for other in refusal.blockers if other in leaving or self._squats(other, target)]
                cause = (
                    spots.no_room(draft.world, goal, refusal.blockers) if isinstance(goal, Near | InRegion) else refusal
                )
                raise InTheWay(str(cause), movable) from refusal

        self.draft = transfer(self.draft, name, self.sides, finish)

    def _squats(self, name: str, target: str) -> bool:
        """Whether a thing is on a target that takes only so much, with no goal that puts it there."""
        world = self.draft.world
        if target not in world.supports(name) or world.objects[target].is_container or world.objects[target].fixed:
            return False
        return On(name, target) not in self.wishes.of.get(name, ())

    def _take(self, name: str) -> None:
        holder = self.draft.holder(name)
        while holder not in self.sides:
            self._check_allowed(name)
            keeping = {self.draft.holder(other) for other in self.wishes.to_hold if other != name}
            sides = [side for side in self.sides if side not in keeping]
            if not sides:
                raise Infeasible(f"I have no hand free for {spoken(name)}")
            try:
                self.draft = transfer(self.draft, name, sides, lambda draft, _: draft)
            except InTheWay as refusal:
                self._clear_the_way([refusal])
            if holder := self.draft.holder(name):
                return

    def _clear_the_way(self, refusals: Sequence[InTheWay]) -> None:
        """Set aside one thing that is in the way, or one that is in the way of that, and so on."""
        queue = list(dict.fromkeys(name for refusal in refusals for name in refusal.blockers))
        queue.sort(key=lambda name: name not in self.wishes.of)
        cause: Infeasible = Infeasible(str(refusals[0]))
        for _, name in zip(range(_MAX_DIGGING), queue, strict=False):
            if name in self.avoid:
                cause = Infeasible(f"{spoken(name)} is in the way, and I was told to leave it alone")
            elif self.set_aside[name] >= _MAX_SET_ASIDE:
                cause = SearchExhausted(f"I found no order that works: {refusals[0]}")
            elif name in self.draft.world.objects:
                try:
                    return self._set_aside(name)
                except InTheWay as refusal:
                    queue += [other for other in refusal.blockers if other not in queue]
                except Infeasible:
                    continue
        raise cause

    def _set_aside(self, name: str) -> None:
        world, thing = self.draft.world, self.draft.world.objects[name]
        pending = set(self.wishes.pending(world)) | set(self.wishes.to_hold)
        reserved = [spots.wanted_point(world, self.wishes.of[other][0]) for other in pending & self.wishes.of.keys()]
        reserved += [world.objects[other].position for other in pending]
        reserved += [(*region_point(world, region), 0.0) for region in ("middle", "bottom side")]  # For hand-overs.

        def finish(draft: Draft, side: str) -> Draft:
            places = spots.aside(draft.world, draft.station(side), draft.world.objects[name], reserved)
            if placed := put_down(draft, side, name, places, lambda it: self._check_support(it.world, name, pending)):
                return placed
            raise Infeasible(f"there is no room to set {spoken(name)} aside")

        self.draft = transfer(self.draft, name, self.sides, finish)
        self.set_aside[name] += 1
        base = world.objects.get(thing.at)
        if name not in self.wishes.of and (base is None or base.fixed or base.is_container):
            self.displaced.append(thing)

    def _put_back(self) -> None:
        """Return the bystanders to where they were, if there is still room for them there."""
        for thing in reversed(self.displaced):
            with suppress(Infeasible):
                self._deliver(thing.name, [AtPoint(thing.name, thing.position), On(thing.name, thing.at)], set())

    def _check_allowed(self, name: str) -> None:
        if name in self.avoid:
            raise Infeasible(f"that would move {spoken(name)}, which I was told to leave alone")

    def _check_support(self, world: World, name: str, leaving: set[str]) -> None:
        """A thing may not come to rest on something that must not be touched, or that has yet to move."""
        for base in (world.objects[below] for below in world.supports(name) if below in world.objects):
            if base.name in leaving and not base.is_container:
                raise InTheWay(f"{spoken(base.name)} is in the way", [base.name])
            if (
                base.name in self.avoid
                and base.name == world.objects[name].at
                and not (base.is_container or base.fixed)
            ):
                raise Infeasible(f"that would touch {spoken(base.name)}, which I was told to leave alone")
