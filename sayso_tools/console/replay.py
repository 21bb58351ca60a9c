"""The console on a run record. It has no ROS in it, so it can never move a robot."""

import bisect
import time
from typing import Any

from sayso_tools.console.server import Order
from sayso_tools.console.views import Views
from sayso_tools.records.playback import Playback
from sayso_tools.records.reading import Record


class ReplayViewer:
    """Opens at the end of the run, which is where a failure shows."""

    def __init__(self, record: Record) -> None:
        self._playback, self._views = Playback(record), Views()
        self._frame = self._last = len(self._playback.frames) - 1
        self._zero: float | None = None
        """While playing, the monotonic time at which the playback's clock read zero."""

    def obey(self, order: Order) -> None:
        if order.do == "seek":
            self._frame, self._zero = min(order.frame, self._last), None
        elif order.do == "pause":
            self._zero = None
        elif order.do == "play":
            self._frame = 0 if self._frame == self._last else self._frame
            self._zero = time.monotonic() - self._playback.frames[self._frame].clock

    async def view(self) -> dict[str, Any]:
        playback = self._playback
        if self._zero is not None:
            reached = bisect.bisect(playback.frames, time.monotonic() - self._zero, key=lambda frame: frame.clock)
            self._frame = max(reached - 1, 0)
            self._zero = None if self._frame == self._last else self._zero
        panel = playback.panel_at(self._frame)
        position = {
            "name": playback.record.path.stem,
            "frame": self._frame,
            "last": self._last,
            "seconds": playback.seconds_at(self._frame),
            "playing": self._zero is not None,
        }
        return {"replay": position, **await self._views.view(panel, panel.health())}

    def close(self) -> None:
        """It holds nothing open."""
