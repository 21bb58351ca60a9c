"""From the end of speech to the first motion, beside the textbook pipeline.

Synthetic voices ask for one, two or three things to be put on the plate. The audio is played in real time, and the
clock starts at its last audible sound. It stops when the simulator, at its natural speed, sees a joint move.

  plain      The voice node, the planner with its phrasebook, the executor and the driver.
  model      The same with the phrasebook off, so that the model must interpret. The clock also stops at a read-back.
  textbook   The same gate and 0.8 s pause, stock Whisper of the same size on every core, and the same model writing
             the whole JSON array from a short prompt whose cache is warm; then the same executor and driver. Where
             its plan is refused, its clock stops as soon as the plan is written, and a reply that runs longer than
             a right one would is cut off. Both favour it.

Stock Whisper is `openai-whisper` where that is installed, and otherwise `faster-whisper`; the report names it.
All three get the same recordings. An episode in which Sayso doesn't respond is listed, and left out of both means.
Sayso's runs are recorded, and a client reads the console's socket, though no browser draws it.
A microphone's own delay is not included. Run it on an idle machine.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

from llm_planner.models import embedded
from llm_planner.ports import Settings
from sayso_core.errors import BadInput
from sayso_core.names import listed, spoken
from sayso_core.scene import load_scene
from sayso_core.world import World
from sayso_ros import topics
from sayso_tools import options
from sayso_tools.bench import live, sounds, textbook
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.session import simulated
from sayso_voice.audio import Audio, join, seconds
from sayso_voice.gate import End, Gate, Phrase
from sayso_voice.settings import voice_settings

EPISODES = 9
SCENE, TARGET = "tabletop", "plate"
THINGS = ("red_cube", "green_cube", "blue_cube", "yellow_cube", "apple")
WARM_UP = "Where might one hope to come across a banana?"
PATIENCE_S = 30.0
RESPONSES = {"plain": ("moving",), "model": ("moving", "question")}
TIMES_SOONER = {"plain": 8.0, "model": 3.0}

Stages = dict[str, float]
"""Seconds, by the name of each stage. Together they make up the whole delay."""


@dataclass(frozen=True)
class Command:
    episode: int
    audio: Audio


def run(args: argparse.Namespace, report: Report) -> None:
    settings = options.model_settings(args)
    if args.model == "none":
        raise BadInput("this benchmark compares two uses of a model, so it needs one")
    scene, commands = load_scene(SCENE), _commands(report, args.episodes or EPISODES)
    delays = {"plain": _time_sayso("plain", settings, scene, commands, report)}
    delays["model"] = _time_sayso("model", {**settings, "phrasebook": False}, scene, commands, report)
    baseline = _time_textbook(Settings(**settings), scene, commands, report)
    for name, timed in delays.items():
        ratio = fmean(baseline[episode] for episode in timed) / fmean(timed.values()) if timed else 0.0
        report.figure(f"{name}: sooner than the textbook", ratio, "times", at_least=TIMES_SOONER[name])


def _commands(report: Report, count: int) -> list[Command]:
    commands = []
    for rng in report.episodes(count):
        things = rng.sample(THINGS, 1 + report.episode % 3)
        sentence = f"{voice_settings().wake_word}, put {listed(map(spoken, things))} on {spoken(TARGET)}."
        commands.append(Command(report.episode, sounds.speech(sentence, rng.choice(list(sounds.VOICES)))))
    return commands


def _time_sayso(
    name: str, settings: dict[str, Any], scene: World, commands: list[Command], report: Report
) -> dict[int, float]:
    """The delay in each episode in which Sayso responded."""
    timed: dict[int, Stages] = {}
    drafts = []
    with live.system({**settings, "scene": SCENE}) as client:
        timeline = live.Timeline(client)
        timeline.wait_until_listening()
        client.say(WARM_UP)
        for command in commands:
            report.episode = command.episode
            timeline.bring_to_rest()
            client.load(scene)
            ended = live.speak(command.audio, timeline.send)
            response = timeline.wait(["moving", "question", "refusal"], ended, PATIENCE_S)
            responded = response is not None and response.what in RESPONSES[name]
            report.count(f"{name}: " + ("moved" if name == "plain" else "moved or read back"), responded)
            if response is None or not responded:
                said = [moment.text for moment in timeline.since(ended, "text", "question")]
                report.fail(name, f"nothing moved: {said}")
                continue
            text = timeline.wait(["text"], ended, PATIENCE_S)
            planned = timeline.wait(["plan", "question"], ended, PATIENCE_S)
            assert text and planned
            marks = {"pause and hearing": text.time, "understanding and planning": planned.time}
            timed[command.episode] = _stages(ended, marks | {"executor and driver": response.time})
            drafts += [moment.time - ended for moment in timeline.since(ended, "draft")[-1:]]
        timeline.bring_to_rest()
    if drafts:
        report.figure(f"{name}: words ready, within the pause", fmean(drafts), "s")
    return _summarise(name, timed, report)


def _time_textbook(settings: Settings, scene: World, commands: list[Command], report: Report) -> dict[int, float]:
    runtime, transcribe = textbook.stock_whisper(voice_settings())
    transcribe(commands[0].audio)
    timed: dict[int, Stages] = {}
    try:
        writer = textbook.PlanWriter(settings, scene)
        with simulated({"speed": 1.0, "scene": SCENE}, ("simulator", "world", "action_executor")) as (client, _):
            timeline, publish = live.Timeline(client), client.call(_plan_writer(client))
            client.follow(topics.STATUS, lambda text: timeline.note(json.loads(text)["state"]))
            for command in commands:
                client.load(scene)
                ended, audio = _record(command.audio)
                marks = {"pause": time.time()}
                text = transcribe(audio)
                marks[f"stock Whisper ({runtime})"] = time.time()
                publish(writer.write(text, textbook.TOKENS_AN_OBJECT * (1 + command.episode % 3)))
                marks["model"] = time.time()
                response = timeline.wait(["moving", "refused"], ended, PATIENCE_S)
                moved = response is not None and response.what == "moving"
                marks["executor and driver"] = response.time if response and moved else marks["model"]
                report.count("textbook: moved", moved)
                timed[command.episode] = _stages(ended, marks)
                timeline.bring_to_rest()
    finally:
        embedded.shut_down()
    report.figure("textbook: prompt tokens not in the cache", fmean(writer.uncached_tokens[1:]))
    report.figure("textbook: tokens written", fmean(writer.written_tokens[1:]))
    return _summarise("textbook", timed, report)


async def _plan_writer(client: Client) -> Callable[[str], None]:
    return topics.SEQUENCE.writer(client.node)


def _record(speech: Audio) -> tuple[float, Audio]:
    """When the speech ended, and what the gate let through. Returns at the end of the pause."""
    gate = Gate(voice_settings().gate)
    events: list[Phrase | End] = []
    fed: list[float] = []

    def hear(block: Audio) -> bool:
        events.extend(gate.feed(block))
        fed.append(seconds(block))
        over = bool(events) and isinstance(events[-1], End) and not gate.in_utterance
        return over and sum(fed) > live.BEFORE_S + seconds(speech)

    ended = live.speak(speech, hear)
    return ended, join([event.audio for event in events if isinstance(event, Phrase)])


def _stages(ended: float, marks: dict[str, float]) -> Stages:
    return {name: end - start for name, (start, end) in zip(marks, pairwise([ended, *marks.values()]), strict=True)}


def _summarise(name: str, timed: dict[int, Stages], report: Report) -> dict[int, float]:
    totals = {episode: sum(stages.values()) for episode, stages in timed.items()}
    parts: dict[str, list[float]] = defaultdict(list)
    for episode, stages in timed.items():
        parts["mean delay"].append(totals[episode])
        for stage, taken_s in stages.items():
            parts[f"  {stage}"].append(taken_s)
    for episode in sorted(timed, key=lambda episode: episode % 3):
        parts[f"mean delay, {1 + episode % 3} to move"].append(totals[episode])
    for part, values in parts.items():
        report.figure(f"{name}: {part}", fmean(values), "s")
    return totals
