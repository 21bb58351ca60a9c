"""Says answers aloud, one after another, and keeps the listener from taking them for a person's words."""

import re
import textwrap
import time
from collections import deque
from collections.abc import Callable
from threading import Semaphore

from sayso_voice.audio import Audio
from sayso_voice.listener import OwnVoice
from sayso_voice.settings import VoiceSettings
from sayso_voice.synthesis import synthesise
from sayso_voice.words import calls_for_stop

POLL_S = 0.05


class Speaker:
    """`say` may be called from any thread; one thread calls `speak_next` over and over."""

    def __init__(
        self,
        settings: VoiceSettings,
        play: Callable[[Audio], None],
        announce: Callable[[OwnVoice], None],
        someone_is_speaking: Callable[[], bool],
    ) -> None:
        self._settings, self._play = settings, play
        self._announce, self._someone_is_speaking = announce, someone_is_speaking
        self._waiting: deque[str] = deque(maxlen=settings.speech.max_queued)
        self._arrivals = Semaphore(0)

    def say(self, text: str) -> None:
        limit = self._settings.speech.max_characters
        self._waiting.append(textwrap.shorten(text[: 2 * limit], limit, placeholder=""))
        self._arrivals.release()

    def speak_next(self) -> None:
        """Wait for something to say, and say it. Raises SaysoError if it can't be said aloud."""
        self._arrivals.acquire()
        if not self._waiting:
            return
        settings = self._settings
        parts = [
            (synthesise(text, settings.language, settings.speech.words_per_minute), voice)
            for text, voice in split_at_stops(self._waiting.popleft(), settings)
        ]
        deadline = time.monotonic() + settings.speech.max_hold_s
        while self._someone_is_speaking() and time.monotonic() < deadline:
            time.sleep(POLL_S)
        try:
            for audio, voice in parts:
                self._announce(voice)
                self._play(audio)
        finally:
            self._announce(OwnVoice.SILENT)


def split_at_stops(text: str, settings: VoiceSettings) -> list[tuple[str, OwnVoice]]:
    """Set apart the words with which Sayso would stop itself, so that it is deaf for no longer than they last."""
    parts: list[tuple[str, OwnVoice]] = []
    for piece in re.split(r"(?i)(\w*stop\w*\W*)|(?<=[.!?,:;])(?=\s)", text):
        if piece and re.search(r"\w", piece):
            stop = "stop" in piece.casefold() or calls_for_stop(piece, settings.hearing, settings.wake_word)
            voice = OwnVoice.SAYING_STOP if stop else OwnVoice.SPEAKING
            before = parts.pop()[0] if parts and parts[-1][1] is voice else ""
            parts.append((before + piece, voice))
    return parts
