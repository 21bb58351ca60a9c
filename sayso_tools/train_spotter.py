"""Trains resource/stop_word.npz: `python -m sayso_tools.train_spotter WORDS READINGS`.

WORDS is laid out as Speech Commands is: a folder for each word, and `_silence_` for noises. READINGS is a part of
LibriSpeech. Every other sound is synthetic. The people with odd ids, and three of Piper's voices, are left for
`sayso bench stop`. It needs torch, piper-tts, espeak-ng and flite.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve, lfilter
from tokenizers import Tokenizer

from sayso_kinematics.resources import share_dir
from sayso_tools.bench import sounds
from sayso_voice.audio import RATE_HZ, Audio, join, read_audio, resample, seconds, silence
from sayso_voice.models import checkpoint
from sayso_voice.spotter import WEIGHTS_FILE, WEIGHTS_VERSION, WINDOW_S, Encoder, StopModel
from sayso_voice.synthesis import synthesise

FLITE_VOICES = ("awb", "rms", "slt", "kal16")
ESPEAK_ACCENTS = ("en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan", "en-029", "en-us-nyc")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m5", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "klatt4")
BEFORE = ("No, no, {}", "Please {}", "I said {}", "You have to {}", "Hey, robot, {}", "Okay, {}", "Could you {}")
AFTER = ("{} it now", "{} right there", "{} moving", "{}, please", "{} that thing", "{}, I said")
NEAR_MISSES = """
    top shop step stock stuff start spot drop stack stab stub star store stomp stalk stall stick steep swap slop hop
    pop cop chop mop sob job sock soft stove stone stoop stamp staff status soap sop strap strop prop crop tap tub
    up cup off pasta starch starve standard costs style stay still stand strong laptop worktop stocking stomach
    starboard staple startup shot stark stout stolen story
