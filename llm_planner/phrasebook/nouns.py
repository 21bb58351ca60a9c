"""Noun phrases and places."""

from collections.abc import Sequence

from parsy import Parser, alt, peek, seq, test_item

from llm_planner.phrasebook.chains import Chain, places
from llm_planner.phrasebook.parsers import decimal, known, maybe, pause, say, some, table, unless, whole
from llm_planner.phrasebook.verbs import HANDLING, UNABLE, VERBS, WITHOUT
from llm_planner.phrasebook.words import COLORS, FUNCTION_WORDS
from llm_planner.request import Description, Relation, RelationKind

_PRONOUNS = {"it": "it|this|that|this one|that one", "them": "them|these|those|both|them both|them all|all of them"}

by_color = alt(
    say("by color").result("match"),
    say("of|with|that has") >> maybe("the|a") >> table({
        "match": "same|matching|its|their|its own|their own", "mismatch": "different|another|mismatched|mismatching",
    }) << say("color|colors"),
    say("that match|that matches") >> maybe("its color|their color|their colors|it|them").result("match"),
)  # fmt: skip
on_one_another = say("on top of each other|on each other|on top of one another|in a stack|into a stack|into a tower")
_conjunction = say(", and|and|,|as well as|along with")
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
_link_start = say("closest to|nearest to|nearest the|close to|farthest from|furthest from|left of|right of")
_measure = (decimal | whole) >> say("times|cm|mm|m|centimeters|centimetres|meters|metres|seconds|minutes|hours")
_stem = alt(known("nouns"), _open_word, say("first"))
_aside = say("right now|right away|nor|because|ever|anymore")
_past_noun = by_color | _link_start | _measure | _aside | say("back") << unless(_content)
_more = unless(_past_noun) >> alt(known("nouns"), _content, seq(say("of"), _content).map(" ".join))
noun = seq(_stem, _more.many()).combine(lambda stem, more: " ".join([stem, *more]))

_definite = say("the|this|that|these|those|my|your|our")
_count = unless(_measure | say("0|zero")) >> whole
_partitive = (say("of") >> _definite).optional()
_all = say("all|each|every|every single") >> maybe("of") >> _definite.optional()
_determiner = alt(
    seq(quantity=_all.result("all"), count=_count.optional(), pronoun=maybe("other")).combine_dict(Description),
    (say("both") >> maybe("of") >> _definite.optional()).result(Description(quantity="all", count=2)),
    say("the other|the remaining|the rest of the").result(Description(pronoun="other")),
    (say("another|one more") >> _partitive).result(Description(quantity="any", pronoun="other")),
    (say("a couple of|a pair of the") >> _definite.optional()).result(Description(quantity="any", count=2)),
    (_definite >> unless(say("one")) >> _count).map(lambda count: Description(quantity="all", count=count)),
    (maybe("any") >> _count << _partitive).map(lambda count: Description(quantity="any", count=count)),
    (say("a|an|any|some|either") >> _partitive).result(Description(quantity="any")),
    _definite.result(Description()),
)
_the_rest = say("the rest|the others|all the others") << unless(say("of the")) | say("everything else")
_simple = alt(
    _the_rest.result(Description(pronoun="other", quantity="all")),
    seq(_determiner, noun).combine(lambda determined, words: determined.but(noun=words)),
    say("the other").result(Description(pronoun="other")),
    table({"all": "everything", "any": "something|anything"}).map(lambda quantity: Description(quantity=quantity)),
    table({**_PRONOUNS, "me": "me|us", "here": "here", "there": "there"}).map(lambda word: Description(pronoun=word)),
    alt(unless(whole | next_clause) >> noun, known("nouns")).map(lambda words: Description(noun=words)),
)


def _corrected(first: Description, later: Sequence[Description]) -> Description:
    """The last of "the red cube, no, the blue one", with the kind carried over to "one"."""
    *adjectives, head = (later[-1].noun if later else "").split(" ")
    if head in ("one", "ones") and first.noun:
        return later[-1].but(noun=" ".join([*adjectives, first.noun.split()[-1]]))
    return later[-1] if later else first


_or = say("or|, or") << unless(say("rather") | say(f"{HANDLING}|{WITHOUT}") >> _simple)
_either = seq(_simple, (_or >> _simple).many()).combine(lambda first, others: first.but(alternatives=tuple(others)))
phrase = seq(_either, (correction >> unless(next_clause) >> _either).many()).combine(_corrected)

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
heading = peek(say("on|in|to|into|onto")) >> preposition
_target = unless(next_clause) >> phrase


def _redirected(first: Relation, later: list[tuple[RelationKind, Description]]) -> Relation:
    """The last of "next to the plate, no, in the bowl"."""
    for kind, target in later:
        first = first.redirected(kind, _corrected(first.target or target, [target]))
    return first


_to_a_target = alt(
    seq(kind=maybe("in") >> say("between"), target=phrase, second=say("and") >> phrase),
    seq(distance=_distance.optional(), kind=preposition, target=_target),
).combine_dict(Relation)
relation = unless(by_color | on_one_another) >> alt(
    seq(distance=_distance, kind=_direction << unless(say("of") | _open_word)).combine_dict(Relation),
    seq(kind=_direction, distance=maybe("by") >> _distance << unless(preposition)).combine_dict(Relation),
    (maybe("over|back") >> say("here|there")).map(lambda word: Relation(kind="to", target=Description(pronoun=word))),
    seq(_to_a_target, (correction >> seq(heading, _target)).many()).combine(_redirected),
    say("back|back where it was|back where they were|where it was").result(Relation(kind="back")),
)
_relative = maybe("that is|which is|that are|which are") >> maybe("sitting|lying|standing|located")
_but = say("except|except for|but not|though not|but|apart from|other than|excluding|besides|not")
_except = pause >> unless(say("but first")) >> _but


def _share_head(first: Chain, more: list[Chain]) -> list[Chain]:
    """Read "the red and blue cubes" as "the red cubes and the blue cubes"."""
    *earlier, last = first, *more
    shared = [last]
    for each in reversed(earlier):
        *adjectives, head = shared[0].head.noun.split(" ")
        words = {"noun": f"{each.head.noun} {head}", "alternatives": (each.head,) * (each.head.noun == "orange")}
        bare_color = adjectives and each.head.noun in COLORS and not each.links
        shared.insert(0, Chain(each.head.but(**words)) if bare_color else each)
    return shared


def _listed(item: Parser) -> Parser:
    """One chain or more, joined by commas and "and", stopping where the next clause begins."""
    new_clause = unless(known("nouns")) >> alt(verb, say(UNABLE), known("routines"), known("robots"))
    return seq(item, (_conjunction >> unless(new_clause) >> item).many()).combine(_share_head)


def _chain(head: Description, early: list[Chain], links: list[Relation], late: list[Chain]) -> Chain:
    excluding = tuple((each.descriptions() or [each.head])[0] for each in early + late)
    return Chain(head.but(excluding=excluding), tuple(links))


_link = _relative >> relation
_links = _link.many().map(tuple)
_the_one_there = seq(say("the one|the ones").result(Description(noun="one")), _link.times(1).map(tuple))
_early_exceptions = _except >> _listed(_the_one_there.combine(Chain) | phrase.map(Chain)) << pause
_late_exceptions = _except >> _listed(seq(phrase, _links).combine(Chain))
chain = seq(phrase, _early_exceptions.optional([]), _links, _late_exceptions.optional([])).combine(_chain)
chains = _listed(chain)
described = some(chain.map(Chain.descriptions))
likeliest = described.map(lambda found: found[0])
place = some(seq(relation, relation.many()).combine(places))
