"""Plays a plan on a copy of the world, and names the first step that can't work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sayso_core.errors import Infeasible, PlanError, first_feasible, unknown
from sayso_core.names import spoken
from sayso_core.plan import Step, prerequisites
from sayso_core.primitives.base import clash
from sayso_core.skill import Context, Resolution, all_skills, skills_of
from sayso_core.world import Robot, World


@dataclass(frozen=True)
class Checked:
    """A plan that can work: its steps, each with its robot filled in, and the world that it should leave."""

    steps: list[Step]
    after: World
    touched: frozenset[str]
    """Objects that it moves at any point, or stacks something on."""


@dataclass(frozen=True)
class _Use:
    """What a step occupies while it runs."""

    robot: str
    parts: frozenset[str]
    changed: frozenset[str]
    """Objects that it moves, or puts something on."""

    def shared_with(self, other: "_Use") -> str | None:
        if self.robot == other.robot and any(clash(mine, theirs) for mine in self.parts for theirs in other.parts):
            return spoken(self.robot)
        return next((spoken(name) for name in self.changed & other.changed), None)


def resolve(world: World, step: Step, attempt: int = 0) -> tuple[Robot, Resolution]:
    """Work out one step with the robot that it names, or else the first that can do it. Raises Infeasible."""
    named = [world.robot(step.robot)] if step.robot else list(world.robots.values())
    able = [robot for robot in named if step.action in skills_of(robot.kind)]
    if not able:
        known = {name for robot in named for name in skills_of(robot.kind)}
        if any(each.name == step.action for each in all_skills()):
            raise Infeasible(f"{spoken(named[0].name)} can't do that" if step.robot else "no robot here can do that")
        raise Infeasible(unknown("action", step.action, known))
    return first_feasible(partial(_resolve_for, Context(world, robot, attempt), step) for robot in able)


def check(world: World, steps: Sequence[Step]) -> Checked:
    """Play every step in order. Steps that may overlap must not need the same thing. Raises PlanError."""
    waits = prerequisites(steps)
    unordered: list[set[int]] = []  # For each step, the earlier ones that may still be running.
    uses: list[_Use] = []
    assigned = []
    for index, step in enumerate(steps):
        try:
            robot, resolution = resolve(world, step)
        except Infeasible as refusal:
            raise PlanError(str(refusal), index + 1, step.action) from refusal
        beside = [unordered[other].union(range(other + 1, index)) for other in waits[index]]
        unordered.append(set.intersection(*beside) if beside else set(range(index)))
        uses.append(_use(world, robot, resolution))
        for other in sorted(unordered[index]):
            if shared := uses[index].shared_with(uses[other]):
                cause = f"it could run at the same time as step {other + 1}, and both need {shared}"
                raise PlanError(cause, index + 1, step.action)
        assigned.append(replace(step, robot=robot.name))
        world = resolution.after
    return Checked(assigned, world, frozenset(name for use in uses for name in use.changed))


def _resolve_for(context: Context, step: Step) -> tuple[Robot, Resolution]:
    robot = context.robot
    resolution = skills_of(robot.kind)[step.action].resolve(context, step.params)
    for move in resolution.moves:
        if move.action_name() in robot.lacks:
            raise Infeasible(f"{spoken(robot.name)} can't {move.action_name().replace('_', ' ')}")
        if robot.fault and move.part != "voice":
            raise Infeasible(f"{spoken(robot.name)} has a fault: {robot.fault}")
    return robot, resolution


def _use(before: World, robot: Robot, resolution: Resolution) -> _Use:
    after = resolution.after.objects
    moved = {thing.name for thing in resolution.after.changed_since(before)}
    bases = {world[name].at for world in (before.objects, after) for name in moved if name in world}
    stacked_on = {name for name in bases if name in after and not (after[name].fixed or after[name].is_container)}
    return _Use(robot.name, frozenset(move.part for move in resolution.moves), frozenset(moved | stacked_on))
