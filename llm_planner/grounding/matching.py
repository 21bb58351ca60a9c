"""How well a noun phrase names one thing."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from llm_planner.grounding.lexicon import Words, canonical, digits, is_plural, lexicon, plural, sounds_like
from llm_planner.grounding.ranking import RANKING
from llm_planner.phrasebook.words import COLORS
from sayso_core.kinds import kind_of
from sayso_core.names import fold
from sayso_core.world import Thing, World

ANYTHING = frozenset({"one", "thing", "object", "item", "stuff"})


class Grade(IntEnum):
    """From KIND up, a match needs no read-back."""

    NONE = 0
    SOUND = 1
    AKIN = 2
    PARTLY = 3
    QUALIFIED = 4
    MISSPELT = 5
    KIND = 6
    LABEL = 7
    NAME = 8


@dataclass(frozen=True)
class Fit:
    grade: Grade
    ranking: Words = ()
    """Words such as "biggest" and "2", which choose among the things that fit."""


class _Looks(NamedTuple):
    """All of a thing that a noun can speak of. It doesn't change as the thing moves, so fits can be cached."""

    name: str
    kind: str
    aliases: tuple[str, ...]
    color: str
    fixed: bool


def fit(noun: str, thing: Thing, surroundings: Iterable[str] = ()) -> Fit:
    """`surroundings` are the names of what the thing is on and in: a table in the kitchen is a "kitchen table"."""
    return _fit(noun, _Looks(thing.name, thing.kind, thing.aliases, thing.color, thing.fixed), tuple(surroundings))


@lru_cache(maxsize=16384)
def _fit(noun: str, thing: _Looks, surroundings: tuple[str, ...]) -> Fit:
    if fold(noun) == fold(thing.name) != fold(thing.kind):
        return Fit(Grade.NAME)
    labels = labels_of(thing.name, thing.kind, thing.aliases)
    said = tuple(map(digits, canonical(noun)))
    if any(sorted(said) == sorted(label) or "".join(said) == "".join(label) for label in labels):
        return Fit(Grade.LABEL)
    own = {word for label in labels for word in label}
    numbered = len(said) > 1 and said[-1].isdigit()
    if numbered and said[-1] not in own:
        return Fit(Grade.NONE)
    ranking = tuple(word for word in said if word not in own and (word in RANKING or word.isdigit()))
    colors = [word for word in said if word in COLORS and not _names_a_kind(word, said, noun)]
    around = {word for name in surroundings for word in canonical(name)}
    rest = [word for word in said if word not in (*ranking, *colors, *ANYTHING) and not word.isdigit()]
    rest = [word for word in rest[:-1] if word in own or word not in around] + rest[-1:]
    if not rest or (said[-1] in ANYTHING and set(rest) <= own):
        grade = Grade.KIND
    else:
        telling = frozenset(word for word in own if not word.isdigit())  # "mug 2" is graded as "mug 1".
        grades = (_grade(tuple(rest), _unnumbered(label), telling, thing.fixed) for label in labels)
        grade = max(grades, default=Grade.NONE)
    return Fit(min([grade, *(_color_grade(color, thing, own) for color in colors)]), ranking)


def best_fits(world: World, noun: str, things: Iterable[Thing], *, movable: bool) -> list[tuple[Thing, Fit]]:
    """Those that fit exactly, or else those that fit least loosely. What is to be moved is loose if it can be."""
    fits = [(thing, fit(noun, thing, world.supports(thing.name))) for thing in things]
    fits = [(thing, each) for thing, each in fits if each.grade >= _loosest(thing)]
    if movable:
        exact = [(thing, each) for thing, each in fits if each.grade >= Grade.KIND]
        least = Grade.PARTLY if exact else Grade.SOUND
        fits = [(thing, each) for thing, each in fits if not thing.fixed and each.grade >= least] or exact
    if not is_plural(noun) and any(fold(noun) == fold(thing.kind) for thing, _ in fits):  # A glass is not glasses.
        fits = [(thing, each) for thing, each in fits if fold(thing.kind) != fold(plural(noun))]
    best = max((each.grade for _, each in fits), default=Grade.NONE)
    if best < Grade.KIND and not world.complete:  # The thing that fits exactly may just not have been seen yet.
        fits = [(thing, each) for thing, each in fits if thing.fixed or fit(visible(noun), thing).grade >= Grade.KIND]
    return [(thing, each) for thing, each in fits if each.grade >= min(best, Grade.KIND)]


