"""Says what kind of thing a crop shows: by SigLIP's likeness to each noun, weighed with how well its size fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sayso_core.kinds import Kind, catalogue, known_kind
from sayso_core.names import fold
from sayso_kinematics.planar import Vec3
from sayso_perception.settings import settings

UNKNOWN = "object"
MAX_ASKED = 50
SLACK_M = 0.01
"""Added to sizes before they are compared: a few millimetres say nothing about a thin thing."""
ROUND_ENOUGH = 0.35
"""Width over length. A round thing hides its back half, and may have a handle."""
LARGEST_NAMED_M = 0.25
ON_WALLS = ("button", "switch", "doorbell")
MERE_SHAPES = ("ball", "cylinder", "cube")
"""A piece of anything can look like one of these."""
SAME_AS = {"block": "cube", "light": "ball"}
"""Kinds that look like another, which is the name that they get."""

Embeddings = NDArray[np.float32]
"""Unit vectors, one to a row."""


class Embedder(Protocol):
    """A model that gives pictures and phrases as unit vectors, one to a row."""

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Embeddings: ...

    def embed_phrases(self, phrases: Sequence[str]) -> Embeddings: ...


@dataclass(frozen=True)
class Label:
    kind: str
    probability: float
    likeness: float
    """SigLIP's log odds for the kind, less the cost of its size's misfit. It compares one crop with another."""
    misfit: float
    embedding: Embeddings | None
    misfits: Embeddings | None = None
    """For each noun."""

    @property
    def sure(self) -> bool:
        return self.probability >= settings().naming.sure

    @property
    def convincing(self) -> bool:
        return self.sure and self.likeness >= settings().naming.convincing

    @property
    def plausible(self) -> bool:
        return self.likeness >= settings().naming.plausible and self.misfit < settings().naming.worst_misfit

    @property
    def particular(self) -> bool:
        return self.kind not in (*MERE_SHAPES, UNKNOWN)


UNLABELLED = Label(UNKNOWN, 0.0, -math.inf, math.inf, None)


class Namer:
    def __init__(self, model: Embedder) -> None:
        self._model, known = model, catalogue()
        loose = {
            name: kind for name, kind in (known.kinds | known.household).items() if max(kind.size) <= LARGEST_NAMED_M
        }
        self._sized: dict[str, list[Kind]] = {
            name.replace("_", " "): [kind, *filter(None, [known.for_carriers.get(name)])]
            for name, kind in loose.items()
            if name not in SAME_AS and name not in ON_WALLS
        }
        self.nouns = list(dict.fromkeys([*self._sized, *settings().naming.vocabulary]))
        self._vectors = self._embed(self.nouns)
        self._asked: dict[str, Embeddings] = {}

    def ask_for(self, words: str) -> None:
        """Learn a noun that someone is looking for, unless it is known."""
        noun = " ".join(
            word for word in fold(words).split("_") if word not in catalogue().colors and not word.isdigit()
        )
        if noun and noun not in (*self.nouns, *self._asked) and not known_kind(noun, fixed=False):
            self._asked = dict([*self._asked.items(), (noun, self._embed([noun])[0])][-MAX_ASKED:])

    def label(self, crop: Image.Image, size: Vec3) -> Label:
        """`size` is the length, width and height that were measured."""
        misfits = np.array([self._misfit(noun, size) for noun in self.nouns])
        return self._best(self._model.embed_pictures([crop])[0], misfits)

    def pooled(self, labels: Sequence[Label], weights: Sequence[float]) -> Label:
        """What several views of one thing say together."""
        views = [(each, weight) for each, weight in zip(labels, weights, strict=True) if each.embedding is not None]
        if not views:
            return UNLABELLED
        shares = np.array([weight for _, weight in views]) / sum(weight for _, weight in views)
        embeddings, misfits = np.array([e.embedding for e, _ in views]), np.array([e.misfits for e, _ in views])
        return self._best(shares @ embeddings, shares @ misfits)

    def misfit_as(self, noun: str, label: Label) -> float:
        """How badly the size of what was labelled suits a noun."""
        if noun not in self.nouns:
            return 0.0
        return settings().naming.worst_misfit if label.misfits is None else float(label.misfits[self.nouns.index(noun)])

    def suits_a_kind(self, size: Vec3, misfit: float) -> bool:
        """Whether anything known is about this size. That is much cheaper to ask than what it looks like."""
        return any(self._misfit(noun, size) <= misfit for noun in self._sized)

    def other_names(self, label: Label) -> tuple[str, ...]:
        """The nouns that were asked for, and that suit a thing about as well as the best in the vocabulary."""
        if label.embedding is None:
            return ()
        figures = settings().naming
        best = (self._vectors @ label.embedding).max() - figures.alias_margin / figures.sharpness
        return tuple(noun for noun, vector in self._asked.items() if vector @ label.embedding > best)

    def _best(self, embedding: Embeddings, misfits: NDArray[np.floating]) -> Label:
        figures = settings().naming
        capped = np.minimum(misfits, figures.worst_misfit)
        scores = figures.sharpness * (self._vectors @ embedding) - capped / 2
        best = int(scores.argmax())
        probability = float(1 / np.exp(scores - scores[best]).sum())
        needed = figures.unsure if self.nouns[best] in self._sized else figures.sure
        kind = self.nouns[best] if probability >= needed else UNKNOWN
        return Label(kind, probability, float(scores[best]), float(capped[best]), embedding, capped)

    def _misfit(self, noun: str, size: Vec3) -> float:
        """In squared tolerances. The sides are compared by rank, as the thing may be lying down."""
        figures = settings().naming
        if noun not in self._sized:
            return (
                figures.unsized_misfit + (math.log(figures.vocabulary[noun] / max(size)) / figures.size_tolerance) ** 2
            )
        kinds, (length, width, height) = self._sized[noun], size
        readings = [size]
        if kinds[0].shape != "box" and width > ROUND_ENOUGH * length:
            readings += [(side, side, height) for side in (length, (length + width) / 2)]
        ratios = (np.sort([kind.size for kind in kinds])[:, None] + SLACK_M) / (np.sort(readings) + SLACK_M)
        return float(((np.log(ratios) / figures.size_tolerance) ** 2).sum(axis=2).min())

    def _embed(self, nouns: Sequence[str]) -> Embeddings:
        prompts = settings().naming.prompts
        vectors = self._model.embed_phrases([prompt.format(noun) for noun in nouns for prompt in prompts])
        means: Embeddings = vectors.reshape(len(nouns), len(prompts), -1).mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))
