"""Audio as Sayso holds it: mono float32 in [-1, 1] at 16 kHz. Reads, writes and resamples it."""

from io import BytesIO
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from sayso_core.errors import BadInput
from sayso_core.storage import write_atomically

type Audio = NDArray[np.float32]

RATE_HZ = 16_000
FULL_SCALE = 32_768  # of a 16-bit sample
POWER_KEPT = 0.9  # from one block to the next

# Only these containers are opened: a playlist, whatever it is named, could make FFmpeg read other files or URLs.
CONTAINERS = "wav,w64,flac,mp3,mov,ogg,aac,aiff,matroska"
STREAMED_WAV_BYTES = 2**30  # a recorder that writes to a pipe can't know the length, and claims more than this
MP3_PADDING_S = 0.3
OGG_HEADER_BYTES = 22  # between a page's mark and its count of segments


def seconds(audio: Audio) -> float:
    return len(audio) / RATE_HZ


def silence(duration_s: float) -> Audio:
    return np.zeros(round(duration_s * RATE_HZ), np.float32)


def join(pieces: list[Audio]) -> Audio:
    return np.concatenate([silence(0), *pieces])


def level_db(audio: Audio) -> float:
    """Mean power, relative to full scale."""
    return float(10 * np.log10(np.square(audio).mean() + 1e-12))


def from_pcm(samples: NDArray[np.int16]) -> Audio:
    return (samples / FULL_SCALE).astype(np.float32)


def to_pcm(audio: Audio) -> NDArray[np.int16]:
    return np.clip(audio * FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


class Resampler:
    """Turns a stream of blocks at one rate, with any number of channels, into mono at another."""

    def __init__(self, from_hz: int, to_hz: int = RATE_HZ) -> None:
        self._from_hz = from_hz
        self._power: NDArray[np.float32] | float = 0.0
        self._resampler = av.AudioResampler(format="flt", layout="mono", rate=to_hz)

    def feed(self, block: NDArray[np.float32]) -> Audio:
        """`block` is (samples,) or (samples, channels). A channel counts by its power, so that unused inputs don't."""
        if not len(block):
            return silence(0)
        channels = block.reshape(len(block), -1)
        self._power = POWER_KEPT * self._power + np.square(channels).mean(axis=0) + 1e-12
        mono = np.asarray(channels @ (self._power / np.sum(self._power)), np.float32)
        frame = av.AudioFrame.from_ndarray(mono[None], format="flt", layout="mono")
        frame.sample_rate = self._from_hz
        return _samples(self._resampler.resample(frame))

    def flush(self) -> Audio:
        return _samples(self._resampler.resample(None))


def resample(audio: Audio, from_hz: int, to_hz: int = RATE_HZ) -> Audio:
    resampler = Resampler(from_hz, to_hz)
    return join([resampler.feed(audio), resampler.flush()])


def read_audio(path: Path, max_s: float) -> Audio:
    """Decode a recording. One that is missing, damaged or longer than `max_s` raises BadInput."""
    if not path.is_file():
        raise BadInput(f"{path}: no such file")
    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE_HZ)
    pieces: list[Audio] = []
    length_s = 0.0
    try:
        with av.open(str(path.absolute()), "r", options={"format_whitelist": CONTAINERS}) as container:
            if not container.streams.audio:
                raise BadInput(f"{path}: the file has no sound in it")
            for frame in container.decode(audio=0):
                pieces.append(_samples(resampler.resample(frame)))
                length_s += seconds(pieces[-1])
                if length_s > max_s:
                    raise BadInput(f"{path}: the recording is longer than the limit of {max_s:g} s")
            pieces.append(_samples(resampler.resample(None)))
            if _is_cut_short(path, container, length_s):
                raise BadInput(f"{path}: the end of the recording is missing")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except (av.FFmpegError, ValueError) as error:
        raise BadInput(f"{path}: damaged, or not a WAV, FLAC, MP3, M4A or Ogg recording") from error
    audio = join(pieces)
    if not np.isfinite(audio).all():
        raise BadInput(f"{path}: some samples are NaN or infinite")
    return audio / np.float32(np.abs(audio).max(initial=1.0))


def write_flac(path: Path, audio: Audio) -> None:
    encoded = BytesIO()
    frame = av.AudioFrame.from_ndarray(to_pcm(audio)[None], format="s16", layout="mono")
    frame.sample_rate = RATE_HZ
    with av.open(encoded, "w", format="flac") as container:
        stream = container.add_stream("flac", rate=RATE_HZ, layout="mono")
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    write_atomically(path, encoded.getvalue())


def _is_cut_short(path: Path, container: InputContainer, length_s: float) -> bool:
    """FFmpeg reads what there is of these formats without complaint, and that could be half a sentence."""
    match container.format.name:
        case "wav":
            with path.open("rb") as file:
                claimed = int.from_bytes(file.read(8)[4:], "little")
            return path.stat().st_size < claimed < STREAMED_WAV_BYTES
        case "mp3" if container.start_time:  # it has the encoder's header, so its duration is no mere estimate
            return length_s < (container.duration or 0) / av.time_base - MP3_PADDING_S
        case "ogg":
            page = path.read_bytes().rpartition(b"OggS")[2][OGG_HEADER_BYTES:]  # a count, the segments' sizes, and them
            return not page or len(page) <= page[0] + sum(page[1 : 1 + page[0]])
    return False


def _samples(frames: list[av.AudioFrame]) -> Audio:
    return join([frame.to_ndarray()[0].astype(np.float32, copy=False) for frame in frames])
