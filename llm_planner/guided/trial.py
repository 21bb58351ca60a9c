"""One trial: the model sees, makes one tool call, and sees again, until it ends the trial or a budget does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from llm_planner.guided import prompt, tools
from llm_planner.guided.hindsight import Hindsight, Lesson
from llm_planner.guided.settings import config
from llm_planner.models.chat import Chat, Message, Reply
from llm_planner.schemes.base import as_data
from llm_planner.task import Task, account
from sayso_core.errors import Failed, Infeasible, Lost
from sayso_core.goals import Constraints, Goal, subjects
from sayso_core.plan import Step
from sayso_core.reports import Event, Result
from sayso_core.world import World

_STEPS_USED = re.compile(r"\b(\d+) steps\b")


class Senses(Protocol):
    """What a trial needs beside the robots."""

    def rig(self, robot: str) -> str:
        """The name under which this robot's hindsight is kept."""

    async def pictures(self, robot: str, since: float) -> dict[str, bytes]:
        """A JPEG from each camera, taken at ROS time `since` or later. Raises Lost."""

    def look_away(self) -> None:
        """The trial is over. Cameras that stream would go on filling the link to the robot."""

    def operator_lines(self) -> list[str]:
        """What the operator has typed since the last call."""


@dataclass
class Trial:
    """`goals` are the scorer: what the sentence means, where the phrasebook could tell."""

    chat: Chat
    work: Task
    senses: Senses
    hindsight: Hindsight | None
    goals: Sequence[Goal] = ()
    constraints: Constraints = field(default_factory=Constraints)
    steps_used: int = 0
    _stalled: object = None
    """The targets of the last move, if it failed."""

    async def run(self, text: str) -> tuple[Result, str]:
        """The outcome, and what to say. Raises Infeasible, Lost, Stopped and ModelError."""
        robot = self._pair(self.work.robots.world)
        self.constraints = replace(self.constraints, robot=robot)
        try:
            ending = await self._converse(text, robot)
        finally:
            self.senses.look_away()
        result, words, verdict = self._judge(ending)
        if self.hindsight and not isinstance(ending, str) and ending.hindsight:
            try:
                self.hindsight.keep(Lesson(self.senses.rig(robot), text, verdict, _short(ending.hindsight)))
            except OSError as error:
                self._note(f"The hindsight wasn't saved: {error.strerror}")
        return result, words

    async def _converse(self, text: str, robot: str) -> tools.Done | tools.GiveUp | str:
        """The model's last call, or which budget ran out."""
        limits = config()
        lessons = self.hindsight.of(self.senses.rig(robot))[::-1][: limits.lessons_offered] if self.hindsight else []
        earlier = [{"task": each.task, "verdict": each.verdict, "hindsight": each.text} for each in lessons]
        history: list[Message] = [prompt.rules(), as_data(task=text, earlier_trials=earlier)]
        self.senses.operator_lines()  # Lines from before the trial weren't meant for it.
        since = self.work.robots.world.robots[robot].seen_at
        for calls_left in range(limits.max_calls, 0, -1):
            if self.steps_used >= limits.max_steps:
                return f"the budget of {limits.max_steps} steps ran out"
            pictures = await self.senses.pictures(robot, since)
            history += [as_data(operator=_short(line)) for line in self.senses.operator_lines()]
            budget = {"calls_left": calls_left, "steps_left": limits.max_steps - self.steps_used}
            now = prompt.present(self.work.robots.world, robot, pictures, **budget)
            reply = await self.chat.complete([*history, now], tools=tools.definitions())
            try:
                call = tools.read_call(reply)
            except (ValueError, RecursionError) as error:
                history += _exchange(reply, f"Nothing moved: {_short(str(error))}.")
                continue
            if isinstance(call, tools.Done | tools.GiveUp):
                return call
            history += _exchange(reply, await self._move(Step("move_to", call.model_dump())))
            since = self.work.robots.world.robots[robot].seen_at
        return f"the budget of {limits.max_calls} model calls ran out"

    async def _move(self, step: Step) -> str:
        """Run it through the checker, the executor and the guards, and word the result for the model."""
        step.params["note"] = _short(step.params["note"])
        if step.params["targets"] == self._stalled:
            return "Nothing moved: those targets have just stalled, so change them."
        if step.params["note"]:
            self._note(step.params["note"])
        try:
            await self.work.perform([step], self.constraints)
        except Infeasible as refusal:
            return f"Nothing moved: {refusal}."
        except Lost:
            raise
        except Failed as failure:
            result = self.work.last_detail or f"Stalled: {failure}"
            self._stalled = None if self.work.last_detail else step.params["targets"]
        else:
            result, self._stalled = self.work.last_detail, None
        self.steps_used += sum(int(count) for count in _STEPS_USED.findall(result))
        return result

    def _judge(self, ending: tools.Done | tools.GiveUp | str) -> tuple[Result, str, str]:
        """The outcome, its words and a verdict. Only the observed world makes a trial done."""
        world = self.work.robots.world
        if isinstance(ending, tools.Done):
            claim = f'the model says that it is done: "{_short(ending.summary)}"'
        else:
            claim = ending if isinstance(ending, str) else f'the model gave up: "{_short(ending.reason)}"'
        things = [world.objects.get(name) for goal in self.goals for name in subjects(goal)]
        if self.goals and world.complete and all(thing is None or thing.is_observed for thing in things):
            if all(goal.holds(world) for goal in self.goals):
                return "done", account(world, self.goals), "succeeded"
            return "failed", f"{claim}. {account(world, self.goals)}", "failed"
        if isinstance(ending, tools.Done):
            return "answered", f"{claim}. Nothing could check that, so success is only the model's word", "unchecked"
        return "failed", claim, "failed"

    def _pair(self, world: World) -> str:
        for robot in world.robots.values():
            if robot.kind == "yam_pair" and self.constraints.robot in (None, robot.name):
                return robot.name
        raise Infeasible("the camera-guided loop steers a pair of arms, and there is none here")

    def _note(self, text: str) -> None:
        self.work.emit(Event(self.work.command_id, "note", text))


def _exchange(reply: Reply, result: str) -> list[Message]:
    """The reply and its result, as the chat API wants them back: every tool call gets an answer."""
    if not reply.tool_calls:
        return [{"role": "assistant", "content": _short(reply.text) or "(no text)"}, as_data(result=result)]
    calls = [call.raw for call in reply.tool_calls]
    answers = [{"role": "tool", "tool_call_id": call.id, "content": result} for call in reply.tool_calls]
    return [{"role": "assistant", "content": reply.text or None, "tool_calls": calls}, *answers]


def _short(text: str) -> str:
    return text[: config().max_text_characters]
