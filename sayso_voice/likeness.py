"""Whether two pieces of speech could be one person's, in one place. It goes by pitch and loudness, so it is rough."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sayso_voice.audio import RATE_HZ, Audio, level_db
from sayso_voice.settings import HearingSettings

LOWEST_HZ, HIGHEST_HZ = 65, 450
FRAME, STEP = 768, 160  # samples: three of the longest periods, every 10 ms
LOUD_DB = 12.0  # only frames this near the loudest are measured: they are vowels, and stand clear of noise
SHORTER_PERIOD_BONUS = 0.05  # for each octave, since a sound that repeats also does so at twice its period


@dataclass(frozen=True)
class Voice:
    pitch_hz: float
    level_db: float

    @classmethod
    def of(cls, speech: Audio) -> Self:
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(speech, (0, FRAME)), FRAME)[::STEP]
        levels = np.array([level_db(frame) for frame in frames])
        loud = levels >= levels.max() - LOUD_DB
        return cls(_pitch_hz(frames[loud]), float(np.median(levels[loud])))

    def is_like(self, other: Self, settings: HearingSettings) -> bool:
        semitones = 12 * abs(float(np.log2(self.pitch_hz / other.pitch_hz)))
        return (
            semitones <= settings.max_answer_semitones
            and abs(self.level_db - other.level_db) <= settings.max_answer_drop_db
        )


def _pitch_hz(frames: Audio) -> float:
    """The median over the more periodic half of the frames, by autocorrelation."""
    taper = np.hanning(FRAME)
    periods = np.arange(RATE_HZ // HIGHEST_HZ, RATE_HZ // LOWEST_HZ)
    likeness = _autocorrelation(frames * taper)[:, periods] / _autocorrelation(taper)[periods]
    best = (likeness - SHORTER_PERIOD_BONUS * np.log2(periods)).argmax(axis=1)
    periodicity = likeness.max(axis=1)
    return RATE_HZ / float(np.median(periods[best[periodicity >= np.median(periodicity)]]))


def _autocorrelation(samples: NDArray[np.floating]) -> NDArray[np.floating]:
    products = np.fft.irfft(np.abs(np.fft.rfft(samples, 2 * FRAME)) ** 2)
    return np.asarray(products / (products[..., :1] + 1e-12))
