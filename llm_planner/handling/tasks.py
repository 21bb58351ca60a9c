"""Tasks: wait for the turn or take it, ground, ask or read back, run, and say the result."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from llm_planner import answers
from llm_planner.dialogue import Pending
from llm_planner.errand import Errand, Preview, Unconfirmed
from llm_planner.expansion import expanded
from llm_planner.grounding.troubles import Ambiguous, Unsafe
from llm_planner.handling.mishearing import other_hearings
from llm_planner.handling.replies import which
from llm_planner.readings import Reading, best_reading, is_misread
from llm_planner.request import Refusal, Request, Task
from llm_planner.task import Stopped
from llm_planner.turn import Turn
from llm_planner.wording import names_words
from sayso_core.errors import Infeasible
from sayso_core.reports import Outcome


async def take_on(turn: Turn, readings: Sequence[Request]) -> Outcome | Sequence[Request]:
    """The outcome; or, where the model was asked after all and found no task in the words, what it did find."""
    await make_way(turn, readings[0])
    async with turn.desk.queue:
        if isinstance(readings[0], Task) and readings[0].steps:
            turn.dialogue.unfinished = None
        reading = await read(turn, readings)
        stands = isinstance(reading.trouble, Unsafe) or not reading.errand.request.steps
        if not (reading.is_exact or turn.model_asked or stands):
            reading = await reheard(turn, other_hearings(turn.command)) or reading
        if is_misread(reading, turn.desk.robots.world) and not turn.model_asked and turn.desk.interpreter.has_model:
            readings = await turn.model_readings()
            if isinstance(readings[0], Task):
                reading = await read(turn, readings)
            elif not (isinstance(readings[0], Refusal) and reading.trouble):
                return readings
        return await _carry_out(turn, reading)


async def make_way(turn: Turn, request: Request | None) -> None:
    """A new command voids the open question. During a task it waits or takes over, and the user hears which."""
    desk = turn.desk
    if not (isinstance(request, Task) and not request.steps and desk.queue.locked()):  # A prohibition can't wait.
        async with desk.thinking:
            turn.dialogue.asked = None
    if not desk.queue.locked():
        return
    if isinstance(request, Task) and (request.instead or not request.steps):
        turn.say("I am stopping what I was doing" + ", to do that instead" * bool(request.steps))
        if not await desk.interrupt(turn):
            raise Stopped
    else:
        turn.say("I will do that when I have finished this")


async def read(turn: Turn, readings: Sequence[Request]) -> Reading:
    memory, dialogue = turn.desk.store.read(), turn.dialogue
    routines = memory.routines | ({"": dialogue.last_task} if dialogue.last_task else {})
    focus = replace(dialogue.focus, answers={}, placed=frozenset())
    tasks = [expanded(each, routines) for each in readings if isinstance(each, Task)]
    errands = [Errand(task, memory, focus, dialogue.untouchable, list(task.steps)) for task in tasks]
    return await best_reading(errands, turn.desk.robots.world)


async def reheard(turn: Turn, texts: Iterable[str]) -> Reading | None:
    """The first of the sentences that fits the world exactly and can be done. It will be read back."""
    for text in texts:
        found = turn.desk.interpreter.plainly(replace(turn.situation(), text=text))
        if offers := [each.but(tentative=True) for each in found if isinstance(each, Task) and each.steps]:
            with suppress(Infeasible):
                reading = await read(turn, offers)
                if reading.preview and reading.is_exact:
                    return replace(reading, preview=await reading.errand.rehearse(turn.desk.robots.world))
    return None


async def resume(turn: Turn, errand: Errand, agreed: object = None) -> Outcome:
    """Go on from what is true now. `agreed` is the meaning that the user said yes to."""
    await make_way(turn, None)
    async with turn.desk.queue:
        errand.untouchable = turn.dialogue.untouchable
        return await _carry_out(turn, await best_reading([errand], turn.desk.robots.world), agreed)


async def _carry_out(turn: Turn, reading: Reading, agreed: object = None) -> Outcome:
    errand, preview = reading.errand, reading.preview
    if errand.request.steps:
        turn.dialogue.last_task = errand.request.but(tentative=errand.request.tentative or turn.unsure)
    if isinstance(reading.trouble, Ambiguous):
        return turn.ask(Pending(which(reading.trouble), choosing=(errand, reading.trouble), unsure=turn.unsure))
    if reading.trouble or preview is None:
        raise reading.trouble or Infeasible("I didn't understand that")
    if not errand.request.steps:
        return _leave_alone(turn, errand)
    if not preview.words:
        return turn.end("answered", answers.refusal_words(Refusal(why="no_request")))
    turn.tell("understood", preview.words, request=errand.request.model_dump(mode="json", exclude_defaults=True))
    doubtful = turn.unsure or reading.contested or errand.request.tentative or not errand.accepted >= preview.doubts
    if (doubtful or agreed) and agreed != preview.meaning:
        if not preview.rehearsed:
            await errand.rehearse(turn.desk.robots.world)
        preface = "things have changed: " if agreed else ""
        if asked := turn.read_back(preview.words, lambda yes: resume(yes, errand, preview.meaning), preface):
            return asked
    return await _run(turn, errand, preview)


async def _run(turn: Turn, errand: Errand, preview: Preview) -> Outcome:
    desk, dialogue = turn.desk, turn.dialogue
    errand.agenda, errand.accepted = list(preview.agenda), errand.accepted | preview.doubts
    dialogue.last_task = errand.request = errand.request.but(tentative=False)
    turn.errand, turn.unsure, desk.doing = errand, False, preview.words
    desk.interpreter.drop_draft()
    done_before = len(errand.finished)
    try:
        await errand.run(turn.work)
    except Ambiguous as ambiguity:
        return turn.ask(Pending(which(ambiguity), choosing=(errand, ambiguity)))
    except Unconfirmed:
        return await _carry_out(turn, await best_reading([errand], desk.robots.world))
    finally:
        desk.doing = ""
        dialogue.focus, dialogue.unfinished = errand.focus, errand if errand.agenda else None
        dialogue.untouchable -= {name for job in errand.finished[done_before:] if job.goals for name in job.touched}
    return turn.end("done", answers.report(desk.robots.world, errand.finished, moved=bool(turn.work.started)))


def _leave_alone(turn: Turn, errand: Errand) -> Outcome:
    dialogue, names = turn.dialogue, errand.avoiding(turn.selector())
    dialogue.untouchable |= names
    dialogue.unfinished = dialogue.unfinished and dialogue.unfinished.without(names)
    things = names_words(turn.desk.robots.world, sorted(names))
    return turn.end("answered", f"I will keep away from {things}" if names else "I see nothing of that kind")
