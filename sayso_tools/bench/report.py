"""What a suite measured: rates with confidence intervals, figures, and each failure with the way to repeat it."""

import json
import math
import os
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest import mock

from sayso_core.storage import write_atomically

FORMAT_VERSION = 1
Z_95 = 1.96


@dataclass
class Measure:
    """A figure, or with `trials` a rate, and the target that it is held to."""

    value: float = 0.0
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    hits: int = 0
    trials: int = 0

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    @property
    def interval(self) -> tuple[float, float] | None:
        """A rate's 95% Wilson interval."""
        if not self.trials:
            return None
        spread = Z_95 * math.sqrt(self.hits * (1 - self.value) + Z_95**2 / 4)
        middle, weight = self.hits + Z_95**2 / 2, self.trials + Z_95**2
        return max((middle - spread) / weight, 0.0), min((middle + spread) / weight, 1.0)

    def __str__(self) -> str:
        def shown(number: float) -> str:
            return f"{number:.1%}" if self.trials else f"{number:.4g} {self.unit}".rstrip()

        text = shown(self.value)
        if self.interval:
            text = f"{self.hits}/{self.trials} = {text} (95%: {shown(self.interval[0])} to {shown(self.interval[1])})"
        for word, bound in (("at least", self.at_least), ("at most", self.at_most)):
            if bound is not None:
                text += f"; target {word} {shown(bound)}: {'met' if self.met else 'MISSED'}"
        return text


@dataclass(frozen=True)
class Failure:
    measure: str
    episode: int
    cause: str
    repeat: str
    picture: str | None


class Report:
    """Saved after every episode, so that an interrupted suite keeps what it measured."""

    def __init__(
        self, suite: str, seed: int = 0, path: Path | None = None, only: int | None = None, words: Sequence[str] = ()
    ) -> None:
        self.suite, self.seed, self.path, self.only, self.words = suite, seed, path, only, list(words)
        self.measures: dict[str, Measure] = {}
        self.failures: list[Failure] = []
        self.complete = False
        self.episode = 0

    @property
    def passed(self) -> bool:
        return bool(self.measures) and all(measure.met for measure in self.measures.values())

    def episodes(self, count: int, stream: str = "") -> Iterator[random.Random]:
        """A generator of random numbers for each episode, which depends only on the seed, the stream and its index."""
        for episode in range(count) if self.only is None else [self.only]:
            self.episode = episode
            if sys.stderr.isatty():
                print(f"{stream or self.suite} {self.episode + 1}/{count}\x1b[K", end="\r", file=sys.stderr)
            yield random.Random(f"{self.suite} {self.seed} {stream} {self.episode}")
            self.save()

    def count(self, name: str, hit: bool, *, at_least: float | None = None, at_most: float | None = None) -> None:
        """Add one trial to a rate. Targets are fractions."""
        rate = self.measures.setdefault(name, Measure(at_least=at_least, at_most=at_most))
        rate.hits, rate.trials = rate.hits + bool(hit), rate.trials + 1
        rate.value = rate.hits / rate.trials

    def figure(
        self, name: str, value: float, unit: str = "", *, at_least: float | None = None, at_most: float | None = None
    ) -> None:
        """Set a figure, or replace it."""
        self.measures[name] = Measure(float(value), unit, at_least, at_most)

    def fail(self, name: str, cause: str, picture: bytes = b"") -> None:
        """Note why the present episode failed. A PNG is kept if the report is being written."""
        kept = None
        if picture and self.path:
            kept = self.path.with_name(f"{self.path.stem}-{len(self.failures) + 1}.png")
            write_atomically(kept, picture)
        words = [
            word for index, word in enumerate(self.words) if "--report" not in self.words[max(index - 1, 0) : index + 1]
        ]
        repeat = shlex.join(["sayso", *words, "--only", str(self.episode)])
        self.failures.append(Failure(name, self.episode, cause, repeat, kept.name if kept else None))
        print(f"{name}, episode {self.episode}: {cause}", file=sys.stderr, flush=True)

    def summary(self) -> str:
        width = max(map(len, self.measures), default=0)
        heading = f"sayso bench {self.suite}, seed {self.seed}" + ("" if self.complete else " (interrupted)")
        return "\n".join([heading, *(f"  {name:<{width}}  {measure}" for name, measure in self.measures.items())])

    def save(self) -> None:
        if self.path:
            content = {
                "format_version": FORMAT_VERSION,
                "suite": self.suite,
                "seed": self.seed,
                "command": shlex.join(["sayso", *self.words]),
                "complete": self.complete,
                "measures": {
                    name: {**asdict(m), "interval": m.interval, "met": m.met} for name, m in self.measures.items()
                },
                "failures": [asdict(failure) for failure in self.failures],
            }
            write_atomically(self.path, json.dumps(content, indent=1).encode())

    @staticmethod
    @contextmanager
    def private_home() -> Iterator[None]:
        """A suite neither reads the user's memory nor fills their folder with run records."""
        with tempfile.TemporaryDirectory(prefix="sayso-bench-") as home, mock.patch.dict(os.environ, SAYSO_HOME=home):
            yield
