"""One command, from its words to its outcome: interpret, ground, ask or read back, run, and say the result."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from llm_planner import answers, remembering, wording
from llm_planner.config import config
from llm_planner.dialogue import Dialogue, Pending, chosen, corrected, which
from llm_planner.errand import Errand, Preview, Unconfirmed, expanded
from llm_planner.grounding.selection import Absent, Ambiguous, Selector
from llm_planner.interpreter import Interpreter
from llm_planner.schemes.base import Situation
from llm_planner.memory import MemoryStore
from llm_planner.models.endpoint import ModelError
from llm_planner.ports import Command, Emit, Robots, Settings
from llm_planner.readings import Reading, best_reading, is_misread
from llm_planner.request import Answer, Control, Description, Forget, Question, Refusal, Remember, Request, Task
from llm_planner.task import Stopped, account
from llm_planner.task import Task as Work
from sayso_core.errors import Failed, Infeasible, SaysoError
from sayso_core.reports import Event, EventKind, Outcome, Result


@dataclass
class Desk:
    """What all turns share."""

    robots: Robots
    settings: Settings
    emit: Emit
    store: MemoryStore
    interpreter: Interpreter
    interrupt: Callable[["Turn"], Awaitable[bool]]
    dialogue: Dialogue = field(default_factory=lambda: Dialogue(""))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by the turn whose task is being planned or run."""
    thinking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while the model reads a command, so that a later and plainer one doesn't overtake it."""
    doing: str = ""
    stops: int = 0


