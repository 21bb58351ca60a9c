"""The step runner on the simulator in one process, with no ROS: the quick way to try a skill in physics."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from action_executor.runner import Ended, Run
from sayso_core.checker import check
from sayso_core.errors import Lost, PlanError
from sayso_core.observation import Observation
from sayso_core.plan import Step
from sayso_core.primitives.base import Primitive, Speak
from sayso_core.reports import Status
from sayso_core.world import NEVER, Thing, World
from sayso_drivers.host import Job
from sayso_perception.fusion import first_world, fuse
from sayso_sim.assembly import simulate


class Rig:
    """Serves as the planner's `Robots` and as the runner's `Drivers`.

    For example: `asyncio.run(Task(Rig(scene), "id", print).achieve(goals, Constraints()))`.
    """

    def __init__(self, scene: World, faults: Sequence[Mapping[str, Any]] = ()) -> None:
        self.simulation = simulate(scene, faults)
        self.world = first_world(scene, cameras=False)
        self.on_step: Callable[[], None] = lambda: None
        """Called after each step of the physics."""
        self._jobs: dict[asyncio.Future[None], tuple[str, Job, float]] = {}
        self._run: Run | None = None
        self._look()

    @property
    def truth(self) -> World:
        return self.simulation.world()

    async def run(self, steps: Sequence[Step], on_status: Callable[[Status], None] = lambda _: None) -> Status:
        try:
            self._run = Run("", check(self.world, steps).steps, self, on_status)
        except PlanError as error:
            return Status.refusal("", error)
        running = asyncio.ensure_future(self._run.run())
        try:
            while not running.done():
                if self._jobs and self._run.blocked_on(len(self._jobs)):
                    self._advance()
                await asyncio.sleep(0 if self._jobs else 0.0005)
        finally:
            running.cancel()
        while self.simulation.busy:
            self.simulation.step()
            self.on_step()
        self._look()
        return running.result()

    async def halt(self) -> None:
        """Nothing runs between plans."""

    async def perform(self, robot: str, primitive: Primitive, on_progress: Callable[[float], None]) -> Ended:
        if isinstance(primitive, Speak):
            return Ended(self.simulation.time)
        host, ended = self.simulation.hosts[robot], asyncio.Future[None]()
        job = host.start(primitive)
        self._jobs[ended] = (robot, job, self.simulation.time + primitive.time_limit)
        try:
            await ended
        finally:
            self._jobs.pop(ended, None)
            host.cancel(job, "cancelled")
        if job.failure:
            raise job.failure
        return Ended(self.simulation.time, job.detail)

    async def observe(self, fresh: Callable[[World], bool]) -> World:
        if not fresh(self.world):
            raise Lost("the result is unconfirmed, as nothing has observed it")
        return self.world

    def assume(self, things: Sequence[Thing]) -> None:
        self.world = fuse(self.world, Observation(NEVER, assumed=tuple(things)))

    def _advance(self) -> None:
        """Step until a primitive ends, or runs out of time."""
        deadline = min(limit for _, _, limit in self._jobs.values())
        ended = any(job.ended for _, job, _ in self._jobs.values())
        while not ended and self.simulation.time < deadline:
            ended = self.simulation.step()
            self.on_step()
        for future, (robot, job, limit) in list(self._jobs.items()):
            if self.simulation.time >= limit:
                self.simulation.hosts[robot].cancel(job, "it took too long")
            if job.ended:
                del self._jobs[future]
                future.set_result(None)
        self._look()

    def _look(self) -> None:
        self.world = fuse(self.world, self.simulation.observe(self.truth))
