"""Stop is a state: a count that only rises, and that any node can raise without asking another."""

import time
from collections.abc import Callable
from dataclasses import replace

from rclpy.node import Node

from sayso_ros.topics import AHEAD, STOP_COUNT

OVERTAKEN_S = 0.002
"""The clock passes a stop's count this long after it. A command that is stamped sooner may seem older than the stop."""
READER_DEPTH = 100
"""Every node writes, so with a short queue one node's late echo of an old count could push out a new one."""


class StopState:
    """The highest stop count that this node knows of.

    Every node latches that count, so it outlives the node that raised it. A stop raises it to the wall clock's
    milliseconds at least, so that a node which has only just appeared, and has heard no count yet, still outbids it.
    That is the clock which is furthest ahead: a stop from a slow one would seem older than a command still on its way.
    """

    def __init__(self, node: Node, on_stop: Callable[[], None] = lambda: None) -> None:
        self.count = self._ahead = 0
        self._on_stop = on_stop
        self._publish = STOP_COUNT.writer(node)
        replace(STOP_COUNT, depth=READER_DEPTH).read(node, self.adopt)
        AHEAD.read(node, self._note_clock)

    @property
    def now(self) -> int:
        """A count that every stop so far is within, and that any later one will pass."""
        return max(self.count, self._ahead, time.time_ns() // 1_000_000 - 1)

    def stop(self) -> None:
        """Stop every robot."""
        self.adopt(self.now + 1)

    def disown(self) -> None:
        """The same, for a node that has given up on its own plan and needn't be told."""
        self.count = self.now + 1
        self._publish(self.count)

    def adopt(self, count: int) -> None:
        if count > self.count:
            self.count = count
            self._publish(count)
            self._on_stop()

    def _note_clock(self, milliseconds: int) -> None:
        self._ahead = max(self._ahead, milliseconds)
