"""Carries out "remember" and "forget"."""

from llm_planner.expansion import expanded
from llm_planner.grounding.places import destination
from llm_planner.grounding.selection import Selector
from llm_planner.memory import MemoryStore
from llm_planner.phrasebook.parsers import Vocabulary
from llm_planner.phrasebook.sentences import parse
from llm_planner.phrasebook.words import split
from llm_planner.request import Answer, Forget, Refusal, Remember, Task
from llm_planner.turn import Turn
from llm_planner.wording import steps_words
from sayso_core.errors import Infeasible
from sayso_core.names import fold, spoken


def carry_out(request: Remember | Forget, turn: Turn) -> str:
    """Says what was done. Raises Infeasible."""
    if isinstance(request, Forget):
        return _forget(request, turn.desk.store)
    return _remember(request, turn.desk.store, turn.selector(), turn.dialogue.last_task)


def _remember(request: Remember, store: MemoryStore, selector: Selector, last_task: Task | None) -> str:
    name, world = " ".join(split(request.name)), selector.world
    readings = parse(name, Vocabulary())
    reserved = any(
        not isinstance(each, Refusal) and not (isinstance(each, Answer) and each.choice) for each in readings
    )
    if (
        not name
        or fold(name) in map(fold, (*world.objects, *world.rooms, *world.robots))
        or (reserved and readings[0].type != "task")
    ):
        raise Infeasible(f'"{request.name}" already means something; choose another name')
    with store.editing() as memory:
        replaced = " instead" * memory.forget(name)
        if request.what == "routine":
            task = request.task.but(tentative=False) if request.task else last_task  # The reply reads it back.
            if task is None:
                raise Infeasible("there is no task to remember yet")
            memory.routines[name] = written = expanded(task, selector.memory.routines)
            return f'"{name}" now means{replaced}: {steps_words(written.steps)}'
        if request.thing is None:
            memory.places[name] = _here(selector)
            return f'this place is now "{name}"'
        thing = destination(selector, request.thing)
        if request.what == "place":
            memory.places[name] = (*thing.position[:2], thing.bottom)
            return f'"{name}" is now the place where {spoken(thing.name)} is'
        memory.aliases[name] = thing.name
        return f'"{name}" now means {spoken(thing.name)}{replaced}'


def _forget(request: Forget, store: MemoryStore) -> str:
    name = " ".join(split(request.name))
    with store.editing() as memory:
        if not (memory.forget(name) or memory.forget(name.removeprefix("the ").removeprefix("my "))):
            raise Infeasible(f'I remember nothing called "{name}"')
    return f'I have forgotten "{name}"'


def _here(selector: Selector) -> tuple[float, float, float]:
    """Where a robot that travels stands; for arms, where the thing that was last spoken of lies."""
    for robot in selector.world.robots.values():
        if robot.kind != "yam_pair":
            return robot.position
    for name in selector.focus.things[:1]:
        thing = selector.world.thing(name)
        return (*thing.position[:2], thing.bottom)
    raise Infeasible('I can\'t tell which place you mean; say "remember where the red cube is as" and the name')
