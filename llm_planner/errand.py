"""Carries out one task: grounds each step when it is reached, and decides its conditions against the world."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from llm_planner import wording
from llm_planner.config import config
from llm_planner.grounding import conditions
from llm_planner.grounding.context import Focus
from llm_planner.grounding.jobs import Action, Grounder, Job
from llm_planner.grounding.search import next_look
from llm_planner.grounding.selection import Selector, every_one_of
from llm_planner.grounding.troubles import Absent
from llm_planner.memory import Memory
from llm_planner.ports import Rehearsal
from llm_planner.request import Act, Call, Handle, If, Repeat, Routine, Step, Task, Wait
from llm_planner.task import Task as Work
from llm_planner.task import plan_for
from sayso_core.errors import Failed, Infeasible
from sayso_core.goals import AtPoint, Constraints, Goal, Held, InLine, InRegion, Near, On, RobotAt, subjects
from sayso_core.names import spoken
from sayso_core.world import World

_PLACEMENTS = (On, Near, AtPoint, InRegion, InLine)


class Unconfirmed(Infeasible):
    """A step that was grounded late fits only loosely, and the user hasn't heard it read back."""


@dataclass(frozen=True)
class Preview:
    """What an errand will do, as far as can be told before it begins."""

    agenda: tuple[Job | Step, ...]
    """Leading steps are grounded, so that what was read back is what is done."""
    words: str
    doubts: frozenset[str]
    rehearsed: bool = True

    @property
    def grounded(self) -> bool:
        return all(isinstance(item, Job) for item in self.agenda)

    @property
    def meaning(self) -> object:
        """Equal for two previews that would do the same to the same objects."""
        return self.words, tuple(item.things if isinstance(item, Job) else item for item in self.agenda)


