"""Choosing and reading a microphone, on a stand-in for PortAudio."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from sayso_voice import devices
from sayso_voice.audio import join, seconds

WAKING_S = 0.2


@pytest.fixture
def opened(monkeypatch):
    """Each microphone wakes slowly, sends a second of sound, and is unplugged."""
    streams = []

    @contextmanager
    def stream(rate_hz, _block, index, channels, callback):
        streams.append((rate_hz, index, channels))
        sound, status = np.ones((rate_hz, channels), np.float32), SimpleNamespace(input_overflow=False)
        threading.Timer(WAKING_S, callback, [sound, rate_hz, None, status]).start()
        yield

    plugged = [("USB speaker", 0, 48_000), ("Built-in", 1, 8_000), ("Desk USB array", 6, 96_000)]
    listed = [
        {"index": index, "name": name, "max_input_channels": channels, "default_samplerate": rate_hz}
        for index, (name, channels, rate_hz) in enumerate(plugged)
    ]
    portaudio = SimpleNamespace(
        _terminate=list,
        _initialize=list,
        query_devices=lambda: listed,
        default=SimpleNamespace(device={"input": 1}),
        InputStream=stream,
        PortAudioError=OSError,
    )
    monkeypatch.setattr(devices, "_portaudio", lambda: portaudio)
    monkeypatch.setattr(devices, "STALL_S", WAKING_S / 10)
    return streams


@pytest.mark.parametrize(("name", "stream"), [("default", (8_000, 1, 1)), ("usb", (96_000, 2, 6))])
def test_a_slow_microphone_is_chosen_by_name_and_heard_until_it_goes(opened, name, stream):
    blocks = []
    with pytest.raises(devices.NoDevice, match="went silent"):
        blocks.extend(devices.record(name))
    assert opened == [stream]
    assert seconds(join(blocks)) == pytest.approx(1, abs=0.01)


def test_a_wrong_name_gets_the_microphones_there_are(opened):
    with pytest.raises(devices.NoDevice, match="choose from Desk USB array, Built-in"):
        next(devices.record("headset"))
