"""Finds and reads run records. There is no ROS here, so nothing that is read can reach a robot."""

import fcntl
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from mcap import records
from mcap.stream_reader import StreamReader
from mcap_ros2.decoder import DecoderFactory

from sayso_core.errors import BadInput, unknown
from sayso_tools.records.writing import FORMAT_VERSION, METADATA, runs_dir

MAX_CHUNK_BYTES = 64_000_000


class Message(NamedTuple):
    time: float
    """When it was published, in seconds since the epoch."""
    topic: str
    """As in sayso_ros.topics, without a leading slash."""
    value: Any
    """The `data` of a std_msgs message, or else the message."""


@dataclass
class Record:
    path: Path
    about: dict[str, str] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    ending: Literal["closed", "cut short", "recording"] = "cut short"

    @property
    def started(self) -> float:
        return float(self.about["started"])

    @property
    def seconds(self) -> float:
        return max(self.messages[-1].time - self.started, 0.0) if self.messages else 0.0


def all_runs() -> list[Path]:
    """Oldest first."""
    return sorted(runs_dir().glob("*.mcap"), key=lambda path: (path.stat().st_mtime, path.name))


def find_run(name: str | None) -> Path:
    """A file, or the run whose name has this in it. None means the latest."""
    if name and Path(name).is_file():
        return Path(name)
    runs = all_runs()
    if name is None and not runs:
        raise BadInput(f"there are no runs in {runs_dir()} yet: `sayso run` and `sayso up` record them")
    matches = runs[-1:] if name is None else [path for path in runs if name in path.name]
    if not matches:
        raise BadInput(unknown("run", name or "", [path.stem for path in runs]))
    if len(matches) > 1:
        raise BadInput(f"{len(matches)} runs have {name!r} in their name; `sayso runs` lists them")
    return matches[0]


def read(path: Path, skip: tuple[str, ...] = ()) -> Record:
    """Everything up to the first damage, in the order of publication, but for the topics to `skip`."""
    record, decoders = Record(path), DecoderFactory()
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, tuple[str, Any]] = {}
    with path.open("rb") as file:
        for entry in _undamaged(file):
            if isinstance(entry, records.Metadata) and entry.name == METADATA:
                record.about = _checked(path, entry.metadata)
            elif isinstance(entry, records.Footer) and entry.summary_start:
                record.ending = "closed"
            elif isinstance(entry, records.Schema):
                schemas[entry.id] = entry
            elif isinstance(entry, records.Channel) and record.about:
                decode = decoders.decoder_for(entry.message_encoding, schemas.get(entry.schema_id))
                channels[entry.id] = entry.topic.removeprefix("/"), decode
            elif isinstance(entry, records.Message) and entry.channel_id in channels:
                topic, decode = channels[entry.channel_id]
                if decode and topic not in skip:
                    message = decode(entry.data)
                    record.messages.append(Message(entry.publish_time / 1e9, topic, getattr(message, "data", message)))
        if _being_written(file):
            record.ending = "recording"
    if not record.about:
        raise BadInput(f"{path} is not a Sayso run record")
    record.messages.sort(key=lambda message: message.time)
    return record


def _checked(path: Path, about: dict[str, str]) -> dict[str, str]:
    if (version := about.get("format_version")) != str(FORMAT_VERSION):
        raise BadInput(f"{path} has format version {version}, and this Sayso reads version {FORMAT_VERSION}")
    return about


def _undamaged(file: IO[bytes]) -> Iterator[records.McapRecord]:
    try:
        yield from StreamReader(file, validate_crcs=True, record_size_limit=MAX_CHUNK_BYTES).records
    except Exception:  # Damage shows as an error of mcap, struct, zstandard or a codec, depending on where it falls.
        return


def _being_written(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