@dataclass
class Errand:
    """`agenda` is what is left to do, so an errand that was stopped, or had to ask, can go on."""

    request: Task
    memory: Memory
    focus: Focus
    untouchable: frozenset[str] = frozenset()
    """Things that the user said earlier to leave alone. Naming one lifts that, after a read-back."""
    agenda: list[Job | Step] = field(default_factory=list)
    accepted: frozenset[str] = frozenset()
    """The doubts that have been read back."""
    finished: list[Job] = field(default_factory=list)
    avoided: frozenset[str] = frozenset()
    standing: tuple[Goal, ...] = ()
    """Where earlier jobs have put things, which later ones aren't meant to change."""
    began: float | None = None
    """The ROS time at which it first asked where to look."""

    def preview(self, world: World) -> Preview | None:
        """The preview of an errand that is one job, which needs no rehearsal to be grounded. Raises Infeasible."""
        trial, doubts = self._copy(), list[str]()
        if not trial.agenda or _is_late(trial.agenda[0]) or trial._look(world):
            return None
        job = trial._next_job(world, doubts)
        return Preview((job,), job_words(world, job), frozenset(doubts), False) if len(trial.agenda) == 1 else None

    async def rehearse(self, world: World) -> Preview:
        """Play the whole errand on a copy of the world. Raises Infeasible."""
        trial, robots = self._copy(), Rehearsal(world)
        work, doubts = Work(robots, "", lambda event: None), list[str]()
        words: list[str] = []
        while trial.agenda and not _is_late(trial.agenda[0]) and not trial._look(robots.world):
            job = trial._next_job(robots.world, doubts)
            words.append(job_words(robots.world, job))
            await trial._do(job, work)
        agenda = (*trial.finished, *trial.agenda)
        words += [
            job_words(world, item) if isinstance(item, Job) else wording.step_words(item) for item in trial.agenda
        ]
        try:
            await trial._walk(work, doubts, rehearsing=True)
        except Failed as failure:
            raise Infeasible(str(failure)) from failure
        if _has_formulas(agenda):  # Numbers are easier to listen to.
            words = [job_words(world, job) for job in trial.finished]
        return Preview(agenda, ", then ".join(filter(None, words)), frozenset(doubts))

    async def run(self, work: Work) -> None:
        """Raises what `Work` does, Ambiguous or Unconfirmed."""
        await self._walk(work, [], rehearsing=False)

    def avoiding(self, selector: Selector) -> frozenset[str]:
        """What this errand's own request says not to touch."""
        for description in every_one_of(self.request.avoid):
            try:
                self.avoided |= {thing.name for thing in selector.candidates(description)}
            except Absent as absent:
                if not absent.certain and selector.world.complete:
                    raise
        return self.avoided

    def without(self, names: frozenset[str]) -> "Errand":
        """The rest of the errand, leaving these things alone."""
        agenda = [
            replace(
                item,
                goals=tuple(goal for goal in item.goals if names.isdisjoint(subjects(goal))),
                things=tuple(name for name in item.things if name not in names),
            )
            if isinstance(item, Job)
            else item
            for item in self.agenda
        ]
        return replace(self, agenda=agenda, avoided=self.avoided | names)

    async def _walk(self, work: Work, doubts: list[str], *, rehearsing: bool) -> None:
        for _ in range(config().max_jobs):
            if not self.agenda:
                return
            world, first = work.robots.world, self.agenda[0]
            if look := self._look(world):
                if rehearsing:
                    return
                await work.perform(look.calls, look.constraints)
            elif isinstance(first, If | Repeat):
                selector = Selector(world, self.memory, self.focus, doubts)
                self.agenda[:1] = _unfolded(first, selector)
                if isinstance(first, If):
                    self.focus = conditions.focus_on(selector, first.condition)
            else:
                before = list(self.agenda)
                job = self._next_job(world, doubts)
                if not rehearsing and not self.accepted.issuperset(doubts):
                    self.agenda = before
                    raise Unconfirmed(", ".join(doubts))
                await self._do(job, work)
        raise Failed(f"that takes more than my limit of {config().max_jobs} steps")

    async def _do(self, job: Job, work: Work) -> None:
        world = work.robots.world
        moved = [world.objects[name] for goal in job.goals for name in subjects(goal) if name in world.objects]
        earlier = {thing.name: thing for thing in moved if thing.at not in world.robots}
        self.focus = replace(self._focus_on(job), earlier={**self.focus.earlier, **earlier})
        constraints = replace(job.constraints, avoid=job.constraints.avoid | self.untouchable - job.touched)
        if job.goals:
            await work.achieve(job.goals, constraints)
            await self._mend(job, work, constraints, world)
        elif job.calls:
            await work.perform(job.calls, constraints)
        placements = (goal for goal in (*self.standing, *job.goals) if isinstance(goal, _PLACEMENTS))
        self.standing = tuple(dict.fromkeys(goal for goal in placements if goal.holds(work.robots.world)))
        placed = frozenset(name for goal in self.standing for name in subjects(goal))
        self.focus = replace(self.focus, placed=placed)
        self.finished.append(job)
        del self.agenda[0]

    async def _mend(self, job: Job, work: Work, constraints: Constraints, before: World) -> None:
        """Redo what the job undid by accident, as when a stack topples. What its plan meant to undo stays so."""
        moved = {name for goal in job.goals for name in subjects(goal)}
        undone = [
            each for each in self.standing if moved.isdisjoint(subjects(each)) and not each.holds(work.robots.world)
        ]
        if undone:
            with suppress(Infeasible):
                planned = (await asyncio.to_thread(plan_for, before, job.goals, constraints)).after
                undone = [goal for goal in undone if goal.holds(planned) or not goal.holds(before)]
        if undone:
            intact = [goal for goal in self.standing if goal.holds(work.robots.world)]
            await work.achieve([*intact, *undone, *job.goals], constraints)

    def _next_job(self, world: World, doubts: list[str]) -> Job:
        """Ground the first step, with those that can be solved along with it, and put the job in their place."""
        first = self.agenda[0]
        if isinstance(first, Job):
            return first
        assert not isinstance(first, If | Repeat | Routine)
        job, taken = self._ground(first, Selector(world, self.memory, self.focus, doubts), frozenset()), 1
        for step in self.agenda[1:]:
            if not isinstance(step, Act) or not (
                step.together or _only_calls(job, step) or not (job.goals or job.calls)
            ):
                break
            selector = Selector(world, self.memory, self._focus_on(job))
            try:
                joined = _joined(job, self._ground(step, selector, frozenset(job.things if job.goals else ())))
            except Infeasible:  # It may only make sense once the job before it is done.
                break
            if joined is None or next_look(selector, step):
                break
            job, taken = joined, taken + 1
            doubts += selector.doubts
        self.agenda[:taken] = [job]
        return job

    def _ground(self, step: Action, selector: Selector, used: frozenset[str]) -> Job:
        avoid = self.avoiding(selector)
        if isinstance(step, Handle) and step.do == "open" and len(self.agenda) > 1 and _are_doorless(step, selector):
            selector.doubts.append(wording.step_words(step))
            step = step.but(do="mention")
        job = Grounder(selector, avoid | self.untouchable, used).ground(step)
        for name in (name for goal in job.goals for name in subjects(goal)):
            if name in avoid:
                raise Infeasible(f"that would move {spoken(name)}, which I was told to leave alone")
        selector.doubts += map(spoken, self.untouchable & job.touched if job.goals else ())
        robot, arm = (step.robot, step.arm) if isinstance(step, Act) else (None, None)
        return replace(job, constraints=Constraints(avoid, robot and selector.world.robot(robot).name, arm))

    def _look(self, world: World) -> Job | None:
        """Where the robot must look before the next step can be grounded."""
        first = self.agenda[0]
        if self.began is None:
            self.began = max((robot.seen_at for robot in world.robots.values()), default=0.0)
        selector = Selector(world, self.memory, self.focus)
        step = None if isinstance(first, Job) else next_look(selector, first, self.began)
        return Job(calls=(step,), constraints=Constraints(self.avoided | self.untouchable)) if step else None

    def _focus_on(self, job: Job) -> Focus:
        focus, named = self.focus, tuple(dict.fromkeys(name for each in (*self.finished, job) for name in each.things))
        things = job.latest or job.things or focus.things
        return replace(focus, things=things, place=job.place or focus.place, named=named or focus.named)

    def _copy(self) -> "Errand":
        return replace(self, agenda=list(self.agenda), finished=[])


