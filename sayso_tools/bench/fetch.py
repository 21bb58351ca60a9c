"""Fetch and carry by sight, through the ROS nodes, after arXiv 2311.04260.

Each episode draws a home of three rooms and six pieces of furniture, with some twenty objects of 26 kinds in random
colours, sizes (within 10%) and headings, and an instruction that names the room. The robot knows the walls, the
furniture and its own pose; loose objects reach it only as colour and noisy depth. In half the tasks the room holds two
of the target's kind and colour, and a neighbour tells them apart. "Crowded" packs six more things round the target,
each touching another. "Absent" asks for something that isn't in the home, half the time with another colour of it in
the room; lifting anything at all then counts against the robot.

The simulator's state judges four subtasks, each among the episodes that passed those before it. Navigation: the robot
entered the room. Grounding: the first thing that it planned to deliver lay within 8 cm of the target. Fetching: it held
the target. Carrying: the target ended on the furniture, in the user's hands or within 12 cm of the landmark, and
nothing else left its furniture. A question is a failure. A wrong choice, or 400 simulated seconds, ends the episode.

The figures are not comparable with the paper's (100, 20, 100 and 12.5%), whose simulator is far more realistic. Here
objects are untextured, evenly lit, upright and within reach of the front of flat furniture; perception knows each
kind's usual size; localisation is exact; and the sentences are our own templates.
"""

import argparse
import statistics
import time
from pathlib import Path

from sayso_core.reports import Event, Outcome
from sayso_core.storage import write_atomically
from sayso_core.wire import from_json
from sayso_core.world import World
from sayso_perception import siglip
from sayso_ros import topics
from sayso_tools.bench.homes.judging import SUBTASKS, Judge
from sayso_tools.bench.homes.photos import photograph
from sayso_tools.bench.homes.tasks import Family, FetchTask, generate
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.options import model_settings
from sayso_tools.session import simulated

SHARES: dict[Family, float] = {"spaced": 1.0, "crowded": 0.5, "absent": 0.5}
"""Of the number of episodes."""
EPISODES = 100
TARGETS = {"spaced": 0.9, "crowded": 0.7}
MOST_SUBSTITUTES, MOST_SECONDS = 2 / 50, 60.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--family", choices=list(SHARES), help="run only these tasks, and --episodes of them")
    parser.add_argument("--photos", type=Path, metavar="DIR", help="keep each task's instruction and photographs here")


def run(args: argparse.Namespace, report: Report) -> None:
    siglip.prepare()
    seconds: list[float] = []
    with simulated({"scene": "home", "cameras": True, **model_settings(args)}) as (client, _):
        referee = _Referee(client)
        for family, share in ({args.family: 1.0} if args.family else SHARES).items():
            for rng in report.episodes(max(round((args.episodes or EPISODES) * share), 1), family):
                task = generate(rng, family, relational=report.episode % 2 == 1)
                if args.photos:
                    write_atomically(args.photos / f"{family}-{report.episode}.png", photograph(task))
                began = time.monotonic()
                judge, outcome = referee.play(task)
                seconds.append(time.monotonic() - began)
                if cause := _score(report, family, judge, outcome, client.truth().world):
                    picture = photograph(task, client.truth("png").picture) if report.path else b""
                    report.fail(family, f"{cause}: {task.text} [{outcome.outcome}] {' '.join(outcome.said)}", picture)
                report.figure("wall time an episode", statistics.mean(seconds), "s", at_most=MOST_SECONDS)


def _score(report: Report, family: Family, judge: Judge, outcome: Outcome, truth: World) -> str:
    """Count an episode, and give the cause if it failed."""
    failure = judge.failure(truth)
    if family == "absent":
        report.count("absent: took something else", bool(judge.lifted), at_most=MOST_SUBSTITUTES)
        report.count("  absent: said done", outcome.outcome == "done")
        return "it took something else" if judge.lifted else ""
    report.count(f"{family}: end to end", not failure, at_least=TARGETS[family])
    report.count(f"  {family}: {'by relation' if judge.task.relational else 'by looks'}", not failure)
    for subtask in SUBTASKS[: SUBTASKS.index(failure[0]) + 1 if failure else None]:
        report.count(f"  {family}: {subtask}", not failure or subtask != failure[0])
    report.count(f"  {family}: said done, and wasn't", bool(failure) and outcome.outcome == "done")
    return f"{failure[0]} failed, as {failure[1]}" if failure else ""


class _Referee:
    """Shows a judge what happens, and stops the robot once the episode is lost."""

    def __init__(self, client: Client) -> None:
        self._client, self._believed = client, ""
        self._judge: Judge | None = None
        client.follow(topics.TRUTH, self._on_truth)
        client.follow(topics.WORLD, self._on_world)

    def play(self, task: FetchTask) -> tuple[Judge, Outcome]:
        self._client.load(task.scene)
        self._scene_id, judge = self._client.world.scene_id, Judge(task)
        self._judge = judge
        outcome = self._client.say(task.text, yes=True, on_event=self._on_event)
        self._judge = None
        return judge, outcome

    def _on_world(self, text: str) -> None:
        self._believed = text

    def _on_truth(self, text: str) -> None:
        if self._judge and (truth := from_json(World, text)).scene_id == self._scene_id:
            self._judge.watch(truth)
            if self._judge.ended_by:
                self._judge = None
                self._client.stop(confirm=False)

    def _on_event(self, event: Event) -> None:
        steps = event.data["steps"] if event.kind == "plan" else []
        taken = [step["params"]["object_name"] for step in steps if step["action"] == "pick_up_object"]
        if self._judge and taken:
            self._judge.note_choice(from_json(World, self._believed), taken[-1])
