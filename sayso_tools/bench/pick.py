"""Pick one object up and put it down somewhere else, through the ROS nodes.

Each episode has a cube (3 to 6 cm), a cylinder (3 to 7 cm across, up to 10 cm tall) or a piece of fruit, at any yaw,
and a marker painted on the table. Both lie anywhere in either arm's workspace box, 0.15 to 0.45 m from its base, so
many episodes need a hand-over. The command is "Put the <object> on the marker". It succeeds if the simulator then has
the object let go, upright and on the table, within 1.5 cm of the marker's centre. A refusal is a failure.

Object poses come from the simulator, so this measures reach, grasping and control, not perception. Fruit are spheres
and a bar, and all surfaces have the same good friction.
"""

import argparse
from typing import Any

from sayso_core.world import World
from sayso_tools.bench.episode import play, score
from sayso_tools.bench.report import Report
from sayso_tools.bench.tables import COLOURS, Table, Trial, draw, near_point, said
from sayso_tools.options import model_settings
from sayso_tools.session import simulated

EPISODES, TARGET = 100, 0.99
ACCURACY_M = 0.015
FRUIT = ("apple", "orange", "lemon", "banana")


def run(args: argparse.Namespace, report: Report) -> None:
    with simulated({"model": "none", **model_settings(args)}) as (client, _):
        for rng in report.episodes(args.episodes or EPISODES):
            trial = draw(rng, pick_and_place)
            episode = play(client, trial.scene, trial.text)
            cause = trial.judge(episode.truth)
            score(report, client, "picked and placed", cause and f"{cause} {episode.account}", TARGET)


def pick_and_place(table: Table) -> Trial:
    rng = table.rng
    entry: dict[str, Any] = {}
    kind = rng.choice(["cube", "cylinder", rng.choice(FRUIT)])
    if kind == "cube":
        entry["size"] = [rng.uniform(0.03, 0.06)] * 3
    elif kind == "cylinder":
        entry["size"] = [rng.uniform(0.03, 0.07)] * 2 + [rng.uniform(0.03, 0.1)]
    name = table.add(kind, "" if kind in FRUIT else rng.choice(COLOURS), **entry)
    marker = table.add("marker", shape="zone", size=[0.04, 0.04, 0.002], fixed=True)

    def upright(truth: World) -> str | None:
        return f"{name} fell over" if truth.objects[name].toppled else None

    checks = [near_point(name, table.at(marker), ACCURACY_M), upright]
    return Trial(table.world(), f"Put {said(name)} on the marker.", checks, [name])
