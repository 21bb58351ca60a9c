"""The quadruped's long tasks in contact physics, through the ROS nodes, judged from the simulator's state.

solvable: 40 random layouts of each of light, delivery, bridge and elevator. Sizes, heights and positions are drawn
  within the stated limits, with up to three obstacles; half are mirrored, and all are turned. A fall is a failure.
unsolvable: 50 layouts with one flaw each, of 14 sorts. Each must be refused with no step begun and nothing moved.
variations: 20 layouts of five sorts that no task names, such as two boxes in a row. They have no target.
mishaps: 20 solvable layouts with a shove, a box knocked off its mark, or a bell that nobody answers. The robot may
  fail, but what it says must agree with the simulator.

Every layout is labelled by how it was built. The solver is timed once more in this process, with the checker, on each
layout. Speed is simulated time over the wall time of whole commands, planning included.

The robot knows the true poses of itself and of every object, and the generators are ours: this shows nothing about
perception, about hardware, or about layouts of other sorts.
"""

import argparse
import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from llm_planner.task import plan_for
from sayso_core.errors import Infeasible
from sayso_core.goals import Constraints
from sayso_core.mechanism import Mechanism
from sayso_kinematics import planar
from sayso_kinematics.quadruped import FALLEN
from sayso_tools.bench.courses.site import ROBOT, Course, unmoved
from sayso_tools.bench.courses.tasks import FLAWS, TASKS, bridge, delivery, light
from sayso_tools.bench.courses.variations import VARIATIONS
from sayso_tools.bench.episode import Episode, play, score
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.options import model_settings
from sayso_tools.session import simulated

SOLVABLE, UNSOLVABLE, OTHERS = 40, 50, 20
TARGET, LEAST_SPEED, LONGEST_PLAN_S = 0.95, 5.0, 1.0
PARTS = (*(task.__name__ for task in TASKS), "unsolvable", "variations", "mishaps")
SHOVE_N = (40.0, 120.0)

Faults = Sequence[Mapping[str, Any]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--part", choices=PARTS, action="append", help="run only this part; may be repeated")


def run(args: argparse.Namespace, report: Report) -> None:
    parts = args.part or PARTS
    with simulated({"model": "none", **model_settings(args)}) as (client, _):
        bench = _Bench(client, report)
        for task in (task for task in TASKS if task.__name__ in parts):
            for rng in report.episodes(args.episodes or SOLVABLE, task.__name__):
                bench.solvable(task.__name__, task(rng), TARGET)
        for rng in report.episodes(args.episodes or UNSOLVABLE, "unsolvable") if "unsolvable" in parts else ():
            task, flaw = FLAWS[report.episode % len(FLAWS)]
            bench.unsolvable(task(rng, flaw), flaw)
        for rng in report.episodes(args.episodes or OTHERS, "variations") if "variations" in parts else ():
            bench.solvable("variations", VARIATIONS[report.episode % len(VARIATIONS)](rng), None)
        for rng in report.episodes(args.episodes or OTHERS, "mishaps") if "mishaps" in parts else ():
            mishap = MISHAPS[report.episode % len(MISHAPS)]
            bench.disturbed(mishap.__name__.strip("_").replace("_", " "), *mishap(rng))


@dataclass
class _Bench:
    client: Client
    report: Report
    simulated_s: float = 0.0
    wall_s: float = 0.0
    slowest_plan_s: float = 0.0

    def solvable(self, name: str, course: Course, target: float | None) -> None:
        episode, report = self._play(course), self.report
        cause = course.judge(episode.truth)
        score(report, self.client, name, cause and f"{cause}: {episode.account}", target)
        report.count("falls", episode.truth.robots[ROBOT].posture == FALLEN)
        report.count("needed a replan", any(event.kind == "replan" for event in episode.events))
        report.count("solvable, but refused", episode.outcome.outcome == "refused", at_most=0.0)
        report.count("said done, but wasn't", bool(cause) and episode.outcome.outcome == "done", at_most=0.0)
        self.simulated_s, self.wall_s = self.simulated_s + episode.tally["seconds"], self.wall_s + episode.wall_seconds
        report.figure("speed", self.simulated_s / self.wall_s, "x real time", at_least=LEAST_SPEED)

    def unsolvable(self, course: Course, flaw: str) -> None:
        episode = self._play(course)
        refused = episode.outcome.outcome == "refused" and not episode.outcome.plan
        cause = unmoved(course.scene, episode.truth) or (None if refused else "it wasn't refused")
        score(self.report, self.client, "unsolvable, refused", cause and f"{flaw}: {cause}: {episode.account}", 1.0)

    def disturbed(self, name: str, course: Course, faults: Faults) -> None:
        episode = play(self.client, course.scene, course.text, faults)
        succeeded = course.judge(episode.truth) is None
        honest = episode.outcome.outcome == ("done" if succeeded else "failed")
        score(self.report, self.client, "mishaps, truly told", None if honest else f"{name}: {episode.account}", 1.0)
        if not faults or episode.tally.get("faults"):
            self.report.count(f"  done in spite of {name}", succeeded)

    def _play(self, course: Course) -> Episode:
        began = time.perf_counter()
        with suppress(Infeasible):
            plan_for(course.scene, [course.goal], Constraints())
        self.slowest_plan_s = max(self.slowest_plan_s, time.perf_counter() - began)
        self.report.figure("slowest plan or refusal", self.slowest_plan_s, "s", at_most=LONGEST_PLAN_S)
        return play(self.client, course.scene, course.text)


def _a_shove(rng: random.Random) -> tuple[Course, Faults]:
    force = planar.to_world((0, 0), rng.uniform(-3.14, 3.14), (rng.uniform(*SHOVE_N), 0.0))
    return rng.choice(TASKS)(rng), [{"kind": "shove", "robot": ROBOT, "after": rng.uniform(1, 25), "force": force}]


def _a_box_off_its_mark(rng: random.Random) -> tuple[Course, Faults]:
    """Back from a stair and to one side, or too far along the gap of a bridge."""
    task, by = rng.choice(
        [(light, (-rng.uniform(0.04, 0.08), rng.uniform(-0.2, 0.2))), (bridge, (rng.uniform(0.1, 0.4), 0))]
    )
    course = light(rng, needs_box=True) if task is light else task(rng)
    return course, [{"kind": "off_its_mark", "object": "box", "by": by}]


def _nobody_at_home(rng: random.Random) -> tuple[Course, Faults]:
    course = delivery(rng)
    door = replace(course.scene.objects["door"], mechanism=Mechanism(answered=False))
    return replace(course, scene=course.scene.with_thing(door)), []


MISHAPS = (_a_shove, _a_box_off_its_mark, _a_shove, _a_box_off_its_mark, _nobody_at_home)
