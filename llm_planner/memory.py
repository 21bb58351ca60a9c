"""Named places, aliases and routines, kept in one file across restarts."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from llm_planner.request import Task
from sayso_core.errors import SaysoError
from sayso_core.storage import write_atomically
from sayso_kinematics.document import first_mistake
from sayso_kinematics.planar import Vec3

FILE_NAME = "memory.json"


class Memory(BaseModel):
    """Places are points in the world frame, in metres. An alias gives the name of an object or a room."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    version: Literal[1] = 1
    places: dict[str, Vec3] = {}
    aliases: dict[str, str] = {}
    routines: dict[str, Task] = {}

    def forget(self, name: str) -> bool:
        """Whether there was anything of that name."""
        found = [self.places.pop(name, None), self.aliases.pop(name, None), self.routines.pop(name, None)]
        return any(each is not None for each in found)


class MemoryStore:
    """With no home folder, memory lasts as long as the store. A file that can't be read is never overwritten."""

    def __init__(self, home: Path | None) -> None:
        self._path = home / FILE_NAME if home else None
        self._unsaved = Memory()

    def read(self) -> Memory:
        if self._path is None or not self._path.exists():
            return self._unsaved
        try:
            return Memory.model_validate_json(self._path.read_bytes())
        except OSError as error:
            raise SaysoError(f"I can't read {self._path}: {error.strerror}") from error
        except ValidationError as error:
            raise SaysoError(f"I can't use {self._path} ({first_mistake(error)}); mend it or delete it") from error

    @contextmanager
    def editing(self) -> Iterator[Memory]:
        """Read, change and write, while no other Sayso process can."""
        if self._path is None:
            yield self._unsaved
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                memory = self.read().model_copy(deep=True)
                yield memory
                write_atomically(self._path, memory.model_dump_json(indent=1).encode())
        except OSError as error:
            raise SaysoError(f"I couldn't save that to {self._path}: {error.strerror}") from error
