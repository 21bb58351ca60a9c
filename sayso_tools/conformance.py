"""Checks that running drivers keep the promises on which safety rests. It takes the executor's place, and moves them.

It works over ROS alone, so it judges the simulator, the hardware node and a lab's own action servers alike.
"""

import asyncio
import math
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from sayso.msg import Lease, Ticket

from sayso_core.checker import resolve
from sayso_core.errors import BadInput, Failed
from sayso_core.observation import Observation
from sayso_core.plan import Step
from sayso_core.primitives.base import Primitive
from sayso_core.wire import from_json
from sayso_core.world import Robot, World
from sayso_kinematics import planar
from sayso_perception.fusion import fuse
from sayso_ros import topics
from sayso_ros.actions import action_name, action_type, to_goal
from sayso_ros.loop import to_asyncio, until
from sayso_ros.stop import StopState

HEARTBEAT_S = 0.05
WATCH_S = 0.6
"""How long a robot must stay put to count as at rest. Drivers report at least twice a second."""
AT_REST, UNDER_WAY = 0.01, 0.03
"""Metres or radians: the most that a resting robot shifts in that time, and the least that shows a motion."""


@dataclass(frozen=True)
class Finding:
    promise: str
    broken: str = ""
    """How it was broken, or empty."""


@dataclass
class _Goal:
    robot: str
    handle: Any
    result: "asyncio.Future[Any]"


