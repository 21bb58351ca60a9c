"""Noun phrases and places.

"the cube on the plate in the bowl" is parsed as a flat chain. Which link is the destination, and what each of the
others describes, depends on the world: a chain offers every reading, and grounding chooses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from parsy import Parser, alt, seq, test_item

from llm_planner.phrasebook.verbs import NO_SKILL, UNSAFE, VERBS
from llm_planner.phrasebook.words import COLORS, COMMA, decimal, known, maybe, say, some, table, unless, whole, word_set
from llm_planner.request import Description, Relation

FUNCTION_WORDS = word_set("""
    a an the this that these those my your our all both each every any some another it them me you i we us is
    are am was be been not no non never and or but then if unless until when while after before once twice except
    excluding besides apart without with using to into onto on in inside at from of off out up down over under
    underneath beneath below above behind beside by near next between against so as for now again first too also
    instead away there here which where what do does should must sorry actually wait rather thanks thank
    together otherwise else alone yet has have than opens closes comes turns goes anywhere though
""")
_PRONOUNS = {"it": "it|this|that|this one|that one", "them": "them|these|those|both|them both|them all|all of them"}

DIRECTED = ("to", "into")

pause = maybe(COMMA)
by_color = alt(
    say("by color").result("match"),
    say("of|with|that has") >> maybe("the|a") >> table({
        "match": "same|matching|its|their|its own|their own", "mismatch": "different|another|mismatched|mismatching",
    }) << say("color|colors"),
    say("that match|that matches") >> maybe("its color|their color|their colors|it|them").result("match"),
)  # fmt: skip
on_one_another = say("on top of each other|on each other|on top of one another|in a stack|into a stack|into a tower")
conjunction = say(", and|and|,|as well as|along with")
_oops = say("no|sorry|i mean|i meant|or rather|actually|make that|oops") | say("wait") << unless(say("until|till|for"))
correction = pause >> (_oops << pause).at_least(1)

# Speech comes without punctuation, so a noun also ends where the next clause begins.
verb = table(VERBS)
next_clause = alt(
    verb >> say("the|a|an|my|it|them|me|all|some"),
    say("go to|go into|go there|come to|come here|come back|pick up|throw away|turn on|turn off"),
    say("can you|could you|would you|will you"),
)
_open_word = test_item(lambda word: word.isalnum() and word not in FUNCTION_WORDS, "a noun")
_content = unless(next_clause) >> _open_word
_link_start = say("closest to|nearest to|nearest the|close to|farthest from|furthest from|left of|right of|back to|"
                  "back on|back in|back into|back onto|back where|right now|right away")  # fmt: skip
_measure = (decimal | whole) >> say("times|cm|mm|m|centimeters|centimetres|meters|metres|seconds|minutes|hours")
_stem = alt(known("nouns"), _open_word, say("first"))
_more = unless(by_color | _link_start | _measure | say("back") << unless(_content)) >> alt(
    known("nouns"), _content, seq(say("of"), _content).map(" ".join)
)
noun = seq(_stem, _more.many()).combine(lambda stem, more: " ".join([stem, *more]))


def _determined(quantity: str, count: int | None = None, other: bool = False) -> dict[str, object]:
    return {"quantity": quantity, "count": count, "pronoun": "other" if other else None}


_definite = say("the|this|that|these|those|my|your|our")
_count = unless(_measure | say("0|zero")) >> whole
_partitive = (say("of") >> _definite).optional()
_how_many = seq(_count.optional(), maybe("other"))
_determiner = alt(
    (say("all|each|every|every single") >> maybe("of") >> _definite.optional() >> _how_many)
    .combine(lambda count, other: _determined("all", count, bool(other))),
    (say("both") >> maybe("of") >> _definite.optional()).result(_determined("all", 2)),
    say("the other|the remaining|the rest of the").result(_determined("the", other=True)),
    (say("another|one more") >> _partitive).result(_determined("any", other=True)),
    (say("a couple of|a pair of the") >> _definite.optional()).result(_determined("any", 2)),
    (_definite >> unless(say("one")) >> _count).map(lambda count: _determined("all", count)),
    (maybe("any") >> _count << _partitive).map(lambda count: _determined("any", count)),
    (say("a|an|any|some|either") >> _partitive).result(_determined("any")),
    _definite.result(_determined("the")),
)  # fmt: skip
_simple = alt(
    (say("the rest|the others|all the others") << unless(say("of the"))).result(
        Description(pronoun="other", quantity="all")
    ),
    seq(_determiner, noun).combine(lambda fields, words: Description(noun=words, **fields)),
    table({"the": "the other", "all": "everything else"}).map(lambda how: Description(pronoun="other", quantity=how)),
    table({"all": "everything", "any": "something|anything"}).map(lambda quantity: Description(quantity=quantity)),
    table({**_PRONOUNS, "me": "me|us", "here": "here", "there": "there"}).map(lambda word: Description(pronoun=word)),
    unless(whole | next_clause) >> noun.map(lambda words: Description(noun=words)),
    known("nouns").map(lambda words: Description(noun=words)),
)


def _corrected(first: Description, later: Sequence[Description]) -> Description:
    """The last of "the red cube, no, the blue one", with the kind carried over to "one"."""
    *adjectives, head = (later[-1].noun if later else "").split(" ")
    if head in ("one", "ones") and first.noun:
        return later[-1].but(noun=" ".join([*adjectives, first.noun.split()[-1]]))
    return later[-1] if later else first


_either = seq(_simple, (say("or|, or") >> unless(say("rather")) >> _simple).many()).combine(
    lambda first, others: first.but(alternatives=tuple(others))
)
_correcting = correction >> maybe("on|in|to|into|onto") >> unless(next_clause) >> _either
phrase = seq(_either, _correcting.many()).combine(_corrected)

_metres = table({0.01: "cm|centimeter|centimeters|centimetre|centimetres", 0.001: "mm", 1.0: "m|meter|meters|metres"})
_distance = alt(
    table({"little": "a little|a little bit|a bit|slightly", "lot": "a lot|a long way"}),
    seq(decimal | whole, _metres).combine(lambda amount, unit: amount * unit),
)
preposition = table({
    "to": "to|over to|up to|down to|back to|towards|toward",
    "into": "into|onto|on to|in to|up onto|down onto|back into|back onto",
    "on": "on|on top of|upon|atop|at|down on|back on|up on|over on",
    "in": "in|inside|inside of|within|back in|away in|down in",
    "from": "from|off|off of|out of|from inside|from on top of|out from|up from|up off",
    "of": "of",
    "under": "under|underneath|beneath|below|to the bottom of",
    "above": "above|over",
    "next_to": "next to|beside|by|near|close to|closer to|against|alongside|near to",
    "left_of": "left of|to the left of|on the left of|to the left side of|at the left of",
    "right_of": "right of|to the right of|on the right of|to the right side of|at the right of",
    "in_front_of": "in front of|to the front of",
    "behind": "behind|in back of|beyond",
    "closest_to": "closest to|nearest to|nearest",
    "farthest_from": "farthest from|furthest from|farthest away from|furthest away from",
})  # fmt: skip
_direction = table({
    "left_of": "left|to the left", "right_of": "right|to the right",
    "behind": "forward|forwards|further away", "in_front_of": "closer|backward|backwards",
})  # fmt: skip
relation = unless(by_color | on_one_another) >> alt(
    seq(maybe("in") >> say("between") >> phrase, say("and") >> phrase).combine(
        lambda first, second: Relation(kind="between", target=first, second=second)
    ),
    seq(distance=_distance, kind=_direction << unless(say("of") | _open_word)).combine_dict(Relation),
    seq(kind=_direction, distance=maybe("by") >> _distance << unless(preposition)).combine_dict(Relation),
    (maybe("over|back") >> say("here|there")).map(lambda word: Relation(kind="to", target=Description(pronoun=word))),
    seq(distance=_distance.optional(), kind=preposition, target=unless(next_clause) >> phrase).combine_dict(Relation),
    say("back|back where it was|back where they were|where it was").result(Relation(kind="back")),
)
_relative = maybe("that is|which is|that are|which are") >> maybe("sitting|lying|standing|located")
_except = pause >> say("except|except for|but not|though not|but|apart from|other than|excluding|besides|not")


@dataclass(frozen=True)
class Chain:
    """A noun phrase and the relations that follow it."""

    head: Description
    links: tuple[Relation, ...] = ()

    def descriptions(self) -> list[Description]:
        """The chain as one description: each link describes the noun before it, or all describe the head."""
        if any(link.target is None for link in self.links) or self._destination() is not None:
            return []
        if self.head.pronoun in ("it", "them") and any(link.kind != "from" for link in self.links):
            return []
        nested: tuple[Relation, ...] = ()
        for link in reversed(self.links):
            assert link.target is not None
            nested = (link.but(target=_described(link.target, nested)),)
        return list(dict.fromkeys([_described(self.head, nested), _described(self.head, self.links)]))

    def placements(self) -> list[tuple[Description, Relation]]:
        """Every way to read the chain as a thing and where it is to go."""
        certain = self._destination()
        found = []
        for index, link in enumerate(self.links):
            if certain not in (None, index) or link.kind in ("from", "of", "closest_to", "farthest_from"):
                continue
            after = self.links[index + 1 :]
            source = tuple(later for later in after if later.kind == "from")
            things = Chain(self.head, self.links[:index] + source).descriptions()
            found += [(thing, place) for thing in things for place in places(link, after[: len(after) - len(source)])]
        return found + [each for other in self._top_as_direction() for each in other.placements()]

    def _top_as_direction(self) -> list["Chain"]:
        """Seen from above, the cube "to the top of the bowl" is the one beyond it."""
        for index, (link, owner) in enumerate(pairwise(self.links[:-1])):
            if link.target == Description(noun="top") and link.kind == "to" and owner.kind == "of":
                above = owner.but(kind="above")
                return [Chain(self.head, (*self.links[:index], above, *self.links[index + 2 :]))]
        return []

    def _destination(self) -> int | None:
        """The index of the link that can only be the destination. In "the closest cube to the bowl", none is."""
        skip = 1 if self.head.noun.startswith(("closest", "nearest")) and len(self.links) > 1 else 0
        return next((index for index, link in enumerate(self.links) if link.kind in DIRECTED and index >= skip), None)


def places(first: Relation, later: Sequence[Relation]) -> list[Relation]:
    """Every way to read a run of relations as one place."""
    if first.target is None:
        return [] if later else [first]
    later = [link.but(kind="next_to") if link.kind == "to" else link for link in later]
    return [first.but(target=target) for target in Chain(first.target, tuple(later)).descriptions()]


def _described(head: Description, relations: tuple[Relation, ...]) -> Description:
    return head.but(relations=head.relations + relations)


def _share_head(parsed: list[Chain]) -> list[Chain]:
    """Read "the red and blue cubes" as "the red cubes and the blue cubes"."""
    shared = parsed[-1:]
    for each in reversed(parsed[:-1]):
        *adjectives, head = shared[0].head.noun.split(" ")
        words = {"noun": f"{each.head.noun} {head}", "alternatives": (each.head,) * (each.head.noun == "orange")}
        bare_color = adjectives and each.head.noun in COLORS and not each.links
        shared.insert(0, Chain(each.head.but(**words)) if bare_color else each)
    return shared


def _listed(item: Parser) -> Parser:
    """One or more, joined by commas and "and", stopping where the next clause begins."""
    new_clause = unless(known("nouns")) >> alt(verb, say(f"{NO_SKILL}|{UNSAFE}"), known("routines"), known("robots"))
    return seq(item, (conjunction >> unless(new_clause) >> item).many()).combine(lambda first, more: [first, *more])


def _chain(head: Description, early: list[Chain], links: list[Relation], late: list[Chain]) -> Chain:
    excluding = tuple((each.descriptions() or [each.head])[0] for each in early + late)
    return Chain(head.but(excluding=excluding), tuple(links))


_links = (_relative >> relation).many().map(tuple)
_the_one_there = seq(
    say("the one|the ones").result(Description(noun="one")), (_relative >> relation).times(1).map(tuple)
)
_early_exceptions = _except >> _listed(_the_one_there.combine(Chain) | phrase.map(Chain)).map(_share_head) << pause
_late_exceptions = _except >> _listed(seq(phrase, _links).combine(Chain)).map(_share_head)
chain = seq(phrase, _early_exceptions.optional([]), _links, _late_exceptions.optional([])).combine(_chain)
chains = _listed(chain).map(_share_head)
described = some(chain.map(Chain.descriptions))
place = some(seq(relation, relation.many()).combine(places))
