"""Everyday words: plurals, synonyms and categories, from resource/lexicon.yaml."""

import difflib
import re
from functools import cache, lru_cache

import yaml

from llm_planner.phrasebook.words import NUMBERS, split
from sayso_kinematics.resources import share_dir

Words = tuple[str, ...]

_ORDINAL_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS, 1)}
_IRREGULAR = {
    "knives": "knife",
    "people": "person",
    "men": "man",
    "women": "woman",
    "mice": "mouse",
    "cookies": "cookie",
}
_PLURAL_ENDINGS = (("([lao])ves", r"\1f"), ("(..)ies", r"\1y"), ("(ss|sh|ch|x|to|go)es", r"\1"), ("(.[^su])s", r"\1"))
_SOUND_CLASSES = str.maketrans("pvdgcqzm", "bftkkksn", "aeiouyhw")
LIKENESS = {"spelling": 0.8, "sound": 0.65}
"""The share of letters that two words must have in common, and the lower share for two with the same consonants."""


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    for ending, replacement in _PLURAL_ENDINGS:
        if word not in _IRREGULAR and re.search(ending + "$", word):
            return re.sub(ending + "$", replacement, word)
    return _IRREGULAR.get(word, word)


def plural(noun: str) -> str:
    if any(singular(word) != word for word in noun.split()):
        return noun
    head, of, rest = noun.partition(" of ")
    return head + ("es" if head.endswith(("ss", "sh", "ch", "x")) else "s") + of + rest


def is_plural(noun: str) -> bool:
    """Whether the head of a noun phrase is plural: "bars of soap" is, and "bag of chips" isn't."""
    head = noun.partition(" of ")[0].rpartition(" ")[2]
    return singular(head) != head


@lru_cache(maxsize=4096)
def digits(word: str) -> str:
    """ "third", "3rd" and "three" are all "3". "one" is left alone, since it is usually a pronoun."""
    number = ORDINALS.get(word) or (NUMBERS.get(word) if word != "one" else None)
    return str(number) if number else re.sub(r"^(\d+)(st|nd|rd|th)$", r"\1", word)


@lru_cache(maxsize=4096)
def sounds_like(heard: str, word: str) -> bool:
    """Whether a word may be a misspelling or a mishearing of another."""
    if min(len(heard), len(word)) < 3:
        return False
    sounds = {re.sub(r"(.)\1", r"\1", each.translate(_SOUND_CLASSES)) for each in (heard, word)}
    same_sound = len(sounds) == 1 and heard[0] == word[0] and len(sounds.pop()) > 1
    return difflib.SequenceMatcher(None, heard, word).ratio() >= LIKENESS["sound" if same_sound else "spelling"]


def _plain(phrase: str) -> Words:
    return tuple(singular(word) for word in split(phrase.replace("_", " ")) if word.isalnum())


class Lexicon:
    """Phrases go in as text, and are compared in their `canonical` form."""

    def __init__(self) -> None:
        data = yaml.load((share_dir() / "resource" / "lexicon.yaml").read_bytes(), yaml.CSafeLoader)
        self._synonyms = {"".join(_plain(other)): _plain(group[0]) for group in data["synonyms"] for other in group}
        self.portions, self.parts, self.qualities = (frozenset(data[key]) for key in ("portions", "parts", "qualities"))
        self.needs = {word: need["met_by"] for need in data["needs"] for word in need["words"]}
        self.collective, self.body = frozenset(data["collective"]), frozenset(data["body"])
        self._parents: dict[Words, list[Words]] = {}
        for category, members in data["categories"].items():
            for member in members:
                self._parents.setdefault(self.canonical(member), []).append(self.canonical(category))
        self._akin = [{self.canonical(member) for member in group} for group in data["akin"]]
        self.categories = {self.canonical(category) for category in data["categories"]}
        self.nouns = {*self._synonyms.values(), *self._parents, *map(self.canonical, data["nouns"])}.union(*self._akin)

    def canonical(self, phrase: str) -> Words:
        """Singular words with synonyms replaced, and the head last: "bars of soap" is ("soap", "bar")."""
        words, found = _plain(phrase), list[str]()
        while words:
            length = next((n for n in (3, 2, 1) if "".join(words[:n]) in self._synonyms), 1)
            found += self._synonyms.get("".join(words[:length]), words[:1])
            words = words[length:]
        if "of" in found[1:-1]:
            found = found[found.index("of") + 1 :] + found[: found.index("of")]
        return tuple(found)

    def without_portion(self, words: Words) -> Words:
        return words[:-1] if len(words) > 1 and words[-1] in self.portions else words

    def categories_of(self, kind: Words) -> set[Words]:
        """Every category that a kind is in, by its last words: an "orange juice carton" is a drink, and no fruit."""
        endings = {form[start:] for form in (kind, self.without_portion(kind)) for start in range(len(form))}
        parents = {parent for ending in endings for parent in self._parents.get(ending, ())}
        return parents.union(*(self.categories_of(parent) for parent in parents))

    def akin(self, first: Words, second: Words) -> bool:
        return any({first, first[-1:]} & group and {second, second[-1:]} & group for group in self._akin)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


@lru_cache(maxsize=4096)
def canonical(phrase: str) -> Words:
    return lexicon().canonical(phrase)
