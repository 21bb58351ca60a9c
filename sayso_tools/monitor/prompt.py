"""The terminal of `sayso up`: it shows what the system does, whoever asked, and takes typed commands."""

import os
import select
import sys
import threading
from collections import deque
from concurrent.futures import CancelledError
from contextlib import suppress

from pydantic import ValidationError

from sayso_core.errors import SaysoError
from sayso_core.reports import Event
from sayso_core.wire import from_json
from sayso_ros import topics
from sayso_tools.client import Client
from sayso_tools.monitor.lines import Line
from sayso_tools.monitor.link import is_the_word_stop
from sayso_tools.terminal import Progress

READ_BYTES = 65536


class Prompt:
    def __init__(self, client: Client) -> None:
        self._client, self._typed = client, b""
        self._inputs = [sys.stdin.fileno()] if sys.stdin else []
        self._ended: deque[str] = deque(maxlen=100)
        client.follow(topics.EVENTS, self._show)
        client.follow(topics.CONSOLE, lambda address: print(Line("note", "Console", address), flush=True))
        client.follow(topics.VOICE_STATE, lambda state: print(Line("note", "Voice", state), flush=True))

    def read(self, seconds: float) -> None:
        """Wait at most this long for typing. Each line gets a thread, so that "stop" needn't wait its turn."""
        for descriptor in select.select(self._inputs, [], [], seconds)[0]:
            try:
                chunk = os.read(descriptor, READ_BYTES)
            except OSError:  # As under nohup.
                chunk = b""
            if not chunk:
                self._inputs.clear()
            *lines, self._typed = (self._typed + (chunk or b"\n")).split(b"\n")
            for text in filter(None, (line.decode(errors="replace").strip() for line in lines)):
                threading.Thread(target=self._say, args=(text,), daemon=True).start()

    def _show(self, text: str) -> None:
        with suppress(ValidationError):
            event = from_json(Event, text)
            Progress(as_json=False)(event)
            if event.kind == "outcome":
                self._ended.append(event.command_id)

    def _say(self, text: str) -> None:
        """The events are shown as they are published. That leaves whatever was said without one."""
        if is_the_word_stop(text):
            self._client.stop(confirm=False)
        events: list[Event] = []
        try:
            outcome = self._client.say(text, on_event=events.append)
        except CancelledError:
            return
        except SaysoError as error:
            print(f"sayso: {error}", file=sys.stderr)
            return
        if not any(event.kind == "said" or event.command_id in self._ended for event in events):
            Progress(as_json=False).finish(outcome)
