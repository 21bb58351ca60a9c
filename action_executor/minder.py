"""Gives a command its outcome when the planner can't, because it has died, frozen or never started."""

import asyncio
import time

from pydantic import ValidationError
from rclpy.node import Node
from sayso.msg import Hearing

from sayso_core.reports import Event, Pulse
from sayso_core.wire import from_json, to_json
from sayso_ros import topics
from sayso_ros.stop import StopState

WATCH_S = 0.25
LOST = "I lost contact with the planner, so I have stopped. I can't tell whether the command was finished."
ABSENT = "The planner isn't answering, so I haven't acted on that."


class Minder:
    def __init__(self, node: Node, stop: StopState) -> None:
        self._stop = stop
        self._speak, self._publish_event = topics.SPEECH.writer(node), topics.EVENTS.writer(node)
        self._abandon = topics.ABANDONED.writer(node)
        self._busy: dict[str, tuple[Pulse, float]] = {}
        """Each planner that has commands: its last pulse, and the seconds of silence since."""
        self._last_busy = -float("inf")
        topics.PULSE.read(node, self._receive_pulse)
        topics.TEXT.read(node, lambda _: self._expect_a_planner())
        topics.HEARING.subscribe(node, self._receive_hearing)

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

    def _receive_pulse(self, text: str) -> None:
        try:
            pulse = from_json(Pulse, text)
        except ValidationError:
            return
        self._busy.pop(pulse.planner, None)
        if pulse.commands:
            self._busy[pulse.planner], self._last_busy = (pulse, 0.0), time.monotonic()

    def _receive_hearing(self, hearing: Hearing) -> None:
        if hearing.kind == Hearing.UNSURE:
            self._expect_a_planner()

    def _expect_a_planner(self) -> None:
        """A sentence perishes if no planner takes it. The pulse that shows one did may have overtaken it."""
        earliest = time.monotonic() - topics.PULSE_S

        def judge() -> None:
            if self._last_busy < earliest:
                self._speak(ABSENT)

        asyncio.get_running_loop().call_later(topics.PULSE_PATIENCE_S, judge)
