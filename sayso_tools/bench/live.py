"""For benchmarks in real time: a stand-in for the microphone, and a log of when things happen. Times are wall time."""

import array
import json
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from websockets import Origin
from websockets.sync.client import ClientConnection, connect

from sayso_core.errors import SaysoError
from sayso_ros import topics
from sayso_tools.bench import sounds
from sayso_tools.client import Client
from sayso_tools.session import SILENT, simulated
from sayso_voice.audio import RATE_HZ, Audio, seconds, to_pcm
from sayso_voice.gate import FRAME
from sayso_voice.room import LISTENING

NODES = (*SILENT, "voice", "recorder", "console")
SETTINGS = {"speed": 1.0, "microphone": "topic", "listen": "wake_word"}
BEFORE_S, AFTER_S = 0.4, 1.3
QUIET_DB = 40.0  # how far a quiet room is below speech
READY_S = 600.0
POLL_S = 0.01


@dataclass(frozen=True)
class Moment:
    what: str
    time: float
    text: str = ""


@contextmanager
def system(settings: Mapping[str, Any]) -> Iterator[Client]:
    """The nodes at natural speed, with the run recorded and the console's socket read as an open page reads it."""
    with (
        simulated({**settings, **SETTINGS}, NODES) as (client, _),
        ThreadPoolExecutor(1) as pool,
        console_socket(client) as page,
    ):
        pool.submit(deque, page, 0)
        yield client


def console_socket(client: Client) -> ClientConnection:
    """The console's websocket, opened as its page opens it."""
    addresses: SimpleQueue[str] = SimpleQueue()
    client.follow(topics.CONSOLE, addresses.put)
    address = urlsplit(addresses.get(timeout=READY_S))
    url = f"ws://{address.netloc}/socket?token={address.fragment}"
    return connect(url, origin=Origin(f"http://{address.netloc}"), proxy=None, max_size=None)


class Timeline:
    """Notes each draft, sentence, question and plan as it arrives, and each change of motion as it happened."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.moments: list[Moment] = []
        client.follow(topics.TEXT, lambda text: self.note("text", text))
        client.follow(topics.SEQUENCE, lambda text: self.note("refusal" if text == "[]" else "plan", text))
        client.follow(topics.QUESTION, lambda text: self.note("question", text) if text else None)
        client.follow(topics.VOICE_STATE, lambda text: self.note(text))
        client.follow(topics.MOTION, self._note_motion)
        self._audio = client.call(self._connect())

    def wait_until_listening(self) -> None:
        if not self.wait([LISTENING], 0.0, READY_S):
            raise SaysoError(f"The voice node is {self.moments[-1].what if self.moments else 'absent'}.")

    def send(self, block: Audio) -> None:
        """Give the voice node some sound."""
        self._audio(array.array("h", to_pcm(block).tobytes()))

    def since(self, after: float, *whats: str) -> list[Moment]:
        return [moment for moment in self.moments if moment.what in whats and moment.time >= after]

    def wait(self, whats: list[str], after: float, patience_s: float) -> Moment | None:
        deadline = time.monotonic() + patience_s
        while not (found := self.since(after, *whats)) and time.monotonic() < deadline:
            self._client.check()
            time.sleep(POLL_S)
        return found[0] if found else None

    def bring_to_rest(self) -> None:
        self._client.stop()
        self._client.truth()

    async def _connect(self) -> Callable[[Any], None]:
        topics.HEARING.subscribe(self._client.node, self._note_hearing)
        return topics.AUDIO.writer(self._client.node)

    def note(self, what: str, text: str = "") -> None:
        self.moments.append(Moment(what, time.time(), text))

    def _note_hearing(self, hearing: Any) -> None:
        self.note("draft" if hearing.kind == hearing.DRAFT else "text", hearing.text)

    def _note_motion(self, text: str) -> None:
        told = json.loads(text)
        self.moments.append(Moment(told["event"], told["time"]))


def speak(speech: Audio, hear: Callable[[Audio], object]) -> float:
    """Play speech in a quiet room: each block is handed over once it would have been recorded. Stops early if `hear`
    returns something true. Returns the time at which the speech ended."""
    rng = np.random.default_rng(0)
    audio = sounds.over(sounds.padded(speech, BEFORE_S, AFTER_S), sounds.noise(1.0, rng), QUIET_DB, rng)
    began = time.time()
    for end in range(FRAME, len(audio), FRAME):
        time.sleep(max(began + end / RATE_HZ - time.time(), 0.0))
        if hear(audio[end - FRAME : end]):
            break
    return began + BEFORE_S + seconds(speech)
