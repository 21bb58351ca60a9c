"""One command on its way to its outcome, and what all commands share."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from llm_planner.dialogue import Dialogue, Pending
from llm_planner.errand import Errand
from llm_planner.grounding.jobs import Job
from llm_planner.grounding.selection import Selector
from llm_planner.interpreter import Interpreter
from llm_planner.memory import MemoryStore
from llm_planner.ports import Command, Emit, Robots, Settings
from llm_planner.request import Answer, Refusal, Request
from llm_planner.schemes.base import Situation
from llm_planner.task import Task as Work
from llm_planner.task import account
from llm_planner.wording import sentence
from sayso_core.reports import Event, EventKind, Outcome, Result

if TYPE_CHECKING:
    from llm_planner.guided.trial import Senses


@dataclass
class Desk:
    """What all turns share. `interrupt` stops every other turn, and is false if someone else called a stop too."""

    robots: Robots
    settings: Settings
    emit: Emit
    home: Path | None
    senses: "Senses | None"
    store: MemoryStore
    interpreter: Interpreter
    interrupt: Callable[["Turn"], Awaitable[bool]]
    dialogue: Dialogue = field(default_factory=lambda: Dialogue(""))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by the turn whose task is being planned or run."""
    thinking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while the model reads a command, so that a later and plainer one doesn't overtake it."""
    doing: str = ""


class Turn:
    def __init__(self, desk: Desk, command: Command) -> None:
        self.desk, self.command, self.dialogue = desk, command, desk.dialogue
        self.work = Work(desk.robots, command.id, desk.emit, desk.settings.max_replans)
        self.pending = self.dialogue.pending
        """Only a question that was open when the words arrived can be answered by them."""
        self.unsure = command.unsure
        """The words may have been misheard, or a model may have misread them."""
        self.errand: Errand | None = None
        self.interrupting = self.model_asked = False
        self._said: list[str] = []
        self._model_calls = 0
        self._read_back = False

    def selector(self) -> Selector:
        return Selector(self.desk.robots.world, self.desk.store.read(), self.dialogue.focus)

    def situation(self) -> Situation:
        question = self.pending.words if self.pending else ""
        return Situation(self.command.text, self.selector(), question, self.desk.settings.phrasebook)

    def plain_readings(self) -> list[Request]:
        """The phrasebook's. A bare noun phrase is only understood as the answer to a question."""
        readings = self.desk.interpreter.plainly(self.situation())
        first = readings[0] if readings else None
        stray = isinstance(first, Answer) and first.choice and first.yes is None and self.pending is None
        return [] if stray else readings

    async def model_readings(self) -> list[Request]:
        self.model_asked = True
        if not self.desk.interpreter.has_model:
            return [Refusal(why="unclear")]
        async with self.desk.thinking:
            readings, confirmed = await self.desk.interpreter.ask(self.situation(), self.count_call)
        self.unsure |= not (confirmed or self.desk.settings.trust_model)
        return readings

    def count_call(self, data: dict[str, object]) -> None:
        self._model_calls += 1
        self.tell("model", str(data["reply"]), **data)

    def read_back(
        self, order: str, on_yes: Callable[["Turn"], Awaitable[Outcome]], preface: str = ""
    ) -> Outcome | None:
        """Ask whether to carry out the order. None where the caller accepts read-backs, so that it goes ahead."""
        self._read_back = True
        if not self.command.accept_read_back:
            return self.ask(Pending(f"{preface}shall I {order}?", on_yes=on_yes))
        self.say(f"I will {order}")
        return None

    def ask(self, pending: Pending) -> Outcome:
        self.dialogue.asked = replace(pending, words=sentence(pending.words))
        return self.end("asked", pending.words)

    async def refuse(self, words: str) -> Outcome:
        await self.desk.robots.run([], lambda status: None)
        return self.end("refused", words)

    def say(self, words: str) -> None:
        self._said.append(sentence(words))
        self.tell("said", self._said[-1])

    def tell(self, kind: EventKind, text: str, **data: object) -> None:
        self.desk.emit(Event(self.command.id, kind, text, data))

    def end(self, result: Result, words: str) -> Outcome:
        self._said += [str(step.params["phrase"]) for step in self.work.started if step.action == "say_phrase"]
        if words:
            self.say(words)
        if result in ("refused", "failed"):
            self.dialogue.last_trouble = words
        self.tell("outcome", result)
        return Outcome(result, self._said, self._read_back, self._model_calls, self.work.started)

    def end_stopped(self) -> Outcome:
        self.dialogue.last_trouble = "I was told to stop"
        if not self.work.started:
            return self.end("stopped", "stopped before I began")
        items = [*self.errand.finished, *self.errand.agenda] if self.errand else []
        goals = [goal for item in items if isinstance(item, Job) for goal in item.goals]
        return self.end("stopped", f"stopped. {account(self.desk.robots.world, goals)}".strip())
