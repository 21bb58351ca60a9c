"""Decides which speech is meant for the robot, and when it is complete.

Each phrase is recognised as soon as its short pause begins, together with the phrases before it. So when the pause has
grown long enough to end the utterance, the text is already there.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from sayso_voice.answers import Answers
from sayso_voice.audio import Audio, join, seconds
from sayso_voice.gate import Phrase
from sayso_voice.recognizer import LONE_WORD_S
from sayso_voice.settings import VoiceSettings
from sayso_voice.transcript import Transcript
from sayso_voice.words import after_wake_word, calls_for_stop, without_wake_word, words_of


class Kind(Enum):
    DRAFT = auto()
    COMMAND = auto()
    UNSURE = auto()
    ANSWER = auto()
    DOUBTED_ANSWER = auto()
    """It may be a bystander's, so it counts for nothing."""
    STOP = auto()
    TOO_LONG = auto()


class Leave(Enum):
    """What a phrase may be, given when it was said."""

    STOP_ONLY = auto()
    WITH_WAKE_WORD = auto()
    ANSWER = auto()
    COMMAND = auto()


@dataclass(frozen=True)
class Heard:
    kind: Kind
    text: str = ""
    audio: Audio | None = None
    alternatives: tuple[str, ...] = ()


class Recognizing(Protocol):
    def speech(self, audio: Audio, names: Sequence[str] = ()) -> Transcript: ...


class Attention:
    """`phrase`, `end` and `drop` are called in order from one thread. Times are seconds into the audio stream."""

    def __init__(self, settings: VoiceSettings, recognizer: Recognizing, emit: Callable[[Heard], None]) -> None:
        self._settings, self._recognizer, self._emit = settings, recognizer, emit
        self.names: Sequence[str] = ()
        self.answers = Answers(settings.hearing)
        self.stopped_s = -math.inf
        """The latest stop, from any source. It voids whatever was being said, or recognised, at the time."""
        self._phrases: list[Phrase] = []
        self._transcript: Transcript | None = None
        self._leave: Leave | None = None
        self._woken_until_s = -math.inf

    def phrase(self, phrase: Phrase, leave: Leave, more_waiting: bool = False) -> None:
        if leave is Leave.STOP_ONLY:
            self.drop()
        if self._leave is None:
            self._leave = Leave.COMMAND if self._is_woken(phrase) else leave
        addressed = bool(self._phrases) and (self._transcript is None or self._command() is not None)
        self._phrases.append(phrase)
        self._transcript = None
        if seconds(self._audio()) > self._settings.hearing.max_audio_s:
            self._emit(Heard(Kind.TOO_LONG))
            self.drop()
        elif not (addressed and more_waiting):
            self._consider(leave)

    def end(self) -> None:
        """The utterance is over."""
        if self._phrases and not self._stops():
            self._conclude()
        self._phrases, self._leave = [], None

    def drop(self) -> None:
        """Forget what has been said so far. The rest of this utterance would be half a sentence, so it needs waking."""
        self._phrases, self._leave = [], Leave.WITH_WAKE_WORD

    def _consider(self, leave: Leave) -> None:
        if self._stops() or leave is Leave.STOP_ONLY:
            self.drop()
        elif command := self._command():
            self._emit(Heard(Kind.DRAFT, command, alternatives=self._alternatives()))
        elif command is None and not self._may_be_answer() and seconds(self._audio()) > LONE_WORD_S:
            self._note_talk()
            self.drop()

    def _conclude(self) -> None:
        command, audio, heard = self._command(), self._audio(), self._heard()
        if command:
            self._woken_until_s = -math.inf
            self._emit(Heard(Kind.COMMAND if heard.sure else Kind.UNSURE, command, audio, self._alternatives()))
            self.answers.note_command(audio)
        elif command is not None and heard.text:
            self._woken_until_s = self._phrases[-1].end_s + self._settings.hearing.wake_window_s
        elif not self._may_be_answer():
            self._note_talk()
        elif heard.sure and self.answers.admit(audio, self._phrases[0].start_s, self._phrases[-1].end_s):
            self._emit(Heard(Kind.ANSWER, heard.text, audio))
        else:
            self._note_talk()
            self._emit(Heard(Kind.DOUBTED_ANSWER))

    def _note_talk(self) -> None:
        if self._heard().text:
            self.answers.note_talk(self._phrases[-1].end_s)

    def _stops(self) -> bool:
        """Whether a stop voids the phrases so far. If they call for a new one, it is raised."""
        stop = calls_for_stop(self._heard().text, self._settings.hearing, self._settings.wake_word)
        if stop and self.stopped_s < self._phrases[-1].start_s:
            self.stopped_s = self._phrases[-1].end_s
            self._emit(Heard(Kind.STOP))
        return stop or self.stopped_s >= self._phrases[0].start_s

    def _command(self) -> str | None:
        """The words meant for the robot: empty for the wake word alone, None if it wasn't addressed."""
        invited, text = self._leave is Leave.COMMAND, self._heard().text
        command = after_wake_word(text, self._settings.wake_word, anywhere=not invited)
        return text if invited and command is None else command

    def _alternatives(self) -> tuple[str, ...]:
        invited = self._leave is Leave.COMMAND
        return without_wake_word(self._heard().alternatives, self._settings.wake_word, anywhere=not invited)

    def _may_be_answer(self) -> bool:
        words = words_of(self._heard().text)
        return self._leave is Leave.ANSWER and 0 < len(words) <= self._settings.hearing.max_answer_words

    def _is_woken(self, phrase: Phrase) -> bool:
        woken_s = self._woken_until_s - self._settings.hearing.wake_window_s
        return self.stopped_s < woken_s and phrase.start_s <= self._woken_until_s

    def _heard(self) -> Transcript:
        if self._transcript is None:
            self._transcript = self._recognizer.speech(self._audio(), self.names)
        return self._transcript

    def _audio(self) -> Audio:
        return join([phrase.audio for phrase in self._phrases])
