"""The task loop: solve, check, run, and replan from the kept goal. No model is asked here."""

import asyncio
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from llm_planner.ports import Emit, Rehearsal, Robots
from llm_planner.solver.dispatch import solve
from sayso_core.checker import Checked, check
from sayso_core.errors import Failed, Infeasible, Lost, SaysoError, SearchExhausted
from sayso_core.goals import Constraints, Goal, subjects
from sayso_core.names import listed, spoken
from sayso_core.plan import Step
from sayso_core.reports import Event, EventKind, Status
from sayso_core.world import NEVER, World

MAX_REPLANS = 3
MAX_GOALS_TOLD = 4
_VERB = re.compile(r"\b(is|am|are|has)\b")
DRIFTED = "things didn't end up as planned"

_last_solved: deque[tuple[object, Checked]] = deque(maxlen=1)


class Stopped(SaysoError):
    """The robots were told to stop."""


class Task:
    """One command's dealings with the robots.

    Its methods raise Infeasible when nothing has moved in that call, Failed when something may have, and Stopped.
    """

    def __init__(self, robots: Robots, command_id: str, emit: Emit, max_replans: int = MAX_REPLANS) -> None:
        self.robots, self.command_id, self.emit, self.max_replans = robots, command_id, emit, max_replans
        self.started: list[Step] = []
        """Every step that was begun."""
        self.last_detail = ""
        """What the driver added to the latest step, if that is done."""

    async def achieve(self, goals: Sequence[Goal], constraints: Constraints) -> None:
        """Return once the observed world shows every goal, and no robot has come to harm."""
        begun = len(self.started)
        cause = await self._pursue(goals, constraints)
        if cause and len(self.started) == begun:
            raise Infeasible(cause)
        if cause:
            await self._make_safe(constraints)
        world = self.robots.world
        fault = next((fault for step in self.started[begun:] if (fault := world.robots[step.robot or ""].fault)), "")
        if fault or not all(goal.holds(world) for goal in goals):
            raise Failed(f"{fault or cause or DRIFTED}. {account(world, goals)}")
        self._require_observation({name for goal in goals for name in subjects(goal)})

    async def _pursue(self, goals: Sequence[Goal], constraints: Constraints) -> str:
        """Plan, run and replan. Gives the cause of the last trouble, if any is left."""
        begun, cause = len(self.started), ""
        for attempt in range(self.max_replans + 1):
            world = self.robots.world
            vanished = [name for goal in goals for name in subjects(goal) if attempt and name not in world.objects]
            wanted = [goal for goal in goals if not set(subjects(goal)).intersection(vanished)]
            gone = f"{listed(map(spoken, vanished))} {'are' if vanished[1:] else 'is'} gone" if vanished else ""
            if all(goal.holds(world) for goal in wanted):
                return gone or cause
            if attempt:
                self._tell("replan", f"{cause}.", cause=cause, attempt=attempt)
            try:
                plan = await asyncio.to_thread(plan_for, world, wanted, constraints)
            except Infeasible as refusal:
                if len(self.started) == begun:
                    raise
                return str(refusal) if cause in str(refusal) else f"{cause}, and now {refusal}"
            status = await self._run(plan.steps)
            if status.state == "done":
                await self._look_at_what_was_let_go(plan)
            if status.state == "done" and all(goal.holds(self.robots.world) for goal in wanted):
                return gone
            cause = status.cause or DRIFTED
        return cause

    async def perform(self, steps: Sequence[Step], constraints: Constraints) -> Status:
        """Run skill calls as they were given. With no goal behind them, they aren't replanned."""
        addressed = [replace(step, robot=step.robot or constraints.robot) for step in steps]
        plan = await asyncio.to_thread(_checked, self.robots.world, addressed, constraints)
        status = await self._run(plan.steps)
        if status.state != "done":
            raise (Infeasible if status.state == "refused" else Failed)(status.cause)
        self._require_observation(plan.touched)
        return status

    async def _look_at_what_was_let_go(self, plan: Checked) -> None:
        """The hand that put a thing down may have hidden it from the cameras until it parked."""
        objects = self.robots.world.objects
        if unseen := sorted(name for name in plan.touched if name in objects and objects[name].let_go_unseen):
            await self._run([Step("find_object", {"object_name": unseen[0]}, robot=plan.steps[-1].robot)])

    def _require_observation(self, names: Iterable[str]) -> None:
        """What nothing tracks, or no camera has seen since it was let go, is only assumed to be in place."""
        world = self.robots.world
        unseen = sorted(name for name in names if name in world.objects and not world.objects[name].is_observed)
        if unseen and not isinstance(self.robots, Rehearsal):
            things = listed(map(spoken, unseen))
            raise Failed(f"the result is unconfirmed: my motions are finished, but nothing observes {things}")

    async def _run(self, steps: Sequence[Step]) -> Status:
        if not steps:
            return Status("", None, "", "done", final=True)
        self._tell("plan", f"{len(steps)} step{'s' * (len(steps) > 1)}", steps=[step.as_dict() for step in steps])
        states: dict[int, str] = {}

        def on_status(status: Status) -> None:
            if status.step is None or status.final or states.get(status.step) == status.state:
                return
            step = steps[status.step - 1]
            if status.step not in states:
                self.started.append(step)
            states[status.step], self.last_detail = status.state, status.detail
            details = {"step": status.step, "state": status.state, "cause": status.cause, "detail": status.detail}
            self._tell("step", step.describe(), of=len(steps), **details)

        status = await self.robots.run(steps, on_status)
        if status.state == "stopped":
            raise Stopped(status.cause)
        if status.lost:
            raise Lost(status.cause)
        return status

    async def _make_safe(self, constraints: Constraints) -> None:
        """After giving up, park the arms and sit down, where that can be done."""
        for name in dict.fromkeys(step.robot for step in self.started if step.robot):
            rest = Step("sit_down" if self.robots.world.robots[name].posture == "reared" else "go_home", robot=name)
            try:
                await self.perform([rest], constraints)
            except (Infeasible, Failed):
                continue

    def _tell(self, kind: EventKind, text: str, **data: object) -> None:
        self.emit(Event(self.command_id, kind, text, data))


