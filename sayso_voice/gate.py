"""The voice-activity gate: cuts a stream of audio into phrases, and tells when an utterance is over.

Whisper hears a plausible command in plain noise, so it is only ever given what Silero takes for speech. But
Silero is vague about where speech ends, and in noise misses faint syllables. So its pause must be a long one, and a
shorter pause counts only where the sound level shows that it really is silent.
"""

from collections import deque
from dataclasses import dataclass
from statistics import median

import numpy as np
from faster_whisper.vad import get_vad_model

from sayso_voice.audio import RATE_HZ, Audio, join, level_db, silence
from sayso_voice.settings import GateSettings

FRAME = 512  # samples; Silero's step
FRAME_S = FRAME / RATE_HZ
CONTEXT = 64  # samples of the frame before, which Silero also wants
LEVEL_FRAMES = 100  # the level of speech is that of its latest frames


@dataclass(frozen=True)
class Phrase:
    """Speech up to a short pause. Times are seconds into the stream."""

    audio: Audio
    start_s: float
    end_s: float


@dataclass(frozen=True)
class End:
    """The pause after the last phrase has grown long enough to end the utterance."""


class Silero:
    """The probability that each successive frame is speech."""

    def __init__(self) -> None:
        self._session = get_vad_model().session
        self._context = np.zeros(CONTEXT, np.float32)
        self._h = self._c = np.zeros((1, 1, 128), np.float32)

    def __call__(self, frame: Audio) -> float:
        inputs = {"input": np.concatenate([self._context, frame])[None], "h": self._h, "c": self._c}
        probability, self._h, self._c = self._session.run(None, inputs)
        self._context = frame[-CONTEXT:]
        return float(probability.item())


class Gate:
    """Feed it audio in blocks of any length."""

    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._probability = Silero()
        self._unframed = silence(0)
        self._lead_in: deque[Audio] = deque(maxlen=round(settings.lead_in_s / FRAME_S))
        self._phrase: list[Audio] = []
        self._speech_db: deque[float] = deque(maxlen=LEVEL_FRAMES)
        self._start_s = self._last_speech_s = self._last_sound_s = self._speech_s = 0.0
        self._awaiting_end = False
        self.now_s = 0.0

    @property
    def in_phrase(self) -> bool:
        return bool(self._phrase)

    @property
    def in_utterance(self) -> bool:
        return self.in_phrase or self._awaiting_end

    def feed(self, block: Audio) -> list[Phrase | End]:
        audio = np.concatenate([self._unframed, block])
        whole = len(audio) - len(audio) % FRAME
        self._unframed = audio[whole:]
        return [event for frame in audio[:whole].reshape(-1, FRAME) for event in self._step(frame)]

    def finish(self) -> list[Phrase | End]:
        """End the utterance now, as when a file ends or the talk button is released."""
        events: list[Phrase | End] = [*self._close_phrase()]
        self._speech_db.clear()
        if self._awaiting_end:
            self._awaiting_end = False
            events.append(End())
        return events

    def await_end(self) -> None:
        """Take it that someone was speaking just now, so that an End follows the next full pause."""
        self._awaiting_end, self._last_speech_s = True, self.now_s

    def _step(self, frame: Audio) -> list[Phrase | End]:
        settings = self._settings
        self.now_s += FRAME_S
        threshold = settings.hold_probability if self.in_utterance else settings.start_probability
        if self._probability(frame) >= threshold:
            self._note_speech()
            self._speech_db.append(level_db(frame))
        if not self._speech_db or level_db(frame) > median(self._speech_db) - settings.silence_db:
            self._last_sound_s = self.now_s
        (self._phrase if self._speech_s else self._lead_in).append(frame)

        pause_s = self.now_s - self._last_speech_s + FRAME_S / 2  # rounds to the nearest frame
        if self._phrase and (pause_s >= settings.draft_pause_s or self.now_s - self._start_s >= settings.max_phrase_s):
            return [*self._close_phrase()]
        silence_s = self.now_s - self._last_sound_s + FRAME_S / 2
        is_silent = not self._phrase and silence_s >= settings.end_silence_s
        return self.finish() if is_silent or pause_s >= settings.end_pause_s else []

    def _note_speech(self) -> None:
        if not self._phrase:
            self._start_s = self.now_s - FRAME_S
            self._phrase = list(self._lead_in)
            self._lead_in.clear()
        self._speech_s += FRAME_S
        self._last_speech_s = self.now_s

    def _close_phrase(self) -> list[Phrase]:
        frames, speech_s = self._phrase, self._speech_s
        self._phrase, self._speech_s = [], 0.0
        if speech_s < self._settings.min_speech_s:
            self._lead_in.extend(frames)
            return []
        self._awaiting_end = True
        return [Phrase(join(frames), self._start_s, self._last_speech_s)]


def phrases_in(audio: Audio, settings: GateSettings) -> list[Phrase]:
    """Every phrase of a whole recording."""
    gate = Gate(settings)
    events = gate.feed(join([audio, silence(settings.draft_pause_s)])) + gate.finish()
    return [event for event in events if isinstance(event, Phrase)]
