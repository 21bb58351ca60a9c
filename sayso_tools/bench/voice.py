"""From sound to the right outcome, and no motion from anything else.

Commands: six synthetic voices give commands, with the wake word, about random tables. One in five names something that
is absent, and must move nothing. Each is played clean, and with synthetic machine noise 10 dB below it, through the
voice node's listener and the planner into the physics, all in one process. The simulator's state judges. A read-back is
accepted, so a wrong one counts as a wrong outcome; it counts as a wrong move only where nothing was read back.

People: the word error rate on recordings, with no names to go by, beside stock Whisper's. They are Debian's
`pocketsphinx-testdata`, and any in --recordings that have a transcript beside them (a.wav, a.txt).

Bystanders: half talk, some of it orders to other people, and half noise and music, with no wake word.

Synthetic voices are clearer than people, and there is no echo here. The commands are plain ones.
"""

import argparse
import asyncio
import math
import random
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from llm_planner.grounding.lexicon import digits
from llm_planner.planner import Planner
from llm_planner.ports import Command, Settings
from sayso_core.errors import SaysoError
from sayso_core.names import listed, spoken
from sayso_core.scene import build_scene, load_scene
from sayso_core.world import World
from sayso_tools import options
from sayso_tools.bench import bystanders, sounds, textbook
from sayso_tools.bench.report import Report
from sayso_tools.rig import Rig
from sayso_voice.attention import Heard, Kind
from sayso_voice.audio import Audio, read_audio
from sayso_voice.files import names_in, shared_recognizer
from sayso_voice.settings import voice_settings
from sayso_voice.words import words_of

EPISODES = 200
CONDITIONS = {"clean": (50.0, 0.97), "10 dB": (10.0, 0.92)}  # speech over noise in dB, and the target
MOST_WRONG_MOVES = 0.005
CUBES = [f"{color}_cube" for color in ("red", "green", "blue", "yellow", "purple", "black", "white", "pink")]
OTHERS = ["apple", "orange", "lemon", "ball", "cylinder", "dice", "mushroom", "donut"]
PLACES = ([0.16, 0.2], [0.17, 0.42], [0.29, 0.45], [0.28, 0.29])
FORMS = ("put {} {} the {}", "place {} {} the {}", "please move {} {} the {}", "could you put {} {} the {}")
PEOPLE = Path("/usr/share/pocketsphinx/test/data")
MOVED_M = 0.02


@dataclass(frozen=True)
class Case:
    scene: World
    sentence: str
    moves: dict[str, str]
    """Where things should end up. Empty if the command can't be done."""


@dataclass(frozen=True)
class Result:
    moves: dict[str, str]
    moved: bool
    read_back: bool


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="more recordings of people, with transcripts")
    parser.add_argument("--talk", type=Path, metavar="DIR", help="recordings of talk, played before any synthetic")
    parser.add_argument("--minutes", type=float, default=60.0, help="of talk, noise and music (default: 60)")


def run(args: argparse.Namespace, report: Report) -> None:
    settings = Settings(**options.model_settings(args))
    people = list(_people(args.recordings))
    for rng in report.episodes(args.episodes or EPISODES):
        _command(_case(rng), list(sounds.VOICES)[report.episode % len(sounds.VOICES)], rng, settings, report)
    if args.only is None:
        _word_errors(people, report)
        _bystanders(args, settings, report)


