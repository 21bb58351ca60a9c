"""The embedded model's process. It takes its order on standard input, and lives until that is closed."""

import fcntl
import hashlib
import json
import os
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from llm_planner.config import config
from llm_planner.models.embedded import model_file
from sayso_core.downloads import download
from sayso_core.errors import SaysoError
from sayso_core.storage import cache_dir

MAX_THREADS = 8
NICENESS = 10
"""Thinking gives way to hearing a stop, and to the drivers."""
PROMPT_CACHE_MIB = 1024


def main() -> None:
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.nice(NICENESS)
    folder = cache_dir() / "language"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            path = _converted(order["model"])
            server = _start(path, order["key"], folder)
            _read_prefix(server.listening_address, order["key"], order["prefix"], path, folder)
    except (SaysoError, OSError, RuntimeError) as error:
        print(json.dumps({"error": str(error)}), file=answers, flush=True)
        os._exit(1)
    print(json.dumps({"address": server.listening_address}), file=answers, flush=True)
    threading.Event().wait()


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _converted(model: str) -> Path:
    path = model_file(model)
    if not path.is_file():
        if model.endswith(".gguf"):
            raise SaysoError(f"there is no file {path}")
        from llm_planner.models.gguf_export import CHECKPOINT_FILES, export

        repository = model or config().embedded.repository
        print(f"Preparing the language model {repository}; this is done once.", file=sys.stderr)
        export({name: download(repository, name) for name in CHECKPOINT_FILES}, path)
    return path


def _start(path: Path, key: str, folder: Path) -> Any:
    import xllamacpp

    settings = config().embedded
    options = xllamacpp.CommonParams()
    options.model.path = str(path)
    options.hostnames, options.port, options.api_keys = ["127.0.0.1"], 0, [key]
    options.cors_origins, options.ui = "localhost", False
    options.n_ctx, options.n_parallel, options.cache_ram_mib = settings.context_tokens, 1, PROMPT_CACHE_MIB
    options.slot_save_path = f"{folder}/"
    options.warmup, options.fit_params, options.verbosity = False, False, 0
    for processor in (options.cpuparams, options.cpuparams_batch):
        processor.n_threads = settings.threads or min(len(os.sched_getaffinity(0)), MAX_THREADS)
    return xllamacpp.Server(options)


def _read_prefix(address: str, key: str, prefix: str, model: Path, folder: Path) -> None:
    """Put the fixed prompt in the server's cache: from disk, or else by reading it, which takes many seconds."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def post(path: str, body: dict[str, Any]) -> None:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        opener.open(urllib.request.Request(address + path, json.dumps(body).encode(), headers)).close()

    digest = hashlib.sha256(json.dumps([prefix, model.stat().st_mtime]).encode()).hexdigest()[:16]
    saved = {"filename": f"{model.stem}.{digest}.prefix"}
    try:
        post("/slots/0?action=restore", saved)
    except urllib.error.HTTPError:
        for stale in folder.glob(f"{model.stem}.*.prefix"):
            stale.unlink()
        post("/v1/completions", {"prompt": prefix + "Said", "max_tokens": 1})
        post("/slots/0?action=save", saved)


if __name__ == "__main__":
    main()
