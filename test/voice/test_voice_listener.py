"""Live listening, with the real gate, spotter and Whisper on synthetic speech."""

import numpy as np
import pytest

from sayso_kinematics.resources import share_dir
from sayso_tools.bench import sounds
from sayso_tools.bench.voice import word_errors
from sayso_voice.attention import Kind
from sayso_voice.audio import read_audio, silence
from sayso_voice.files import shared_recognizer
from sayso_voice.gate import FRAME
from sayso_voice.listener import Listener, OwnVoice
from sayso_voice.settings import voice_settings
from sayso_voice.speaker import Speaker
from sayso_voice.spotter import Spotter
from sayso_voice.synthesis import synthesise

COMMAND = sounds.trimmed(read_audio(share_dir() / "resource/audio/put_all_the_cubes_on_the_plate.flac", 10))
SENTENCE = "Put all the cubes on the plate."


def said(text):
    return sounds.at_level(sounds.trimmed(synthesise(text, "en-us", 150)), sounds.SPEECH_DB)


class Ears:
    def __init__(self, listen="wake_word"):
        self.settings, self.heard, self.jobs = voice_settings(listen=listen), [], []
        recognizer, spot = shared_recognizer(voice_settings()), Spotter(self.settings.spotter).feed
        self.listener = Listener(self.settings, recognizer, spot, self.heard.append, self.jobs.append)
        self.listener.expect(["red_cube", "plate"])

    def hear(self, *parts, recognise=True):
        """Each part is audio, or the length of a pause."""
        for part in parts:
            self.listener.feed(silence(part) if isinstance(part, float) else part)
            while recognise and self.jobs:
                self.jobs.pop(0)()

    def say_aloud(self, text):
        def announce(voice):
            self.listener.own_voice = voice

        speaker = Speaker(self.settings, self.hear, announce, lambda: False)
        speaker.say(text)
        speaker.speak_next()

    @property
    def acted_on(self):
        return [(heard.kind, heard.text) for heard in self.heard if heard.kind is not Kind.DRAFT]


def test_a_command_needs_the_wake_word():
    ears = Ears()
    ears.hear(0.5, COMMAND, 1.0)
    assert ears.heard == []
    ears.hear(said("Say so,"), 0.1, COMMAND, 0.5)
    assert ears.heard
    assert ears.acted_on == []
    ears.hear(0.5)
    assert [(kind, word_errors(SENTENCE, text)) for kind, text in ears.acted_on] == [(Kind.COMMAND, 0)]


def test_push_to_talk_takes_all_that_is_said_while_the_button_is_down():
    ears = Ears("push_to_talk")
    ears.hear(0.5, said("Say so, go home"), 1.0)
    ears.listener.button_down = True
    ears.hear(0.2, COMMAND, 2.0)
    assert ears.acted_on == []
    ears.listener.button_down = False
    ears.hear(0.1)
    assert ears.acted_on == [(Kind.COMMAND, SENTENCE)]


def test_stop_is_spotted_over_another_voice_while_whisper_is_busy_and_voids_its_work():
    ears = Ears("always")
    ears.hear(0.5, COMMAND, 1.0, recognise=False)
    call = sounds.over(sounds.padded(said("Stop!"), 0.5, 0.4), COMMAND, 10, np.random.default_rng(0))
    ears.hear(call, recognise=False)
    assert ears.acted_on == [(Kind.STOP, "")]
    ears.hear(1.0)
    assert ears.acted_on == [(Kind.STOP, "")]


@pytest.mark.parametrize(("text", "stops"), [("Please stop that", 1), ("Put all that stuff on top of the steps", 0)])
def test_the_spotter_tells_stop_from_its_rhymes_in_noise(text, stops):
    rng, spotter = np.random.default_rng(0), Spotter(voice_settings().spotter)
    audio = sounds.over(sounds.padded(said(text), 0.5, 0.5), sounds.noise(3.0, rng), 15, rng)
    assert sum(spotter.feed(audio[start : start + FRAME], True) for start in range(0, len(audio), FRAME)) == stops


def test_its_own_voice_starts_confirms_and_stops_nothing_but_an_answer_straight_after_is_heard():
    ears = Ears()
    ears.listener.question(True)
    ears.say_aloud("Stop. Sayso, go home. Yes.")
    ears.hear(0.4)
    assert ears.heard == []
    ears.hear(COMMAND, 1.0)
    assert ears.acted_on == [(Kind.ANSWER, SENTENCE)]


def test_stop_is_heard_while_it_speaks():
    ears = Ears()
    ears.listener.own_voice = OwnVoice.SPEAKING
    ears.hear(sounds.over(sounds.padded(said("Stop!"), 0.5, 0.5), said("I am moving"), 10, np.random.default_rng(0)))
    assert ears.acted_on == [(Kind.STOP, "")]


def test_an_answer_comes_too_late_once_its_window_has_closed():
    ears = Ears()
    ears.listener.question(True)
    ears.hear(ears.settings.hearing.answer_window_s + 1, COMMAND, 1.0)
    assert ears.heard == []


def test_neither_half_of_a_sentence_is_obeyed_when_sound_is_lost_in_the_middle():
    ears = Ears("always")
    ears.hear(0.5, COMMAND)
    ears.listener.interrupt()
    ears.hear(said("except the red one"), 1.0)
    assert ears.acted_on == []
    ears.hear(COMMAND, 1.0)
    assert ears.acted_on == [(Kind.COMMAND, SENTENCE)]
