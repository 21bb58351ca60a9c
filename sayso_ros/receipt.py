"""Notices when no planner takes a sentence that was published. Such a sentence perishes, so it can't run later."""

import asyncio
import time
from collections.abc import Callable

from rclpy.node import Node

from sayso_core.reports import Pulse
from sayso_ros import topics

UNTAKEN = "The planner isn't answering, so I haven't acted on that."


class Receipts:
    def __init__(self, node: Node, complain: Callable[[str], None]) -> None:
        self._complain, self._last_taken = complain, -float("inf")
        topics.PULSE.read_json(node, Pulse, self._receive)

    def expect(self) -> None:
        """Call this on publishing a command."""
        asyncio.get_running_loop().call_later(topics.PULSE_PATIENCE_S, self._judge, time.monotonic())

    def _judge(self, published: float) -> None:
        if self._last_taken < published:
            self._complain(UNTAKEN)

    def _receive(self, pulse: Pulse) -> None:
        if pulse.commands:
            self._last_taken = time.monotonic()
