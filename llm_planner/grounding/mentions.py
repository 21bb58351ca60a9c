"""Which things a sentence mentions, found without parsing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from llm_planner.grounding.lexicon import canonical, digits, lexicon
from llm_planner.grounding.matching import Grade, fit, names_nothing
from llm_planner.grounding.selection import Selector
from llm_planner.phrasebook.nouns import verb
from llm_planner.phrasebook.words import DETERMINERS, FUNCTION_WORDS, NUMBERS, split
from sayso_core.world import Thing

LONGEST_NOUN = 4
_ROLES = {
    **dict.fromkeys(["on", "onto", "in", "into", "inside", "to", "at", "beside", "by", "near", "behind"], "place"),
    **dict.fromkeys(["towards", "toward", "upon"], "place"),
    **dict.fromkeys(["from", "off", "out"], "source"),
    **dict.fromkeys(["with", "for", "under", "except", "but"], "other"),
}


@dataclass(frozen=True)
class Mention:
    """A run of words, and the things that it fits best. With none, it is an everyday word for something absent."""

    noun: str
    things: tuple[Thing, ...]
    grade: Grade
    span: range
    role: str
    """By the word that introduces it: "place", "source", "other", or with none, "thing"."""


def mentions(selector: Selector, text: str) -> list[Mention]:
    """In the sentence's order. Longer and better fitting runs of words are taken first."""
    words, things = split(text), [thing for thing in selector.everything.values() if thing.kind != "wall"]
    around = [selector.world.supports(thing.name) for thing in things]
    absent = lexicon().nouns - lexicon().categories - {("can",)}
    candidates = []
    for start, end in _runs(words):
        noun = " ".join(words[start:end])
        fits = [fit(noun, thing, supports) for thing, supports in zip(things, around, strict=True)]
        grades = [Grade.NONE if each.ranking else each.grade for each in fits]
        best = max(grades)
        if best < Grade.LABEL and noun in lexicon().parts:
            continue
        if best >= Grade.KIND or (best > Grade.SOUND and (end - start == 1 or canonical(noun) in absent)):
            fitting = tuple(
                thing for thing, grade in zip(things, grades, strict=True) if grade >= min(best, Grade.KIND)
            )
        elif canonical(noun) in absent:
            fitting, best = (), Grade.NONE
        else:
            continue
        candidates.append(Mention(noun, fitting, best, range(start, end), _role(words, start)))
    found: list[Mention] = []
    for mention in sorted(candidates, key=lambda each: (-len(each.span), -each.grade)):
        if all(set(mention.span).isdisjoint(other.span) for other in found):
            found.append(mention)
    starts = {mention.span.start for mention in found if mention.things}
    heads = [mention for mention in found if not _only_qualifies(mention, words, starts)]
    return sorted(heads, key=lambda mention: mention.span.start)


def strange_nouns(words: list[str], found: list[Mention]) -> list[tuple[range, str]]:
    """The noun phrases in which nothing here is mentioned, each with its role."""
    mentioned = {index for mention in found for index in mention.span if mention.things or mention.role == "thing"}
    openers = {*DETERMINERS, *_ROLES, "me"} - {"to"}
    strange = []
    for start in (index + 1 for index, word in enumerate(words) if word in openers or digits(word).isdigit()):
        phrase = list(takewhile(lambda word: word == "of" or word not in FUNCTION_WORDS, words[start:]))
        noun = " ".join(phrase)
        if (
            phrase
            and phrase[0] not in NUMBERS
            and not phrase[0].isdigit()
            and mentioned.isdisjoint(range(start, start + len(phrase)))
            and not (names_nothing(noun) or phrase[0].endswith("thing") or phrase[-1] == "of")
        ):
            strange.append((range(start, start + len(phrase)), _role(words, start)))
    return strange


def _only_qualifies(mention: Mention, words: list[str], starts: set[int]) -> bool:
    """Whether it is the "desk" of "desk drawer", or the "kitchen" of "kitchen island"."""
    following = mention.span.stop
    is_room = any(thing.kind == "room" for thing in mention.things)
    ends = following == len(words) or words[following] in {*FUNCTION_WORDS, "can"} or verb(words, following).status
    heads_it = not ends and canonical(words[following]) in lexicon().nouns | lexicon().categories
    return following in starts or heads_it or (is_room and not ends)


def _role(words: list[str], start: int) -> str:
    """The role of the noun phrase which has a word at `start`."""
    links = {*FUNCTION_WORDS, *_ROLES} - DETERMINERS - {"of"}
    index = next((index for index in reversed(range(start)) if words[index] in links), None)
    if index is None:
        return "thing"
    if any(words[at] in DETERMINERS and words[at - 1] not in {*DETERMINERS, "of"} for at in range(index + 2, start)):
        return "thing"  # Another noun phrase came first, as in "put on the shelf the cup".
    after_verb = index > 0 and verb(words, index - 1).status
    if after_verb and words[index] in ("off", "out", "for"):  # It belongs to the verb, as in "drop off" and "look for".
        return "thing"
    return _ROLES.get(words[index], "thing")


def relevant(selector: Selector, text: str, limit: int) -> list[Thing]:
    """At most `limit` objects, in the world's order: those spoken of and what they are on, then one of each kind."""
    world = selector.world
    things = [selector.everything[name] for name, thing in world.objects.items() if thing.kind != "wall"]
    if len(things) <= limit:
        return things
    groups = sorted((mention.things for mention in mentions(selector, text)), key=len)
    named = [*selector.focus.things[:3], *(thing.name for group in groups for thing in group)]
    kinds = {(thing.kind, thing.color): thing.name for thing in reversed(things)}
    wanted = [*named, *(support for name in named for support in world.supports(name)), *kinds.values()]
    kept = [name for name in dict.fromkeys(wanted) if name in world.objects][:limit]
    return [thing for thing in things if thing.name in kept]


def _runs(words: list[str]) -> Iterator[tuple[int, int]]:
    for start in (index for index, word in enumerate(words) if word not in NUMBERS and not word.isdigit()):
        for end in range(start + 1, min(start + LONGEST_NOUN, len(words)) + 1):
            last = words[end - 1]
            if (
                words[end - 1 : end + 1] in (["can", "you"], ["can", "i"])
                or (last == "can" and words[end - 2] in ("i", "you", "we", "that"))
                or (last in FUNCTION_WORDS and (last != "of" or end == start + 1))
            ):
                break
            if last != "of" and not names_nothing(" ".join(words[start:end])):
                yield start, end
