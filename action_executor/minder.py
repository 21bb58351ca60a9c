"""Gives a command its outcome when the planner can't, because it has died or frozen."""

import asyncio

from rclpy.node import Node

from sayso_core.reports import Event, Pulse
from sayso_core.wire import to_json
from sayso_ros import topics
from sayso_ros.stop import StopState

WATCH_S = 0.25
LOST = "I lost contact with the planner, so I have stopped. I can't tell whether the command was finished."


class Minder:
    def __init__(self, node: Node, stop: StopState) -> None:
        self._stop = stop
        self._speak, self._publish_event = topics.SPEECH.writer(node), topics.EVENTS.writer(node)
        self._abandon = topics.ABANDONED.writer(node)
        self._busy: dict[str, tuple[Pulse, float]] = {}
        """Each planner that has commands: its last pulse, and the seconds of silence since."""
        topics.PULSE.read_json(node, Pulse, self._receive_pulse)

    async def watch(self) -> None:
        """Silence is counted in turns of this loop, so that this process's own stall isn't held against a planner."""
        while True:
            await asyncio.sleep(WATCH_S)
            for planner, (pulse, silence) in list(self._busy.items()):
                self._busy[planner] = pulse, silence + WATCH_S
                if silence >= topics.PULSE_PATIENCE_S:
                    self._give_up(pulse)

    def _give_up(self, pulse: Pulse) -> None:
        del self._busy[pulse.planner]
        self._stop.stop()
        self._speak(LOST)
        for command in pulse.commands:
            self._abandon(command)
            self._publish_event(to_json(Event(command, "said", LOST)))
            self._publish_event(to_json(Event(command, "outcome", "failed")))

    def _receive_pulse(self, pulse: Pulse) -> None:
        self._busy.pop(pulse.planner, None)
        if pulse.commands:
            self._busy[pulse.planner] = pulse, 0.0
