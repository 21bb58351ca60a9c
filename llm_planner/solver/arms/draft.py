"""A plan for two arms as it is being written: steps in one order, each played on the world as it is added."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from llm_planner.solver.arms.spots import Destination
from sayso_core.errors import Infeasible
from sayso_core.manipulation import clearance, handling
from sayso_core.manipulation.pairing import partner_in_the_way, sweep_of
from sayso_core.manipulation.station import Station, pair_station
from sayso_core.names import spoken
from sayso_core.plan import Step
from sayso_core.primitives.arm import MoveArm
from sayso_core.skill import Resolution
from sayso_core.world import Thing, World
from sayso_kinematics.yam import hand
from sayso_kinematics.yam.rig import SIDES, other_side
from sayso_kinematics.yam.separation import Sweep

_MARGIN_M = 0.02
"""Added to the arms' clearance, since each step is resolved again, a little differently, just before it runs."""


@dataclass(frozen=True)
class _Entry:
    step: Step
    side: str
    sweep: Sweep
    objects: frozenset[str]
    """What it moves, and the loose things that it takes that from or stacks it on."""


@dataclass(frozen=True)
class Draft:
    """Never changes, so a move that fails halfway leaves nothing behind. Its methods raise Infeasible."""

    world: World
    robot: str
    keep_out: tuple[Thing, ...] = ()
    """Zones that the hand must not pass over."""
    entries: tuple[_Entry, ...] = ()

    def station(self, side: str) -> Station:
        return pair_station(self.world.robots[self.robot], side)

    def holder(self, name: str) -> str | None:
        return next((side for side in SIDES if self.station(side).arm(self.world).holding == name), None)

    def workload(self, side: str) -> int:
        return sum(entry.side == side for entry in self.entries)

    def pick(self, side: str, name: str) -> "Draft":
        step = Step("pick_up_object", {"object_name": name, "arm": side})
        return self._with(side, step, lambda world, station: handling.picking(world, station, world.objects[name]))

    def place(self, side: str, name: str, destination: Destination) -> "Draft":
        target, offset = destination
        params: dict[str, Any] = {"object_name": name, "target": target if isinstance(target, str) else list(target)}
        step = Step("place_object", params | {"arm": side} | ({"offset": list(offset)} if offset else {}))
        return self._with(side, step, lambda world, station: handling.placing(world, station, target, offset))

    def park(self, side: str, waiting: tuple[str, ...] = ()) -> "Draft":
        """`waiting` are the arms whose own moves wait for this one."""
        if self.station(side).parked(self.world):
            return self
        return self._with(side, Step("go_home", {"arm": side}), handling.homing, waiting)

    def scheduled(self) -> list[Step]:
        """The steps. Each waits for its own arm's last, and for the other arm's last that it conflicts with."""
        steps: list[Step] = []
        done: dict[str, list[int]] = {side: [] for side in SIDES}
        awaited = dict.fromkeys(SIDES, -1)
        for index, entry in enumerate(self.entries):
            after = done[entry.side][-1:]
            for earlier in reversed(done[other_side(entry.side)]):
                if earlier <= awaited[entry.side]:
                    break
                other = self.entries[earlier]
                if entry.objects & other.objects or entry.sweep.meets(other.sweep, _MARGIN_M):
                    after.append(earlier)
                    awaited[entry.side] = earlier
            steps.append(replace(entry.step, id=index + 1, after=tuple(sorted(each + 1 for each in after))))
            done[entry.side].append(index)
        return steps

    def _with(
        self, side: str, step: Step, action: Callable[[World, Station], Resolution], waiting: tuple[str, ...] = ()
    ) -> "Draft":
        draft, station = self, self.station(side)
        resolution = action(self.world, station)
        sweep = sweep_of(self.world, station, resolution)
        if side in waiting:  # Each is in the way of the other's parking, so this one goes without the margin.
            if partner_in_the_way(self.world, station, sweep, 0.0):
                raise Infeasible("the arms are too close together for either to withdraw")
        elif partner_in_the_way(self.world, station, sweep, _MARGIN_M):
            draft = self.park(other_side(side), (*waiting, side))
            resolution = action(draft.world, station)
        self._check_keep_out(station, resolution)
        entry = _Entry(step, side, sweep, _involved(step, draft.world, resolution.after))
        return Draft(resolution.after, self.robot, self.keep_out, (*draft.entries, entry))

    def _check_keep_out(self, station: Station, resolution: Resolution) -> None:
        for zone in self.keep_out:
            path = [station.pose(self.world).point]
            path += [point for move in resolution.moves if isinstance(move, MoveArm) for point in move.waypoints]
            for lane in clearance.lanes([station.base.to_world(point) for point in path], hand.STROKE / 2):
                if lane.overlaps(clearance.outline(zone), 0.0):
                    raise Infeasible(f"{station.title} would pass over {spoken(zone.name)}, which I must keep out of")


def _involved(step: Step, before: World, after: World) -> frozenset[str]:
    name = step.params.get("object_name")
    if name is None:
        return frozenset()
    bases = (world.objects.get(world.objects[name].at) for world in (before, after))
    return frozenset([name, *(base.name for base in bases if base and not (base.fixed or base.is_container))])
