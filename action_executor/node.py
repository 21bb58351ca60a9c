"""The action_executor node: checks each plan that arrives, runs it, and publishes its status."""

import asyncio
import time
import traceback
import uuid
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field
from rclpy.node import Node
from sayso.msg import Lease
from std_srvs.srv import Trigger

from action_executor.clients import Clients, PlanDrivers
from action_executor.minder import Minder
from action_executor.runner import Run
from sayso_core.checker import check
from sayso_core.errors import PlanError
from sayso_core.names import spoken
from sayso_core.plan import Step, parse_plan
from sayso_core.reports import Status
from sayso_core.skill import all_skills
from sayso_core.wire import to_json
from sayso_ros import topics
from sayso_ros.loop import run_node
from sayso_ros.parameters import declare
from sayso_ros.stop import StopState
from sayso_ros.world_feed import WorldFeed

HEARTBEAT_S = 0.05
IDLE_HEARTBEAT_S = 0.5
MAX_PLANS = 16
EMPTY = "the plan is empty, so nothing moves"
"""An empty plan is how the planner publishes a refusal."""


@dataclass(frozen=True)
class Parameters:
    patience: Annotated[float, Field(gt=0)] = 5.0
    """Seconds for which a driver or the world node may be silent before a step fails."""


@dataclass
class _Plan:
    id: str
    steps: list[Step]
    stop_count: int
    task: "asyncio.Task[Status]" = field(init=False)
    robots: set[str] = field(default_factory=set)
    drivers: PlanDrivers | None = None
    run: Run | None = None


class Executor:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.parameters = declare(node, Parameters)
        self.feed = WorldFeed(node)
        self.clients = Clients(node, self.feed, self.parameters.patience)
        self.plans: dict[str, _Plan] = {}
        self._taken: deque[str] = deque(maxlen=1000)
        """The planner repeats a plan, with its stop count, until it is acknowledged. It must run only once."""
        self.stop = StopState(node, self._stop_older_plans)
        self._publish_status = topics.STATUS.writer(node)
        self._lease_due = asyncio.Event()
        self._lease = topics.LEASE.publisher(node, self._lease_due.set)
        all_skills()
        topics.SEQUENCE.read(node, self._receive)
        node.create_service(Trigger, topics.STOP_SERVICE, self._serve_stop)

    async def beat(self) -> None:
        """Publish the lease: at once when it changes, and steadily so that silence means death."""
        loop, connected = asyncio.get_running_loop(), 0.0
        while True:
            self._publish_lease()
            if not self.plans and time.monotonic() - connected > IDLE_HEARTBEAT_S:
                self.clients.connect_ahead()
                connected = time.monotonic()
            timer = loop.call_later(HEARTBEAT_S if self.plans else IDLE_HEARTBEAT_S, self._lease_due.set)
            await self._lease_due.wait()
            self._lease_due.clear()
            timer.cancel()

    def _publish_lease(self) -> None:
        tokens, thinking = list[str](), False
        for plan in self.plans.values():
            own = plan.drivers.tokens if plan.drivers else set()
            tokens.extend(own)
            thinking |= plan.run is None or not plan.run.blocked_on(len(own))
        lease = Lease(tokens=tokens, thinking=thinking, plan_ids=list(self.plans), stop_count=self.stop.count)
        self._lease.publish(lease)

    def _serve_stop(self, _: Any, response: Any) -> Any:
        self.stop.stop()
        response.success, response.message = True, "Every robot has been told to stop."
        return response

    def _stop_older_plans(self) -> None:
        for plan in self.plans.values():
            if plan.stop_count < self.stop.count:
                plan.task.cancel()

    def _receive(self, text: str) -> None:
        plan_id = uuid.uuid4().hex[:12]
        try:
            steps = parse_plan(text)
            if not steps:
                raise PlanError(EMPTY)
            plan_id = next((step.plan_id for step in steps if step.plan_id), plan_id)
            if steps[0].stop_count is not None:
                if plan_id in self._taken:
                    return
                self._taken.append(plan_id)
            if plan_id in self.plans:
                plan_id, taken = uuid.uuid4().hex[:12], plan_id
                raise PlanError(f"a plan with the id {taken!r} is already running")
            if len(self.plans) >= MAX_PLANS:
                raise PlanError(f"{MAX_PLANS} plans are already running, which is the limit")
        except PlanError as error:
            self._report(Status.refusal(plan_id, error))
            return
        counts = [step.stop_count for step in steps if step.stop_count is not None]
        plan = self.plans[plan_id] = _Plan(
            plan_id, steps, max(min([*counts, self.stop.now] if counts else [self.stop.count]), 0)
        )
        plan.task = asyncio.create_task(self._execute(plan))
        plan.task.add_done_callback(lambda _: self._finish(plan))
        self._stop_older_plans()
        self._lease_due.set()

    async def _execute(self, plan: _Plan) -> Status:
        if not await self.feed.wait(lambda _: self.feed.fresh, self.parameters.patience):
            cause = "there is no fresh observation of the world"
            return Status(plan.id, None, "", "refused", cause=cause, final=True, lost=True)
        try:
            steps = (await asyncio.to_thread(check, self.feed.world, plan.steps)).steps
            for number, step in enumerate(steps, 1):
                if any(step.robot in other.robots for other in self.plans.values()):
                    raise PlanError(f"{spoken(step.robot or '')} is busy with another plan", number, step.action)
        except PlanError as error:
            return Status.refusal(plan.id, error)
        plan.robots = {step.robot for step in steps if step.robot}
        plan.drivers = PlanDrivers(self.clients, plan.stop_count, self._lease_due.set)
        plan.run = Run(plan.id, steps, plan.drivers, self._report)
        self._report(Status(plan.id, None, "", "accepted", steps=tuple(steps)))
        return await plan.run.run()

    def _finish(self, plan: _Plan) -> None:
        """Publish the plan's one final status, however it ended."""
        del self.plans[plan.id]
        if plan.task.cancelled():
            status = Status(plan.id, None, "", "stopped", cause="told to stop", final=True)
        elif error := plan.task.exception():
            self.node.get_logger().error("".join(traceback.format_exception(error)))
            status = Status(
                plan.id, None, "", "failed", cause=f"the executor failed ({error!r})", final=True, lost=True
            )
        else:
            status = plan.task.result()
        self._report(replace(status, revision=self.feed.world.revision))

    def _report(self, status: Status) -> None:
        self._publish_status(to_json(status))
        if status.state != "running":
            asyncio.get_running_loop().call_later(0.001, self._lease_due.set)
        if status.final and status.cause:
            news = f"Plan {status.plan_id} {status.state}: {status.cause}"
            if status.plan_id in self._taken or status.cause == EMPTY:  # Whoever sent it will tell the user.
                self.node.get_logger().info(news)
            else:
                self.node.get_logger().warning(news)


async def serve(node: Node) -> None:
    executor = Executor(node)
    try:
        await asyncio.gather(executor.beat(), Minder(node, executor.stop).watch())
    finally:
        if executor.plans:
            executor.stop.stop()
            await asyncio.wait([plan.task for plan in executor.plans.values()])


def main() -> None:
    run_node("action_executor", serve)


if __name__ == "__main__":
    main()
