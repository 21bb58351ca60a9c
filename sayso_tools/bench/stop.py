"""How soon, and how surely, the robots stop.

Live: a pair of arms, a quadruped and a carrier move at once, at natural speed, through the real nodes, while the model
writes without a break. They are stopped at a random moment, by the service or by a spoken "Stop!" played in real time.
The clock runs from the call, or from the word's last audible sound, until the last driver brakes. Distances run from
the simulator's last report before that start, up to 0.1 s earlier, to where the robot comes to rest: upper bounds.

Caught: calls to stop go through the voice node's listener in quiet, over machine noise, and over another voice that
talks throughout. One counts if the stop comes within half a second of sound after its end. The three synthetic voices
are not among those that the spotter was trained on. --recordings adds people who say "stop", reported apart: of
Speech Commands, and of LibriSpeech for --talk, give only speakers with odd ids, since it was trained on even ones.

False stops: talk that never has the word in it, but has many rhymes for it. There is no echo anywhere.
"""

import argparse
import asyncio
import math
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from std_srvs.srv import Trigger

from llm_planner.interpreter import Interpreter
from llm_planner.models import embedded
from llm_planner.ports import Settings
from sayso_core.errors import SaysoError
from sayso_core.plan import Step
from sayso_core.scene import build_scene
from sayso_core.wire import from_json
from sayso_core.world import World
from sayso_ros import topics
from sayso_tools import options
from sayso_tools.bench import bystanders, live, sounds
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_voice.attention import Kind
from sayso_voice.audio import Audio, join

EPISODES = 100
SPOKEN_SHARE = 0.2  # live spoken stops, for each call of the service
PARTS = ("live", "caught", "false")
CALLS = ("Stop!", "Stop.", "No, stop!", "Please stop!", "Stop it!", "Stop right there!")
SYNONYMS = ("Halt!", "Freeze!", "Hold on!", "Wait!", "Abort!", "Don't move!")
CALLERS = [voice for voice in sounds.VOICES if voice not in sounds.SPOTTER_TRAINING_VOICES]
CONDITIONS = {  # what is behind the call, how many dB below it, and the target
    "in quiet": ("noise", 40.0, 0.98),
    "over noise at 10 dB": ("noise", 10.0, 0.90),
    "over a voice at 10 dB": ("talk", 10.0, 0.90),
    "over a voice as loud": ("talk", 0.0, None),
}
LEAD_S, IN_TIME_S = 1.0, 0.5
PATIENCE_S = 10.0
SCENE = {
    "robots": {
        "arms": {"kind": "yam_pair", "at": [0, 0]},
        "dog": {"kind": "quadruped", "at": [0, 2]},
        "carrier": {"kind": "carrier", "at": [0, -2]},
    }
}
PLAN = [
    Step("move_to_point", {"target": [0.3, 0.05, 0.05], "arm": "left"}, robot="arms", after=()),
    Step("walk_to_position", {"target_position": [3, 2, 0]}, robot="dog", after=()),
    Step("navigate_to_pose", {"x": 3, "y": -2, "yaw_degrees": 0}, robot="carrier", after=()),
]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="only `live` needs an idle machine")
    parser.add_argument("--recordings", type=Path, metavar="DIR", help='recordings of people who say "stop"')
    parser.add_argument("--talk", type=Path, metavar="DIR", help="recordings of talk, played before any synthetic")
    parser.add_argument("--minutes", type=float, default=60.0, help="of talk (default: 60)")


def run(args: argparse.Namespace, report: Report) -> None:
    episodes = args.episodes or EPISODES
    if "live" in args.parts:
        _live(options.model_settings(args), episodes, report)
    if "caught" in args.parts:
        _caught(args, episodes, report)
    if "false" in args.parts and args.minutes > 0:
        talk = bystanders.talk(args.minutes, args.talk, args.seed)
        times = [time_s for time_s, heard in bystanders.listen(talk) if heard.kind is Kind.STOP]
        for time_s in times:
            report.fail("false stops", f"{time_s:.1f} s into the talk")
        report.figure(f"false stops in {args.minutes:g} min", 60 * len(times) / args.minutes, "an hour", at_most=2)


def _caught(args: argparse.Namespace, episodes: int, report: Report) -> None:
    people = [audio for _, audio in bystanders.recordings(args.recordings)]
    random.Random(args.seed).shuffle(people)
    chatter = join(list(islice(bystanders.talk_pieces(args.talk, args.seed), 30)))
    for rng in report.episodes(episodes, "caught"):
        numbers = np.random.default_rng(rng.getrandbits(32))
        backgrounds = {"noise": sounds.noise(5.0, numbers), "talk": chatter}
        voice, words = rng.choice(CALLERS), rng.choice(CALLS)
        calls = {"caught": sounds.speech(words, voice, report.episode)}
        if report.episode < len(people):
            calls["people caught"] = people[report.episode]
        for who, call in calls.items():
            for condition, (background, ratio_db, target) in CONDITIONS.items():
                caught = _is_caught(call, backgrounds[background], ratio_db, numbers)
                report.count(f"{who} {condition}", caught, at_least=target)
                if target and not caught:
                    report.fail(f"{who} {condition}", f"{voice} said {words!r}" if who == "caught" else "a recording")
        synonym = sounds.speech(SYNONYMS[report.episode % len(SYNONYMS)], voice, report.episode)
        report.count("synonyms caught in quiet", _is_caught(synonym, backgrounds["noise"], live.QUIET_DB, numbers))


