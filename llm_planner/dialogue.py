"""What the conversation has established: what "it" is, the last task, and the open question."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from llm_planner.config import config
from llm_planner.errand import Errand
from llm_planner.grounding.context import Focus
from llm_planner.grounding.troubles import Ambiguous
from llm_planner.request import Task
from sayso_core.reports import Outcome


@dataclass(frozen=True)
class Pending:
    """A question that was put: a read-back, or which thing an errand means."""

    words: str
    on_yes: Callable[[Any], Awaitable[Outcome]] | None = None
    """Given the turn that says yes."""
    choosing: tuple[Errand, Ambiguous] | None = None
    unsure: bool = False
    """Whether the errand must still be read back, once the choice is made."""
    asked_at: float = field(default_factory=lambda: time.monotonic())


@dataclass
class Dialogue:
    """It lasts as long as the scene."""

    scene_id: str
    focus: Focus = field(default_factory=Focus)
    untouchable: frozenset[str] = frozenset()
    last_task: Task | None = None
    unfinished: Errand | None = None
    last_trouble: str = ""
    asked: Pending | None = None

    @property
    def pending(self) -> Pending | None:
        """The open question, unless it has expired."""
        fresh = self.asked and time.monotonic() - self.asked.asked_at <= config().question_seconds
        return self.asked if fresh else None
