"""Serves drivers' primitives as ROS actions, under every robot's two guards: the stop count and the lease."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from sayso.msg import Lease, Verdict

from sayso_core.primitives.base import Primitive
from sayso_drivers.host import Host, Job
from sayso_ros.actions import action_name, action_type, from_goal
from sayso_ros.stop import StopState
from sayso_ros.topics import LEASE, SPEECH

LEASE_S = 0.35
"""Silence from the executor that counts as a stop, so that nothing resumes by itself when it is heard again."""
THINKING_LEASE_S = 1.5
"""The same while a plan has no goal here, so that nothing is moving: a busy computer shouldn't stop a robot at rest."""
SILENT_EXECUTOR = "I lost contact with the executor, so I have stopped."
UNCLAIMED_S = 3.0
"""How long a goal waits for a lease that lists it."""
FEEDBACK_S = 0.2
MAX_TICK_S = 0.1
"""A longer gap between updates was this process's own stall, and doesn't count against the executor."""


@dataclass
class _Goal:
    robot: str
    primitive: Primitive
    handle: Any
    ended: "Future[Verdict]"
    job: Job | None = None
    age: float = 0.0
    reported: float = 0.0


class DriverServers:
    """The action servers of some robots. Its owner ticks the hosts, and calls `update` after each round of ticks."""

    def __init__(self, node: Node, now: Callable[[], float], lease_s: float = LEASE_S) -> None:
        """`now` gives the ROS time, in seconds."""
        self.node, self.now, self.lease_s = node, now, lease_s
        self.hosts: Mapping[str, Host] = {}
        self.news = asyncio.Event()
        """Set when a goal, a stop or a change of lease arrives."""
        self.on_brake: Callable[[], None] = lambda: None
        self.stop = StopState(node, self._brake_older_goals)
        self._servers: dict[str, Any] = {}
        self._goals: dict[str, _Goal] = {}
        self._lease, self._silence, self._updated = Lease(), 0.0, time.monotonic()
        self._speak = SPEECH.writer(node)
        LEASE.subscribe(node, self._receive_lease)

    def serve(self, hosts: Mapping[str, Host]) -> None:
        """Serve these robots from now on."""
        self.brake("the scene was replaced")
        self.hosts = hosts
        for robot, host in hosts.items():
            for primitive in host.primitives:
                if (name := action_name(robot, primitive)) not in self._servers:
                    self._servers[name] = ActionServer(
                        self.node,
                        action_type(primitive),
                        name,
                        partial(self._execute, robot, primitive),
                        callback_group=ReentrantCallbackGroup(),
                        cancel_callback=self._cancel,
                        result_timeout=10,
                    )

    @property
    def idle(self) -> bool:
        return not self._goals

    @property
    def in_step(self) -> bool:
        """Whether the executor has nothing to do until a running goal ends, or is gone and has left none."""
        if self._silence > LEASE_S:
            return self.idle
        running = {token for token, goal in self._goals.items() if goal.job and not goal.job.ended}
        return not self._lease.thinking and running == set(self._lease.tokens)

    def update(self) -> None:
        """Apply the lease, send feedback and results."""
        elapsed = min(time.monotonic() - self._updated, MAX_TICK_S)
        self._updated = time.monotonic()
        self._silence += elapsed
        allowed = self.lease_s if self._goals else max(self.lease_s, THINKING_LEASE_S)
        if self._silence > allowed and (self._lease.plan_ids or self._lease.tokens):
            self._lease = Lease()
            self.stop.stop()
            self.node.get_logger().error(SILENT_EXECUTOR)
            self._speak(SILENT_EXECUTOR)
        for token, goal in list(self._goals.items()):
            goal.age += elapsed
            if goal.job and goal.job.ended:
                failure = goal.job.failure
                self._end(token, str(failure or ""), retry=bool(failure and failure.retry))
            elif not goal.job and goal.age > UNCLAIMED_S:
                self._end(token, "no executor has claimed this goal; publish a plan on robot_action_sequence")
            elif goal.age - goal.reported >= FEEDBACK_S:
                goal.reported = goal.age
                progress = float(goal.job.progress) if goal.job else 0.0
                goal.handle.publish_feedback(action_type(type(goal.primitive)).Feedback(progress=progress))

    def brake(self, cause: str) -> None:
        """End every goal."""
        for token in list(self._goals):
            self._brake(token, cause)

    async def _execute(self, robot: str, primitive: type[Primitive], handle: Any) -> Any:
        ticket = handle.request.ticket
        goal = _Goal(robot, from_goal(primitive, handle.request), handle, Future(executor=self.node.executor))
        if ticket.token in self._goals or robot not in self.hosts:
            verdict = Verdict(cause="there is no such robot, or the token is in use")
        else:
            self._goals[ticket.token] = goal
            self._brake_older_goals()
            self._start_claimed_goals()
            verdict = await goal.ended
        if not verdict.cause:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return action_type(primitive).Result(verdict=verdict)

    def _cancel(self, handle: Any) -> CancelResponse:
        if handle.request.ticket.token in self._goals:
            self._brake(handle.request.ticket.token, "cancelled")
        return CancelResponse.ACCEPT

    def _receive_lease(self, lease: Lease) -> None:
        self._lease, self._silence = lease, 0.0
        self.stop.adopt(lease.stop_count)
        for token in [token for token, goal in self._goals.items() if goal.job and token not in lease.tokens]:
            self._brake(token, "the executor gave it up")
        self._start_claimed_goals()

    def _start_claimed_goals(self) -> None:
        for token, goal in self._goals.items():
            if not goal.job and token in self._lease.tokens and self._silence <= self.lease_s:
                goal.job = self.hosts[goal.robot].start(goal.primitive)
        if self._goals or any(host.busy for host in self.hosts.values()):
            self.news.set()

    def _brake_older_goals(self) -> None:
        for token in [t for t, goal in self._goals.items() if goal.handle.request.ticket.stop_count < self.stop.count]:
            self._brake(token, "stopped")

    def _brake(self, token: str, cause: str) -> None:
        goal = self._goals[token]
        if goal.job:
            self.hosts[goal.robot].cancel(goal.job, cause)
            self.on_brake()
        self._end(token, cause)
        self.news.set()

    def _end(self, token: str, cause: str, *, retry: bool = False) -> None:
        goal = self._goals.pop(token)
        detail = goal.job.detail if goal.job else ""
        goal.ended.set_result(Verdict(cause=cause, retry=retry, detail=detail, stamp=float(self.now())))
        if self.node.executor:
            self.node.executor.wake()
