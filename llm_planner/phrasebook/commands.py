"""Single commands. Each parser gives a list of readings, and each reading is a tuple of steps."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from parsy import alt, eof, peek, seq

from llm_planner.phrasebook.chains import DIRECTED, Chain, combinations, descriptions, places
from llm_planner.phrasebook.nouns import by_color, chains, next_clause, on_one_another, phrase, place, relation
from llm_planner.phrasebook.parsers import any_word, known, maybe, pause, say, some, table, unless
from llm_planner.phrasebook.verbs import SKILLS, VERBS
from llm_planner.request import Arrange, Call, Description, Go, Handle, Put, Relation, Routine, Step

Readings = list[tuple[Step, ...]]

_MEANINGS = {words: meaning for meaning, phrases in VERBS.items() for words in phrases.split("|")}
_LAYOUTS = {"matching": "match", "mismatched": "mismatch", "different": "spread", "separate": "spread"}
_LINES = {"": "any", "straight": "any", "horizontal": "horizontal", "vertical": "vertical", "diagonal": "diagonal"}


def changed(steps: Iterable[Step], **fields: object) -> tuple[Step, ...]:
    """The steps with those of the fields that they have."""
    return tuple(step.but(**{key: value for key, value in fields.items() if hasattr(step, key)}) for step in steps)


def _each(parsed: Sequence[Chain], kind: Any, **fields: object) -> Readings:
    return [(kind(things=things, **fields),) for things in descriptions(parsed)]


def _placed(parsed: Sequence[Chain], layout: Any = None) -> Readings:
    """In "A and B on C, and D in E", things with no destination of their own share the next one."""
    directed = any(link.kind in DIRECTED for link in parsed[-1].links)
    moves, waiting = [], list[Chain]()
    for each in parsed:
        if (directed and all(link.kind not in DIRECTED for link in each.links)) or not each.placements():
            waiting.append(each)
            continue
        shared = product(descriptions(waiting), each.placements())
        moves.append([_put((*others, thing), where, layout) for others, (thing, where) in shared])
        waiting = []
    return [] if waiting else [(first, *changed(more, together=True)) for first, *more in combinations(moves)]


def _put(things: tuple[Description, ...], where: Relation, layout: Any) -> Step:
    """Some destinations are layouts: "in a line", "in different corners"."""
    target = where.target or Description()
    *adjectives, head = target.noun.split(" ")
    if head in ("line", "row") and (direction := _LINES.get(" ".join(adjectives))) and not target.relations:
        return Arrange(do="line", things=things).but(direction=direction)
    for word in _LAYOUTS.keys() & adjectives:
        kept = [each for each in adjectives if each not in (word, "their", "its", "own", "colored")]
        layout, where = _LAYOUTS[word], where.but(target=target.but(noun=" ".join([*kept, head])))
    return Arrange(do=layout, things=things, place=where) if layout else Put(things=things, place=where)


def _transitive(words: str, out_of: object, parsed: list[Chain], ending: str | None) -> Readings:
    """A verb and its objects. "Take the cup on the shelf" says where it is, and "... to the shelf" where it goes."""
    layout = ending if ending in ("stack", "match", "mismatch") else None
    do = _MEANINGS.get(f"{words} {ending}" if ending and not layout else words)
    placed = _placed(parsed, layout or (do if do == "stack" or words.startswith("line") else None))
    match do:
        case "stack" | "put" if "stack" in (do, layout):
            return placed + _each(parsed, Arrange, do="stack")
        case "put":
            return placed
        case _ if layout:
            return []
        case "lower" | "return":
            return placed or _each(parsed, Put, place=Relation(kind="back") if do == "return" else None)
        case "throw":  # Only into something, and then it is put there.
            return placed if any(link.kind in ("in", "into") for link in parsed[-1].links) else []
        case "push":
            return [changed(steps, push=True) for steps in placed] + _each(parsed, Handle, do="press")
        case "line":
            return placed or _each(parsed, Arrange, do="line")
        case "clear":
            surfaces = tuple(Relation(kind="from", target=each.head) for each in parsed[:1])
            contents = [Chain(Description(quantity="all", relations=surfaces), parsed[0].links), *parsed[1:]]
            return (_placed(contents) or _each(contents, Handle, do="remove")) if len(parsed) == 1 else []
        case "take" if words == "hold" and any(link.kind == "above" for each in parsed for link in each.links):
            return []  # There is no goal of holding a thing in a place.
        case "take" if words != "take" and not out_of:  # Only "take" goes with a destination.
            return _each([each.top_as_direction() for each in parsed], Handle, do="take") or placed
        case "take" | "fetch" | "remove" | "deliver" | "discard":
            handled = _each(parsed, Handle, do="remove" if out_of and do == "take" else do)
            return handled + placed if words == "bring" else handled or placed
        case "find" | "press" | "turn_on" | "turn_off" | "open" | "swap":
            return _each(parsed, Handle, do=do)
    return []


def _given(person: Description, parsed: list[Chain]) -> Readings:
    return _each(parsed, Put, place=Relation(kind="to", target=person))


def saying(words: str) -> Call:
    return Call(action="say_phrase", params={"phrase": words})


_receiver = alt(
    say(f"{VERBS['fetch']}|grab|find") >> say("me|us").result(Description(pronoun="me")),
    say("give|hand|bring|pass") >> peek(say("the|my") | known("nouns")) >> phrase << unless(relation),
)
_by_lift = say("take the lift|take the elevator")
_verb = unless(_by_lift) >> say("|".join(_MEANINGS)) << unless(relation)
_ending = alt(by_color, on_one_another.result("stack"), say("up|down|away|out|off|on|over"))
_out_of = peek((phrase >> say("off|out")).optional())
_moving = say("move|get|return|get back") << peek(say("up|down") | place)  # "Move the apple" is no journey.
_travel = say(VERBS["go"]) | _by_lift | _moving
_climbing = peek((say("climb") | any_word >> (say("onto|on to|up onto|up on to") | say("up") >> phrase)).optional())
_entered = seq(phrase.map(lambda target: Relation(kind="to", target=target)), relation.many()).combine(places)
_downwards = say("down").result([Relation(kind="to", target=Description(noun="floor"))])
_wish = say("i want|i need|i would like|can i have|could i have|may i have|can i get")

_off_or_along = some(_entered).map(lambda found: [found[0].but(kind="from"), *found])
_stops = alt(maybe("up|down") >> place, say("down") >> _off_or_along, maybe("up") >> some(_entered), _downwards)
_further = (pause >> say("and then|then") >> peek(say("to")) >> place).many()
_routine = known("routines").map(lambda name: Routine(name=name))
_end_of_speech = say(",|and then|then|otherwise|after you|before you") | say("and") >> next_clause | eof
_whole_phrases = alt(
    (maybe("run|do|start") >> maybe("the|my") >> _routine << maybe("routine")) | _routine,
    say("do it again|do that again|again|repeat that|repeat it|repeat|do that|do it").result(Routine(name="")),
    say("say") >> any_word.until(_end_of_speech, min=1).map(" ".join).map(saying),
    seq(say("open|close") << maybe("the|your"), say("left|right") << say("gripper|hand")).combine(
        lambda do, arm: Call(action=f"{do}_gripper", arm=arm)
    ),
    say("call the lift|call the elevator").result(Handle(do="open", things=(Description(noun="lift"),))),
    table(SKILLS).map(lambda action: Call(action=action)) << unless(phrase | relation),
)  # fmt: skip
command = alt(
    _whole_phrases.map(lambda step: [(step,)]),
    some(seq(_receiver, chains).combine(_given)),
    seq(say(VERBS["swap"]) >> chains, say("with|for") >> chains).combine(lambda a, b: _each(a + b, Handle, do="swap")),
    some(seq(_verb, _out_of, chains, _ending.optional()).combine(_transitive)),
    seq(_climbing, _travel >> _stops, _further).combine(
        lambda up, first, more: combinations([Go(place=each, climb=bool(up)) for each in leg] for leg in [first, *more])
    ),
    some((say("there is|there are") >> chains).map(lambda parsed: _each(parsed, Handle, do="mention"))),
    # A wish is a command only where no order follows to say what it means.
    some((_wish >> chains).map(lambda parsed: _given(Description(pronoun="me"), parsed) + _placed(parsed)))
    << peek((pause >> say("now|thanks|thank you|robot")).many() >> eof),
)
