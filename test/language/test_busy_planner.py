"""Commands, questions and stops that arrive while a task runs or the model thinks."""

import asyncio
import json

import pytest

from llm_planner.ports import Command, Rehearsal
from sayso_core.reports import Status

FIRST, SECOND = "put the red cube on the plate", "put the lemon in the blue bowl"
WORDY = "the lemon would look nicer over on the plate"
LEMON = {"do": "put", "things": [{"noun": "lemon"}], "place": {"kind": "on", "target": {"noun": "plate"}}}


class Slow(Rehearsal):
    """Its plans wait until they are let go."""

    def __init__(self, world):
        super().__init__(world)
        self.go, self.running, self.halts = asyncio.Event(), False, 0

    async def run(self, steps, on_status):
        if steps:
            self.running = True
            on_status(Status("", 1, steps[0].action, "running"))
            await self.go.wait()
        return await super().run(steps, on_status)

    async def halt(self):
        self.halts += 1


async def until(condition):
    async with asyncio.timeout(60):
        await asyncio.sleep(0.01)
        while not condition():
            await asyncio.sleep(0.01)


async def begin(talking, text, condition):
    handling = asyncio.create_task(talking.planner.handle(Command(text)))
    await until(condition)
    return handling


def during_a_task(talking, text):
    """The outcomes of the task and of the words said during it."""

    async def both():
        first = await begin(talking, FIRST, lambda: talking.robots.running)
        second = await begin(talking, text, lambda: any(event.kind == "said" for event in talking.events))
        talking.robots.go.set()
        return await first, await second

    return talking.run(both())


def test_a_new_command_waits_and_the_user_hears_so(talk):
    talking = talk(robots=Slow)
    first, second = during_a_task(talking, SECOND)
    assert (first.outcome, second.outcome) == ("done", "done")
    assert "when I have finished" in second.said[0]
    assert talking.moved == {"red_cube": "plate", "lemon": "blue_bowl"}


@pytest.mark.parametrize(
    ("text", "moved"), [(f"{SECOND} instead", {"lemon": "blue_bowl"}), ("no, the green one", {"green_cube": "plate"})]
)
def test_a_command_replaces_the_task_when_the_user_says_so(talk, text, moved):
    talking = talk(robots=Slow)
    first, second = during_a_task(talking, text)
    assert (first.outcome, second.outcome, talking.robots.halts, talking.moved) == ("stopped", "done", 1, moved)
    assert "instead" in second.said[0]


def test_a_question_is_answered_while_the_task_runs(talk):
    first, second = during_a_task(talk(robots=Slow), "what are you doing?")
    assert (first.outcome, second.said) == ("done", [f"My task is to {FIRST}."])


@pytest.mark.parametrize("text", ["stop", "no!", "don't do that"])
def test_nothing_resumes_until_the_user_says_continue(talk, text):
    talking = talk(robots=Slow)
    first, second = during_a_task(talking, text)
    assert (first.outcome, second.outcome, talking.moved) == ("stopped", "stopped", {})
    assert (talking.say("continue").outcome, talking.moved) == ("done", {"red_cube": "plate"})
    assert talking.say("continue").outcome == "refused"


def test_a_prohibition_stops_the_task_and_outlasts_continue(talk):
    talking = talk(robots=Slow)
    assert during_a_task(talking, "don't touch the red cube")[0].outcome == "stopped"
    talking.say("continue")
    assert talking.moved == {}


def test_a_prohibition_stops_the_task_while_the_model_is_still_thinking(talk, model):
    model.replies = [json.dumps({"type": "task", "steps": [LEMON]})]
    model.answering.clear()
    talking = talk(robots=Slow, **model.settings)

    async def forbidden():
        running = await begin(talking, FIRST, lambda: talking.robots.running)
        await begin(talking, WORDY, lambda: model.requests)
        await asyncio.wait_for(talking.planner.handle(Command("don't pick up the red cube")), 30)
        model.answering.set()
        return await running

    assert (talking.run(forbidden()).outcome, talking.moved) == ("stopped", {})


def test_a_stop_ends_the_queue_with_one_outcome_each(talk):
    talking = talk(robots=Slow)

    async def stopped():
        waiting = [await begin(talking, text, lambda: talking.robots.running) for text in (FIRST, SECOND, SECOND)]
        talking.planner.stop()
        talking.robots.go.set()
        return [(await each).outcome for each in waiting]

    assert (talking.run(stopped()), talking.moved) == (["stopped"] * 3, {})
    assert [event.text for event in talking.events if event.kind == "outcome"] == ["stopped"] * 3


def test_thinking_blocks_neither_a_question_nor_a_stop_and_a_late_reply_is_dropped(talk, model):
    model.replies = [json.dumps({"type": "task", "steps": [LEMON]})]
    model.answering.clear()
    talking = talk(trust_model=True, **model.settings)

    async def interrupted():
        thinking = await begin(talking, WORDY, lambda: model.requests)
        outcomes = [await talking.planner.handle(Command(text)) for text in ("where is the lemon", "stop")]
        model.answering.set()
        return [outcome.outcome for outcome in (*outcomes, await thinking)]

    assert (talking.run(interrupted()), talking.moved) == (["answered", "stopped", "stopped"], {})


@pytest.mark.parametrize(("final", "calls"), [(WORDY.capitalize() + ".", 1), (WORDY + " I suppose", 2)])
def test_thinking_ahead_never_acts_and_is_used_only_for_the_same_words(talk, model, final, calls):
    model.replies = [json.dumps({"type": "task", "steps": [LEMON]})]
    talking = talk(trust_model=True, **model.settings)

    async def drafted():
        talking.planner.prepare(WORDY)
        await until(lambda: model.requests)

    talking.run(drafted())
    assert talking.moved == {}
    assert (talking.say(final).llm_calls, len(model.requests), talking.moved) == (1, calls, {"lemon": "plate"})


class Clumsy(Rehearsal):
    """Its second plan knocks the red cube back to where it began."""

    def __init__(self, world):
        super().__init__(world)
        self.plans, self.red = 0, world.objects["red_cube"]

    async def run(self, steps, on_status):
        status = await super().run(steps, on_status)
        self.plans += 1
        self.world = self.world.with_thing(self.red) if self.plans == 2 else self.world
        return status


def test_what_a_later_step_knocks_over_is_put_back(talk):
    talking = talk(robots=Clumsy)
    assert talking.say(f"{FIRST}, then {SECOND}").outcome == "done"
    assert talking.moved == {"red_cube": "plate", "lemon": "blue_bowl"}
