"""Hearing and speaking, put together: a thread for the microphone, one for Whisper and one for the loudspeaker.

Whatever is missing (a device, the network on first use) is reported once and tried again, while the rest carries on.
"""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from sayso_core.errors import BadInput, SaysoError
from sayso_voice import devices
from sayso_voice.attention import Heard
from sayso_voice.audio import Audio, from_pcm, write_flac
from sayso_voice.files import hear_file, shared_recognizer
from sayso_voice.listener import Listener, OwnVoice
from sayso_voice.settings import VoiceSettings
from sayso_voice.speaker import Speaker
from sayso_voice.spotter import Spotter, stop_model
from sayso_voice.transcript import Transcript

LISTENING = "listening"
DEVICE_RETRY_S = 2.0
MODEL_RETRY_S = 30.0
CLOSE_PATIENCE_S = 2.0  # a download isn't waited for

Job = Callable[[], None]


class Room:
    """Make it on an event loop: `emit` and `show_state` are called there."""

    def __init__(
        self,
        settings: VoiceSettings,
        emit: Callable[[Heard], None],
        show_state: Callable[[str], None],
        warn: Callable[[str], object],
    ) -> None:
        self._settings, self._emit, self._show_state, self._warn = settings, emit, show_state, warn
        self._loop = asyncio.get_running_loop()
        self._crash: asyncio.Future[None] = self._loop.create_future()
        self._closing = threading.Event()
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._blocks: queue.SimpleQueue[Audio] = queue.SimpleQueue()
        self.state = ""
        self.listener = Listener(settings, self, Spotter(settings.spotter).feed, self._heard, self._jobs.put)
        play = partial(devices.play, name=settings.speaker)
        self._speaker = Speaker(settings, play, self._announce, lambda: self.listener.someone_is_speaking)

    @property
    def is_listening(self) -> bool:
        return self.state == LISTENING

    async def run(self) -> None:
        """Until cancelled, or until a thread meets an error that trying again won't cure."""
        works = (self._listen, self._recognise, self._speak)
        threads = [threading.Thread(target=self._guard, args=[work], daemon=True) for work in works]
        for thread in threads:
            thread.start()
        try:
            await self._crash
        finally:
            self._closing.set()
            self._jobs.put(lambda: None)
            self._speaker.say("")
            deadline = time.monotonic() + CLOSE_PATIENCE_S
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))

    def say(self, text: str) -> None:
        if self._settings.speaker != "none":
            self._speaker.say(text)

    def receive(self, samples: Sequence[int]) -> None:
        """16-bit audio, in place of a microphone's."""
        if self.is_listening:
            self._blocks.put(from_pcm(np.asarray(samples, np.int16)))

    async def hear_file(self, path: Path, names: Sequence[str]) -> Transcript:
        return await asyncio.wrap_future(self._submit(lambda: hear_file(path, names, self._settings)))

    def speech(self, audio: Audio, names: Sequence[str] = ()) -> Transcript:
        return shared_recognizer(self._settings).speech(audio, names)

    def _listen(self) -> None:
        self._set_state("loading the speech models")
        while not self._closing.is_set():
            try:
                self._submit(self._load).result()
                break
            except BadInput:
                raise
            except (SaysoError, OSError) as error:
                self._set_state(f"not listening: {error}")
                self._closing.wait(MODEL_RETRY_S)
        if self._settings.microphone == "none":
            self._set_state("not listening: the microphone is turned off")
            return
        while not self._closing.is_set():
            try:
                self._follow(self._received() if self._settings.microphone == "topic" else self._recorded())
            except devices.NoDevice as error:
                if self.is_listening:
                    self.listener.interrupt()
                self._set_state(f"not listening: {error}; typed commands and audio files still work")
                self._closing.wait(DEVICE_RETRY_S)

    def _load(self) -> None:
        if self._settings.microphone != "none":
            stop_model()
        shared_recognizer(self._settings)

    def _follow(self, blocks: Iterator[Audio | None]) -> None:
        for block in blocks:
            if self._closing.is_set():
                return
            if block is None:
                self.listener.interrupt()
            else:
                self.listener.feed(block)

    def _recorded(self) -> Iterator[Audio | None]:
        for block in devices.record(self._settings.microphone):
            self._set_state(LISTENING)
            yield block

    def _received(self) -> Iterator[Audio | None]:
        self._set_state(LISTENING)
        while not self._closing.is_set():
            try:
                yield self._blocks.get(timeout=devices.STALL_S)
            except queue.Empty:
                if self.listener.someone_is_speaking:
                    yield None

    def _recognise(self) -> None:
        while not self._closing.is_set():
            self._jobs.get()()

    def _speak(self) -> None:
        complaint = ""
        while not self._closing.is_set():
            try:
                self._speaker.speak_next()
            except SaysoError as error:
                if complaint != (complaint := str(error)):
                    self._warn(f"Not speaking aloud: {error}. Answers still go to robot_speech.")

    def _heard(self, heard: Heard) -> None:
        self._on_loop(partial(self._emit, heard))
        if self._settings.record_to and heard.audio is not None:
            path = Path(self._settings.record_to).expanduser() / f"{datetime.now():%Y%m%d-%H%M%S-%f}.flac"
            try:
                write_flac(path, heard.audio)
            except OSError as error:
                self._warn(f"Couldn't keep the recording {path}: {error.strerror}")

    def _announce(self, voice: OwnVoice) -> None:
        self.listener.own_voice = voice

    def _set_state(self, state: str) -> None:
        if state != self.state:
            self.state = state
            self._on_loop(partial(self._show_state, state))

    def _submit[T](self, work: Callable[[], T]) -> Future[T]:
        """Have Whisper's thread do something. An executor would do, but that its threads hold up the exit."""
        future: Future[T] = Future()

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)

        self._jobs.put(job)
        return future

    def _guard(self, work: Job) -> None:
        try:
            work()
        except Exception as error:
            self._on_loop(partial(self._crash.set_exception, error))

    def _on_loop(self, job: Job) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(lambda: None if self._crash.done() else job())
