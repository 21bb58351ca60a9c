"""The latest /world, for nodes that read it."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from rclpy.node import Node

from sayso_core.wire import from_json
from sayso_core.world import World
from sayso_ros.topics import WORLD, Topic

STALE_AFTER_S = 3.0
"""Sources report at least twice a second, so a world this old means that one has died."""


class WorldFeed:
    """Keeps the newest message, and parses it only when it is read."""

    def __init__(self, node: Node, topic: Topic = WORLD) -> None:
        self._text = ""
        self._world: World | None = World()
        self._arrived = -float("inf")
        self._news = asyncio.Event()
        topic.read(node, self._receive)

    @property
    def world(self) -> World:
        """Empty until the first message."""
        if self._world is None:
            self._world = from_json(World, self._text)
        return self._world

    @property
    def age(self) -> float:
        """Seconds since the last message."""
        return time.monotonic() - self._arrived

    @property
    def fresh(self) -> bool:
        """Whether it is still being published, and any tracker of objects keeps up with the robots."""
        if self.age > STALE_AFTER_S:
            return False
        world = self.world
        newest = max((robot.seen_at for robot in world.robots.values()), default=0.0)
        return not (world.complete and 0 <= world.seen_at < newest - STALE_AFTER_S)

    async def wait(self, condition: Callable[[World], object], seconds: float) -> bool:
        """Wait for a world that meets a condition. Says whether it came in time."""
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._wait(condition), seconds)
        return bool(condition(self.world))

    async def _wait(self, condition: Callable[[World], object]) -> None:
        while not condition(self.world):
            self._news.clear()
            await self._news.wait()

    def _receive(self, text: str) -> None:
        self._text, self._world, self._arrived = text, None, time.monotonic()
        self._news.set()
