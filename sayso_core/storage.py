"""Where Sayso keeps things on the user's machine."""

import os
import tempfile
from pathlib import Path

import platformdirs


def home_dir() -> Path:
    """Memory and run records: $SAYSO_HOME, or the user's data folder. It may not exist yet."""
    return Path(os.environ.get("SAYSO_HOME") or platformdirs.user_data_dir("sayso")).expanduser()


def cache_dir() -> Path:
    """Prepared models, which can be made again. It may not exist yet."""
    return platformdirs.user_cache_path("sayso")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step: a crash or a full disk leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