class Conformance:
    """`steps` has a step for each robot to be tried: a safe motion, at least five seconds long.

    `patience` is how many seconds any one thing may take, and `brake_s` how long a robot may take to come to rest.
    """

    def __init__(self, node: Node, scene: World, steps: Sequence[Step], patience: float, brake_s: float) -> None:
        self._node, self._world, self._patience, self._brake_s = node, scene, patience, brake_s
        self._steps = {resolve(scene, step)[0].name: step for step in steps}
        self._stop, self._lease = StopState(node), topics.LEASE.publisher(node)
        self._tokens: list[str] = []
        self._beating = True
        self._clients: dict[str, Any] = {}
        self._fed_back: set[str] = set()
        topics.OBSERVATIONS.read(node, self._observe)
        node.create_timer(HEARTBEAT_S, self._beat)

    async def findings(self) -> AsyncIterator[Finding]:
        """Ends at the first broken promise, with the robots stopped."""
        checks: dict[str, Callable[[], Awaitable[None]]] = {
            "reports its state, and rests until it is given a goal": self._reports_and_rests,
            "doesn't move for a goal that no lease lists": self._ignores_an_unclaimed_goal,
            "brakes on a stop": lambda: self._brakes(lambda _: self._stop.stop()),
            "refuses a goal from before the stop": self._refuses_an_old_goal,
            "brakes on a cancel": lambda: self._brakes(_cancel),
            "brakes when the executor goes silent, and stays put when it returns": self._brakes_on_silence,
            "gives feedback, finishes its step, and ends at rest": self._finishes,
        }
        try:
            for promise, check in checks.items():
                try:
                    await check()
                except (Failed, TimeoutError) as failure:
                    yield Finding(promise, str(failure) or "no answer came in time")
                    return
                yield Finding(promise)
        finally:
            self._stop.stop()

    async def _reports_and_rests(self) -> None:
        await self._expect(lambda robot: robot.seen_at >= 0 and not robot.fault, "sent no healthy state")
        if self._node.count_publishers(self._lease.topic_name) > 1:
            raise BadInput("An executor is running. Start only the drivers, as with `sayso up --nodes hardware`.")
        await self._come_to_rest()

    async def _ignores_an_unclaimed_goal(self) -> None:
        goals = await self._begin(self._stop.count, claimed=False)
        await self._stay_put()
        _cancel(goals)
        await self._fail(goals)

    async def _refuses_an_old_goal(self) -> None:
        await self._fail(await self._begin(self._stop.count - 1))
        await self._stay_put()

    async def _brakes(self, interrupt: Callable[[list[_Goal]], None]) -> None:
        start = self._world.robots
        goals = await self._begin(self._stop.count)
        await self._expect(lambda robot: _shift(start[robot.name], robot) > UNDER_WAY, "didn't begin to move")
        interrupt(goals)
        await asyncio.gather(self._fail(goals), self._come_to_rest())

    async def _brakes_on_silence(self) -> None:
        await self._brakes(lambda _: setattr(self, "_beating", False))
        self._beating = True
        await self._stay_put()

    async def _finishes(self) -> None:
        async def finish(robot: str) -> None:
            resolution = resolve(self._world, replace(self._steps[robot], robot=robot))[1]
            for move in resolution.moves:
                goal = await self._send(robot, move, self._stop.count, claimed=True)
                if cause := (await asyncio.wait_for(goal.result, move.time_limit)).result.verdict.cause:
                    raise Failed(f"{robot} failed: {cause}")

        await asyncio.gather(*map(finish, self._steps))
        await self._expect(lambda robot: robot.name in self._fed_back, "gave no feedback")
        await self._come_to_rest()

    async def _begin(self, stop_count: int, *, claimed: bool = True) -> list[_Goal]:
        """Send the first move of each robot's step."""
        moves = {
            name: resolve(self._world, replace(step, robot=name))[1].moves[0] for name, step in self._steps.items()
        }
        return await asyncio.gather(*(self._send(*each, stop_count, claimed=claimed) for each in moves.items()))

    async def _send(self, robot: str, move: Primitive, stop_count: int, *, claimed: bool) -> _Goal:
        name, goal = action_name(robot, type(move)), to_goal(move)
        if name not in self._clients:
            self._clients[name] = ActionClient(self._node, action_type(type(move)), name)
        if not await until(self._clients[name].server_is_ready, self._patience):
            raise Failed(f"nothing serves {name}")
        goal.ticket = Ticket(token=uuid.uuid4().hex, stop_count=stop_count)
        self._tokens += [goal.ticket.token] if claimed else []
        sent = self._clients[name].send_goal_async(goal, lambda _: self._fed_back.add(robot))
        handle = await asyncio.wait_for(to_asyncio(sent), self._patience)
        if not handle.accepted:
            raise Failed(f"{name} rejected the goal; accept it, and give the cause in its verdict")
        return _Goal(robot, handle, to_asyncio(handle.get_result_async()))

    async def _fail(self, goals: list[_Goal]) -> None:
        for goal in goals:
            if not (await asyncio.wait_for(goal.result, self._patience)).result.verdict.cause:
                raise Failed(f"{goal.robot} reported success")

    async def _come_to_rest(self) -> None:
        deadline = time.monotonic() + self._brake_s
        while True:
            late = time.monotonic() > deadline
            if not (moving := await self._moving()):
                return
            if late:
                raise Failed(f"{moving} was still moving after {self._brake_s:g} s")

    async def _stay_put(self) -> None:
        if moving := await self._moving():
            raise Failed(f"{moving} moved")

    async def _moving(self) -> str:
        """The name of a robot that moves over the next while, or an empty string."""
        before = self._world.robots
        await self._expect(lambda robot: robot.seen_at >= before[robot.name].seen_at + WATCH_S, "stopped reporting")
        return next((name for name in self._steps if not _shift(before[name], self._world.robots[name]) < AT_REST), "")

    async def _expect(self, condition: Callable[[Robot], bool], complaint: str) -> None:
        def culprits() -> list[str]:
            return [name for name in self._steps if not condition(self._world.robots[name])]

        if not await until(lambda: not culprits(), self._patience):
            raise Failed(f"{culprits()[0]} {complaint}")

    def _observe(self, text: str) -> None:
        self._world = fuse(self._world, replace(from_json(Observation, text), scene_id=""))

    def _beat(self) -> None:
        if self._beating and self._clients:
            self._lease.publish(Lease(tokens=self._tokens, stop_count=self._stop.count))


def _cancel(goals: list[_Goal]) -> None:
    for goal in goals:
        goal.handle.cancel_goal_async()


def _shift(before: Robot, after: Robot) -> float:
    """The largest change of its place, its heading or a hand's place."""
    hands = [math.dist(arm.position, after.arms[side].position) for side, arm in before.arms.items()]
    turn = abs(planar.wrap(after.yaw - before.yaw))
    return max(math.dist(before.position, after.position), turn, *hands)
