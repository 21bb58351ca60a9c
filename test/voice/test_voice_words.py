import random

import pytest

from sayso_core.errors import BadInput
from sayso_voice.decoding import repeats_itself
from sayso_voice.listener import OwnVoice
from sayso_voice.settings import voice_settings
from sayso_voice.speaker import split_at_stops
from sayso_voice.words import after_wake_word, calls_for_stop, words_of

SETTINGS = voice_settings()


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Sayso, go home.", "go home."),
        ("Say so, go home.", "go home."),
        ("Hey, Say-so! Go home.", "Go home."),
        ("Saso go home", "go home"),
        ("Sayso, a cube, please", "a cube, please"),
        ("Nice day. Sayso, go home.", "go home."),
        ("Sayso.", ""),
        ("If you say so, go home.", None),
        ("Say something.", None),
        ("Say sorry to him.", None),
        ("Says who?", None),
        ("Say no, then.", None),
        ("So go home.", None),
        ("", None),
    ],
)
def test_the_wake_word_must_open_a_sentence(text, command):
    assert after_wake_word(text, "Sayso") == command


def test_an_invited_command_keeps_what_comes_before_a_later_wake_word():
    assert after_wake_word("Pick it up. Sayso, be careful.", "Sayso", anywhere=False) is None


@pytest.mark.parametrize(
    "text", ["Stop!", "No, no, stop it.", "Sayso, halt.", "Whoa, wait!", "Don\u2019t move.", "Put it down. Hold on!"]
)
def test_a_call_to_stop_is_one(text):
    assert calls_for_stop(text, SETTINGS.hearing, "Sayso")


@pytest.mark.parametrize(
    "text", ["Wait until the door opens.", "Hold the cup.", "No.", "Okay.", "Put it in the freezer.", "Stopped.", ""]
)
def test_other_sentences_are_not(text):
    assert not calls_for_stop(text, SETTINGS.hearing, "Sayso")


def test_a_looping_transcript_is_told_from_a_list():
    assert repeats_itself("Put it on the plate. Put it on the plate. Put it on the plate.")
    assert not repeats_itself("Put the red cube on the plate and put the blue cube on the plate.")
    assert not repeats_itself("Yes.")


def test_sayso_is_deaf_only_for_its_own_stop_words():
    assert split_at_stops("I have stopped, and I hold the cube.", SETTINGS) == [
        ("I have ", OwnVoice.SPEAKING),
        ("stopped, ", OwnVoice.SAYING_STOP),
        ("and I hold the cube.", OwnVoice.SPEAKING),
    ]


def test_any_text_is_read_without_error_and_spoken_without_loss():
    rng = random.Random(0)
    bits = ["stop", "Sayso", "say so", "hey", "wait", ".", ",", "!", " ", " ", "_", "é", "停", "(", "\\", "'", "\n"]
    for _ in range(500):
        text = "".join(rng.choices(bits, k=rng.randrange(12)))
        command = after_wake_word(text, "Sayso")
        assert command is None or text.endswith(command)
        calls_for_stop(text, SETTINGS.hearing, "Sayso")
        assert "".join(words_of(" ".join(part for part, _ in split_at_stops(text, SETTINGS)))) == "".join(
            words_of(text)
        )


@pytest.mark.parametrize(("name", "value"), [("listen", "never"), ("whisper_size", "../x"), ("wake_word", "!")])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(BadInput, match=name):
        voice_settings(**{name: value})
