"""The runner's robots, over ROS 2 action clients. Nothing here waits without a deadline."""

import asyncio
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.node import Node
from sayso.msg import Ticket

from action_executor.calls import Calls
from action_executor.runner import Ended
from sayso_core.errors import Failed, Lost
from sayso_core.names import spoken
from sayso_core.observation import Observation
from sayso_core.primitives.base import Primitive, Speak
from sayso_core.primitives.ros import RosCall
from sayso_core.wire import to_json
from sayso_core.world import NEVER, Thing, World
from sayso_ros.actions import action_name, action_type, to_goal
from sayso_ros.loop import to_asyncio, until
from sayso_ros.topics import OBSERVATIONS, SPEECH
from sayso_ros.world_feed import WorldFeed

WATCH_S = 0.25
PATIENCE_FOR_SIGHT = 12
"""Pictures queue, and a crowded one takes seconds, so perception gets this many times a driver's patience."""


class Clients:
    """One action client for each primitive of each robot, shared by all plans."""

    def __init__(self, node: Node, feed: WorldFeed, patience: float) -> None:
        """`patience` is how many seconds a driver or the world node may be silent."""
        self.node, self.feed, self.patience = node, feed, patience
        self.speak, self.tell_world = SPEECH.writer(node), OBSERVATIONS.writer(node)
        self.calls = Calls(node)
        self._clients: dict[str, Any] = {}

    def client(self, robot: str, primitive: type[Primitive]) -> Any:
        name = action_name(robot, primitive)
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, action_type(primitive), name)
        return self._clients[name]

    def connect_ahead(self) -> None:
        """Make a client for every server there is, so that no first motion waits for discovery."""
        served = {name for name, _ in get_action_names_and_types(self.node)}
        for robot in self.feed.world.robots:
            for primitive in set(Primitive.__subclasses__()):
                if self.node.resolve_topic_name(action_name(robot, primitive)) in served:
                    self.client(robot, primitive)


class PlanDrivers:
    """The drivers as one plan sees them: its goals carry its stop count, and are listed in `tokens` while wanted."""

    def __init__(self, clients: Clients, stop_count: int, on_change: Callable[[], None]) -> None:
        self.clients, self.stop_count, self.on_change = clients, stop_count, on_change
        self.tokens: set[str] = set()
        self._scene_id = clients.feed.world.scene_id

    @property
    def world(self) -> World:
        world = self.clients.feed.world
        if world.scene_id != self._scene_id:
            raise Lost("the simulator was restarted")
        return world

    async def perform(self, robot: str, primitive: Primitive, on_progress: Callable[[float], None]) -> Ended:
        if isinstance(primitive, Speak | RosCall):
            if isinstance(primitive, Speak):
                self.clients.speak(primitive.phrase)
            else:
                await self.clients.calls.make(primitive)
            return Ended(self.world.robots[robot].seen_at)
        client = self.clients.client(robot, type(primitive))
        if not await until(client.server_is_ready, self.clients.patience):
            raise Lost(f"no driver offers {action_name(robot, type(primitive))}")
        goal = to_goal(primitive)
        goal.ticket = Ticket(token=uuid.uuid4().hex, stop_count=self.stop_count)
        self.tokens.add(goal.ticket.token)
        try:
            verdict = await self._follow(robot, client, goal, primitive.time_limit, on_progress)
        except BaseException:
            self.on_change()
            raise
        finally:
            self.tokens.discard(goal.ticket.token)
        if verdict.cause:
            await self.observe(lambda world: world.robots[robot].seen_at >= verdict.stamp)
            raise Failed(verdict.cause, retry=verdict.retry)
        return Ended(verdict.stamp, verdict.detail)

    async def observe(self, fresh: Callable[[World], bool]) -> World:
        patience = self.clients.patience * (1 if self.world.complete else PATIENCE_FOR_SIGHT)
        if not await self.clients.feed.wait(lambda _: fresh(self.world), patience):
            raise Lost("the result is unconfirmed, as nothing has observed it")
        return self.world

    def assume(self, things: Sequence[Thing]) -> None:
        self.clients.tell_world(to_json(Observation(NEVER, scene_id=self._scene_id, assumed=tuple(things))))

    async def _follow(
        self, robot: str, client: Any, goal: Any, time_limit: float, on_progress: Callable[[float], None]
    ) -> Any:
        """Send a goal and wait for its verdict. Liveness is by the monotonic clock, and the time limit by ROS time."""
        heard = sent = time.monotonic()
        deadline = self.world.robots[robot].seen_at + time_limit

        def on_feedback(message: Any) -> None:
            nonlocal heard
            if goal.ticket.token in self.tokens:
                heard = time.monotonic()
                on_progress(message.feedback.progress)

        answer = to_asyncio(client.send_goal_async(goal, on_feedback))
        self.on_change()
        if not (await asyncio.wait([answer], timeout=self.clients.patience))[0]:
            # DDS goes on listing a killed server, so a goal may go astray while its successor already reports.
            astray = heard == sent and self.clients.feed.age < self.clients.patience / 2
            raise Lost(f"the driver of {spoken(robot)} didn't answer", retry=astray)
        handle = answer.result()
        if not handle.accepted:
            raise Failed(f"the driver of {spoken(robot)} rejected the motion")
        result = to_asyncio(handle.get_result_async())
        try:
            while not (await asyncio.wait([result], timeout=WATCH_S))[0]:
                if time.monotonic() - heard > self.clients.patience:
                    raise Lost(f"the driver of {spoken(robot)} went silent")
                if self.clients.feed.age > self.clients.patience:
                    raise Lost("I have lost sight of the world")
                if self.world.robots[robot].seen_at > deadline:
                    raise Failed(f"the motion took longer than its limit of {time_limit:.0f} s")
        except BaseException:
            handle.cancel_goal_async()
            raise
        ending = result.result()
        if ending.status != GoalStatus.STATUS_SUCCEEDED and not ending.result.verdict.cause:
            raise Failed(f"the driver of {spoken(robot)} gave up without saying why")
        return ending.result.verdict
