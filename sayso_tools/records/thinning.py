"""Chooses which worlds a record keeps, without parsing them."""

import re

WORLDS_PER_S = 10.0
BURST = 200
"""A short run at full speed is over in a second or two, and keeps every world."""
_STAMPS = re.compile(rb'"(?:seen_at|revision)":[^,}]+')
_CDR_STRING_START = 8


class Thinner:
    """Drops a world in which only the time has changed, and holds the newest back while they come too fast."""

    def __init__(self) -> None:
        self._allowance, self._time = float(BURST), 0.0
        self._held: tuple[bytes, int] | None = None
        self._kept = b""

    def offer(self, cdr: bytes, published_ns: int) -> tuple[bytes, int] | None:
        """Gives the world back if it is to be written now."""
        now = published_ns / 1e9
        self._allowance = min(self._allowance + max(now - self._time, 0.0) * WORLDS_PER_S, BURST)
        self._time, self._held = now, (cdr, published_ns)
        return self.release() if self._allowance >= 1 else None

    def release(self) -> tuple[bytes, int] | None:
        """The world that was held back, if it shows anything new."""
        held, self._held = self._held, None
        if held is None:
            return None
        content = _STAMPS.sub(b"", held[0][_CDR_STRING_START:]).partition(b"\0")[0]
        if content == self._kept:
            return None
        self._kept, self._allowance = content, max(self._allowance - 1, 0.0)
        return held
