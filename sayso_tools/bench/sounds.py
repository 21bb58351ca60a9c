"""Synthetic sound for the hearing benchmarks: voices, noise, music and rooms. Speech is cached once made.

The voices are Piper's (`pip install piper-tts`; it is GPL, so only benchmarks use it).
"""

import hashlib
import json
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

from sayso_core.downloads import download
from sayso_core.errors import SaysoError
from sayso_core.storage import cache_dir
from sayso_voice.audio import RATE_HZ, Audio, join, level_db, read_audio, resample, silence, write_flac

VOICES = {
    "ljspeech": "en_US/ljspeech/medium",
    "john": "en_US/john/medium",
    "norman": "en_US/norman/medium",
    "kristin": "en_US/kristin/medium",
    "bryce": "en_US/bryce/medium",
    "cori": "en_GB/cori/high",
}
SPOTTER_TRAINING_VOICES = ("ljspeech", "john", "norman")
SPEECH_DB = -26.0  # an ordinary recording level
AUDIBLE_DB = -30.0  # relative to the loudest 10 ms: speech starts and ends where it crosses this
STEP = RATE_HZ // 100
LONGEST_S = 600.0


def speech(text: str, voice: str, take: int = 0) -> Audio:
    """`text` at SPEECH_DB, from its first audible sound to its last. Each `take` is spoken a little differently."""
    key = hashlib.sha256(f"{voice} {take} {text}".encode()).hexdigest()[:24]
    path = cache_dir() / "speech-v1" / f"{key}.flac"
    if not path.is_file():
        piper = _piper(voice)
        spoken = join([chunk.audio_float_array for chunk in piper.synthesize(text)])
        write_flac(path, at_level(trimmed(resample(spoken, piper.config.sample_rate)), SPEECH_DB))
    return read_audio(path, LONGEST_S)


def trimmed(audio: Audio) -> Audio:
    power = np.square(audio[: len(audio) // STEP * STEP]).reshape(-1, STEP).mean(axis=1)
    audible = np.flatnonzero(power >= power.max() * 10 ** (AUDIBLE_DB / 10))
    return audio[audible[0] * STEP : (audible[-1] + 1) * STEP]


def at_level(audio: Audio, db: float) -> Audio:
    return audio * np.float32(10 ** ((db - level_db(audio)) / 20))


def over(audio: Audio, background: Audio, ratio_db: float, rng: Generator) -> Audio:
    """`audio` over a random stretch of `background` that is `ratio_db` quieter than speech."""
    stretch = background.take(rng.integers(len(background)) + np.arange(len(audio)), mode="wrap")
    return audio + at_level(stretch, SPEECH_DB - ratio_db)


def padded(audio: Audio, before_s: float, after_s: float) -> Audio:
    return join([silence(before_s), audio, silence(after_s)])


def noise(duration_s: float, rng: Generator) -> Audio:
    """A machine room: hiss of a random colour, a motor's hum, and clatter."""
    time_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    spectrum = np.fft.rfft(rng.standard_normal(len(time_s)))
    spectrum /= np.maximum(np.fft.rfftfreq(len(time_s), 1 / RATE_HZ), 100) ** rng.uniform(0.2, 0.8)
    sound = np.fft.irfft(spectrum, len(time_s))
    sound /= sound.std()
    motor_hz = rng.uniform(50, 400)
    for harmonic in range(1, 5):
        sound += rng.uniform(0, 0.5) * np.sin(2 * np.pi * motor_hz * harmonic * time_s)
    for start in rng.integers(len(time_s), size=round(duration_s)):
        ring_s = time_s[: min(RATE_HZ // 4, len(time_s) - start)]
        ring = np.sin(2 * np.pi * rng.uniform(300, 5000) * ring_s) + rng.standard_normal(len(ring_s))
        sound[start : start + len(ring_s)] += rng.uniform(1, 5) * ring * np.exp(-ring_s / rng.uniform(0.005, 0.05))
    return at_level(sound.astype(np.float32), SPEECH_DB)


def music(duration_s: float, rng: Generator) -> Audio:
    """Plucked chords from a pentatonic scale."""
    beat_s = np.arange(round(rng.uniform(0.2, 0.5) * RATE_HZ)) / RATE_HZ
    scale_hz = [110 * 2 ** (octave + semitone / 12) for octave in range(3) for semitone in (0, 2, 4, 7, 9)]
    notes = [sum(np.sin(2 * np.pi * hz * n * beat_s) / n for n in range(1, 7)) * np.exp(-6 * beat_s) for hz in scale_hz]
    beats = round(duration_s * RATE_HZ / len(beat_s)) + 1
    tune = np.concatenate([rng.choice(notes, 3).sum(axis=0) for _ in range(beats)])
    return at_level(tune[: round(duration_s * RATE_HZ)].astype(np.float32), SPEECH_DB)


@cache
def _piper(voice: str) -> Any:
    import onnxruntime

    try:
        from piper_tts import PiperConfig, PiperVoice
    except ModuleNotFoundError as error:
        raise SaysoError("This benchmark needs synthetic voices: pip install piper-tts") from error
    name = f"en/{VOICES[voice]}/{VOICES[voice].replace('/', '-')}.onnx"
    config = PiperConfig.from_dict(json.loads(download("rhasspy/piper-voices", f"{name}.json").read_text()))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(download("rhasspy/piper-voices", name), options)
    return PiperVoice(session=session, config=config)