def job_words(world: World, job: Job) -> str:
    """A job as an order."""
    calls = ", then ".join(wording.call_words(call.action, call.params) for call in job.calls)
    words = wording.goals_words(world, job.goals, as_order=True) or calls
    return words and words + wording.agent_words(job.constraints.robot, job.constraints.arm)


def _unfolded(step: If | Repeat, selector: Selector) -> Sequence[Step]:
    if isinstance(step, If):
        return step.then if conditions.holds(selector, step.condition) else step.otherwise
    if step.until and conditions.holds(selector, step.until):
        return ()
    if step.until and step.times == 0:
        raise Failed(f"however often I do that, it doesn't come about that {wording.condition_words(step.until)}")
    return (*step.steps, step.but(times=step.times - 1)) if step.times else ()


def _are_doorless(step: Handle, selector: Selector) -> bool:
    """Furniture that has no state counts as open already."""
    return all(thing.fixed and not thing.state for each in step.things for thing in selector.candidates(each))


def _only_calls(job: Job, step: Step) -> bool:
    return bool(job.calls) and isinstance(step, Call) and not _is_late(step)


def _is_late(item: Job | Step) -> bool:
    """Whether it can only be grounded when it is reached."""
    return isinstance(item, If | Repeat | Wait) or (isinstance(item, Call) and bool(item.formulas))


def _has_formulas(steps: Sequence[Job | Step]) -> bool:
    return any(
        step.condition.formula if isinstance(step, If) else isinstance(step, Call) and step.formulas for step in steps
    )


def _joined(first: Job, second: Job) -> Job | None:
    """One job that does both, or None where the second must wait for the first."""
    if not (first.goals or first.calls):
        return second
    if first.constraints != second.constraints or bool(first.goals) != bool(second.goals):
        return None
    goals = first.goals + second.goals
    if (
        set(first.things) & set(second.things)
        or (second.place in first.things and not all(isinstance(goal, On) for goal in second.goals))
        or any(isinstance(goal, RobotAt) for goal in goals)
    ):
        return None
    if len({isinstance(goal, Held) for goal in goals}) > 1:
        return None
    things = first.things + second.things
    return Job(goals, first.calls + second.calls, first.constraints, things, second.place, second.things)