def plan_for(world: World, goals: Sequence[Goal], constraints: Constraints) -> Checked:
    """A checked plan whose predicted world meets every goal. Raises Infeasible.

    The last is kept, so that what was rehearsed in the speaker's pause isn't solved again unless the world changes.
    """
    layout = [replace(each, seen_at=NEVER) for each in world.objects.values()]
    stances = [replace(each, seen_at=NEVER) for each in world.robots.values()]
    problem = (world.scene_id, world.complete, world.rooms, layout, stances, tuple(goals), constraints)
    for solved, plan in _last_solved.copy():
        if solved == problem:
            return plan
    plan = _checked(world, solve(world, goals, constraints), constraints)
    for goal in goals:
        if not goal.holds(plan.after):
            raise SearchExhausted(f"I found no plan after which {goal.describe(world)}")
    _last_solved.append((problem, plan))
    return plan


def account(world: World, goals: Sequence[Goal]) -> str:
    """What was and wasn't done, by the observed world."""
    sentences = []
    for heading, wanted in (("Done", True), ("Not done", False)):
        told = [goal.describe(world) for goal in goals if goal.holds(world) == wanted]
        told = told if wanted else [_VERB.sub(r"\1 not", words, count=1) for words in told]
        if len(told) > MAX_GOALS_TOLD + 1:
            told[MAX_GOALS_TOLD:] = [f"{len(told) - MAX_GOALS_TOLD} more"]
        if told:
            sentences.append(f"{heading}: {listed(told)}")
    return ". ".join(sentences)


def _checked(world: World, steps: Sequence[Step], constraints: Constraints) -> Checked:
    plan = check(world, steps)
    for name in constraints.avoid & plan.touched:
        raise Infeasible(f"that would move {spoken(name)}, which I was told to leave alone")
    return plan
