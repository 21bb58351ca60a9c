"""Puts the world's own names in place of a clause's vague and strange phrases: "something warm", "the settee".

Asked to pick from a list, a small model takes the first or the commonest word. It does far better when it judges each
name by itself, and when it says what else a thing is called, for sentence embeddings to match.
"""

import asyncio
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from llm_planner.grounding.lexicon import canonical, digits, is_plural, lexicon, plural
from llm_planner.grounding.matching import Grade, fit, is_everyday
from llm_planner.grounding.mentions import Mention, mentions, strange_nouns
from llm_planner.grounding.ranking import RANKING
from llm_planner.grounding.vocabulary import plain
from llm_planner.models.chat import Chat
from llm_planner.models.likeness import likeness
from llm_planner.phrasebook.words import COLORS, COMMA, DETERMINERS, FUNCTION_WORDS, NUMBERS, word_set
from llm_planner.schemes.base import Situation, examples
from llm_planner.schemes.terse_clauses import head_verb
from sayso_core.world import Thing

LONGEST_NAME = 40
MOST_ROOMS = 20
MOST_DESCRIBED, MOST_ALIKE = 10, 3
"""How many names the model judges, for a description and for a noun."""
LIKENESS_WEIGHT = 3.0
"""What a cosine of 1 between a name and another word for the noun adds to the model's log odds."""
LEAST_ODDS, LEAST_SCORE = -2.4, -0.3
"""Below these, a description or a noun is taken to mean something that isn't here. The model leans far towards no."""

VAGUE = word_set("something anything whatever")
_NEGATED = re.compile(r"\b(?:not|no|without|except|besides|other than|instead of)\b((?: \w+){1,3})")
_DENIED = re.compile(
    r"(?P<kind>.+?) (that |which )?(?P<no>is not|not|does not (have|contain)|has no|with no|without) "
    r"(any )?(?P<what>.+)"
)
_LIST = 'root ::= " " [a-z] [a-z, ]* "\\n"'
_HELD = re.compile(r"\b(what|whatever|the thing( that)?) (you (are holding|are carrying|have( got)?)|is in your \w+)\b")
_TO_A_PLACE = word_set("to on in into onto from off at for over")


@dataclass(frozen=True)
class _Gap:
    """Words that name nothing exactly, and what they may mean. With `described`, they tell what the thing is like."""

    span: range
    things: Sequence[Thing]
    described: bool
    sure: bool = False


