"""Spots the word "stop", where Whisper would miss it: in noise, over another voice, or in a stream of words.

Whisper's decoder follows one speaker, but its encoder still carries the sounds of the other. So a small network reads
the output of the encoder's first layers, for the last second of sound. `sayso_tools.train_spotter` makes its weights.
"""

from functools import cache
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray

from sayso_core.errors import BadInput
from sayso_kinematics.resources import share_dir
from sayso_voice.audio import Audio, join, seconds, silence
from sayso_voice.models import STOP_WORD_ENCODER, converted
from sayso_voice.settings import SpotterSettings

WINDOW_S = 0.96
PEAK = 0.5  # each window is scaled to this, so that distance from the microphone doesn't matter
WEIGHTS_FILE = "resource/stop_word.npz"
WEIGHTS_VERSION = 1

Matrix = NDArray[np.float32]


class Encoder:
    def __init__(self) -> None:
        folder = str(converted(*STOP_WORD_ENCODER))
        self._model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=1)
        self._mel = FeatureExtractor()

    def __call__(self, windows: list[Audio]) -> Matrix:
        """(windows, steps of 20 ms, channels)."""
        mels = [self._mel(window * (PEAK / np.abs(window).max(initial=1e-4)), padding=0) for window in windows]
        batch = ctranslate2.StorageView.from_array(np.ascontiguousarray(mels, np.float32))
        return np.array(self._model.encode(batch))


class StopModel:
    """The probability that a window holds the word: two layers at each step, then the best step."""

    def __init__(self) -> None:
        self._encode = Encoder()
        with np.load(share_dir() / WEIGHTS_FILE) as stored:
            self._weights: dict[str, Any] = dict(stored)
        if self._weights["version"] != WEIGHTS_VERSION:
            raise BadInput(f"{WEIGHTS_FILE} is of another version of Sayso; reinstall the package")

    def __call__(self, window: Audio) -> float:
        weights = self._weights
        sounds = np.maximum(self._encode([window])[0] @ weights["sounds"].T + weights["sounds_bias"], 0)
        spans = np.lib.stride_tricks.sliding_window_view(sounds, weights["words"].shape[-1], axis=0)
        words = np.maximum(np.tensordot(spans, weights["words"], ((1, 2), (1, 2))) + weights["words_bias"], 0)
        logit = (words @ weights["stop"].T + weights["stop_bias"]).max()
        return float(0.5 + 0.5 * np.tanh(logit / 2))


@cache
def stop_model() -> StopModel:
    return StopModel()


class Spotter:
    """Follows one stream of audio."""

    def __init__(self, settings: SpotterSettings) -> None:
        self._settings = settings
        self._window = silence(WINDOW_S)
        self._unseen_s = 0.0

    def feed(self, block: Audio, speech: bool) -> bool:
        """Whether "stop" has just been said. It costs nothing unless there is `speech`. Blocks must be short."""
        self._window = join([self._window, block])[-len(self._window) :]
        self._unseen_s += seconds(block)
        if not speech or self._unseen_s < self._settings.step_s - seconds(block) / 2:
            return False
        self._unseen_s = 0.0
        if stop_model()(self._window) <= self._settings.threshold:
            return False
        self._window = silence(WINDOW_S)  # one word is one stop
        return True