def visible(noun: str) -> str:
    """A noun without the qualities that no camera reports, such as "plastic"."""
    *before, last = noun.split() or [""]
    return " ".join([*(word for word in before if word not in lexicon().qualities), last])


def names_nothing(noun: str) -> bool:
    """Whether a phrase has no kind in it, as "the red one" hasn't."""
    said = canonical(noun)
    only_adjectives = all(word in RANKING or word in COLORS or digits(word).isdigit() for word in said)
    return (only_adjectives and said[-1:] not in lexicon().nouns) or said[-1] in ANYTHING


def is_everyday(noun: str) -> bool:
    """Whether every word is understood, so that a thing which matches nothing is really absent."""
    said = tuple(word for word in canonical(noun) if word not in RANKING and not digits(word).isdigit())
    kind = tuple(word for word in said[:-1] if word not in COLORS) + said[-1:]
    return names_nothing(noun) or (kind in lexicon().nouns and kind not in lexicon().categories)


@lru_cache(maxsize=4096)
def labels_of(name: str, kind: str, aliases: tuple[str, ...]) -> tuple[Words, ...]:
    """All that a thing is called, in canonical form."""
    labels = (tuple(map(digits, canonical(label))) for label in (name, kind, *aliases))
    return tuple(dict.fromkeys(label for label in labels if label))


def _loosest(thing: Thing) -> Grade:
    """The loosest fit that counts. Parts of the table are everywhere, and would catch any stray word."""
    return Grade.SOUND if thing.shape != "zone" else Grade.AKIN if thing.kind == "room" else Grade.PARTLY


def _names_a_kind(word: str, said: Words, noun: str) -> bool:
    """ "Orange" is a fruit in "the orange", and a colour in "the orange one"."""
    return word == said[-1] and not names_nothing(noun)


def _color_grade(color: str, thing: _Looks, own: set[str]) -> Grade:
    if color in own or color in canonical(thing.color):
        return Grade.LABEL
    stated = own & COLORS or thing.color not in ("", kind_of(thing.kind, fixed=thing.fixed).color)
    return Grade.NONE if stated else Grade.QUALIFIED


def _unnumbered(label: Words) -> Words:
    return tuple(word for word in label if not word.isdigit()) or label


@lru_cache(maxsize=4096)
def _grade(said: Words, label: Words, own: frozenset[str], fixed: bool) -> Grade:
    words = lexicon()
    if said == label:
        return Grade.LABEL
    core, label_core = words.without_portion(said), words.without_portion(label)
    forms = [said] if label_core != label and said[-1] != label[-1] else [said, core]
    heads = {label[-1]} if fixed else {label[-1], label_core[-1]}
    categories = words.categories_of(label)
    for form in forms:
        if form[-1] in heads and set(form) <= own:
            return Grade.KIND
        if any(form[start:] in categories and set(form[:start]) <= own for start in range(len(form))):
            return Grade.KIND
    if set(said) <= own:
        return Grade.PARTLY if label[0] not in COLORS else Grade.NONE
    if len(said) == len(label) > 1 and set(said) & own and all(map(_same_or_slip, said, label)):
        return Grade.MISSPELT
    if said[-1] in heads or core[-1] in heads:
        return (
            Grade.QUALIFIED if fixed or not _contradicts(set(said) - own, set(label[:-1]) - set(said)) else Grade.NONE
        )
    if fixed and said[-1] in words.parts and set(said[:-1]) <= own and len(said) > 1:
        return Grade.QUALIFIED
    if label == ("room",):
        return Grade.NONE
    if label[-1] in said[:-1] and (said[-1:] not in words.nouns or said[-1] in words.portions) and fixed:
        return Grade.AKIN
    if any(words.akin(said, each) for each in (label, *(categories if fixed else [label_core]))):
        return Grade.PARTLY if set(said[:-1]) & own else Grade.AKIN
    if label in words.categories_of(said):
        return Grade.AKIN
    if said[-1:] not in words.nouns and sounds_like(said[-1], label[-1]):
        return Grade.SOUND
    return Grade.NONE


def _same_or_slip(heard: str, word: str) -> bool:
    return heard == word or ((heard,) not in lexicon().nouns and sounds_like(heard, word))


def _contradicts(said: set[str], label: set[str]) -> bool:
    """A "wine bottle" is not a "water bottle", but a "plastic bottle" may be."""
    qualities = lexicon().qualities
    return bool(said - qualities and label - qualities - COLORS) or bool(said & qualities and label & qualities)
