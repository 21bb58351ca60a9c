"""From words to requests: by the phrasebook where it can, and otherwise by the model."""

import asyncio
import pkgutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import entry_points

from llm_planner.confirmation import is_confirmed
from llm_planner.grounding.vocabulary import vocabulary
from llm_planner.models import embedded
from llm_planner.models.chat import Chat
from llm_planner.models.endpoint import Endpoint, ModelError, chosen_endpoint
from llm_planner.models.transport import client_library
from llm_planner.phrasebook.sentences import parse
from llm_planner.phrasebook.words import split
from llm_planner.ports import Settings
from llm_planner.request import Answer, Control, Request
from llm_planner.schemes.base import Scheme, Situation
from sayso_core.errors import BadInput, unknown

OnCall = Callable[[dict[str, object]], None]
SCHEMES = {
    "request": "llm_planner.schemes.request:interpret",
    "direct": "llm_planner.schemes.direct:interpret",
    "staged": "llm_planner.schemes.staged:interpret",
    "staged-no-semantic": "llm_planner.schemes.staged:without_semantic_planner",
    "staged-no-parameters": "llm_planner.schemes.staged:without_parameter_calculator",
    "staged-no-coder": "llm_planner.schemes.staged:without_coder",
}
"""Installed packages add their own through the entry point group `sayso.schemes`."""


@dataclass
class _Thought:
    """The model's work on some words, which may have begun before the speaker finished."""

    about: object
    readings: "asyncio.Task[Sequence[Request]]" = field(init=False)
    calls: list[dict[str, object]] = field(default_factory=list)


class Interpreter:
    """Raises BadInput for settings that can't work."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.has_model = settings.model != "none"
        self._endpoint = (
            chosen_endpoint(settings.base_url, settings.model) if settings.base_url and self.has_model else None
        )
        if self.has_model and not self._endpoint and not embedded.is_embedded(settings.model):
            raise BadInput(f"the model {settings.model!r} needs a base URL, such as https://api.openai.com/v1")
        if not (self.has_model or settings.phrasebook):
            raise BadInput("with no model and no phrasebook, nothing can be understood")
        if settings.scheme == "guided" and not self._endpoint:
            raise BadInput("the guided scheme needs a model that sees: give its base URL and name")
        self._scheme = _scheme_loader("request" if settings.scheme == "guided" else settings.scheme)
        self._draft: _Thought | None = None
        self._warming: asyncio.Task[None] | None = None

    def chat(self, on_call: OnCall = lambda data: None) -> Chat:
        return Chat(self._connect, on_call, embedded=self._endpoint is None)

    def plainly(self, situation: Situation) -> list[Request]:
        """The phrasebook's readings. Even when it is turned off, it reads a stop, a yes and a choice."""
        readings = parse(situation.text, vocabulary(situation.selector))
        return [each for each in readings if self.settings.phrasebook or isinstance(each, Answer | Control)]

    def think_ahead(self, situation: Situation) -> None:
        if self.has_model and not (self._draft and self._draft.about == _gist(situation)):
            self.drop_draft()
            self._draft = self._think(situation)

    async def ask(self, situation: Situation, on_call: OnCall) -> tuple[list[Request], bool]:
        """The model's readings, and whether code can confirm them against the words. Raises ModelError."""
        self.think_ahead(situation)
        thought, self._draft = self._draft, None
        assert thought is not None
        try:
            readings = list(await thought.readings)
        finally:
            for call in thought.calls:
                on_call(call)
        return readings, is_confirmed(situation.text, readings)

    def drop_draft(self) -> None:
        if self._draft:
            self._draft.readings.cancel()
        self._draft = None

    def warm_up(self) -> None:
        """Load the model in the background. An embedded one that isn't downloaded yet waits until it is needed."""
        if self.has_model and (self._endpoint or embedded.is_prepared(self.settings.model)):
            self._warming = asyncio.create_task(self._warm())

    def close(self) -> None:
        self.drop_draft()
        if self._warming:
            self._warming.cancel()

    def _think(self, situation: Situation) -> _Thought:
        thought = _Thought(_gist(situation))

        async def interpret() -> Sequence[Request]:
            await asyncio.to_thread(lambda: situation.things)  # In a large world this is slow, and a stop can't wait.
            return await self._scheme()(self.chat(thought.calls.append), situation)

        thought.readings = asyncio.create_task(interpret())
        thought.readings.add_done_callback(lambda task: task.cancelled() or task.exception())  # A draft may go unread.
        return thought

    async def _warm(self) -> None:
        with suppress(ModelError):  # The first command that needs the model will meet this again, and report it.
            await self._connect()
            await client_library()

    def _connect(self) -> Awaitable[Endpoint]:
        return asyncio.sleep(0, self._endpoint) if self._endpoint else embedded.endpoint(self.settings.model)


def _gist(situation: Situation) -> object:
    """A thought still holds if the words and the arrangement that it was about are the same."""
    world = situation.world
    places = [(thing.name, thing.at, thing.state) for thing in world.objects.values()]
    return split(situation.text), world.scene_id, places, situation.selector.focus.things, situation.question


def _scheme_loader(name: str) -> Callable[[], Scheme]:
    if name in SCHEMES:
        return lambda: pkgutil.resolve_name(SCHEMES[name])
    installed = entry_points(group="sayso.schemes")
    if name not in installed.names:
        raise BadInput(unknown("scheme", name, [*SCHEMES, "guided", *installed.names]))
    return installed[name].load
