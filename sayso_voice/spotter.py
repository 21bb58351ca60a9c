"""Spots the word "stop", where Whisper would miss it: in noise, over another voice, or in a stream of words.

A small network reads two layers of Moonshine's encoder, which was made for short clips, for the last second of sound.
The last layer tells "stop" from "stuff", but follows one speaker; the middle one still carries the sounds of another.
`sayso_tools.train_spotter` makes its weights.
"""

from collections import deque
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from sayso_core.errors import BadInput
from sayso_kinematics.resources import share_dir
from sayso_voice.audio import Audio, join, seconds, silence
from sayso_voice.models import stop_word_encoder
from sayso_voice.settings import SpotterSettings

WINDOW_S = 0.96
PEAK = 0.5  # each window is scaled to this, so that distance from the microphone doesn't matter
LOOKS = 2  # are averaged: the word stays in the window, while a chance likeness seldom lasts
WEIGHTS_FILE = "resource/stop_word.npz"
WEIGHTS_VERSION = 2

Matrix = NDArray[np.float32]


class Encoder:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(stop_word_encoder(), options)

    def __call__(self, windows: list[Audio]) -> Matrix:
        """(windows, steps of 24 ms, channels)."""
        scaled = np.array([window * (PEAK / np.abs(window).max(initial=1e-4)) for window in windows], np.float32)
        return np.concatenate(self._session.run(None, {"input_values": scaled}), axis=-1)


class StopModel:
    """The log-odds that a window holds the word: two layers at each step, then the best step."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._encode, self._weights = Encoder(), weights

    def __call__(self, window: Audio) -> float:
        weights = self._weights
        sounds = np.maximum(self._encode([window])[0] @ weights["sounds"].T + weights["sounds_bias"], 0)
        spans = np.lib.stride_tricks.sliding_window_view(sounds, weights["words"].shape[-1], axis=0)
        words = np.maximum(np.tensordot(spans, weights["words"], ((1, 2), (1, 2))) + weights["words_bias"], 0)
        return float((words @ weights["stop"].T + weights["stop_bias"]).max())


@cache
def stop_model() -> StopModel:
    with np.load(share_dir() / WEIGHTS_FILE) as stored:
        weights = dict(stored)
    if weights["version"] != WEIGHTS_VERSION:
        raise BadInput(f"{WEIGHTS_FILE} is of another version of Sayso; reinstall the package")
    return StopModel(weights)


class Spotter:
    """Follows one stream of audio."""

    def __init__(self, settings: SpotterSettings) -> None:
        self._settings = settings
        self._window = silence(WINDOW_S)
        self._unseen_s = 0.0
        self._log_odds: deque[float] = deque(maxlen=LOOKS)

    def feed(self, block: Audio, speech: bool) -> bool:
        """Whether "stop" has just been said. It costs nothing unless there is `speech`. Blocks must be short."""
        self._window = join([self._window, block])[-len(self._window) :]
        self._unseen_s += seconds(block)
        if not speech:
            self._log_odds.clear()
        if not speech or self._unseen_s < self._settings.step_s - seconds(block) / 2:
            return False
        self._unseen_s = 0.0
        self._log_odds.append(stop_model()(self._window))
        probability = 0.5 + 0.5 * np.tanh(fmean(self._log_odds) / 2)
        if len(self._log_odds) < LOOKS or probability <= self._settings.threshold:
            return False
        self._window = silence(WINDOW_S)  # one word is one stop
        self._log_odds.clear()
        return True
