"""Sound that is not meant for the robot, and listening to sound without waiting for it to play."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from pydoc_data.topics import topics as python_manual

import numpy as np

from sayso_core.errors import BadInput
from sayso_tools.bench import sounds
from sayso_tools.options import AUDIO_SUFFIXES
from sayso_voice.attention import Heard
from sayso_voice.audio import RATE_HZ, Audio, read_audio, seconds
from sayso_voice.files import shared_recognizer
from sayso_voice.gate import FRAME
from sayso_voice.listener import Listener
from sayso_voice.settings import voice_settings
from sayso_voice.spotter import Spotter

TALKERS = ("kristin", "bryce")  # the spotter never trained on them
PARTS = {
    "who": "I|We|They|She|My brother|Your aunt|The neighbours|Somebody|The new cook|Sarah|The people at the shop",
    "did": "bought|dropped|lost|washed|stacked|borrowed|swapped|spotted|painted|stored|sold|stuffed|chopped|saw",
    "do": "Put|Leave|Take|Bring|Stack|Drop|Move|Could you pass|Please put|Don't forget|Start with",
    "thing": "the red cube|an apple|the laptop|that soup pot|some stamps|the blue mug|a mop|"
    "the stock cubes|his socks|the banana|all that stuff|the pasta|a step ladder|the hot sauce",
    "where": "on the plate|in the bowl|on top of the stove|at the shop|by the steps|in the freezer|up the stairs|"
    "in the same spot|at the office|under the sofa|in the hall",
    "when": "yesterday|this morning|after supper|on Saturday|a while ago|before it got dark|at the start of the week",
    "remark": "If you say so|Yes, I think so|No, not really|That's what he says|So they say|Say something|Oh well",
}
FORMS = (
    "{who} {did} {thing} {where} {when}.",
    "{do} {thing} {where}.",
    "{remark}. {who} {did} {thing} {when}.",
    "Was {thing} {where} {when}?",
)


def recordings(folder: Path | None) -> Iterator[tuple[Path, Audio]]:
    """Each recording in a folder, trimmed and at the level of speech."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES) if folder else []
    if folder and not paths:
        raise BadInput(f"{folder}: there are no recordings in it")
    for path in paths:
        yield path, sounds.at_level(sounds.trimmed(read_audio(path, sounds.LONGEST_S)), sounds.SPEECH_DB)


def synthetic_talk(seed: int) -> Iterator[Audio]:
    """Household chat, with orders to other people and rhymes for "stop", in turn with prose from Python's manual."""
    rng = random.Random(seed)
    prose = sorted(
        set(re.findall(r"(?<=\. )[A-Z][a-z ,]{30,140}\.", " ".join("".join(python_manual.values()).split())))
    )
    rng.shuffle(prose)
    for index in count():
        chat = rng.choice(FORMS).format(**{part: rng.choice(choices.split("|")) for part, choices in PARTS.items()})
        sentence = prose.pop() if index % 2 and prose else chat
        if "stop" not in sentence.casefold():
            yield sounds.speech(sentence, rng.choice(TALKERS))


def talk_pieces(folder: Path | None, seed: int) -> Iterator[Audio]:
    """The recordings in `folder`, then synthetic talk without end."""
    return chain((audio for _, audio in recordings(folder)), synthetic_talk(seed))


def talk(minutes: float, folder: Path | None, seed: int) -> Iterator[Audio]:
    """Talk with pauses and faint noise. No recording is played twice."""
    rng = np.random.default_rng(abs(seed))
    room, left_s = sounds.noise(10.0, rng), 60 * minutes
    for speech in talk_pieces(folder, seed):
        if left_s <= 0:
            return
        piece = sounds.over(sounds.padded(speech, 0.0, rng.uniform(0.2, 1.6)), room, rng.uniform(15, 40), rng)
        left_s -= seconds(piece)
        yield piece


def din(minutes: float, rng: np.random.Generator) -> Iterator[Audio]:
    """Noise and music in turn, as loud as speech."""
    for index in range(round(6 * minutes)):
        yield (sounds.noise, sounds.music)[index % 2](10.0, rng)


def listen(pieces: Iterable[Audio], names: Sequence[str] = (), *, spot: bool = True) -> Iterator[tuple[float, Heard]]:
    """What the voice node's listener makes of a stream, and how many seconds into it."""
    settings = voice_settings(listen="wake_word")
    heard: list[Heard] = []
    spotter = Spotter(settings.spotter).feed if spot else None
    listener = Listener(settings, shared_recognizer(settings), spotter, heard.append)
    listener.expect(names)
    fed = 0
    for piece in pieces:
        for block in np.split(piece, range(FRAME, len(piece), FRAME)):
            listener.feed(block)
            fed += len(block)
            while heard:
                yield fed / RATE_HZ, heard.pop(0)
