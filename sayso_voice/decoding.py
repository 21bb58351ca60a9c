"""What the Whisper back ends have in common."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from sayso_voice.audio import Audio, seconds
from sayso_voice.words import words_of

FULL_WINDOW_S = 30.0
MAX_PROMPT_TOKENS = 200
MAX_TOKENS_PER_S = 8
RIVALS = 5  # the likeliest tokens at each step, among which other spellings of the chosen one are looked for
RIVAL_ODDS = 0.03  # against the chosen word: anything less likely is no alternative
# Some music gets through the gate. Whisper then suspects that it isn't speech, guesses a word, and goes on
# from there with confidence, often by copying its prompt.
NO_SPEECH = 0.3
GUESSWORK = 0.3
# A beam search makes fewer errors, but takes twice as long and gives no word's probability. So it is a second opinion.
SEARCH_BELOW = 0.6
BEAMS = 4

Logits = NDArray[np.float32]
Search = Callable[[], Sequence[str]]
"""Runs a beam search over the same sound, and gives its texts, the likeliest first."""


@dataclass(frozen=True)
class Decoded:
    """`pieces` pairs each piece of a word with Whisper's probability for it. `alternatives` are runners-up."""

    text: str
    pieces: tuple[tuple[str, float], ...]
    alternatives: tuple[str, ...] = ()
    disputed: bool = False
    """A wider search and the first hearing chose different words."""
    search: Search | None = field(default=None, compare=False)

    @property
    def least_probability(self) -> float:
        return min((probability for _, probability in self.pieces), default=0.0)

    def reconsidered(self) -> Self:
        """With a second opinion, if a word is doubtful."""
        if not (self.search and self.pieces) or self.least_probability >= SEARCH_BELOW or repeats_itself(self.text):
            return self
        best, *others = (text.strip() for text in self.search())
        if words_of(best) == words_of(self.text):
            return replace(self, alternatives=(*others, *self.alternatives))
        return replace(self, text=best, alternatives=(self.text, *others, *self.alternatives), disputed=True)

    @classmethod
    def of(
        cls, tokens: list[int], logits: Sequence[Logits], no_speech: float, spell: Callable[[list[int]], str]
    ) -> Self:
        """Punctuation, capitals and spacing change no meaning, so doubt about them doesn't count."""
        pieces, swaps = [], []
        for index, (token, scores) in enumerate(zip(tokens, logits, strict=False)):
            if piece := words_of(spell([token])):
                odds = np.exp(scores - scores.max())
                rivals = {token, *map(int, np.argpartition(odds, -RIVALS)[-RIVALS:])}
                same = [rival for rival in rivals if words_of(spell([rival])) in (piece, [])]
                pieces.append((spell([token]), float(odds[same].sum() / odds.sum())))
                swaps += [(odds[rival], index, rival) for rival in rivals.difference(same) if odds[rival] >= RIVAL_ODDS]
        if no_speech > NO_SPEECH and any(probability < GUESSWORK for _, probability in pieces):
            return cls("", ())
        others = [[*tokens[:index], rival, *tokens[index + 1 :]] for _, index, rival in sorted(swaps, reverse=True)]
        return cls(spell(tokens).strip(), tuple(pieces), tuple(spell(other).strip() for other in others))


class Backend(Protocol):
    def decode(self, audio: Audio, prompt: str) -> Decoded:
        """Recognise up to FULL_WINDOW_S of speech, as if it followed `prompt`."""


def max_tokens(audio: Audio) -> int:
    """More than anyone could have said in the time, so that a decoder that loops is cut short."""
    return math.ceil((seconds(audio) + 1) * MAX_TOKENS_PER_S)


def repeats_itself(text: str) -> bool:
    """Whether most of a text is words that it has already said, in the same order."""
    words = words_of(text)
    triples = Counter(zip(words, words[1:], words[2:], strict=False))
    return triples.total() - len(triples) >= max(1, len(words) / 2 - 2)