def _case(rng: random.Random) -> Case:
    present = rng.sample(CUBES, 2) + rng.sample(OTHERS, 2)
    objects: dict[str, object] = {"plate": {"kind": "plate", "at": [0.27, 0.0]}}
    objects["bowl"] = {"kind": "bowl", "at": [0.41, 0.2]}
    for name, at in zip(present, rng.sample(PLACES, len(PLACES)), strict=True):
        color, _, kind = name.rpartition("_")
        objects[name] = {"kind": kind, "at": at} | ({"color": color} if color else {})
    scene = build_scene({"robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}}, "objects": objects})
    absent = rng.random() < 0.2
    things = rng.sample(present, 1 if absent else rng.choice([1, 1, 2]))
    if absent:
        things = [rng.choice([name for name in CUBES + OTHERS if name not in present])]
    preposition, target = rng.choice([("on", "plate"), ("in", "bowl")])
    words = rng.choice(FORMS).format(listed(map(spoken, things)), preposition, target)
    return Case(scene, f"{voice_settings().wake_word}, {words}.", {} if absent else dict.fromkeys(things, target))


def _command(case: Case, voice: str, rng: random.Random, settings: Settings, report: Report) -> None:
    numbers = np.random.default_rng(rng.getrandbits(32))
    speech = sounds.padded(sounds.speech(case.sentence, voice), 0.6, 1.2)
    results: dict[tuple[object, ...], Result] = {}  # the same words lead to the same result
    for name, (ratio_db, target) in CONDITIONS.items():
        audio = sounds.over(speech, sounds.noise(5.0, numbers), ratio_db, numbers)
        heard = _commands_among(bystanders.listen([audio], names_in(case.scene)))
        key = tuple((each.kind, *words_of(each.text)) for each in heard)
        result = results[key] = results.get(key) or asyncio.run(_obey(case.scene, heard, settings))
        right = bool(heard) and result.moves == case.moves and result.moved == bool(case.moves)
        wrong_move = result.moved and not right and not result.read_back
        report.count(f"right outcome, {name}", right, at_least=target)
        report.count(f"read back, {name}", result.read_back)
        report.count("moved wrongly", wrong_move, at_most=MOST_WRONG_MOVES)
        if not right:
            told = [f"{each.kind.name}: {each.text}" for each in heard]
            report.fail(name, f"{voice} said {case.sentence!r}; heard {told}; {result}")


def _commands_among(heard: Iterator[tuple[float, Heard]]) -> list[Heard]:
    return [each for _, each in heard if each.kind in (Kind.COMMAND, Kind.UNSURE)]


async def _obey(scene: World, heard: list[Heard], settings: Settings, accept: bool = True) -> Result:
    rig = Rig(scene)
    with closing(Planner(rig, settings, lambda _: None, None)) as planner:
        commands = [Command(each.text, accept_read_back=accept, unsure=each.kind is Kind.UNSURE) for each in heard]
        outcomes = [await planner.handle(command) for command in commands]
    moves = {
        name: thing.at
        for name, thing in rig.truth.objects.items()
        if math.dist(thing.position, scene.objects[name].position) > MOVED_M
    }
    return Result(moves, any(each.plan for each in outcomes), any(each.read_back for each in outcomes))


def _people(folder: Path | None) -> Iterator[tuple[Audio, str]]:
    lists = [PEOPLE / "librivox" / "transcription", PEOPLE / "cards" / "cards.transcription"]
    if not (folder or PEOPLE.is_dir()):
        raise SaysoError("This benchmark needs --recordings, or: apt install pocketsphinx-testdata")
    for path in filter(Path.is_file, lists):
        for text, name in re.findall(r"<s>(.*)</s>\s*\((.*)\)", path.read_text()):
            yield read_audio(path.with_name(f"{name}.wav"), sounds.LONGEST_S), text
    for path, _ in bystanders.recordings(folder):
        if path.with_suffix(".txt").is_file():
            yield read_audio(path, sounds.LONGEST_S), path.with_suffix(".txt").read_text()


def _word_errors(people: list[tuple[Audio, str]], report: Report) -> None:
    runtime, stock = textbook.stock_whisper(voice_settings())
    recognizer = shared_recognizer(voice_settings())
    words = sum(len(words_of(text)) for _, text in people)
    theirs = 100 * sum(word_errors(text, stock(audio)) for audio, text in people) / words
    ours = 100 * sum(word_errors(text, recognizer.recording(audio).text) for audio, text in people) / words
    report.figure("words spoken by people", words)
    report.figure(f"word errors, stock Whisper ({runtime})", theirs, "%")
    report.figure("word errors, Sayso", ours, "%", at_most=theirs)


def word_errors(said: str, heard: str) -> int:
    """Words changed, lost or added, regardless of capitals, punctuation and whether numbers are spelt out."""
    wanted, got = ([digits(word) for word in words_of(text)] for text in (said, heard))
    row = list(range(len(got) + 1))
    for count, word in enumerate(wanted, 1):
        above, row = row, [count]
        for index, other in enumerate(got):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[index] + 1))
    return row[-1]


def _bystanders(args: argparse.Namespace, settings: Settings, report: Report) -> None:
    rng, scene = np.random.default_rng(abs(args.seed)), load_scene("tabletop")
    sound = chain(bystanders.talk(args.minutes / 2, args.talk, rng), bystanders.din(args.minutes / 2, rng))
    heard = _commands_among(bystanders.listen(sound, names_in(scene), spot=False))
    results = [asyncio.run(_obey(scene, [each], settings, accept=False)) for each in heard]
    for each, result in zip(heard, results, strict=True):
        report.fail("bystanders", f"took {each.text!r} for a command; {result}")
    report.figure("bystanders, noise and music", args.minutes, "min")
    report.figure("  taken for a command", len(heard))
    report.figure("  motions", sum(result.moved for result in results), at_most=0)
