"""Runs a checked plan: each step is resolved against the world as it is then, and confirmed by a later observation."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Protocol

from sayso_core.checker import resolve
from sayso_core.errors import Failed, Infeasible, Lost, SaysoError
from sayso_core.names import listed, spoken
from sayso_core.plan import Step, prerequisites
from sayso_core.primitives.base import Primitive, Wait
from sayso_core.reports import State, Status
from sayso_core.skill import Resolution
from sayso_core.world import NEVER, Thing, World

MAX_ROUNDS = 100
"""How often an unfinished skill, such as a search, is resolved before it counts as failed."""
PATIENCE_STEP_S = 0.5


@dataclass(frozen=True)
class Ended:
    """A primitive that succeeded, at ROS time `stamp`."""

    stamp: float
    detail: str = ""


class Drivers(Protocol):
    """The robots, as the runner sees them."""

    @property
    def world(self) -> World:
        """The world as last observed."""

    async def perform(self, robot: str, primitive: Primitive, on_progress: Callable[[float], None]) -> Ended:
        """Run a primitive to its end. Raises Failed. Cancelling the call brakes the robot."""

    async def observe(self, fresh: Callable[[World], bool]) -> World:
        """Wait for a world that is fresh enough. Raises Lost."""

    def assume(self, things: Sequence[Thing]) -> None:
        """Tell the world where untracked objects should now be."""


class Run:
    """One run of one plan."""

    def __init__(self, plan_id: str, steps: Sequence[Step], drivers: Drivers, report: Callable[[Status], None]) -> None:
        self.plan_id, self.steps, self.drivers, self.report = plan_id, steps, drivers, report
        self.running: dict[asyncio.Task[None], int] = {}
        """The index of each step that is under way."""
        self._order = TopologicalSorter(dict(enumerate(prerequisites(steps))))
        self._order.prepare()
        self.failure: Status | None = None

    async def run(self) -> Status:
        """Give the final status. After a failure no step begins, but those under way finish. Cancel this to stop."""
        try:
            while self._begin_ready_steps():
                ended, _ = await asyncio.wait(self.running, return_when=asyncio.FIRST_COMPLETED)
                for task in ended:
                    index = self.running.pop(task)
                    task.result()
                    self._order.done(index)
        finally:
            for task in self.running:
                task.cancel()
            await asyncio.gather(*self.running, return_exceptions=True)
        return replace(self.failure or Status(self.plan_id, None, "", "done", 1.0), final=True)

    def blocked_on(self, primitives: int) -> bool:
        """Whether, with this many primitives under way, it has nothing to do until one of them ends."""
        return len(self.running) == primitives and not any(task.done() for task in self.running)

    def _begin_ready_steps(self) -> bool:
        for index in [] if self.failure else sorted(self._order.get_ready()):
            self.running[asyncio.create_task(self._step(index))] = index
        return bool(self.running)

    async def _step(self, index: int) -> None:
        self._tell(index, "running")
        try:
            try:
                detail = await self._attempt(index, 0)
            except Failed as failure:
                if not failure.retry:
                    raise
                self._tell(index, "running", cause=f"{failure}; trying again")
                try:
                    detail = await self._attempt(index, 1)
                except Infeasible as refusal:
                    raise Failed(f"{failure}, and {refusal}") from refusal
        except SaysoError as error:
            status = self._tell(index, "failed", cause=str(error))
            self.failure = replace(status, lost=True) if isinstance(error, Lost) else self.failure or status
        except asyncio.CancelledError:
            self._tell(index, "stopped")
            raise
        else:
            self._tell(index, "done", 1.0, detail=detail)

    async def _attempt(self, index: int, attempt: int) -> str:
        details: list[str] = []
        for _ in range(MAX_ROUNDS):
            before = self.drivers.world
            robot, resolution = await asyncio.to_thread(resolve, before, self.steps[index], attempt)
            stamp = NEVER
            for count, move in enumerate(resolution.moves):

                def on_progress(part: float, count: int = count, moves: int = len(resolution.moves)) -> None:
                    self._tell(index, "running", (count + part) / moves)

                ended = await self.drivers.perform(robot.name, move, on_progress)
                stamp = max(stamp, ended.stamp)
                details.append(ended.detail)
            details.append(await self._confirm(robot.name, before, resolution, stamp))
            if not resolution.unfinished:
                return "; ".join(filter(None, details))
        raise Failed(f"it wasn't finished after {MAX_ROUNDS} rounds")

    async def _confirm(self, robot: str, before: World, resolution: Resolution, stamp: float) -> str:
        """Judge a step by what is observed from `stamp` on. Gives a note of what nothing can observe."""
        changed = resolution.after.changed_since(before) if before.complete else []
        untracked = [thing for thing in changed if thing.seen_at == NEVER]
        if untracked and not resolution.patience:
            self.drivers.assume(untracked)

        def fresh(world: World) -> bool:
            times = [world.robots[robot].seen_at]
            if resolution.needs_objects and not (world.complete and world.seen_at == NEVER):
                tracked = [thing.name for thing in changed if thing.seen_at != NEVER and thing.name in world.objects]
                times += [world.seen_at, *(world.objects[name].seen_at for name in tracked)]
            assumed = resolution.patience or all(world.objects.get(thing.name) == thing for thing in untracked)
            return min(times) >= stamp and bool(assumed)

        give_up = stamp + resolution.patience
        while cause := resolution.confirm(await self.drivers.observe(fresh)):
            if stamp >= give_up:
                raise Failed(cause)
            stamp = (await self.drivers.perform(robot, Wait(PATIENCE_STEP_S), lambda _: None)).stamp
        return f"unconfirmed: nothing observes {listed(spoken(thing.name) for thing in untracked)}" if untracked else ""

    def _tell(self, index: int, state: State, progress: float = 0.0, cause: str = "", detail: str = "") -> Status:
        action = self.steps[index].action
        status = Status(self.plan_id, index + 1, action, state, round(progress, 3), cause, detail=detail)
        self.report(status)
        return status
