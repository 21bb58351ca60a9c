"""Gives each goal to a robot that can achieve it, and joins their plans so that independent jobs run at once."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from importlib.util import find_spec

from sayso_core.checker import check
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import Constraints, Goal, subjects
from sayso_core.names import spoken
from sayso_core.plan import Step, prerequisites
from sayso_core.world import Robot, World
from sayso_kinematics import planar

Solver = Callable[[World, Robot, Sequence[Goal], Constraints], list[Step]]

WORK_RADIUS_M = {"yam_pair": 0.9}
"""Robots that stay put, and how far round them they work."""
ELBOW_ROOM_M = 0.6
"""How far another robot's job must keep from that for the two to run at once."""


@dataclass(frozen=True)
class _Job:
    robot: Robot
    steps: list[Step]
    before: World
    after: World


def solve(world: World, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    """Steps that make every goal hold. Raises Infeasible."""
    robots = [world.robot(constraints.robot)] if constraints.robot else list(world.robots.values())
    if len(robots) == 1:
        return _steps(world, robots[0], goals, constraints)
    return _join(_share_out(world, robots, list(goals), constraints))


def _steps(world: World, robot: Robot, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    return [replace(step, robot=robot.name) for step in _solver(robot)(world, robot, goals, constraints)]


def _solver(robot: Robot) -> Solver:
    """The kind's module in this package, or a package's `sayso.solvers` entry point of that name."""
    if find_spec(module := f"llm_planner.solver.{robot.kind}"):
        solver: Solver = importlib.import_module(module).solve
        return solver
    for entry in entry_points(group="sayso.solvers", name=robot.kind):
        solver = entry.load()
        return solver
    raise Infeasible(f"{spoken(robot.name)} can only be given its skills by name")


def _share_out(world: World, robots: list[Robot], goals: list[Goal], constraints: Constraints) -> list[_Job]:
    """Give the longest leading run of goals to one robot, and go on with the rest."""
    jobs: list[_Job] = []
    while goals:
        count, job = _longest_job(world, robots, goals, constraints)
        jobs.append(job)
        world, goals = job.after, goals[count:]
    return jobs


def _longest_job(world: World, robots: list[Robot], goals: list[Goal], constraints: Constraints) -> tuple[int, _Job]:
    for count in range(len(goals), 0, -1):
        refusals = []
        for robot in sorted(robots, key=lambda robot: _remoteness(world, robot, goals[0])):
            try:
                steps = _steps(world, world.robots[robot.name], goals[:count], constraints)
                return count, _Job(robot, steps, world, check(world, steps).after)
            except Infeasible as refusal:
                refusals.append(refusal)
    raise next((refusal for refusal in refusals if isinstance(refusal, SearchExhausted)), refusals[0])


def _remoteness(world: World, robot: Robot, goal: Goal) -> float:
    """Orders robots for a goal: arms that have it in front of them, then the nearest that can travel, then other arms."""
    things = [world.objects[name] for name in subjects(goal) if name in world.objects]
    far = planar.distance(robot.position, things[0].position) if things else 1e3
    if robot.kind not in WORK_RADIUS_M:
        return far
    return -1.0 if far <= WORK_RADIUS_M[robot.kind] and not things[0].fixed else float("inf")


def _join(jobs: list[_Job]) -> list[Step]:
    """One plan. A job starts after each earlier one that it isn't independent of."""
    plan: list[Step] = []
    ends: list[list[int]] = []
    for index, job in enumerate(jobs):
        offset, waits = len(plan) + 1, prerequisites(job.steps)
        gate = [end for other in range(index) if not _independent(jobs[other], job) for end in ends[other]]
        for number, (step, wait) in enumerate(zip(job.steps, waits, strict=True), offset):
            plan.append(replace(step, id=number, after=tuple(sorted(offset + each for each in wait) or gate)))
        ends.append([offset + each for each in set(range(len(waits))).difference(*waits)] or gate)
    return plan


def _independent(first: _Job, second: _Job) -> bool:
    """Whether one robot stays put, and all that the other job moves begins and ends well away from it."""
    if first.robot.name == second.robot.name:
        return False
    for fixed, other in ((first, second), (second, first)):
        if fixed.robot.kind in WORK_RADIUS_M:
            changed = [name for name, thing in other.after.objects.items() if other.before.objects.get(name) != thing]
            worlds = (other.before, other.after)
            places = [world.point(name) for world in worlds for name in (*changed, other.robot.name)]
            clearance = WORK_RADIUS_M[fixed.robot.kind] + ELBOW_ROOM_M
            return all(planar.distance(fixed.robot.position, place) > clearance for place in places)
    return False
