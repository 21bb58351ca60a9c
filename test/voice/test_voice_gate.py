"""Where an utterance ends, and whose voice it is, on synthetic speech."""

from functools import cache

import numpy as np
import pytest

from sayso_kinematics.resources import share_dir
from sayso_tools.bench import sounds
from sayso_voice.audio import RATE_HZ, join, read_audio, silence
from sayso_voice.gate import End, Gate
from sayso_voice.likeness import Voice
from sayso_voice.settings import voice_settings
from sayso_voice.synthesis import synthesise

RECORDING = share_dir() / "resource/audio/put_all_the_cubes_on_the_plate.flac"
VOICES = ["recorded", "en-us", "en+f3", "en-gb-scotland+m3"]


@cache
def said(text, voice):
    audio = read_audio(RECORDING, 10) if voice == "recorded" else synthesise(text, voice, 160)
    return sounds.at_level(sounds.trimmed(audio), sounds.SPEECH_DB)


def ends(parts, ratio_db, rng):
    audio = sounds.over(join([silence(rng.uniform(0.3, 0.4)), *parts]), sounds.noise(3.0, rng), ratio_db, rng)
    return Gate(voice_settings().gate).feed(audio).count(End())


@pytest.mark.parametrize("ratio_db", [90, 40, 25, 10])
@pytest.mark.parametrize("voice", VOICES)
def test_a_pause_of_700_ms_is_inside_an_utterance(voice, ratio_db):
    rng = np.random.default_rng(ratio_db)
    for first, rest in [("move all the cubes", "except the red one"), ("fetch the cups", "first, though")]:
        assert ends([said(first, voice), silence(0.7), said(rest, voice), silence(1.6)], ratio_db, rng) == 1


@pytest.mark.parametrize("voice", VOICES)
def test_a_silent_pause_ends_an_utterance_sooner_than_a_noisy_one(voice):
    parts = [said("move all the cubes", voice), silence(0.88)]
    assert [ends(parts, ratio_db, np.random.default_rng(0)) for ratio_db in (60, 20)] == [1, 0]


def test_the_pitch_of_any_buzz_is_found_in_noise():
    rng = np.random.default_rng(0)
    for pitch_hz in rng.uniform(75, 350, 20):
        phase = 2 * np.pi * pitch_hz * np.arange(RATE_HZ // 3) / RATE_HZ
        buzz = sum(rng.uniform(0.5, 1) * np.sin(n * phase) / n for n in range(1, 9)).astype(np.float32)
        audio = sounds.over(sounds.at_level(buzz, sounds.SPEECH_DB), sounds.noise(1.0, rng), 15, rng)
        assert Voice.of(audio).pitch_hz == pytest.approx(pitch_hz, rel=0.03)


def test_a_yes_is_like_the_command_of_the_same_voice_only():
    command, settings = Voice.of(said("move all the cubes", "en-us")), voice_settings().hearing
    assert [Voice.of(said("Yes.", voice)).is_like(command, settings) for voice in ("en-us", "en+f3")] == [True, False]
