"""Which things a sentence mentions, found without parsing it."""

from collections.abc import Iterator
from dataclasses import dataclass

from llm_planner.grounding.lexicon import canonical, lexicon
from llm_planner.grounding.matching import Grade, fit, names_nothing
from llm_planner.grounding.selection import Selector
from llm_planner.phrasebook.nouns import FUNCTION_WORDS
from llm_planner.phrasebook.words import COMMA, split
from sayso_core.world import Thing

LONGEST_NOUN = 3


@dataclass(frozen=True)
class Mention:
    """A run of words, and the things that it fits best. With none, it is an everyday word for something absent."""

    noun: str
    things: tuple[Thing, ...]
    grade: Grade


def mentions(selector: Selector, text: str) -> list[Mention]:
    """In the sentence's order. Longer and better fitting runs of words are taken first."""
    words, things = split(text), [thing for thing in selector.everything.values() if thing.kind != "wall"]
    candidates = []
    for start, end in _runs(words):
        noun = " ".join(words[start:end])
        grades = [fit(noun, thing).grade for thing in things]
        best = max(grades)
        if best >= Grade.KIND or (end - start == 1 and best > Grade.SOUND):
            fitting = tuple(
                thing for thing, grade in zip(things, grades, strict=True) if grade >= min(best, Grade.KIND)
            )
            candidates.append((start, end, Mention(noun, fitting, best)))
        elif canonical(noun) in lexicon().nouns - lexicon().categories and noun != "can":
            candidates.append((start, end, Mention(noun, (), Grade.NONE)))
    taken: set[int] = set()
    found = {}
    for start, end, mention in sorted(candidates, key=lambda each: (each[0] - each[1], -each[2].grade)):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            found[start] = mention
    return [found[start] for start in sorted(found)]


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
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_NOUN, len(words)) + 1):
            last = words[end - 1]
            if last == COMMA or (last in FUNCTION_WORDS and (last != "of" or end == start + 1)):
                break
            if last != "of" and not names_nothing(" ".join(words[start:end])):
                yield start, end
