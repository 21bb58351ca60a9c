"""Sentences as lists of words, and the parsers that match words."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from parsy import Parser, Result, alt, fail, success, test_item

COMMA = ","
MAX_READINGS = 24
_FILLERS = re.compile(
    r"\b(u+[hm]+|e+r+m*|a+h+|hm+|please|kindly|just|carefully|gently|slowly|quickly|directly|you know|"
    r"(?<!the )right(?= (behind|beside|next to|in front|on top)))\b"
)
_CONTRACTIONS = (
    (r"\bcan ?'?t\b|\bcannot\b", "can not"),
    (r"\b(do|does|is|are|did|was|has|have|would|could|should)n'?t\b", r"\1 not"),
    (r"\bwon't\b", "will not"),
    (r"\b(the|my)\b[\s,]*(?:\1\b[\s,]*)*(?<=[\s,])", r"\1 "),
    (r"\b(what|where|there|that|it|here) ?'s\b", r"\1 is"),
    (r" ?'m\b", " am"),
    (r" ?'re\b", " are"),
    (r" ?'d\b", " would"),
    (r" ?'s\b", "s"),
    ("colour", "color"),
)
_TOKEN = re.compile(r"(?<![\w.])-?\d*\.\d+|(?<![\w.])-\d+|\d+(?=[cm]?m\b)|[^\W_]+|[,.;:!?…—]+|[^\s\w'\"()\[\]“”-]")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())} | {"twenty": 20, "thirty": 30}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COLORS = word_set("""
    red orange yellow green blue purple violet pink brown black white gray grey cyan magenta silver gold beige
""")


def split(text: str) -> list[str]:
    """Lower-case words without accents or fillers. Any punctuation between words becomes one comma."""
    letters = unicodedata.normalize(
        "NFKD", text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("…", ",")
    )
    plain = _FILLERS.sub(" ", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    for pattern, replacement in _CONTRACTIONS:
        plain = re.sub(pattern, replacement, plain)
    found: list[str] = []
    for token in _TOKEN.findall(plain):
        if token.strip(",.;:!?—"):
            found.append(token)
        elif found and found[-1] != COMMA:
            found.append(COMMA)
    return found[:-1] if found[-1:] == [COMMA] else found


class Phrases:
    """Phrases of one or more words, each standing for a value."""

    def __init__(self, meanings: Mapping[str, object]) -> None:
        self._meanings = {tuple(phrase.split()): meaning for phrase, meaning in meanings.items()}
        self._longest = max(map(len, self._meanings), default=0)

    def match(self, sentence: list[str], index: int) -> Result:
        """Match the longest phrase that starts at the index."""
        for end in range(min(index + self._longest, len(sentence)), index, -1):
            if (phrase := tuple(sentence[index:end])) in self._meanings:
                return Result.success(end, self._meanings[phrase])
        return Result.failure(index, "a phrase")


@dataclass(frozen=True)
class Vocabulary:
    """The words that come from the world and from memory."""

    nouns: frozenset[str] = frozenset()
    robots: frozenset[tuple[str, str]] = frozenset()
    """Each word for a robot, with its name."""
    routines: frozenset[str] = frozenset()


class Sentence(list[str]):
    """The words being parsed, with the vocabulary that `known` looks in."""

    def __init__(self, words: Iterable[str], vocabulary: Vocabulary) -> None:
        super().__init__(words)
        self.known = {
            "nouns": Phrases({noun: noun for noun in vocabulary.nouns}),
            "robots": Phrases(dict(vocabulary.robots)),
            "routines": Phrases({name: name for name in vocabulary.routines}),
        }


def known(group: str) -> Parser:
    """One of the sentence's own nouns, robots or routines."""
    return Parser(lambda sentence, index: sentence.known[group].match(sentence, index))


def table(meanings: Mapping[Any, str]) -> Parser:
    """The longest of all the phrases, which are separated by "|". The result is the key that it is listed under."""
    return Parser(Phrases({phrase: key for key, phrases in meanings.items() for phrase in phrases.split("|")}).match)


def say(phrases: str) -> Parser:
    """The longest of the phrases, which are separated by "|". The result is the phrase."""
    return table({phrase: phrase for phrase in phrases.split("|")})


def maybe(phrases: str) -> Parser:
    """One of the phrases, or nothing."""
    return say(phrases).optional()


def some(parser: Parser) -> Parser:
    """Fails where the words parse but have no reading."""
    return parser.bind(lambda readings: success(readings) if readings else fail("a reading"))


def combinations(choices: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """The first ways to take one reading from each."""
    return list(islice(product(*choices), MAX_READINGS))


def unless(parser: Parser) -> Parser:
    """Succeeds, taking nothing, where the parser fails."""
    return parser.should_fail("something else")


any_word = test_item(lambda word: True, "a word")
rest = any_word.at_least(1).map(lambda found: " ".join(word for word in found if word != COMMA))
decimal = test_item(re.compile(r"\d{0,6}\.?\d{1,6}", re.ASCII).fullmatch, "a number").map(float)
whole = alt(
    table({value: word for word, value in NUMBERS.items()}),
    test_item(re.compile(r"\d{1,6}", re.ASCII).fullmatch, "a whole number").map(int),
)
