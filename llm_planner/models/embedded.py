"""The embedded model: a llama.cpp server in a child process, on loopback, with a random key.

Each model is started once and shared by the whole process. The child ends when this process does, however that ends.
"""

import asyncio
import json
import secrets
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from llm_planner.config import config
from llm_planner.models import likeness
from llm_planner.models.endpoint import Endpoint, ModelError
from sayso_core.storage import cache_dir

FAMILY = "HuggingFaceTB/SmolLM2-"
_servers: dict[str, "Server"] = {}


class Server:
    """`prefix` is the text that every prompt begins with. The server reads them once, and keeps that on disk."""

    def __init__(self, model: str, prefix: str) -> None:
        self.ready: Future[Endpoint] = Future()
        self.ready.set_running_or_notify_cancel()  # So that a caller who gives up doesn't cancel it for the rest.
        self.process = subprocess.Popen(
            [sys.executable, "-m", "llm_planner.models.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # Out of Ctrl-C's way. In a session of its own, its niceness wouldn't count.
        )
        order = {"model": model, "key": secrets.token_urlsafe(24), "prefix": prefix}
        threading.Thread(target=self._start, args=(order,), daemon=True).start()

    def close(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()

    def _start(self, order: dict[str, Any]) -> None:
        assert self.process.stdin and self.process.stdout
        try:
            print(json.dumps(order), file=self.process.stdin, flush=True)
            answer = json.loads(self.process.stdout.readline())
        except (OSError, ValueError):
            answer = {"error": "its process ended"}
        if "error" in answer:
            self.ready.set_exception(ModelError(f"the embedded model didn't start: {answer['error']}"))
        else:
            self.ready.set_result(Endpoint(f"{answer['address']}/v1", "embedded", order["key"]))


def is_embedded(model: str) -> bool:
    """Whether Sayso can serve the model itself: the default, another size of it, or a GGUF file."""
    return not model or model.startswith(FAMILY) or model.endswith(".gguf")


def model_file(model: str = "") -> Path:
    if model.endswith(".gguf"):
        return Path(model).expanduser()
    return cache_dir() / "language" / f"{Path(model or config().embedded.repository).name}-q4_0.gguf"


def is_prepared(model: str = "") -> bool:
    return model_file(model).is_file()


def prepare(model: str = "") -> None:
    """Download and convert the model, and have it read its fixed prompt. Raises SaysoError."""
    likeness.files()
    server(model).ready.result()
    shut_down()


def server(model: str = "") -> Server:
    """The running server, started now if there is none or it has died."""
    from llm_planner.schemes.base import examples

    if model not in _servers or _servers[model].process.poll() is not None:
        _servers[model] = Server(model, examples("terse"))
    return _servers[model]


async def endpoint(model: str = "") -> Endpoint:
    """Waits until the model is loaded. Raises ModelError."""
    return await asyncio.wrap_future(server(model).ready)


def shut_down() -> None:
    """End every server now."""
    while _servers:
        _servers.popitem()[1].close()
