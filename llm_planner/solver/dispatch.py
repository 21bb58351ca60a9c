"""Gives each goal to a robot that can achieve it, and joins their plans so that independent jobs run at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from sayso_core.checker import check, resolve
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import Constraints, Goal, On, subjects
from sayso_core.names import spoken
from sayso_core.plan import Step, prerequisites
from sayso_core.plugins import provider
from sayso_core.primitives.quadruped import Walk
from sayso_core.skill import Resolution
from sayso_core.world import Robot, World
from sayso_kinematics import planar

Solver = Callable[[World, Robot, Sequence[Goal], Constraints], list[Step]]

WORK_RADIUS_M = {"yam_pair": 0.9}
"""Robots that stay put, and how far round them they work."""
BODY_RADIUS_M = 0.45
"""Of a robot that travels."""
ELBOW_ROOM_M = 0.2
"""How far apart two jobs must keep to run at once."""


@dataclass(frozen=True)
class _Job:
    robot: Robot
    steps: list[Step]
    before: World
    after: World

    @property
    def changed(self) -> set[str]:
        return {thing.name for thing in self.after.changed_since(self.before)}

    @cached_property
    def ground(self) -> BaseGeometry:
        """All the floor that it takes up at some time."""
        if self.robot.kind in WORK_RADIUS_M:
            return shapely.Point(self.robot.position[:2]).buffer(WORK_RADIUS_M[self.robot.kind])
        world, patches = self.before, []
        for step in self.steps:
            _, resolution = resolve(world, step)
            patches.append(_ground_of(self.robot.name, world, resolution))
            world = resolution.after
        return planar.union(patches)


def solve(world: World, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    """Steps that make every goal hold. Raises Infeasible."""
    robots = [world.robot(constraints.robot)] if constraints.robot else list(world.robots.values())
    if len(robots) == 1:
        return _steps(world, robots[0], goals, constraints)
    try:
        return _join(_share_out(world, robots, list(goals), constraints))
    except Infeasible:
        loads_first = sorted(goals, key=lambda goal: _is_carrying(goal, goals))
        if loads_first == list(goals):
            raise
        return _join(_share_out(world, robots, loads_first, constraints))


def _is_carrying(goal: Goal, goals: Sequence[Goal]) -> bool:
    """Whether a goal moves something that another goal loads."""
    return any(isinstance(other, On) and other.target in subjects(goal) for other in goals)


def _steps(world: World, robot: Robot, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    solver: Solver | None = provider("sayso.solvers", robot.kind, f"llm_planner.solver.{robot.kind}:solve")
    if solver is None:
        raise Infeasible(f"{spoken(robot.name)} can only be given its skills by name")
    return [replace(step, robot=robot.name) for step in solver(world, robot, goals, constraints)]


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
    """Orders robots for a goal: arms that have it before them, then the nearest that can travel, then other arms."""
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


def _ground_of(robot: str, before: World, resolution: Resolution) -> BaseGeometry:
    """Round the way that one step takes. Of an unfinished one only the start is known, so it gets a wide berth."""
    after = resolution.after
    moved = [t.name for t in after.changed_since(before) if t.name in before.objects and not t.fixed]
    points = [world.point(name)[:2] for world in (before, after) for name in (robot, *moved)]
    points += [point[:2] for move in resolution.moves if isinstance(move, Walk) for point in move.path]
    hull = shapely.MultiPoint(points).convex_hull
    if resolution.unfinished:
        return hull.buffer(hull.length / 4 + BODY_RADIUS_M)
    return hull.buffer(BODY_RADIUS_M)


def _independent(first: _Job, second: _Job) -> bool:
    """Whether two robots' jobs change nothing in common, and keep well apart all the way."""
    if first.robot.name == second.robot.name or first.changed & second.changed:
        return False
    return not first.ground.dwithin(second.ground, ELBOW_ROOM_M)