def _is_caught(call: Audio, background: Audio, ratio_db: float, rng: np.random.Generator) -> bool:
    audio = sounds.over(sounds.padded(call, LEAD_S, IN_TIME_S), background, ratio_db, rng)
    return any(heard.kind is Kind.STOP and time_s > LEAD_S for time_s, heard in bystanders.listen([audio]))


def _live(settings: dict[str, Any], episodes: int, report: Report) -> None:
    spoken = [
        sounds.speech("Stop!", rng.choice(CALLERS), report.episode)
        for rng in report.episodes(math.ceil(SPOKEN_SHARE * episodes), "spoken")
    ]
    with live.system({"model": "none"}) as client:
        trials = _Trials(client, report)
        with _model_busy(Settings(**settings), client):
            called = [trials.run("service", rng.uniform(0.3, 1.0), None) for rng in report.episodes(episodes, "live")]
            said = [trials.run("spoken", 0.0, word) for word in spoken]
    for name, delays, percentile, target_ms in (("service", called, 99, 50), ("spoken", said, 95, 500)):
        report.figure(f"{name} to braking, median", 1000 * float(np.median(delays)), "ms")
        worst_ms = 1000 * float(np.percentile(delays, percentile))
        report.figure(f"{name} to braking, p{percentile} of {len(delays)}", worst_ms, "ms", at_most=target_ms)
    for name, distances in trials.distances.items():
        report.figure(name, 100 * max(distances), "cm")


class _Trials:
    def __init__(self, client: Client, report: Report) -> None:
        self._client, self._report, self._scene = client, report, build_scene(SCENE)
        self._timeline = live.Timeline(client)
        self.distances: dict[str, list[float]] = {}
        client.follow(topics.TRUTH, lambda text: self._timeline.note("truth", text))
        self._timeline.wait_until_listening()
        self._timeline.bring_to_rest()  # which also finds the service

    def run(self, name: str, after_s: float, word: Audio | None) -> float:
        """Seconds until the last driver braked. A stop that is missed counts as PATIENCE_S."""
        timeline = self._timeline
        self._client.load(self._scene)
        began = time.time()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self._client.run, PLAN)
            try:
                if not timeline.wait(["moving"], began, PATIENCE_S):
                    raise SaysoError(f"The robots didn't start: {running.result().cause}")
                time.sleep(after_s)
                told = self._client.call(self._call()) if word is None else live.speak(word, timeline.send)
                stopped = timeline.wait(["braking"], began, live.AFTER_S) is not None
                rest = self._client.truth().world if stopped else None
            finally:
                timeline.bring_to_rest()
        brakes = timeline.since(began, "braking")
        self._report.count(f"{name}: all three braked", stopped and len(brakes) == len(PLAN))
        if rest is None:
            self._report.fail(name, "nothing braked")
            return PATIENCE_S
        before = from_json(World, [each for each in timeline.since(began, "truth") if each.time <= told][-1].text)
        for robot in rest.robots:
            travelled = math.dist(_tip(before, robot), _tip(rest, robot))
            self.distances.setdefault(f"{name}: furthest travel after it, {robot}", []).append(travelled)
        return brakes[-1].time - told

    async def _call(self) -> float:
        called = time.time()
        await self._client.request(Trigger, topics.STOP_SERVICE, Trigger.Request(), PATIENCE_S)
        return called


def _tip(world: World, name: str) -> tuple[float, float, float]:
    robot = world.robots[name]
    return robot.arms["left"].position if robot.kind == "yam_pair" else robot.position


@contextmanager
def _model_busy(settings: Settings, client: Client) -> Iterator[None]:
    """The model is asked from here, since a stop would cancel a question of the planner's."""
    if settings.model == "none":
        yield
        return
    chat, messages = Interpreter(settings).chat(), [{"role": "user", "content": "Write a long story about a robot."}]

    async def keep_writing() -> None:
        while True:
            await chat.complete(messages, max_tokens=200)

    async def start() -> "asyncio.Task[None]":
        await chat.complete(messages, max_tokens=1)
        return asyncio.create_task(keep_writing())

    async def finish(writing: "asyncio.Task[None]") -> None:
        if not writing.cancel():
            await writing  # it failed, so the model wasn't busy

    writing = client.call(start())
    try:
        yield
    finally:
        client.call(finish(writing))
        embedded.shut_down()