class Turn:
    def __init__(self, desk: Desk, command: Command) -> None:
        self.desk, self.command, self.dialogue = desk, command, desk.dialogue
        self.work = Work(desk.robots, command.id, desk.emit, desk.settings.max_replans)
        self.interrupting = False
        self._said: list[str] = []
        self._model_calls = 0
        self._read_back = self._model_asked = False
        self._unsure = command.unsure
        self._errand: Errand | None = None
        self._pending = self.dialogue.pending
        """Only a question that was open when the words arrived can be answered by them."""

    async def take(self) -> Outcome:
        try:
            if len(self.command.text) > config().max_command_characters:
                raise Infeasible(f"that is longer than my limit of {config().max_command_characters} characters")
            return await self._dispatch(self._plain_readings() or await self._ask_model())
        except Stopped:
            return self.end_stopped()
        except SaysoError as error:
            if self.work.started or isinstance(error, Failed | ModelError):
                return self.end("failed", f"I couldn't {'finish' if self.work.started else 'do that'}: {error}")
            return await self._refuse(f"I can't do that: {error}")

    def answers_the_question(self) -> bool:
        answer = next(iter(self.desk.interpreter.plainly(self._situation())), None)
        if not isinstance(answer, Answer) or self._pending is None:
            return False
        if answer.choice is None or answer.yes is False:
            return True
        ambiguity = self._pending.ambiguity
        return bool(ambiguity and self._selector().exactly(answer.choice, among=ambiguity.choices, lenient=True))

    def think_ahead(self) -> None:
        if len(self.command.text) <= config().max_command_characters and not self._plain_readings():
            self.desk.interpreter.think_ahead(self._situation())

    def tell(self, kind: EventKind, text: str, **data: object) -> None:
        self.desk.emit(Event(self.command.id, kind, text, data))

    def end(self, result: Result, words: str) -> Outcome:
        phrases = [str(step.params["phrase"]) for step in self.work.started if step.action == "say_phrase"]
        self._said += phrases
        if words:
            self._say(words)
        if result in ("refused", "failed"):
            self.dialogue.last_trouble = words
        self.tell("outcome", result)
        return Outcome(result, self._said, self._read_back, self._model_calls, self.work.started)

    def end_stopped(self) -> Outcome:
        self.dialogue.last_trouble = "I was told to stop"
        jobs = [*self._errand.finished, *self._errand.agenda[:1]] if self._errand and self.work.started else []
        progress = account(self.desk.robots.world, [goal for job in jobs for goal in getattr(job, "goals", ())])
        return self.end("stopped", f"stopped. {progress}".strip() if self.work.started else "stopped before I began")

    def _plain_readings(self) -> list[Request]:
        readings = self.desk.interpreter.plainly(self._situation())
        first = readings[0] if readings else None
        stray = isinstance(first, Answer) and first.choice and first.yes is None and self._pending is None
        return [] if stray else readings

    async def _ask_model(self) -> list[Request]:
        interpreter, self._model_asked = self.desk.interpreter, True
        if not interpreter.has_model:
            return [Refusal(why="unclear")]
        async with self.desk.thinking:
            readings, confirmed = await interpreter.ask(self._situation(), self._count_call)
        self._unsure |= not (confirmed or self.desk.settings.trust_model)
        return readings

    async def _dispatch(self, readings: Sequence[Request]) -> Outcome:
        request = readings[0]
        if isinstance(request, Task):
            self.dialogue.asked = None
            return await self._task([each for each in readings if isinstance(each, Task)])
        if isinstance(request, Question):
            return await self._question(request)
        if isinstance(request, Answer):
            return await self._answer(request)
        if isinstance(request, Refusal):
            return await self._refusal(request)
        if isinstance(request, Control):
            return await self._control(request)
        return self._memory(request)

    async def _task(self, readings: Sequence[Task]) -> Outcome:
        desk = self.desk
        async with desk.thinking:
            pass
        prohibition = not readings[0].steps
        if desk.queue.locked() and (readings[0].instead or prohibition):
            self._say("I am stopping what I was doing" + ("" if prohibition else ", to do that instead"))
            if not await desk.interrupt(self):
                raise Stopped
        elif desk.queue.locked():
            self._say("I will do that when I have finished this")
        async with desk.queue:
            reading = await best_reading(readings, self._errand_for, desk.robots.world)
            if is_misread(reading) and not self._model_asked and desk.interpreter.has_model:
                readings = await self._ask_model()  # type: ignore[assignment]
                if isinstance(readings[0], Refusal) and isinstance(reading.trouble, Absent):
                    raise reading.trouble
                if isinstance(readings[0], Task):
                    reading = await best_reading(readings, self._errand_for, desk.robots.world)
            if isinstance(readings[0], Task):
                return await self._carry_out(reading)
        return await self._dispatch(readings)

    def _errand_for(self, task: Task) -> Errand:
        memory, dialogue = self.desk.store.read(), self.dialogue
        written = expanded(task.steps, memory.routines | ({"": dialogue.last_task} if dialogue.last_task else {}))
        request = written.model_copy(update={"avoid": task.avoid + written.avoid})
        return Errand(request, memory, replace(dialogue.focus, answers={}), dialogue.untouchable, list(request.steps))

    async def _resume(self, errand: Errand, confirmed: object = None) -> Outcome:
        async with self.desk.queue:
            errand.untouchable = self.dialogue.untouchable
            reading = await best_reading([errand.request], lambda _: errand, self.desk.robots.world)
            return await self._carry_out(reading, confirmed)

    async def _carry_out(self, reading: Reading, confirmed: object = None) -> Outcome:
        errand, preview = reading.errand, reading.preview
        if errand.request.steps:
            self.dialogue.last_task = errand.request
        if isinstance(reading.trouble, Ambiguous):
            return self._ask(Pending(which(reading.trouble), errand, reading.trouble, self._unsure))
        if reading.trouble or preview is None:
            raise reading.trouble or Infeasible("I didn't understand that")
        if not errand.request.steps:
            return self._leave_alone(errand)
        if not preview.words:
            return await self._refusal(Refusal(why="no_request"))
        self.tell("understood", preview.words, request=errand.request.model_dump(mode="json", exclude_defaults=True))
        doubtful = self._unsure or reading.contested or not errand.accepted >= preview.doubts
        if (doubtful or confirmed) and confirmed != preview.meaning:
            if not preview.rehearsed:
                await errand.rehearse(self.desk.robots.world)
            self._read_back = True
            if not self.command.accept_read_back:
                preface = "things have changed: " if confirmed else ""
                return self._ask(Pending(f"{preface}shall I {preview.words}?", errand, confirms=preview.meaning))
            self._say(f"I will {preview.words}")
        return await self._run(errand, preview)

    async def _run(self, errand: Errand, preview: Preview) -> Outcome:
        dialogue = self.dialogue
        errand.agenda, errand.accepted = list(preview.agenda), errand.accepted | preview.doubts
        self._errand = dialogue.unfinished = errand
        self.desk.doing = preview.words
        try:
            await errand.run(self.work)
        except Ambiguous as ambiguity:
            return self._ask(Pending(which(ambiguity), errand, ambiguity))
        except Unconfirmed:
            return await self._carry_out(await best_reading([errand.request], lambda _: errand, self.desk.robots.world))
        finally:
            self.desk.doing, dialogue.focus = "", errand.focus
            dialogue.untouchable -= {name for job in errand.finished if job.goals for name in job.things}
        dialogue.unfinished = None
        return self.end("done", answers.report(self.desk.robots.world, errand.finished, moved=bool(self.work.started)))

    def _leave_alone(self, errand: Errand) -> Outcome:
        names = errand.avoiding(self._selector())
        self.dialogue.untouchable |= names
        self.dialogue.unfinished = self.dialogue.unfinished and self.dialogue.unfinished.without(names)
        things = wording.names_words(self.desk.robots.world, sorted(names))
        return self.end("answered", f"I will keep away from {things}" if names else "I see nothing of that kind")

    async def _answer(self, answer: Answer) -> Outcome:
        pending, dialogue = self._pending if self._pending is self.dialogue.pending else None, self.dialogue
        if answer.choice and pending and pending.ambiguity and isinstance(pending.subject, Errand):
            return await self._choose(pending, pending.subject, pending.ambiguity, answer.choice)
        if answer.choice and dialogue.last_task and (pending or answer.yes is False):
            return await self._dispatch([corrected(self._selector(), dialogue.last_task, answer.choice)])
        if answer.yes is False:
            dialogue.asked = None
            if pending is None and self.desk.queue.locked():
                return await self._control(Control(type="stop"))
            return self.end("answered", "all right, I won't")
        if pending is None:
            return await self._refuse("I have no question open, so nothing moves")
        if pending.ambiguity or answer.choice or self._model_asked:
            return self._ask(pending)
        dialogue.asked, self._unsure = None, False
        if isinstance(pending.subject, Errand):
            return await self._resume(pending.subject, pending.confirms)
        return await self._dispatch([pending.subject])

    async def _choose(self, pending: Pending, errand: Errand, ambiguity: Ambiguous, choice: Description) -> Outcome:
        selector = self._selector()
        try:
            names = tuple(thing.name for thing in chosen(selector, ambiguity, choice))
        except Ambiguous as narrowed:
            return self._ask(replace(pending, words=which(narrowed), ambiguity=narrowed))
        except Infeasible:
            return self._ask(pending)
        self.dialogue.asked = None
        self._unsure |= pending.read_back or bool(selector.doubts)
        errand.focus = replace(errand.focus, answers={**errand.focus.answers, ambiguity.description: names})
        return await self._resume(errand)

    async def _question(self, question: Question) -> Outcome:
        if question.about == "doing":
            return self.end("answered", f"my task is to {self.desk.doing}" if self.desk.doing else "I am idle")
        if question.about == "why":
            return self.end("answered", self.dialogue.last_trouble or "nothing has gone wrong")
        selector = self._selector()
        try:
            words = answers.answer(question, selector)
        except Ambiguous as ambiguity:
            return self.end("answered", f"{ambiguity}; ask me again about one of them")
        except Absent as absent:
            return self.end("answered", str(absent))
        if question.about in ("where", "which", "color") and not self.desk.queue.locked():
            about = tuple(thing.name for thing in selector.exactly(question.thing, lenient=True) if not thing.fixed)
            self.dialogue.focus = replace(self.dialogue.focus, things=about or self.dialogue.focus.things)
        return self.end("answered", words)

    async def _refusal(self, refusal: Refusal) -> Outcome:
        if refusal.detail == "negated":
            self.dialogue.asked = None
            if self.desk.queue.locked():
                return await self._control(Control(type="stop"))
        if refusal.why == "no_request":
            return self.end("answered", answers.refusal_words(refusal))
        self.dialogue.asked = None
        return await self._refuse(answers.refusal_words(refusal))

    async def _control(self, control: Control) -> Outcome:
        if control.type == "stop":
            await self.desk.interrupt(self)
            return self.end("stopped", "stopped")
        if self.desk.queue.locked():
            return self.end("answered", "I am still working")
        if self.dialogue.unfinished is None or not self.dialogue.unfinished.agenda:
            return await self._refuse("there is nothing to continue")
        self.dialogue.asked = None
        return await self._resume(self.dialogue.unfinished)

    def _memory(self, request: Remember | Forget) -> Outcome:
        if self._unsure and not self.command.accept_read_back:
            self._read_back = True
            return self._ask(Pending(f'shall I {request.type} "{request.name}"?', request))
        if isinstance(request, Forget):
            return self.end("done", remembering.forget(request, self.desk.store))
        return self.end(
            "done", remembering.remember(request, self.desk.store, self._selector(), self.dialogue.last_task)
        )

    def _ask(self, pending: Pending) -> Outcome:
        self.dialogue.asked = replace(pending, words=wording.sentence(pending.words))
        return self.end("asked", pending.words)

    async def _refuse(self, words: str) -> Outcome:
        await self.desk.robots.run([], lambda status: None)
        return self.end("refused", words)

    def _say(self, words: str) -> None:
        self._said.append(wording.sentence(words))
        self.tell("said", self._said[-1])

    def _selector(self) -> Selector:
        return Selector(self.desk.robots.world, self.desk.store.read(), self.dialogue.focus)

    def _situation(self) -> Situation:
        return Situation(self.command.text, self._selector(), self._pending.words if self._pending else "")

    def _count_call(self, data: dict[str, object]) -> None:
        self._model_calls += 1
        self.tell("model", str(data.get("reply", "")), **data)
