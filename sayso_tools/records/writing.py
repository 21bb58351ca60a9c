"""Writes a run record that is a whole MCAP file after every flush, and that a full disk can only cut short."""

import fcntl
import io
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from sayso_core.storage import home_dir

FORMAT_VERSION = 1
METADATA = "sayso"
MAX_BACKLOG_BYTES = 16_000_000
"""How much waits in memory for a full disk to clear. Beyond it, the record ends."""


def runs_dir() -> Path:
    return home_dir() / "runs"


def new_path() -> Path:
    return runs_dir() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}.mcap"


class RecordWriter:
    """Nothing here raises for want of a disk: `trouble` says why the last flush didn't get through, or is empty."""

    def __init__(self, path: Path, about: dict[str, str]) -> None:
        self.path, self.trouble = path, ""
        self._file: int | None = None
        self._backlog = _Backlog()
        self._channels: dict[str, int] = {}
        self._mcap = Writer(self._backlog)  # type: ignore[arg-type]
        self._mcap.start(profile="ros2")
        self._mcap.add_metadata(METADATA, {"format_version": str(FORMAT_VERSION), **about})

    @property
    def given_up(self) -> bool:
        return bool(self.trouble) and len(self._backlog.waiting) > MAX_BACKLOG_BYTES

    def add_topic(self, topic: str, type_name: str, definition: str) -> None:
        schema = self._mcap.register_schema(type_name, "ros2msg", definition.encode())
        self._channels[topic] = self._mcap.register_channel(topic, "cdr", schema)

    def write(self, topic: str, cdr: bytes, published_ns: int) -> None:
        if not self.given_up:
            self._mcap.add_message(self._channels[topic], time.time_ns(), cdr, published_ns)

    def flush(self) -> None:
        """Put what has been written in the file, followed by an ending that the next flush writes over."""
        self._mcap.flush()  # type: ignore[no-untyped-call]
        self._store(_ENDING)

    def close(self) -> None:
        """Add the index."""
        self.flush()
        self._mcap.finish()  # type: ignore[no-untyped-call]
        self._store(b"")
        if self._file is not None:
            os.close(self._file)

    def _store(self, ending: bytes) -> None:
        backlog = self._backlog
        if not backlog.waiting:
            return
        try:
            self._write_at(backlog.stored, bytes(backlog.waiting) + ending)
        except OSError as error:
            self.trouble = error.strerror or str(error)
            self._restore_ending()
        else:
            self.trouble, backlog.stored, backlog.waiting = "", backlog.tell(), bytearray()

    def _write_at(self, offset: int, content: bytes) -> None:
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            fcntl.flock(self._file, fcntl.LOCK_EX)  # Tells readers that the run is still going.
        while content:
            count = os.pwrite(self._file, content, offset)
            offset, content = offset + count, content[count:]

    def _restore_ending(self) -> None:
        """The ending stood there before, so it needs no new space."""
        if self._file is not None and self._backlog.stored:
            with suppress(OSError):
                os.ftruncate(self._file, self._backlog.stored + len(_ENDING))
                self._write_at(self._backlog.stored, _ENDING)


class _Backlog(io.BufferedIOBase):
    """The stream that the MCAP library sees: `stored` bytes are in the file, and the rest are `waiting`."""

    def __init__(self) -> None:
        self.stored, self.waiting = 0, bytearray()

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self.waiting += content
        return len(content)

    def tell(self) -> int:
        return self.stored + len(self.waiting)


def _ending() -> bytes:
    """What closes an MCAP file that has no index."""
    builder = RecordBuilder()
    DataEnd(data_section_crc=0).write(builder)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(builder)
    return bytes(builder.end() + MCAP0_MAGIC)


_ENDING = _ending()
