"""The guided scheme: a model that sees steers the arms, and the phrasebook's reading is only the scorer."""

from collections.abc import Sequence

from llm_planner.grounding.jobs import Job
from llm_planner.grounding.troubles import Ambiguous, Unsafe
from llm_planner.handling import tasks
from llm_planner.handling.replies import which
from llm_planner.request import Request, Task
from llm_planner.turn import Turn
from sayso_core.errors import Infeasible
from sayso_core.goals import Constraints
from sayso_core.reports import Outcome


def is_for_the_model(turn: Turn, readings: Sequence[Request]) -> bool:
    orders = not readings or (isinstance(readings[0], Task) and bool(readings[0].steps))
    return turn.desk.settings.scheme == "guided" and orders


async def take_on(turn: Turn, readings: Sequence[Request], agreed_text: str = "") -> Outcome:
    from llm_planner.guided.hindsight import Hindsight
    from llm_planner.guided.trial import Trial

    desk, text = turn.desk, agreed_text or turn.command.text
    if desk.senses is None:
        raise Infeasible("the guided scheme needs cameras, which a plan without the simulator hasn't")
    await tasks.make_way(turn, readings[0] if readings else None)
    async with desk.queue:
        job = await _scorer(turn, readings)
        if not agreed_text and (turn.unsure or not desk.settings.trust_model):
            order = f'let the model steer the arms to "{text.rstrip(".")}"'
            if asked := turn.read_back(order, lambda yes: take_on(yes, readings, text)):
                return asked
        hindsight = Hindsight(desk.home) if desk.home else None
        chat = desk.interpreter.chat(turn.count_call)
        desk.doing = text
        try:
            return turn.end(*await Trial(chat, turn.work, desk.senses, hindsight, job.goals, job.constraints).run(text))
        finally:
            desk.doing = ""


async def _scorer(turn: Turn, readings: Sequence[Request]) -> Job:
    """The goals, where the sentence is one job beyond doubt, and in any case what mustn't be touched."""
    avoid = turn.dialogue.untouchable
    if not readings:
        return Job(constraints=Constraints(avoid))
    reading = await tasks.read(turn, readings)
    if isinstance(reading.trouble, Ambiguous):
        raise Infeasible(
            f"say it again, and say {which(reading.trouble).replace('do you mean', 'you mean').rstrip('?')}"
        )
    if isinstance(reading.trouble, Unsafe):
        raise reading.trouble
    avoid |= reading.errand.avoiding(turn.selector())
    preview = reading.preview
    if (
        preview
        and not (preview.doubts or reading.contested)
        and len(preview.agenda) == 1
        and isinstance(job := preview.agenda[0], Job)
    ):
        return Job(job.goals, constraints=Constraints(avoid, job.constraints.robot, job.constraints.arm))
    return Job(constraints=Constraints(avoid))