@dataclass(frozen=True)
class Namer:
    """`context` is the whole command, which may tell of a need or a dislike in another clause."""

    chat: Chat
    situation: Situation
    context: str

    async def named(self, clause: str) -> str:
        world = self.situation.world
        held = labels(thing for thing in world.objects.values() if thing.at in world.robots)
        words = (_HELD.sub(f"the {held[0]}", clause) if len(held) == 1 else clause).split()
        for gap in await asyncio.to_thread(self._gaps, words):
            start, phrase = gap.span.start, " ".join(words[gap.span.start : gap.span.stop])
            before = words[start - 1] if start else ""
            names = labels(gap.things)
            ranked = names if gap.sure else await (self._fitting if gap.described else self._meant)(phrase, names)
            count = int(digits(before)) if digits(before).isdigit() else 1
            if gap.described and len(ranked) >= count > 0:
                start -= before in DETERMINERS or count > 1
                words[start : gap.span.stop] = " and ".join(f"a {name}" for name in ranked[:count]).split()
            elif ranked:
                words[start : gap.span.stop] = (plural(ranked[0]) if is_plural(phrase) else ranked[0]).split()
        return " ".join(words)

    async def remedy(self, wanted: str) -> str:
        """The name of the thing that fits a description best, or ""."""
        suited = labels(self._suited(self.context))
        is_listed = lexicon().needs.keys() & self.context.split()
        others = self._with_unknown([]) if is_listed else self._allowed(self._loose)
        ranked = await self._fitting(wanted, suited or labels(others)) if len(suited) != 1 else []
        return next(iter(ranked or suited), "")

    async def _fitting(self, phrase: str, names: list[str]) -> list[str]:
        """The names that fit a description, best first. The model overlooks a "not", so it is asked the opposite."""
        if not names:
            return []
        names = _best_first(await _likeness([phrase], names))[:MOST_DESCRIBED]
        if set(phrase.split()) <= VAGUE | FUNCTION_WORDS:
            phrase = f"something because {self.context.partition(' , ')[0]}"
        phrase = phrase if phrase.split()[0] in VAGUE else f"a{'n' * (phrase[0] in 'aeiou')} {phrase}"
        denied = _DENIED.fullmatch(phrase)
        scores = await self._judged(denied["kind"] if denied else phrase, names)
        if max(scores.values()) <= LEAST_ODDS:
            return []
        if denied and not any(_is_any(thing, denied["what"].split()) for thing in self._loose):
            link = "that is" if denied["no"].endswith("not") else "with"
            against = await self._judged(f"{denied['kind']} {link} {denied['what']}", names)
            scores = {name: 2 * score - against[name] for name, score in scores.items()}
        return _best_first(scores)

    async def _meant(self, noun: str, names: list[str]) -> list[str]:
        """The name that a strange noun stands for, if there is one."""
        if not names:
            return []
        reply = await self.chat.complete(f"{examples('synonyms')}the {noun}:", grammar=_LIST, max_tokens=12)
        alike = await _likeness([noun, *filter(None, map(str.strip, reply.text.split(",")))], names)
        odds = await self._judged(f"the {noun}", _best_first(alike)[:MOST_ALIKE])
        scores = {name: odds[name] + LIKENESS_WEIGHT * alike[name] for name in odds}
        return [name for name in _best_first(scores)[:1] if scores[name] > LEAST_SCORE]

    async def _judged(self, phrase: str, names: list[str]) -> dict[str, float]:
        questions = [f"Q: I asked for {phrase} and got this: {name}. Right?" for name in names]
        return dict(zip(names, await self.chat.odds_of_yes(examples("judge"), questions), strict=True))

    def _gaps(self, words: list[str]) -> list[_Gap]:
        """From the last to the first, so that filling one doesn't move the rest."""
        found = mentions(self.situation.selector, " ".join(words))
        gaps: list[_Gap] = []
        for gap in (*self._descriptions(words, found), *self._spoken_of(words, found), *self._nouns(words, found)):
            if all(set(gap.span).isdisjoint(other.span) for other in gaps):
                gaps.append(gap)
        return sorted(gaps, key=lambda gap: -gap.span.start)

    def _descriptions(self, words: list[str], found: list[Mention]) -> Iterator[_Gap]:
        for index in (index for index, word in enumerate(words) if word in VAGUE):
            span = range(index, _end_of_phrase(words, index + 1, found))
            suited = self._suited(" ".join(words[index : span.stop])) or self._suited(self.context)
            if len(span) > 1 or (suited and not {"on", "in", "from", "off"} & set(words[span.stop : span.stop + 1])):
                yield _Gap(span, self._with_unknown(suited) if suited else self._allowed(self._loose), True)
        for mention in found:
            things = [thing for thing in mention.things if not thing.fixed]
            is_category = canonical(mention.noun)[-1:] in lexicon().categories
            start, end = _start_of_phrase(words, mention.span.start), mention.span.stop
            if words[end : end + 1] in (["that"], ["which"], ["with"], ["without"]):
                end = _end_of_phrase(words, end, found)
            extra = {*words[start : mention.span.start], *words[mention.span.stop : end]}
            is_group = start > 0 and {"all", "every"} & set(words[max(start - 2, 0) : start])
            if things and extra - FUNCTION_WORDS - RANKING - COLORS and not is_group and mention.role == "thing":
                choices = self._with_unknown(things) if is_category else things
                yield from [_Gap(range(start, end), choices, True)] * (len(labels(choices)) > 1)

    def _spoken_of(self, words: list[str], found: list[Mention]) -> Iterator[_Gap]:
        """ "The bottle", of several, is the one that another clause names."""
        for mention in (each for each in found if len(labels(each.things)) > 1 and each.role == "thing"):
            elsewhere = mentions(self.situation.selector, self.context)
            named = [each.things[0] for each in elsewhere if len(each.things) == 1 and each.noun not in " ".join(words)]
            meant = self._allowed(thing for thing in named if thing in mention.things)
            if len(meant) == 1 and words[mention.span.start - 1] == "the" and not is_plural(mention.noun):
                yield _Gap(mention.span, meant, False, sure=True)

    def _nouns(self, words: list[str], found: list[Mention]) -> Iterator[_Gap]:
        """A thing that the clause names exactly isn't also what another of its nouns means."""
        named = {thing.name for mention in found if mention.grade >= Grade.KIND for thing in mention.things}
        rooms = [self.situation.selector.everything[name] for name in list(self.situation.world.rooms)[:MOST_ROOMS]]
        holders = [each for each in self.situation.things if (each.fixed or each.is_container) and not each.is_person]
        pools = {"thing": self._loose, "place": holders + rooms}
        pools = {role: [thing for thing in pool if thing.name not in named] for role, pool in pools.items()}
        goal = next((each.span.start for each in found if each.role == "place" and each.things), len(words))
        for mention in (each for each in found if each.things and each.grade < Grade.QUALIFIED):
            others = [thing for thing in mention.things if thing.name not in named]
            if mention.role in pools and mention.span.start <= goal and len(labels(others)) != 1:
                yield _Gap(mention.span, others or pools[mention.role], False)
        held = [thing for thing in self._loose if thing.at in self.situation.world.robots]
        carries = head_verb(words) is not None or {"i", "to", "into"} & set(words)
        for span, role in strange_nouns(words, found):
            noun = " ".join(words[span.start : span.stop])
            if role == "thing" and canonical(noun)[-1:] in lexicon().categories:
                kinds = self._with_unknown(self._suited(noun))
                is_held = held and words[span.start - 1] == "the" and held[0] in kinds
                yield _Gap(span, held[:1] if is_held else kinds, True)
            elif role in pools and span.start < goal and not is_everyday(noun) and (role == "place" or carries):
                yield _Gap(span, pools[role], False)

    @property
    def _loose(self) -> list[Thing]:
        return [thing for thing in self.situation.things if not thing.fixed]

    def _suited(self, text: str) -> list[Thing]:
        """What meets a need that the text has a word for, or is in a category that it names."""
        words = _NEGATED.sub("", text).split()
        kinds: list[str] = next((met_by for word, met_by in lexicon().needs.items() if word in words), [])
        kinds = kinds or [word for word in words if canonical(word) in lexicon().categories]
        return self._allowed(thing for thing in self._loose if _is_any(thing, kinds))

    def _with_unknown(self, things: Sequence[Thing]) -> list[Thing]:
        """The lexicon can't say which categories a brand, or any other word that it lacks, is in."""
        return self._allowed([*things, *(thing for thing in self._loose if not _is_known(thing))])

    def _allowed(self, things: Iterable[Thing]) -> list[Thing]:
        """Without what the command speaks against."""
        unwanted = " ".join(_NEGATED.findall(self.context)).split()
        nouns = [word for word in unwanted if word not in {*FUNCTION_WORDS, *RANKING, "one"} | lexicon().needs.keys()]
        return [thing for thing in things if not _is_any(thing, nouns)]


