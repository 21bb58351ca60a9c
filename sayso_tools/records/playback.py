"""A record as a series of frames, with the panel as it stood at each."""

import re
from typing import NamedTuple

from sayso_tools.monitor.panel import Panel
from sayso_tools.records.reading import Record

MAX_GAP_S = 1.0
"""Idle time is cut down to this."""
_SEEN_AT = re.compile(r'"seen_at":([-+.\de]+)')
"""The first in a world is a robot's."""


class Frame(NamedTuple):
    clock: float
    """Seconds into the playback."""
    messages: int
    """How many of the record's messages have come by then."""


class Playback:
    """Motion plays at its own pace, by the robots' clock, however fast the simulator ran."""

    def __init__(self, record: Record) -> None:
        self.record, self.frames = record, _frames(record)
        self._panel, self._taken = Panel(), 0

    def panel_at(self, frame: int) -> Panel:
        """The panel is valid until the next call."""
        count = self.frames[frame].messages
        if count < self._taken:
            self._panel, self._taken = Panel(), 0
        for time, topic, value in self.record.messages[self._taken : count]:
            self._panel.take(topic, value, time)
        self._taken = count
        return self._panel

    def seconds_at(self, frame: int) -> float:
        """By the wall clock, from the start of the run."""
        count = self.frames[frame].messages
        return max(self.record.messages[count - 1].time - self.record.started, 0.0) if count else 0.0


def _frames(record: Record) -> list[Frame]:
    """One for each world and each of the planner's events, and one for the end."""
    frames, clock = [], 0.0
    last_wall, last_seen = record.messages[0].time if record.messages else 0.0, None
    for count, (time, topic, value) in enumerate(record.messages, 1):
        if topic not in ("world", "planner/events"):
            continue
        gap, last_wall = time - last_wall, time
        if topic == "world" and (found := _SEEN_AT.search(value)):
            seen = float(found[1])
            gap, last_seen = max(gap, 0.0 if last_seen is None else seen - last_seen), seen
        clock += min(gap, MAX_GAP_S)
        frames.append(Frame(clock, count))
    return [*frames, Frame(clock, len(record.messages))]
