"""The planner's robots, over ROS: plans go out on one topic, and statuses come back on another."""

import asyncio
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace

from rclpy.node import Node
from sayso.msg import Lease

from sayso_core.plan import Step, dump_plan
from sayso_core.reports import Status
from sayso_core.world import NEVER, World
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_ros.stop import StopState
from sayso_ros.world_feed import WorldFeed

PATIENCE_S = 6.0
"""How long the executor may say nothing of a plan before the planner gives the plan up."""
WATCH_S = 0.5


class RemoteRobots:
    """Implements llm_planner.ports.Robots."""

    def __init__(self, node: Node, stop: StopState) -> None:
        self.stop = stop
        self.feed = WorldFeed(node)
        self._plans: dict[str, tuple[Callable[[Status], None], asyncio.Future[Status]]] = {}
        self._vouched: dict[str, float] = {}
        """When the executor last showed that it has each plan."""
        self._beat, self._executor_busy = -float("inf"), False
        topics.STATUS.read_json(node, Status, self._receive_status)
        topics.LEASE.subscribe(node, self._receive_lease)
        self._publish = topics.SEQUENCE.writer(node)

    @property
    def world(self) -> World:
        return self.feed.world

    def missing(self) -> str:
        """What keeps the robots from being ready, or nothing."""
        if not self.feed.fresh:
            return "I have no fresh observation of the world: is the simulator or driver running, and the world node?"
        if not self.world.complete and self.world.seen_at == NEVER:
            return "Perception hasn't reported yet: its model may still be loading."
        return "" if time.monotonic() - self._beat < 4 * WATCH_S else "The executor isn't running."

    async def run(self, steps: Sequence[Step], on_status: Callable[[Status], None]) -> Status:
        """Plans aren't latched, so one is repeated until an executor that is still being discovered has it."""
        plan_id, count, began = uuid.uuid4().hex[:12], self.stop.count, time.monotonic()
        text = dump_plan([replace(step, plan_id=plan_id, stop_count=count) for step in steps])
        self._publish(text)
        if not steps:
            return Status(plan_id, None, "", "refused", final=True)
        ending: asyncio.Future[Status] = asyncio.get_running_loop().create_future()
        self._plans[plan_id], self._vouched[plan_id] = (on_status, ending), began
        try:
            while not (await asyncio.wait([ending], timeout=WATCH_S))[0]:
                if time.monotonic() - self._vouched[plan_id] > PATIENCE_S:
                    cause = "I lost contact with the executor, so I stopped the robots"
                    return Status(plan_id, None, "", "failed", cause=cause, final=True, lost=True)
                if self._vouched[plan_id] == began:
                    self._publish(text)
        finally:
            del self._plans[plan_id], self._vouched[plan_id]
            if not ending.done() and self.stop.count == count:
                self.stop.disown()
        status = ending.result()
        if not await self.feed.wait(lambda world: world.revision >= status.revision, PATIENCE_S):
            return replace(status, state="failed", cause="I have lost sight of the world", lost=True)
        return status

    async def halt(self) -> None:
        self.stop.stop()
        await until(lambda: not self._executor_busy, PATIENCE_S)

    def _receive_lease(self, lease: Lease) -> None:
        self._beat, self._executor_busy = time.monotonic(), bool(lease.plan_ids)
        self._vouched.update(dict.fromkeys(self._vouched.keys() & lease.plan_ids, self._beat))
        self.stop.adopt(lease.stop_count)

    def _receive_status(self, status: Status) -> None:
        if status.plan_id in self._plans:
            on_status, ending = self._plans[status.plan_id]
            self._vouched[status.plan_id] = time.monotonic()
            if not status.final:
                on_status(status)
            elif not ending.done():
                ending.set_result(status)
