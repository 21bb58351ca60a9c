"""Tells a reply to Sayso's question from other people's talk, when neither has the wake word.

A bystander's "yes" sounds like any other. What gives it away is the conversation around it, or another voice.
"""

import math

from sayso_voice.audio import Audio
from sayso_voice.likeness import Voice
from sayso_voice.settings import HearingSettings


class Answers:
    """Times are seconds into the audio stream."""

    def __init__(self, settings: HearingSettings) -> None:
        self._settings = settings
        self.asked_s: float | None = None
        """When the open question was asked."""
        self._commander: Voice | None = None
        self._talk_s = self._reply_s = -math.inf

    def note_command(self, speech: Audio) -> None:
        self._commander = Voice.of(speech)

    def note_talk(self, end_s: float) -> None:
        """Someone said something that wasn't meant for the robot."""
        self._talk_s = end_s

    def admit(self, speech: Audio, start_s: float, end_s: float) -> bool:
        """A question takes one reply: if that didn't answer it, it was talk."""
        settings = self._settings
        admitted = (
            self.asked_s is not None
            and self._reply_s <= self.asked_s
            and start_s - self._talk_s >= settings.answer_after_talk_s
            and (self._commander is None or Voice.of(speech).is_like(self._commander, settings))
        )
        if admitted:
            self._reply_s = end_s
        return admitted
