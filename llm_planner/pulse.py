"""Tells the executor which commands are owed an outcome, so that it can give one if this planner is lost."""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rclpy.node import Node

from sayso_core.reports import Pulse
from sayso_core.wire import to_json
from sayso_ros import topics


class Pulser:
    def __init__(self, node: Node) -> None:
        self._publish, self._name = topics.PULSE.writer(node), uuid.uuid4().hex[:12]
        self._open: list[str] = []
        self._ended_for_us: deque[str] = deque(maxlen=100)
        self._sent = self._thawed = -float("inf")
        topics.ABANDONED.read(node, self._ended_for_us.append)

    @contextmanager
    def owing(self, command_id: str) -> Iterator[None]:
        self._notice_a_freeze()
        self._open.append(command_id)
        self._send()
        try:
            yield
        finally:
            self._open.remove(command_id)
            self._send()

    def repeat(self) -> None:
        if self._open:
            self._notice_a_freeze()
            self._send()

    def end_once(self, command_id: str, publish_outcome: Callable[[], None]) -> None:
        """Unless the executor has given the outcome. Just after a freeze, word of that may still be on its way."""

        def end() -> None:
            if command_id not in self._ended_for_us:
                publish_outcome()

        self._notice_a_freeze()
        if time.monotonic() - self._thawed < topics.PULSE_S:
            asyncio.get_running_loop().call_later(topics.PULSE_S, end)
        else:
            end()

    def _notice_a_freeze(self) -> None:
        if self._open and time.monotonic() - self._sent > topics.PULSE_PATIENCE_S:
            self._thawed = time.monotonic()

    def _send(self) -> None:
        self._sent = time.monotonic()
        self._publish(to_json(Pulse(self._name, tuple(self._open))))
