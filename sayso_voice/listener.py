"""Live listening: from a stream of audio to drafts, commands, answers and stops.

Everything that must keep up with the microphone happens in `feed`. Recognition is handed to `defer`, so that the stop
word is still spotted while Whisper is busy.
"""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

import numpy as np

from sayso_voice.attention import Attention, Heard, Kind, Leave, Recognizing
from sayso_voice.audio import Audio
from sayso_voice.gate import FRAME, End, Gate, Phrase
from sayso_voice.settings import VoiceSettings

Spot = Callable[[Audio, bool], bool]
"""Takes each block, and whether the gate hears speech in it. True when "stop" has just been said."""


class OwnVoice(Enum):
    SILENT = auto()
    SPEAKING = auto()
    SAYING_STOP = auto()


class Listener:
    """`feed` and `interrupt` belong to one thread; the rest may be used from any. By default `defer` runs at once."""

    def __init__(
        self,
        settings: VoiceSettings,
        recognizer: Recognizing,
        spot: Spot | None,
        emit: Callable[[Heard], None],
        defer: Callable[[Callable[[], None]], object] = lambda job: job(),
    ) -> None:
        self._settings, self._spot, self._emit, self._defer = settings, spot, emit, defer
        self._gate = Gate(settings.gate)
        self._attention = Attention(settings, recognizer, emit)
        self.own_voice = OwnVoice.SILENT
        self.button_down = False
        self._button_was_down = False
        self._echo_until_s = self._deaf_until_s = -math.inf
        self._newest: Phrase | None = None

    @property
    def now_s(self) -> float:
        """How much audio has been fed."""
        return self._gate.now_s

    @property
    def someone_is_speaking(self) -> bool:
        return self._gate.in_utterance or self.button_down

    def expect(self, names: Sequence[str]) -> None:
        self._attention.names = names

    def question(self, is_open: bool) -> None:
        self._attention.answers.asked_s = self.now_s if is_open else None

    def stopped(self) -> None:
        """There has been a stop, spoken or not."""
        self._attention.stopped_s = self.now_s

    def interrupt(self) -> None:
        """Audio was lost, so what was being said is incomplete."""
        self._gate.finish()
        self._defer(self._attention.drop)
        self._gate.await_end()

    def feed(self, audio: Audio) -> None:
        for start in range(0, len(audio), FRAME):
            self._step(audio[start : start + FRAME])

    def _step(self, block: Audio) -> None:
        self._follow_button()
        self._follow_own_voice()
        if self.now_s < self._deaf_until_s:
            block = np.zeros_like(block)
        was_echoing = self.now_s < self._echo_until_s
        events = self._gate.feed(block)
        if self._spot and self._spot(block, self._gate.in_utterance):
            self.stopped()
            self._emit(Heard(Kind.STOP))
        if was_echoing and self.now_s >= self._echo_until_s and not self._gate.in_phrase:
            events += self._gate.finish()  # so that a prompt answer starts an utterance of its own
        self._hand_on(events)

    def _follow_button(self) -> None:
        if (down := self.button_down) != self._button_was_down:
            self._hand_on(self._gate.finish())
            self._defer(self._attention.end)
            self._button_was_down = down

    def _follow_own_voice(self) -> None:
        until_s = self.now_s + self._settings.hearing.echo_s
        if self.own_voice is not OwnVoice.SILENT:
            if self.now_s >= self._echo_until_s:
                self._defer(self._attention.drop)  # whoever was talking can't be heard to the end
            self._echo_until_s = until_s
        if self.own_voice is OwnVoice.SAYING_STOP:
            self._deaf_until_s = until_s

    def _hand_on(self, events: list[Phrase | End]) -> None:
        for event in events:
            if isinstance(event, Phrase):
                self._newest = event
                self._defer(partial(self._recognise, event, self._leave(event)))
            elif not self._button_was_down:
                self._defer(self._attention.end)

    def _recognise(self, phrase: Phrase, leave: Leave) -> None:
        if self.now_s - phrase.end_s > self._settings.hearing.max_lag_s:
            self._attention.drop()
        else:
            self._attention.phrase(phrase, leave, more_waiting=phrase is not self._newest)

    def _leave(self, phrase: Phrase) -> Leave:
        if phrase.start_s < self._echo_until_s:
            return Leave.STOP_ONLY
        if self._button_was_down or self._settings.listen == "always":
            return Leave.COMMAND
        if self._settings.listen == "push_to_talk":
            return Leave.STOP_ONLY
        if (asked_s := self._attention.answers.asked_s) is not None:
            closes_s = max(asked_s, self._echo_until_s) + self._settings.hearing.answer_window_s
            if asked_s <= phrase.start_s <= closes_s:
                return Leave.ANSWER
        return Leave.WITH_WAKE_WORD