async def _likeness(terms: list[str], names: list[str]) -> dict[str, float]:
    """How like each name is to the term that it is most like."""
    rows = [await asyncio.to_thread(likeness, term, names) for term in terms]
    return dict(zip(names, map(max, zip(*rows, strict=True)), strict=True))


def _best_first(scores: dict[str, float]) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def labels(things: Iterable[Thing]) -> list[str]:
    """Names without their numbers, which say nothing to a model: "mug 1" and "mug 2" are both "mug".

    A name with grammar in it stays whole, since only then is the phrasebook sure to read it as one noun."""
    names = [name for thing in things if 0 < len(name := plain(thing.name)) <= LONGEST_NAME]
    short = (re.sub(r" \d+$", "", name) if FUNCTION_WORDS.isdisjoint(name.split()) else name for name in names)
    return list(dict.fromkeys(short))


def _start_of_phrase(words: list[str], index: int) -> int:
    """Where the adjectives before a noun begin."""
    first = (head_verb(words) or 0) + 1
    while index > first and words[index - 1] not in {*FUNCTION_WORDS, *NUMBERS} and words[index - 1].isalpha():
        index -= 1
    return index


def _end_of_phrase(words: list[str], index: int, found: list[Mention]) -> int:
    """Where a description ends: at the next thing in a list, or at where the thing is or is to go."""
    places = {mention.span.start for mention in found if any(thing.fixed for thing in mention.things)}
    for end in range(index, len(words)):
        word, after = words[end], next(iter(words[end + 1 :]), "")
        is_place = after in ("me", "us", "here") or end + 1 + (after in DETERMINERS) in places
        is_next = word == "and" and after in DETERMINERS | VAGUE
        if word in (COMMA, "here") or is_next or (word in _TO_A_PLACE and is_place):
            return end
    return len(words)


def _is_any(thing: Thing, kinds: Iterable[str]) -> bool:
    return any(fit(kind, thing).grade >= Grade.KIND for kind in kinds)


def _is_known(thing: Thing) -> bool:
    kind = lexicon().without_portion(canonical(thing.kind))
    return kind[-1:] in lexicon().nouns or kind in lexicon().nouns
