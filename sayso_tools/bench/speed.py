"""How long each interface takes, on a small input and on one ten times the size.

Whole processes are timed from outside, with warm disk caches, and each figure is a median. The scenes are homes drawn
from the seed, with 10 and 100 loose objects, and the command fetches one of them. "Every thing" plans to take them all
to one room, where about a third already are. Through a running system, the clock stops when the executor begins the
first step. The recordings are the demo's, once and ten times over.

"Ready" is from starting `sayso up` with its default nodes until a typed question has been answered, while the speech
and language models load. The language model is left out of the memory figure, which is the nodes' proportional set
size once the speech model has loaded. Idle load is the CPU time of all those processes over ten quiet seconds, with
the voice node listening to an audio topic that is silent, not to a sound card.
"""

import argparse
import json
import math
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from sayso_core.errors import SaysoError
from sayso_core.scene import load_scene
from sayso_kinematics.resources import share_dir
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.bench import live
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.commands.demo import RECORDING
from sayso_tools.network import joined
from sayso_tools.session import SILENT, START_S, simulated
from sayso_voice.audio import join, read_audio, write_flac

SAYSO = [sys.executable, "-m", "sayso_tools.cli"]
REPEATS = 5
SIZES = (10, 100)
SETTLE_S, IDLE_S = 8.0, 10.0
COMMAND, QUESTION = "Put the purple stapler on the workbench.", "Where is the purple stapler?"
EVERY_THING = "Take everything to the kitchen."
CUBES = "Put all the cubes on the plate."


class _Stopwatch:
    def __init__(self, report: Report, repeats: int) -> None:
        self.report, self._repeats = report, repeats

    def median(self, name: str, trial: Callable[[], float], at_most: float | None = None) -> None:
        """`trial` gives its own seconds."""
        self.report.figure(name, statistics.median(trial() for _ in range(self._repeats)), "s", at_most=at_most)
        self.report.save()

    def whole(self, name: str, work: Callable[[], object], at_most: float | None = None) -> None:
        def trial() -> float:
            began = time.monotonic()
            work()
            return time.monotonic() - began

        self.median(name, trial, at_most)

    def process(self, what: str, *words: object, at_most: float | None = None) -> None:
        self.whole(f"sayso {words[0]}{what and ', '}{what}", partial(_sayso, *words), at_most)


def run(args: argparse.Namespace, report: Report) -> None:
    watch = _Stopwatch(report, args.episodes or REPEATS)
    watch.process("", "--help", at_most=0.3)
    watch.process("tabletop", "plan", CUBES, at_most=1.0)
    watch.process("tabletop", "run", "--model", "none", CUBES)
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            scene = Path(folder) / f"{size}.json"
            scene.write_text(json.dumps(_home(random.Random(f"speed {args.seed}"), size)))
            _time_offline(watch, scene, f"{size} objects")
            _time_running(watch, scene, f"{size} objects")
        for times in (1, 10):
            watch.process(f"{times} of the recording", "transcribe", _repeated_recording(Path(folder), times))
    watch.median("sayso up, ready", _seconds_until_ready, 3.0)
    _weigh_idle_system(report)


def _time_offline(watch: _Stopwatch, scene: Path, what: str) -> None:
    plan = scene.with_name("plan.json")
    plan.write_text(json.dumps(json.loads(_sayso("plan", "--json", "--scene", scene, COMMAND))["plan"]))
    watch.process(what, "plan", "--scene", scene, COMMAND, at_most=1.0)
    watch.process(f"every thing, {what}", "plan", "--model", "none", "--yes", "--scene", scene, EVERY_THING)
    watch.process(what, "check", "--scene", scene, plan)
    _sayso("run", "--model", "none", "--scene", scene, COMMAND)
    watch.process(what, "replay", "--text")


def _time_running(watch: _Stopwatch, scene: Path, what: str) -> None:
    settings = {"scene": scene, "model": "none", "speed": 1.0, "console_port": 0}
    with (
        simulated(settings, (*SILENT, "console")) as (client, _),
        ThreadPoolExecutor(2) as pool,
        live.console_socket(client) as page,
    ):
        pool.submit(deque, page, 0)
        watch.whole(f"Client.say of a question, {what}", partial(client.say, QUESTION))
        watch.process(f"a question, {what}", "say", QUESTION)
        watch.process(what, "stop")
        timeline, world = live.Timeline(client), load_scene(str(scene))
        client.follow(topics.STATUS, lambda text: timeline.note(json.loads(text)["state"]))

        def to_first_step(send: Callable[[], object]) -> float:
            client.load(world)
            began = time.time()
            send()
            step = timeline.wait(["running"], began, START_S)
            timeline.bring_to_rest()
            if step is None:
                raise SaysoError("The command started nothing.")
            return step.time - began

        senders: dict[str, Callable[[], object]] = {
            "Client.say": partial(pool.submit, client.say, COMMAND),
            "The topic": partial(client.call(_text_writer(client)), COMMAND),
            "The console": partial(page.send, json.dumps({"do": "say", "text": COMMAND})),
        }
        for name, send in senders.items():
            watch.median(f"{name} to the first step, {what}", partial(to_first_step, send))


async def _text_writer(client: Client) -> Callable[[str], None]:
    publisher = topics.TEXT.publisher(client.node)
    await until(lambda: publisher.get_subscription_count() > 1, START_S)  # The timeline, and the planner.
    return lambda text: publisher.publish(topics.TEXT.type(data=text))


def _repeated_recording(folder: Path, times: int) -> Path:
    path = folder / f"{times}.flac"
    write_flac(path, join([read_audio(share_dir() / RECORDING, math.inf)] * times))
    return path


@contextmanager
def _answering_system(*options: str) -> Iterator[psutil.Process]:
    command = [*SAYSO, "up", "--microphone", "topic", "--speaker", "none", *options]
    with joined("private"), subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as up:
        assert up.stdin and up.stdout
        try:
            print("Where is the apple?", file=up.stdin, flush=True)
            if not any("apple is" in line for line in up.stdout):
                raise SaysoError("sayso up ended without answering.")
            yield psutil.Process(up.pid)
        finally:
            up.send_signal(signal.SIGINT)
            up.communicate()


def _seconds_until_ready() -> float:
    began = time.monotonic()
    with _answering_system():
        return time.monotonic() - began


def _weigh_idle_system(report: Report) -> None:
    with _answering_system("--model", "none") as up:
        time.sleep(SETTLE_S)
        processes = [up, *up.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(IDLE_S)
        used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
        report.figure("sayso up, idle load", 100 * used / IDLE_S, "% of a core", at_most=10.0)
        memory = sum(process.memory_full_info().pss for process in processes) / 1e6
        report.figure("sayso up, memory", memory, "MB", at_most=1000.0)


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
