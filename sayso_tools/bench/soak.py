"""A long run of commands on one set of nodes, with faults thrown in.

Each command moves one of three cubes onto a plate or into a bowl. A tenth are stopped at a random moment, a tenth meet
a slip or a theft, a tenth name an absent object, and one in fifty has a node killed or frozen under it. Outcomes are
counted on the planner's event topic as well as by the caller, and the simulator judges each "done", unless it was
itself killed. The scene is renewed every 25 commands, and after a fault. A node's memory growth is taken over the
longest stretch that one process of it lived, leaving out that stretch's first 20 commands and the run's first tenth.

It doesn't cover the voice node, a language model, or robots other than the arms.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import psutil

from sayso_core.reports import Event, Outcome
from sayso_core.scene import build_scene
from sayso_core.wire import from_json
from sayso_core.world import World
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.bench.report import Report
from sayso_tools.client import Client, NotRunning
from sayso_tools.launcher import Launcher
from sayso_tools.session import SILENT, simulated

COMMANDS = 1000
HANG_S = 120.0
MAX_GROWTH_MB = 10.0
COMMANDS_A_SCENE = 25
WARM_UP = 20
INTERRUPT_WITHIN_S = 0.3
TROUBLES = {"no trouble": 68, "stopped": 10, "physical fault": 10, "absent object": 10, "node lost": 2}
COLORS = ("red", "green", "blue")


def recover(client: Client, launcher: Launcher, node: str) -> None:
    """Thaw or restart a node, and wait until the system answers again."""
    if node in launcher.processes:
        launcher.thaw(node)
    else:
        launcher.start(node)
    deadline, revision = time.monotonic() + HANG_S, client.last_world.revision
    while client.world.revision == revision or client.say("What are you doing?").outcome != "answered":
        time.sleep(0.1)
        if time.monotonic() > deadline:
            raise NotRunning(f"The system didn't recover after the {node} node came back.")


def run(args: argparse.Namespace, report: Report) -> None:
    count = args.episodes or COMMANDS
    settings = {"model": "none", "action_executor.patience": 2.0}
    with simulated(settings) as (client, launcher), ThreadPoolExecutor(1) as pool:
        soak = _Soak(client, launcher, pool)
        for index, rng in enumerate(report.episodes(count)):
            trial = soak.command(rng, renew=index % COMMANDS_A_SCENE == 0)
            for name, happened in trial.faults.items():
                report.count(name, happened, at_most=0.0)
                if happened:
                    report.fail(name, trial.account)
            report.count(f"done, {trial.trouble}", trial.outcome.outcome == "done")
            if trial.faults["hangs"]:
                raise NotRunning(f"Command {index} never ended.")
            if index >= count // 10:
                soak.weigh()
        doubled = [command for command, outcomes in soak.outcomes.items() if outcomes > 1]
        report.figure("doubled outcomes", len(doubled), at_most=0)
        for node in SILENT:
            sizes = max((sizes for (name, _), sizes in soak.megabytes.items() if name == node), key=len, default=[0.0])
            name = f"memory growth of {node} over {len(sizes)} commands"
            report.figure(name, sizes[-1] - sizes[min(WARM_UP, len(sizes) - 1)], "MB", at_most=MAX_GROWTH_MB)


@dataclass(frozen=True)
class _Trial:
    trouble: str
    outcome: Outcome
    faults: dict[str, bool]
    account: str


class _Soak:
    def __init__(self, client: Client, launcher: Launcher, pool: ThreadPoolExecutor) -> None:
        self.client, self.launcher, self.pool = client, launcher, pool
        self.outcomes: Counter[str] = Counter()
        self.megabytes: dict[tuple[str, int], list[float]] = defaultdict(list)
        """Sizes, for each node and process."""
        self._spoilt = True
        client.follow(topics.EVENTS, self._receive)

    def command(self, rng: random.Random, *, renew: bool) -> _Trial:
        trouble = rng.choices(list(TROUBLES), list(TROUBLES.values()))[0]
        color, target = rng.choice(COLORS), rng.choice(("plate", "bowl"))
        cube = f"{color}_cube"
        if renew or self._spoilt or trouble == "physical fault":
            faults = [{"kind": rng.choice(("slip", "taken")), "object": cube}] if trouble == "physical fault" else []
            self.client.load(_scene(rng), faults)
        if self.client.truth().world.objects[cube].at == target:
            target = "bowl" if target == "plate" else "plate"
        text = f"Put the {'purple' if trouble == 'absent object' else color} cube in the {target}."
        events: list[Event] = []
        answer = self.pool.submit(self.client.say, text, on_event=events.append)
        node, how = rng.choice(SILENT), rng.choice(("kill", "freeze"))
        if trouble in ("stopped", "node lost"):
            wait([answer], timeout=rng.uniform(0, INTERRUPT_WITHIN_S))
            if trouble == "stopped":
                self.client.stop()
            else:
                getattr(self.launcher, how)(node)
        hung = not wait([answer], timeout=HANG_S).done
        outcome = Outcome("failed") if hung else answer.result()
        if trouble == "node lost" and not hung:
            recover(self.client, self.launcher, node)
        lost_truth = trouble == "node lost" and (node, how) == ("simulator", "kill")
        truth = self.client.truth().world
        there = lost_truth or (cube in truth.objects and target in truth.supports(cube))
        self._spoilt = (
            lost_truth or trouble == "physical fault" or (outcome.outcome != "done" and trouble != "absent object")
        )
        found = {
            "hangs": hung,
            "lost outcomes": bool(events) and not self._has_outcome(events[0].command_id),
            'false "done"': outcome.outcome == "done" and (not there or trouble == "absent object"),
            "untroubled commands that failed": trouble == "no trouble" and outcome.outcome != "done",
        }
        detail = f"{how} {node}" if trouble == "node lost" else trouble
        return _Trial(trouble, outcome, found, f"{text} ({detail}) [{outcome.outcome}] {' '.join(outcome.said)}")

    def weigh(self) -> None:
        for node, process in self.launcher.processes.items():
            self.megabytes[node, process.pid].append(psutil.Process(process.pid).memory_info().rss / 1e6)

    def _has_outcome(self, command_id: str) -> bool:
        return self.client.call(until(lambda: self.outcomes[command_id], 5.0))

    def _receive(self, text: str) -> None:
        event = from_json(Event, text)
        self.outcomes[event.command_id] += event.kind == "outcome"


def _scene(rng: random.Random) -> World:
    objects: dict[str, object] = {
        "plate": {"kind": "plate", "at": [0.25, 0.09]},
        "bowl": {"kind": "bowl", "at": [0.36, 0.28]},
    }
    for color, (x, y) in zip(COLORS, ((0.17, 0.26), (0.2, 0.34), (0.12, 0.17)), strict=True):
        objects[f"{color}_cube"] = {"kind": "cube", "color": color, "at": [x, y], "yaw": rng.uniform(0, 90)}
    return build_scene({"robots": {"arms": {"kind": "yam_pair"}}, "objects": objects})
