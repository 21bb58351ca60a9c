"""The parsers that the grammar is built from. They read lists of words."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from parsy import Parser, Result, alt, fail, success, test_item

from llm_planner.phrasebook.words import COMMA, NUMBERS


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
            "nouns": _longest({noun: noun for noun in vocabulary.nouns}),
            "robots": _longest(dict(vocabulary.robots)),
            "routines": _longest({name: name for name in vocabulary.routines}),
        }


def known(group: str) -> Parser:
    """One of the sentence's own nouns, robots or routines."""
    return Parser(lambda sentence, index: sentence.known[group](sentence, index))


def _longest(meanings: Mapping[str, object]) -> Parser:
    by_words = {tuple(phrase.split()): meaning for phrase, meaning in meanings.items()}
    most = max(map(len, by_words), default=0)

    def match(sentence: list[str], index: int) -> Result:
        for end in range(min(index + most, len(sentence)), index, -1):
            if (words := tuple(sentence[index:end])) in by_words:
                return Result.success(end, by_words[words])
        return Result.failure(index, "a phrase")

    return Parser(match)


def table(meanings: Mapping[Any, str]) -> Parser:
    """The longest of all the phrases, which are separated by "|". The result is the key that it is listed under."""
    return _longest({phrase: key for key, phrases in meanings.items() for phrase in phrases.split("|")})


def say(phrases: str) -> Parser:
    """The longest of the phrases, which are separated by "|". The result is the phrase."""
    return table({phrase: phrase for phrase in phrases.split("|")})


def maybe(phrases: str) -> Parser:
    """One of the phrases, or nothing."""
    return say(phrases).optional()


def some(parser: Parser) -> Parser:
    """Fails where the words parse but have no reading."""
    return parser.bind(lambda readings: success(readings) if readings else fail("a reading"))


def unless(parser: Parser) -> Parser:
    """Succeeds, taking nothing, where the parser fails."""
    return parser.should_fail("something else")


any_word = test_item(lambda word: True, "a word")
pause = maybe(COMMA)
rest = any_word.at_least(1).map(lambda found: " ".join(word for word in found if word != COMMA))
decimal = test_item(re.compile(r"\d{0,6}\.?\d{1,6}", re.ASCII).fullmatch, "a number").map(float)
whole = alt(
    table({value: word for word, value in NUMBERS.items()}),
    test_item(re.compile(r"\d{1,6}", re.ASCII).fullmatch, "a whole number").map(int),
)
