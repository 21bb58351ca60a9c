"""Puts a camera's messages together into frames, and keeps those that are worth looking at."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sayso_ros.images import COLOR, DEPTH, INFO, POSE, stamp_of

BACKLOG = 30
TOGETHER_S = 0.04
"""Messages whose stamps are this close belong to one frame."""
STREAMING_S = 0.25
"""A frame that follows this soon takes the place of the last, unless that one ended a look."""
UNMOVED = 0.002


@dataclass(frozen=True)
class _Shot:
    source: str
    stamp: float
    messages: dict[str, Any]
    still: bool

    @property
    def pose(self) -> tuple[float, ...]:
        return _numbers(self.messages[POSE])


class Inbox:
    """A camera may stream, or send one frame for each look. Either way the last frame of every look is kept."""

    def __init__(self) -> None:
        self._loose: dict[tuple[str, str], deque[Any]] = defaultdict(lambda: deque(maxlen=BACKLOG))
        self._latest: dict[str, _Shot] = {}
        self.waiting: deque[_Shot] = deque(maxlen=BACKLOG)

    def put(self, source: str, part: str, message: Any) -> None:
        self._loose[source, part].append(message)
        for depth in list(self._loose[source, DEPTH]):
            stamp = stamp_of(depth)
            color, pose = (self._nearest(source, each, stamp) for each in (COLOR, POSE))
            if color and pose and (infos := self._loose[source, INFO]):
                for used in (self._loose[source, DEPTH], self._loose[source, COLOR]):
                    while used and stamp_of(used[0]) <= max(stamp, stamp_of(color)):
                        used.popleft()
                self._file(source, stamp, {COLOR: color, DEPTH: depth, INFO: infos[-1], POSE: pose})

    def has_all(self, sources: Sequence[str]) -> bool:
        """Whether each camera has caught up with the oldest frame that waits."""
        oldest = self.waiting[0].stamp - TOGETHER_S
        return all(source in self._latest and self._latest[source].stamp >= oldest for source in sources)

    def take(self, sources: Sequence[str]) -> list[dict[str, Any]]:
        """The messages of the oldest instant, in the order of the cameras."""
        oldest = min(shot.stamp for shot in self.waiting)
        taken = {shot.source: shot.messages for shot in self.waiting if shot.stamp - oldest <= TOGETHER_S}
        self.waiting = deque((shot for shot in self.waiting if shot.stamp - oldest > TOGETHER_S), BACKLOG)
        return [taken[source] for source in sources if source in taken]

    def _nearest(self, source: str, part: str, stamp: float) -> Any:
        close = [each for each in reversed(self._loose[source, part]) if abs(stamp_of(each) - stamp) <= TOGETHER_S]
        return min(close, key=lambda each: abs(stamp_of(each) - stamp), default=None)

    def _file(self, source: str, stamp: float, messages: dict[str, Any]) -> None:
        last = self._latest.get(source)
        still = last is not None and math.dist(last.pose, _numbers(messages[POSE])) < UNMOVED
        if last and still and stamp == last.stamp:
            return
        if last and (still or (stamp - last.stamp < STREAMING_S and not last.still)):
            self.waiting = deque((shot for shot in self.waiting if shot is not last), BACKLOG)
        self._latest[source] = _Shot(source, stamp, messages, still)
        self.waiting.append(self._latest[source])


def _numbers(message: Any) -> tuple[float, ...]:
    at, turn = message.pose.position, message.pose.orientation
    return at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z
