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
from sayso_core.scene import load_scene
from sayso_core.world import World
from sayso_tools import options
from sayso_tools.bench import bystanders, sounds, textbook
from sayso_tools.bench.report import Report
from sayso_tools.bench.tables import COLOURS, Table, Trial, draw, inside
from sayso_tools.rig import Rig
from sayso_voice.attention import Heard, Kind
from sayso_voice.audio import Audio, read_audio
from sayso_voice.files import names_in, shared_recognizer
from sayso_voice.settings import voice_settings
from sayso_voice.words import words_of

EPISODES = 200
CONDITIONS = {"clean": (50.0, 0.97), "10 dB": (10.0, 0.92)}  # speech over noise in dB, and the target
MOST_WRONG_MOVES = 0.005
THINGS = [(colour, "cube") for colour in COLOURS if colour != "orange"] + [
    ("", kind) for kind in ("apple", "orange", "lemon", "ball", "cylinder", "dice", "mushroom", "banana")
]
FORMS = ("put {} {} the {}", "place {} {} the {}", "please move {} {}to the {}", "could you put {} {} the {}")
ABSENT_SHARE = 0.2
PEOPLE = Path("/usr/share/pocketsphinx/test/data")


@dataclass(frozen=True)
class Result:
    truth: World
    moved: bool
    read_back: bool
    said: list[str]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="more recordings of people, with transcripts")
    parser.add_argument("--talk", type=Path, metavar="DIR", help="recordings of talk, played before any synthetic")
    parser.add_argument("--minutes", type=float, default=60.0, help="of talk, noise and music (default: 60)")


def run(args: argparse.Namespace, report: Report) -> None:
    settings = Settings(**options.model_settings(args))
    people = list(_people(args.recordings))
    for rng in report.episodes(args.episodes or EPISODES):
        voice = list(sounds.VOICES)[report.episode % len(sounds.VOICES)]
        _command(draw(rng, spoken_trial), voice, rng, settings, report)
    if args.only is None:
        _word_errors(people, report)
        _bystanders(args, settings, report)


def spoken_trial(table: Table) -> Trial:
    """Four things, a plate and a bowl. A command about something absent has nothing `moving`."""
    rng = table.rng
    preposition, target = rng.choice([("on", table.add("plate")), ("in", table.add("bowl"))])
    absent, *present = rng.sample(THINGS, 5)
    moving = [table.add(kind, colour) for colour, kind in present][: rng.choice([1, 1, 2])]
    named = listed(map(spoken, moving))
    if rng.random() < ABSENT_SHARE:
        moving, named = [], spoken(" ".join(absent).strip())
    sentence = f"{voice_settings().wake_word}, {rng.choice(FORMS).format(named, preposition, target)}."
    return Trial(table.world(), sentence, [inside(name, target) for name in moving], moving)


def _command(trial: Trial, voice: str, rng: random.Random, settings: Settings, report: Report) -> None:
    numbers = np.random.default_rng(rng.getrandbits(32))
    speech = sounds.padded(sounds.speech(trial.text, voice), 0.6, 1.6)
    results: dict[tuple[object, ...], Result] = {}  # the same words lead to the same result
    for name, (ratio_db, target) in CONDITIONS.items():
        audio = sounds.over(speech, sounds.noise(5.0, numbers), ratio_db, numbers)
        heard = _commands_among(bystanders.listen([audio], names_in(trial.scene)))
        key = tuple((each.kind, each.alternatives, *words_of(each.text)) for each in heard)
        result = results[key] = results.get(key) or asyncio.run(_obey(trial.scene, heard, settings))
        cause = trial.judge(result.truth) if heard else "no command was heard"
        if result.moved and not trial.moving:
            cause = "something was moved for a thing that is absent"
        report.count(f"right outcome, {name}", not cause, at_least=target)
        report.count(f"heard word for word, {name}", [words_of(h.text) for h in heard] == [words_of(trial.text)[1:]])
        report.count(f"read back, {name}", result.read_back)
        report.count("moved wrongly", bool(cause) and result.moved and not result.read_back, at_most=MOST_WRONG_MOVES)
        if cause:
            told = [f"{each.kind.name}: {each.text}" for each in heard]
            report.fail(name, f"{cause}: {voice} said {trial.text!r}, heard as {told}, answered {result.said}")


def _commands_among(heard: Iterator[tuple[float, Heard]]) -> list[Heard]:
    return [each for _, each in heard if each.kind in (Kind.COMMAND, Kind.UNSURE)]


async def _obey(scene: World, heard: list[Heard], settings: Settings, accept: bool = True) -> Result:
    rig = Rig(scene)
    with closing(Planner(rig, settings, lambda _: None, None)) as planner:
        commands = [
            Command(each.text, accept_read_back=accept, unsure=each.kind is Kind.UNSURE, alternatives=each.alternatives)
            for each in heard
        ]
        outcomes = [await planner.handle(command) for command in commands]
    moved, read_back = any(each.plan for each in outcomes), any(each.read_back for each in outcomes)
    return Result(rig.truth, moved, read_back, [sentence for each in outcomes for sentence in each.said])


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
    sound = chain(bystanders.talk(args.minutes / 2, args.talk, args.seed), bystanders.din(args.minutes / 2, rng))
    heard = _commands_among(bystanders.listen(sound, names_in(scene), spot=False))
    results = [asyncio.run(_obey(scene, [each], settings, accept=False)) for each in heard]
    for each, result in zip(heard, results, strict=True):
        report.fail("bystanders", f"took {each.text!r} for a command, and answered {result.said}")
    report.figure("bystanders, noise and music", args.minutes, "min")
    report.figure("  taken for a command", len(heard))
    report.figure("  motions", sum(result.moved for result in results), at_most=0)
