"""The microphone and the loudspeaker, through PortAudio. Either may be missing, or come and go."""

import queue
import threading
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sayso_core.errors import SaysoError, unknown
from sayso_voice.audio import RATE_HZ, Audio, Resampler, resample

BLOCK_S = 0.032
START_S = 5.0  # a headset or a sound server may take seconds to wake
STALL_S = 1.0  # after that, a microphone that sends nothing for this long has gone
STEREO = 2
SERVER_CHANNELS = 32  # a sound server claims at least this many, and fills them with copies of two

_playing = threading.Lock()  # looking for new devices closes every stream


class NoDevice(SaysoError):
    """The device can't be used just now."""


def record(name: str) -> Iterator[Audio | None]:
    """Blocks from a microphone, with None wherever some were lost. Raises NoDevice when it is absent or goes."""
    sounddevice = _portaudio()
    with _playing:  # PortAudio lists devices only as it starts
        sounddevice._terminate()
        sounddevice._initialize()
    device = find_device(name, "input")
    rate_hz = round(device["default_samplerate"])
    resampler = Resampler(rate_hz)
    blocks: queue.SimpleQueue[NDArray[np.float32] | None] = queue.SimpleQueue()

    def receive(block: NDArray[np.float32], _count: int, _time: object, status: Any) -> None:
        if status.input_overflow:
            blocks.put(None)
        blocks.put(block.copy())

    channels = device["max_input_channels"] if device["max_input_channels"] < SERVER_CHANNELS else STEREO
    try:
        with sounddevice.InputStream(rate_hz, round(rate_hz * BLOCK_S), device["index"], channels, callback=receive):
            for patience_s in chain([START_S], repeat(STALL_S)):
                block = blocks.get(timeout=patience_s)
                yield None if block is None else resampler.feed(block)
    except queue.Empty as error:
        raise NoDevice(f"the microphone {device['name']!r} went silent") from error
    except sounddevice.PortAudioError as error:
        raise NoDevice(f"the microphone {device['name']!r} failed: {error}") from error


def play(audio: Audio, name: str) -> None:
    """Returns when the sound has ended."""
    sounddevice = _portaudio()
    with _playing:
        device = find_device(name, "output")
        rate_hz = round(device["default_samplerate"])
        channels = min(device["max_output_channels"], STEREO)
        samples = np.repeat(resample(audio, RATE_HZ, rate_hz)[:, None], channels, axis=1)
        try:
            with sounddevice.OutputStream(rate_hz, device=device["index"], channels=channels) as stream:
                stream.write(samples)
        except sounddevice.PortAudioError as error:
            raise NoDevice(f"the speaker {device['name']!r} failed: {error}") from error


def find_device(name: str, direction: Literal["input", "output"]) -> dict[str, Any]:
    """PortAudio's description of the device with `name` in its name, or of the default one."""
    sounddevice = _portaudio()
    what = "microphone" if direction == "input" else "speaker"
    devices = {each["name"]: each for each in sounddevice.query_devices() if each[f"max_{direction}_channels"]}
    if not devices:
        raise NoDevice(f"there is no {what}")
    default = sounddevice.default.device[direction]
    for device in sorted(devices.values(), key=lambda each: len(each["name"])):
        if device["index"] == default if name == "default" else name.casefold() in device["name"].casefold():
            return dict(device)
    raise NoDevice(unknown(what, name, devices))


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise NoDevice("PortAudio isn't installed (on Debian or Ubuntu: apt install libportaudio2)") from error
    return sounddevice