"""
CLOSEST = "stuff stock stuck stub staff step start stalk stomp stab stuffed stocks stuffing spot swap top star"
HISSES = "yes this nice once six fresh its such these place ice loose"
RHYMES = "up off double shot drop pop tub dot hot cup of have job soft tough shop dog talk tall cop not apple"
WORD_S = 0.5  # about the longest that "stop" lasts
BEFORE_VOWEL_S, AFTER_VOWEL_S = 0.35, 0.25
TRAINING_SPEAKER = re.compile(r"[02468ace]_nohash")  # the ids that are even
WINDOW = round(WINDOW_S * RATE_HZ)
FIRST_WINDOWS, LATER_WINDOWS, POSITIVE_SHARE, BATCH = 32_000, 48_000, 0.3, 64
IN_TALK_SHARE = 0.15
SNAGS, SNAG_SHARE = 0.02, 0.7  # how much of the talk they are, and how much of the later windows' talk
SOUNDS, WORDS, SPAN, EPOCHS = 64, 48, 17, 8


@dataclass(frozen=True)
class Clip:
    """Speech with a word of interest at its start or its end."""

    audio: Audio
    at_end: bool


@dataclass(frozen=True)
class Corpus:
    stops: list[Clip]
    others: list[Clip]
    talk: Audio
    noises: Audio
    snags: tuple[int, ...] = ()
    """Where in the talk a first model thought that it heard the word."""


def recorded_corpus(words: Path, readings: Path, rng: Generator) -> Corpus:
    """Talk is the readings, and then the words run together, so that no microphone is a sign of "stop"."""
    paths = [path for path in sorted(words.glob("*/*.wav")) if TRAINING_SPEAKER.search(path.name)]
    stops = [_recorded_word(path) for path in paths if path.parent.name == "stop"]
    others = [_recorded_word(path) for path in paths if path.parent.name != "stop"]
    talk = join([*_readings(readings), *(others[index].audio for index in rng.permutation(len(others)))])
    noises = [read_audio(path, sounds.LONGEST_S) for path in sorted(words.glob("_silence_/*.wav"))]
    return Corpus(stops, others, talk, join([sounds.at_level(noise, sounds.SPEECH_DB) for noise in noises]))


def _readings(folder: Path) -> Iterator[Audio]:
    for transcript in sorted(folder.glob("*[02468]/*/*.trans.txt")):
        for name, text in (line.split(" ", 1) for line in transcript.read_text().splitlines()):
            if "STOP" not in text:
                audio = read_audio(transcript.with_name(f"{name}.flac"), sounds.LONGEST_S)
                yield sounds.at_level(sounds.trimmed(audio), sounds.SPEECH_DB)


def _recorded_word(path: Path) -> Clip:
    audio = sounds.padded(read_audio(path, sounds.LONGEST_S), BEFORE_VOWEL_S, AFTER_VOWEL_S)
    vowel = int(uniform_filter1d(np.square(audio), RATE_HZ // 10).argmax())
    word = audio[vowel - round(BEFORE_VOWEL_S * RATE_HZ) : vowel + round(AFTER_VOWEL_S * RATE_HZ)]
    return Clip(sounds.at_level(sounds.trimmed(word), sounds.SPEECH_DB), at_end=True)


def synthetic_corpus(rng: Generator) -> Corpus:
    """The same voices say "stop" and other words in the same frames, so that nothing but the word tells them apart."""
    ids = Tokenizer.from_file(str(checkpoint("base") / "tokenizer.json")).get_vocab()
    common = [token[1:] for token in sorted(ids, key=ids.__getitem__)[:9000] if token[0] == "Ġ"]
    common = [word for word in common if word.isascii() and word.islower() and len(word) > 2 and "sto" not in word]
    voices = [*sounds.SPOTTER_TRAINING_VOICES * 2, *FLITE_VOICES, "espeak", "espeak"]

    def clip(word: str, take: int) -> Clip:
        voice, at_end = str(rng.choice(voices)), rng.random() < 0.6
        frame = "{}" if voice != "norman" and rng.random() < 0.35 else str(rng.choice(BEFORE if at_end else AFTER))
        return Clip(_say(frame.format(word).capitalize() + rng.choice([".", "!"]), voice, take, rng), at_end)

    stops = [clip("stop", take) for take in range(500)]
    others = [clip(str(rng.choice(NEAR_MISSES.split() if take % 3 else common)), take) for take in range(900)]
    talk = [_say(" ".join(rng.choice(common, 10)) + ".", str(rng.choice(voices)), 0, rng) for _ in range(300)]
    others += [clip(f"{rng.choice(HISSES.split())} {rng.choice(RHYMES.split())}", take) for take in range(400)]
    alike = [word for word in common if re.search("s[tpck]|[ou][pbf]", word)] + NEAR_MISSES.split() + HISSES.split()
    for _ in range(200):
        words = [rng.choice(alike if rng.random() < 0.6 else common[:100]) for _ in range(10)]
        talk.append(_say(" ".join(words) + ".", str(rng.choice(voices)), 0, rng))
    for take in range(600):
        before, word = rng.choice(common[:300]), "stop" if take % 4 == 0 else rng.choice(CLOSEST.split())
        text = f"{word} {rng.choice(common[:100])} {before}." if take % 3 else f"{before} the {word}."
        said = Clip(_say(text.capitalize(), str(rng.choice(voices)), take, rng), at_end=not take % 3)
        (stops if word == "stop" else others).append(said)
    noises = [make(3.0, rng) for _ in range(40) for make in (sounds.noise, sounds.noise, sounds.music)]
    return Corpus(stops, others, join(talk), join(noises))


def _say(text: str, voice: str, take: int, rng: Generator) -> Audio:
    pace, pitch_hz = rng.uniform(0.75, 1.25), rng.uniform(90, 220)
    if voice == "espeak":
        audio = synthesise(text, f"{rng.choice(ESPEAK_ACCENTS)}+{rng.choice(ESPEAK_VARIANTS)}", round(165 * pace))
    elif voice in FLITE_VOICES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "speech.wav"
            style = ["--setf", f"duration_stretch={pace}", "--setf", f"int_f0_target_mean={pitch_hz}"]
            subprocess.run(["flite", "-voice", voice, *style, "-t", text, "-o", path], check=True)
            audio = read_audio(path, sounds.LONGEST_S)
    else:
        audio = sounds.speech(text, voice, take)
    return sounds.at_level(sounds.trimmed(audio), sounds.SPEECH_DB)


def window(corpora: list[Corpus], positive: bool, rng: Generator) -> Audio:
    """What the spotter might see. A positive one holds the whole word; a near miss may be cut anywhere."""
    speaker, bystander, room = (corpora[rng.random() < share] for share in (0.5, 0.5, 0.3))
    if positive or rng.random() < 0.4:
        clips = speaker.stops if positive else speaker.others
        audio = _around_word(clips[rng.integers(len(clips))], speaker, 0.0 if positive else WORD_S / 2, rng)
    else:
        audio = _talk(speaker, rng) * np.float32(rng.random() < 0.95)
    audio = _in_room(audio, rng)
    if rng.random() < 0.5:
        audio = sounds.over(audio, _in_room(_talk(bystander, rng), rng), rng.uniform(0, 16), rng)
    return sounds.over(audio, room.noises, rng.uniform(4, 16) if rng.random() < 0.4 else rng.uniform(16, 45), rng)


def _around_word(clip: Clip, corpus: Corpus, cut_s: float, rng: Generator) -> Audio:
    """Sometimes talk runs up to the word or on from it, so that talk is no sign of its absence."""
    before, after = (_talk(corpus, rng) if rng.random() < IN_TALK_SHARE else silence(WINDOW_S) for _ in range(2))
    audio = sounds.padded(join([before, _as_another_speaker(clip.audio, rng), after]), WINDOW_S, WINDOW_S)
    margin_s = rng.uniform(0.03 - cut_s, WINDOW_S - WORD_S + cut_s)
    start_s = seconds(audio) - 3 * WINDOW_S + margin_s if clip.at_end else 2 * WINDOW_S - margin_s
    return audio[round(start_s * RATE_HZ) :][:WINDOW]


def _talk(corpus: Corpus, rng: Generator) -> Audio:
    start = rng.integers(len(corpus.talk))
    if corpus.snags and rng.random() < SNAG_SHARE:
        start = corpus.snags[rng.integers(len(corpus.snags))] + rng.integers(-WINDOW // 4, WINDOW // 4)
    return _as_another_speaker(corpus.talk.take(start + np.arange(2 * WINDOW), mode="wrap"), rng)[:WINDOW]


def with_snags(corpus: Corpus, model: StopModel) -> Corpus:
    starts = np.arange(0, len(corpus.talk) - WINDOW, WINDOW // 3)
    ranked = starts[np.argsort([-model(corpus.talk[start : start + WINDOW]) for start in starts])]
    return replace(corpus, snags=tuple(ranked[: round(SNAGS * len(ranked))]))


def _as_another_speaker(audio: Audio, rng: Generator) -> Audio:
    """Playing it faster or slower moves its pitch and its formants."""
    return resample(audio, 400 * int(rng.integers(33, 50)))


def _in_room(audio: Audio, rng: Generator) -> Audio:
    """Through a random microphone's response and, half the time, a room's echo."""
    heard = lfilter([1, *rng.uniform(-0.4, 0.4, 2)], [1, *rng.uniform(-0.4, 0.4, 2)], audio)
    if rng.random() < 0.5:
        time_s = np.arange(RATE_HZ // 3) / RATE_HZ
        echo = rng.standard_normal(len(time_s)) * np.exp(-time_s / rng.uniform(0.02, 0.09))
        echo *= rng.uniform(0.1, 1.0) / np.linalg.norm(echo)
        heard = heard + fftconvolve(heard, echo)[: len(heard)]
    return np.asarray(heard, np.float32)


def encode_examples(corpora: list[Corpus], count: int, rng: Generator) -> tuple[NDArray[np.float16], NDArray[np.bool_]]:
    encode = Encoder()
    labels = rng.random(count) < POSITIVE_SHARE
    features = np.empty((count, *encode([silence(WINDOW_S)]).shape[1:]), np.float16)
    for start in range(0, count, 16):
        features[start : start + 16] = encode([window(corpora, bool(label), rng) for label in labels[start:][:16]])
    return features, labels


def fit(features: NDArray[np.float16], labels: NDArray[np.bool_]) -> dict[str, Any]:
    """The weights of sayso_voice.spotter.StopModel."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    raw, targets = torch.from_numpy(features), torch.from_numpy(labels).float()
    spread, mean = torch.std_mean(raw[:1000].float(), dim=(0, 1))
    inputs = torch.cat([((some - mean) / spread).bfloat16() for some in raw.split(BATCH)])
    first, words, stop = nn.Linear(len(mean), SOUNDS), nn.Conv1d(SOUNDS, WORDS, SPAN), nn.Linear(WORDS, 1)
    optimizer = torch.optim.AdamW(nn.ModuleList([first, words, stop]).parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=EPOCHS * (len(labels) // BATCH + 1))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH):
            kept = nn.functional.dropout(torch.ones(len(batch), 1, len(mean)), 0.3)
            with torch.autocast("cpu", torch.bfloat16):
                steps = first(inputs[batch] * kept.bfloat16()).relu()
                logits = stop(words(steps.mT).relu().mT).amax((1, 2))
            loss = nn.functional.binary_cross_entropy_with_logits(logits.float(), targets[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    scaled = first.weight / spread
    weights = {"sounds": scaled, "sounds_bias": first.bias - scaled @ mean}
    weights |= {"words": words.weight, "words_bias": words.bias, "stop": stop.weight, "stop_bias": stop.bias}
    return {name: value.detach().numpy() for name, value in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=Path, metavar="WORDS")
    parser.add_argument("readings", type=Path, metavar="READINGS")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    corpora = [synthetic_corpus(rng), recorded_corpus(args.words, args.readings, rng)]
    features, labels = encode_examples(corpora, FIRST_WINDOWS, rng)
    model = StopModel(fit(features, labels))
    more, more_labels = encode_examples([with_snags(corpus, model) for corpus in corpora], LATER_WINDOWS, rng)
    weights = fit(np.concatenate([features, more]), np.concatenate([labels, more_labels]))
    np.savez(share_dir() / WEIGHTS_FILE, version=WEIGHTS_VERSION, **weights)


if __name__ == "__main__":
    main()
