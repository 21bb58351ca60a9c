"""How long each interface takes, on a small scene and on one with ten times the objects.

Whole processes are timed from outside, with warm disk caches, and each figure is a median. The scenes are homes drawn
from the seed, with 10 and 100 loose objects, and the command fetches one of them. "Ready" is from starting `sayso up`
with its default nodes until a typed question has been answered; the language model is left out of that and of the
memory figure, which is the nodes' proportional set size once the speech model has loaded. Idle load is the CPU time of
all those processes over ten quiet seconds, with the voice node listening to an audio topic that is silent, not to a
sound card.
"""

import argparse
import json
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from sayso_core.errors import SaysoError
from sayso_core.scene import load_scene
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.network import joined
from sayso_tools.session import simulated

SAYSO = [sys.executable, "-m", "sayso_tools.cli"]
REPEATS = 5
SIZES = (10, 100)
SETTLE_S, IDLE_S = 8.0, 10.0
COMMAND = "Put the purple stapler on the workbench."


def run(args: argparse.Namespace, report: Report) -> None:
    repeats = args.episodes or REPEATS

    def measure(name: str, work: Callable[[], object], at_most: float | None = None) -> None:
        report.figure(name, statistics.median(_seconds(work) for _ in range(repeats)), "s", at_most=at_most)
        report.save()

    measure("sayso --help", partial(_sayso, "--help"), 0.3)
    measure("sayso plan, tabletop", partial(_sayso, "plan", "Put all the cubes on the plate."), 1.0)
    measure("sayso run, tabletop", partial(_sayso, "run", "--model", "none", "Put all the cubes on the plate."))
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            scene, plan = Path(folder) / f"{size}.json", Path(folder) / "plan.json"
            scene.write_text(json.dumps(_home(random.Random(f"speed {args.seed}"), size)))
            plan.write_text(json.dumps(json.loads(_sayso("plan", "--json", "--scene", scene, COMMAND))["plan"]))
            measure(f"sayso plan, {size} objects", partial(_sayso, "plan", "--scene", scene, COMMAND), 1.0)
            measure(f"sayso check, {size} objects", partial(_sayso, "check", "--scene", scene, plan))
            with simulated({"scene": scene, "model": "none"}) as (client, _):
                measure(
                    f"Client.say of a question, {size} objects", partial(client.say, "Where is the purple stapler?")
                )
                delays = [_first_step(client, scene) for _ in range(repeats)]
                report.figure(f"Client.say to the first step, {size} objects", statistics.median(delays), "s")
    _measure_up(report)


def _first_step(client: Client, scene: Path) -> float:
    client.load(load_scene(str(scene)))
    began, steps = time.monotonic(), list[float]()
    outcome = client.say(
        COMMAND, on_event=lambda event: steps.append(time.monotonic()) if event.kind == "step" else None
    )
    if not steps:
        raise SaysoError(f"Nothing moved: {' '.join(outcome.said)}")
    return steps[0] - began


def _measure_up(report: Report) -> None:
    command = [*SAYSO, "up", "--model", "none", "--microphone", "topic", "--speaker", "none"]
    began = time.monotonic()
    with joined("private"), subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as up:
        assert up.stdin and up.stdout
        try:
            print("Where is the apple?", file=up.stdin, flush=True)
            if not any("apple is" in line for line in up.stdout):
                raise SaysoError("sayso up ended without answering.")
            report.figure("sayso up, ready", time.monotonic() - began, "s", at_most=3.0)
            time.sleep(SETTLE_S)
            processes = [psutil.Process(up.pid), *psutil.Process(up.pid).children(recursive=True)]
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            time.sleep(IDLE_S)
            used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
            report.figure("sayso up, idle load", 100 * used / IDLE_S, "% of a core", at_most=10.0)
            memory = sum(process.memory_full_info().pss for process in processes) / 1e6
            report.figure("sayso up, memory", memory, "MB", at_most=1000.0)
        finally:
            up.send_signal(signal.SIGINT)


def _home(rng: random.Random, loose: int) -> dict[str, Any]:
    rooms = ["kitchen", "study", "hall"]
    tables = [f"table_{number}" for number in range(max(loose // 5, 3))]
    objects: dict[str, Any] = {"workbench": {"kind": "workbench", "at": rng.choice(rooms), "fixed": True}}
    objects |= {name: {"kind": "table", "at": rooms[i % len(rooms)], "fixed": True} for i, name in enumerate(tables)}
    objects["stapler"] = {"kind": "stapler", "color": "purple", "at": rng.choice(tables)}
    for number in range(loose - 1):
        kind, color = rng.choice(("mug", "can", "cube", "apple")), rng.choice(("red", "green", "blue"))
        objects[f"{kind}_{number}"] = {"kind": kind, "color": color, "at": tables[number % len(tables)]}
    robots = {"robot": {"kind": "carrier", "at": rng.choice(rooms)}}
    return {"robots": robots, "rooms": {room: {} for room in rooms}, "objects": objects}


def _sayso(*words: object) -> str:
    result = subprocess.run([*SAYSO, *map(str, words)], capture_output=True, text=True, check=False)
    if result.returncode:
        raise SaysoError(f"sayso {words[0]} failed: {result.stderr or result.stdout}")
    return result.stdout


def _seconds(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began
