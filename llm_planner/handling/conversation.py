"""Sends each kind of request to what handles it, and handles those that are only talk."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from llm_planner import answers
from llm_planner.config import config
from llm_planner.dialogue import Pending
from llm_planner.grounding.troubles import Absent, Ambiguous
from llm_planner.handling import remembering, steering, tasks
from llm_planner.handling.mishearing import other_hearings
from llm_planner.handling.replies import chosen, corrected, which
from llm_planner.models.endpoint import ModelError
from llm_planner.ports import Command
from llm_planner.readings import is_misread
from llm_planner.request import Answer, Control, Description, Forget, Question, Refusal, Remember, Request, Task
from llm_planner.task import Stopped
from llm_planner.turn import Turn
from sayso_core.errors import Failed, Infeasible, PlanError, SaysoError
from sayso_core.reports import Outcome


async def take(turn: Turn) -> Outcome:
    """From the words to the outcome."""
    try:
        if len(turn.command.text) > config().max_command_characters:
            raise Infeasible(f"that is longer than my limit of {config().max_command_characters} characters")
        readings = turn.plain_readings()
        if steering.is_for_the_model(turn, readings):
            return await steering.take_on(turn, readings)
        if alike := await tasks.reheard(turn, _worth_trying(turn.command, readings)):
            readings = [alike.errand.request]
        return await _dispatch(turn, readings or await turn.model_readings())
    except Stopped:
        return turn.end_stopped()
    except SaysoError as error:
        if isinstance(error, PlanError):
            turn.tell("note", f"The checker refused {error}", rejected=error.cause)
        if turn.work.started or isinstance(error, Failed | ModelError):
            return turn.end("failed", f"I couldn't {'finish' if turn.work.started else 'do that'}: {error}")
        return await turn.refuse(f"I can't do that: {error}")


async def think_ahead(turn: Turn) -> None:
    """Start the model on unfinished words if they would need it, and otherwise the solver."""
    desk = turn.desk
    if len(turn.command.text) > config().max_command_characters or desk.thinking.locked():
        return
    with suppress(SaysoError):  # The finished sentence will meet the same trouble, and report it.
        readings = turn.plain_readings()
        reading = await tasks.read(turn, readings) if readings and isinstance(readings[0], Task) else None
        needed = not readings or (reading is not None and is_misread(reading, desk.robots.world))
        if needed and desk.settings.scheme != "guided":
            desk.interpreter.think_ahead(turn.situation())
        else:
            desk.interpreter.drop_draft()
            if reading and reading.preview and not reading.preview.rehearsed and not desk.queue.locked():
                await reading.errand.rehearse(desk.robots.world)


def answers_the_question(turn: Turn) -> bool:
    answer = next(iter(turn.plain_readings()), None)
    if not isinstance(answer, Answer) or turn.pending is None:
        return False
    if answer.choice is None or answer.yes is False:
        return True
    choices = turn.pending.choosing[1].choices if turn.pending.choosing else ()
    return bool(choices and turn.selector().exactly(answer.choice, among=choices, lenient=True))


def _worth_trying(command: Command, readings: Sequence[Request]) -> Iterable[str]:
    """Other hearings of words that ask for nothing that can be done. One that forbids, or could hurt, stands."""
    if not readings:
        return other_hearings(command)
    first = readings[0]
    idle = isinstance(first, Refusal) and first.why != "unsafe" and first.detail != "negated"
    return other_hearings(command) if idle and command.alternatives else ()


async def _dispatch(turn: Turn, readings: Sequence[Request]) -> Outcome:
    match request := readings[0]:
        case Task():
            result = await tasks.take_on(turn, readings)
            return result if isinstance(result, Outcome) else await _dispatch(turn, result)
        case Question():
            return turn.end("answered", _reply_to(turn, request))
        case Answer():
            return await _answer(turn, request)
        case Refusal():
            return await _refusal(turn, request)
        case Control():
            return await (_stop(turn) if request.type == "stop" else _continue(turn))
        case Remember() | Forget():
            order = f'{request.type} "{request.name}"'
            asked = turn.read_back(order, lambda yes: _dispatch(yes, readings)) if turn.unsure else None
            return asked or turn.end("done", remembering.carry_out(request, turn))


def _reply_to(turn: Turn, question: Question) -> str:
    desk, dialogue, selector = turn.desk, turn.dialogue, turn.selector()
    if question.about == "doing":
        return (
            f"my task is to {desk.doing}" if desk.doing else "I am thinking" if desk.thinking.locked() else "I am idle"
        )
    if question.about == "why":
        return dialogue.last_trouble or "nothing has gone wrong"
    try:
        words = answers.answer(question, selector)
    except Ambiguous as ambiguity:
        return f"{ambiguity}; ask me again about one of them"
    except Absent as absent:
        return str(absent)
    if question.about in ("where", "which", "color") and not desk.queue.locked():
        about = tuple(thing.name for thing in selector.exactly(question.thing, lenient=True) if not thing.fixed)
        dialogue.focus = replace(dialogue.focus, things=about or dialogue.focus.things)
    return words


async def _answer(turn: Turn, answer: Answer) -> Outcome:
    dialogue = turn.dialogue
    pending = turn.pending if turn.pending is dialogue.pending else None
    if answer.choice and pending and pending.choosing:
        return await _choose(turn, pending, answer.choice)
    if answer.choice and dialogue.last_task and answer.yes is False:
        dialogue.asked = None
        return await _dispatch(
            turn, [corrected(turn.selector(), dialogue.last_task, answer.choice, answer.preposition)]
        )
    if answer.yes is False:
        dialogue.asked = None
        return await _stop(turn) if pending is None and turn.desk.queue.locked() else turn.end("answered", "all right")
    if pending is None:
        return await turn.refuse("I have no question open, so nothing moves")
    if pending.on_yes is None or answer.choice or turn.model_asked:  # A model can't say yes for the user.
        return turn.ask(pending)
    dialogue.asked, turn.unsure = None, False
    return await pending.on_yes(turn)


async def _choose(turn: Turn, pending: Pending, choice: Description) -> Outcome:
    assert pending.choosing
    (errand, ambiguity), selector = pending.choosing, turn.selector()
    try:
        names = tuple(thing.name for thing in chosen(selector, ambiguity, choice))
    except Ambiguous as narrowed:
        return turn.ask(Pending(which(narrowed), choosing=(errand, narrowed), unsure=pending.unsure or turn.unsure))
    except Infeasible:
        return turn.ask(pending)
    turn.unsure |= pending.unsure or bool(selector.doubts) or ambiguity.doubts > 0
    errand.focus = replace(errand.focus, answers={**errand.focus.answers, ambiguity.description: names})
    return await tasks.resume(turn, errand)


async def _refusal(turn: Turn, refusal: Refusal) -> Outcome:
    forbids = refusal.why == "no_request" and refusal.detail == "negated"
    if forbids or refusal.why != "no_request":
        turn.dialogue.asked = None
    if forbids and turn.desk.queue.locked():
        return await _stop(turn)
    words = answers.refusal_words(refusal)
    return turn.end("answered", words) if refusal.why == "no_request" else await turn.refuse(words)


async def _stop(turn: Turn) -> Outcome:
    await turn.desk.interrupt(turn)
    return turn.end("stopped", "stopped")


async def _continue(turn: Turn) -> Outcome:
    if turn.desk.queue.locked():
        return turn.end("answered", "I am still working")
    if turn.dialogue.unfinished is None:
        return await turn.refuse("there is nothing to continue")
    return await tasks.resume(turn, turn.dialogue.unfinished)
