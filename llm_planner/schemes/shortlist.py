"""The names that a command could mean, for a model too small to choose well among all of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from llm_planner.grounding.lexicon import canonical, lexicon
from llm_planner.grounding.matching import Grade, fit
from llm_planner.grounding.mentions import Mention, mentions, strange_nouns
from llm_planner.grounding.vocabulary import plain
from llm_planner.phrasebook.nouns import FUNCTION_WORDS, verb
from llm_planner.phrasebook.words import split
from llm_planner.schemes.base import Situation
from sayso_core.world import Thing

Likeness = Callable[[str, Sequence[str]], Sequence[float]]

LONGEST_NAME = 40
MOST_ROOMS = 20
NEAREST = 3
LEAST_LIKENESS = 0.37
"""Below this, a strange noun is taken for something that isn't here."""
_VAGUE = re.compile(r"\b(something|anything|whatever)\b(?! (on|in|from)\b)(.*)")


@dataclass(frozen=True)
class Shortlist:
    """`things` may be moved and `targets` be destinations. It is `complete` if every noun was matched."""

    mentions: list[Mention]
    things: list[str]
    targets: list[str]
    has_goal: bool
    has_verb: bool
    complete: bool


def shortlist(situation: Situation, likeness: Likeness) -> Shortlist:
    """What the command mentions; for a strange noun, the names most like it; for a need, what meets it."""
    words, selector = split(situation.text), situation.selector
    found = mentions(selector, situation.text)
    strange = strange_nouns(words, found)
    loose = [thing for thing in situation.things if not thing.fixed]
    places = [thing for thing in situation.things if (thing.fixed or thing.is_container) and not thing.is_person]
    rooms = [selector.everything[name] for name in list(situation.world.rooms)[:MOST_ROOMS]]
    has_verb = any(verb(words, index).status for index in range(len(words)))

    things = nouns(found, fixed=False)
    goals = [mention for mention in found if mention.role != "source"]
    targets = nouns(goals, fixed=True) + (nouns(goals, fixed=False) if len(things) > 1 else [])
    absent = any(not mention.things and mention.role == "thing" for mention in found)
    for phrase, role in strange:
        if role == "place":
            targets += _most_alike(
                phrase, labels(places) + [room for room in labels(rooms) if room not in phrase], likeness
            )
        elif role == "thing" and canonical(phrase)[-1:] in lexicon().categories:
            things += _ranked(phrase, labels(thing for thing in loose if not _is_everyday(thing)), likeness)
        elif role == "thing" and not absent:
            things += _most_alike(phrase, labels(loose), likeness)

    said = " ".join(words)
    vague, indirect = _VAGUE.search(said), not has_verb and words[:1] in (["i"], ["my"], ["we"])
    wanted = vague[3] if vague else said
    if (vague or indirect) and (remedies := _remedies(wanted, loose) or _remedies(said, loose)):
        things = (things if has_verb else []) + _ranked(wanted, remedies, likeness)
    elif vague or (indirect and not targets) or any(_is_narrowed(mention) for mention in found):
        gist = " ".join(word for word in words if word not in FUNCTION_WORDS)
        things += _ranked(gist, labels(loose), likeness)
    has_goal = any(role == "place" for _, role in strange) or any(each.role == "place" for each in found)
    complete = not (absent or strange or vague)
    return Shortlist(found, list(dict.fromkeys(things)), list(dict.fromkeys(targets)), has_goal, has_verb, complete)


def nouns(found: Sequence[Mention], *, fixed: bool) -> list[str]:
    """The command's own word for a thing where that is exact, and otherwise the names of what it may be."""
    names = []
    for mention in found:
        things = [thing for thing in mention.things if thing.fixed == fixed and not thing.is_person]
        exact = mention.grade >= Grade.KIND and not _is_narrowed(mention)
        names += [mention.noun] if things and exact else labels(things)
    return list(dict.fromkeys(names))


def labels(things: Iterable[Thing]) -> list[str]:
    """Names without their numbers, which say nothing to a model: "mug 1" and "mug 2" are both "mug"."""
    names = (re.sub(r" \d+$", "", plain(thing.name)[:LONGEST_NAME]) for thing in things)
    return list(dict.fromkeys(filter(None, names)))


def _ranked(phrase: str, names: list[str], likeness: Likeness, least: float = -1.0) -> list[str]:
    scores = likeness(phrase, names) if names else []
    return [name for score, name in sorted(zip(scores, names, strict=True), reverse=True) if score >= least]


def _most_alike(phrase: str, names: list[str], likeness: Likeness) -> list[str]:
    return _ranked(phrase, names, likeness, LEAST_LIKENESS)[:NEAREST]


def _remedies(words: str, things: Sequence[Thing]) -> list[str]:
    kinds = [kind for word in words.split() for kind in lexicon().needs.get(word, ())]
    return labels(thing for thing in things if any(fit(kind, thing).grade >= Grade.KIND for kind in kinds))


def _is_everyday(thing: Thing) -> bool:
    """Whether the lexicon knows its kind, and so its categories."""
    kind = lexicon().without_portion(canonical(thing.kind))
    return kind[-1:] in lexicon().nouns or kind in lexicon().nouns


def _is_narrowed(mention: Mention) -> bool:
    """Whether it is a category with a word before it that only a model can judge, as in "a warm snack"."""
    return mention.qualified and mention.role == "thing" and canonical(mention.noun) in lexicon().categories
