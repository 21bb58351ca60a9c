"""What models wrote at the end of their trials, kept for each rig and offered to later ones."""

import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from sayso_core.errors import SaysoError
from sayso_core.storage import write_atomically
from sayso_core.wire import from_json, to_json
from sayso_kinematics.document import first_mistake


@dataclass(frozen=True)
class Lesson:
    rig: str
    task: str
    verdict: str
    """What the scorer made of the trial, so that a reader can weigh the lesson."""
    text: str
    version: Literal[1] = 1


class Hindsight:
    """One file a lesson, so that several planners can share a home folder without a lock."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "hindsight"

    def ids(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in self.folder.glob("*.json"))

    def read(self, lesson_id: str) -> Lesson:
        path = self.folder / f"{lesson_id}.json"
        try:
            return from_json(Lesson, path.read_bytes())
        except (OSError, ValidationError) as error:
            cause = error.strerror if isinstance(error, OSError) else first_mistake(error)
            remedy = f"mend it, or run `sayso hindsight --delete {lesson_id}`"
            raise SaysoError(f"I can't read {path} ({cause}); {remedy}") from error

    def of(self, rig: str) -> list[Lesson]:
        return [lesson for lesson in map(self.read, self.ids()) if lesson.rig == rig]

    def keep(self, lesson: Lesson) -> None:
        """Raises OSError."""
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:4]}.json"
        write_atomically(self.folder / name, to_json(lesson).encode())

    def delete(self, lesson_id: str) -> None:
        (self.folder / f"{lesson_id}.json").unlink()
