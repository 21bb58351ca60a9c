"""The cognitive planner: takes commands, and gives each exactly one outcome.

It keeps commands in order, and lets questions and stops pass them. `handling` deals with each one.
"""

import asyncio
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from llm_planner.config import config
from llm_planner.dialogue import Dialogue
from llm_planner.handling import conversation
from llm_planner.interpreter import Interpreter
from llm_planner.memory import MemoryStore
from llm_planner.phrasebook.sentences import is_stop
from llm_planner.ports import Command, Emit, Robots, Settings
from llm_planner.turn import Desk, Turn
from sayso_core.reports import Outcome

if TYPE_CHECKING:
    from llm_planner.guided.trial import Senses


class Planner:
    """With no `home`, nothing that it is told to remember is stored. Raises BadInput for wrong settings."""

    def __init__(
        self, robots: Robots, settings: Settings, emit: Emit, home: Path | None, senses: "Senses | None" = None
    ) -> None:
        store, interpreter = MemoryStore(home), Interpreter(settings)
        self._desk = Desk(robots, settings, emit, home, senses, store, interpreter, self._interrupt)
        self._stops = 0
        self._preparing: asyncio.Task[None] | None = None
        self._turns: dict[Turn, asyncio.Task[Outcome]] = {}

    @property
    def question(self) -> str:
        """The open question, or ""."""
        pending = self._desk.dialogue.pending
        return pending.words if pending else ""

    def is_stop(self, text: str) -> bool:
        return is_stop(text)

    def answers(self, text: str) -> bool:
        """Whether the words answer the open question."""
        return bool(self.question) and conversation.answers_the_question(Turn(self._desk, Command(text)))

    async def handle(self, command: Command) -> Outcome:
        desk = self._desk
        if desk.dialogue.scene_id != desk.robots.world.scene_id:
            desk.dialogue = Dialogue(desk.robots.world.scene_id)
        self._stop_preparing()
        turn = Turn(desk, command)
        turn.tell("heard", command.text[: config().max_command_characters])
        if is_stop(command.text):
            await self._interrupt(turn)
            return turn.end("stopped", "stopped")
        if len(self._turns) > config().max_queued_commands:
            return turn.end("refused", f"I already have {config().max_queued_commands} commands waiting")
        self._turns[turn] = handling = asyncio.create_task(conversation.take(turn))
        try:
            await asyncio.wait([handling])
        finally:
            handling.cancel()
            del self._turns[turn]
        if handling.cancelled():
            return turn.end_stopped()
        if error := handling.exception():
            logging.getLogger(__name__).error("A command failed unexpectedly", exc_info=error)
            return turn.end("failed", f"something went wrong inside me ({type(error).__name__})")
        return handling.result()

    def prepare(self, draft: str) -> None:
        """Think about what has been said so far. Nothing moves and nothing is said."""
        self._stop_preparing()
        is_stop(draft)  # Its reading is cached for the finished sentence.
        self._preparing = asyncio.create_task(conversation.think_ahead(Turn(self._desk, Command(draft))))

    def stop(self) -> None:
        """End every command that is running, thinking or waiting, and void the open question."""
        desk = self._desk
        desk.dialogue.asked = None
        self._stop_preparing()
        desk.interpreter.drop_draft()
        self._stops += 1
        for turn, handling in self._turns.items():
            if not turn.interrupting:
                handling.cancel()

    def warm_up(self) -> None:
        """Load the model in the background."""
        self._desk.interpreter.warm_up()

    def close(self) -> None:
        self.stop()
        self._desk.interpreter.close()

    def _stop_preparing(self) -> None:
        if self._preparing:
            self._preparing.cancel()

    async def _interrupt(self, turn: Turn) -> bool:
        """Stop everything but this turn. False if someone else called a stop meanwhile."""
        desk, turn.interrupting = self._desk, True
        others = [handling for other, handling in self._turns.items() if other is not turn]
        self.stop()
        expected = self._stops + 1  # `halt` comes back here as one more.
        try:
            await desk.robots.halt()
            if others:
                await asyncio.wait(others)
        finally:
            turn.interrupting = False
        return self._stops <= expected
