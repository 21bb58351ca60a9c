"""Single commands. Each parser gives a list of readings, and each reading is a tuple of steps."""

from collections.abc import Iterable, Sequence
from itertools import islice, product
from typing import Any, TypeVar

from parsy import Parser, alt, eof, fail, peek, seq, success

from llm_planner.phrasebook.nouns import (
    DIRECTED,
    Chain,
    by_color,
    chain,
    chains,
    on_one_another,
    pause,
    phrase,
    places,
    relation,
)
from llm_planner.phrasebook.verbs import VERBS
from llm_planner.phrasebook.words import any_word, decimal, known, maybe, say, table, unless
from llm_planner.request import Arrange, Call, Description, Go, Handle, Put, Relation, Routine, Step

MAX_READINGS = 24
Readings = list[tuple[Step, ...]]
Item = TypeVar("Item")

TO_ME = Relation(kind="to", target=Description(pronoun="me"))


def combinations(choices: Iterable[Sequence[Item]]) -> list[tuple[Item, ...]]:
    """The first ways to take one from each."""
    return list(islice(product(*choices), MAX_READINGS))


def some(parser: Parser) -> Parser:
    """Fails where the words parse but have no reading."""
    return parser.bind(lambda readings: success(readings) if readings else fail("a reading"))


def changed(steps: Iterable[Step], **fields: object) -> tuple[Step, ...]:
    """The steps with those of the fields that they have."""
    return tuple(
        step.model_copy(update={key: value for key, value in fields.items() if hasattr(step, key)}) for step in steps
    )


def _verbs(*meanings: str) -> Parser:
    return say("|".join(VERBS[meaning] for meaning in meanings))


def _things(parsed: Sequence[Chain]) -> list[tuple[Description, ...]]:
    return combinations(each.descriptions() for each in parsed)


def _placed(parsed: Sequence[Chain]) -> Readings:
    """ "A and B on C, and D in E": things with no destination of their own share the next one."""
    directed = any(link.kind in DIRECTED for link in parsed[-1].links)
    moves: list[list[Put]] = []
    waiting: list[Chain] = []
    for each in parsed:
        only_located = directed and all(link.kind not in DIRECTED for link in each.links)
        if only_located or not each.placements():
            waiting.append(each)
            continue
        shared = product(_things(waiting), each.placements())
        moves.append([_put((*others, thing), place) for others, (thing, place) in shared])
        waiting = []
    return [] if waiting else [(first, *changed(more, together=True)) for first, *more in combinations(moves)]


def _put(things: tuple[Description, ...], place: Relation) -> Any:
    """Some destinations are layouts: "in a line", "in different corners"."""
    words = place.target.noun.split() if place.target else []
    if place.target and words[-1:] in (["line"], ["row"]) and not place.target.relations:
        if words[:-1] in ([], ["straight"], ["horizontal"], ["vertical"], ["diagonal"]):
            return Arrange.model_validate({"do": "line", "things": things, "direction": _direction(words)})
    for word, do in _LAYOUT_ADJECTIVES.items():
        if place.target and word in words[:-1]:
            noun = " ".join(each for each in words if each not in (word, "their", "its", "own", "colored", "color"))
            each_place = Relation(kind="to", target=place.target.model_copy(update={"noun": noun, "quantity": "all"}))
            return Arrange.model_validate({"do": do, "things": things, "place": each_place})
    return Put(things=things, place=place)


def _direction(words: Sequence[str]) -> str:
    return next((word for word in words if word in ("horizontal", "vertical", "diagonal")), "any")


def _handle(do: Any, parsed: Sequence[Chain]) -> Readings:
    return [(Handle(do=do, things=things),) for things in _things(parsed)]


def _relaid(readings: Readings, do: Any) -> Readings:
    """The same things and places as a Put has, in a layout."""
    return [
        tuple(Arrange(do=do, things=step.things, place=step.place) if isinstance(step, Put) else step for step in steps)
        for steps in readings
    ]


def _stacked(parsed: Sequence[Chain]) -> Readings:
    return _relaid(_placed(parsed), "stack") + [(Arrange(do="stack", things=things),) for things in _things(parsed)]


def _given(place: Relation, parsed: Sequence[Chain]) -> Readings:
    return [(Put(things=things, place=place),) for things in _things(parsed)]


def _taken(do: str, parsed: Sequence[Chain]) -> Readings:
    """ "Take the cup on the shelf" says where it is, and "take the cup to the shelf" where it goes."""
    return _handle(do, parsed) or _placed(parsed)


def _pushed(parsed: Sequence[Chain]) -> Readings:
    return [changed(steps, push=True) for steps in _placed(parsed)] + _handle("press", parsed)


def _cleared(surface: Description, place: Relation | None) -> Readings:
    everything = Description(quantity="all", relations=(Relation(kind="from", target=surface),))
    return _one(Put(things=(everything,), place=place) if place else Handle(do="remove", things=(everything,)))


def _one(step: Step) -> Readings:
    return [(step,)]


_LAYOUT_ADJECTIVES = {"matching": "match", "mismatched": "mismatch", "different": "spread", "separate": "spread"}
_to_person = phrase.map(lambda person: Relation(kind="to", target=person))
_state = table({"turn_on": "on", "turn_off": "off|out"})
_point = seq(decimal << pause, decimal, (pause >> decimal).optional()).map(
    lambda xyz: [n for n in xyz if n is not None]
)
_place = seq(relation, relation.many()).combine(places)
_entered = seq(phrase.map(lambda target: Relation(kind="to", target=target)), relation.many()).combine(places)
_SKILLS = {
    "go_home": "go home|return home|go to the home position|park|park the arms|park your arms",
    "open_gripper": "open the gripper|open your gripper|open your hand|open gripper|let go|release|release it",
    "close_gripper": "close the gripper|close your gripper|close your hand|close gripper",
    "stand_up": "stand up|rear up|stand on your hind legs",
    "sit_down": "sit down|sit",
}

_layouts = alt(
    seq(_verbs("put", "stack") >> chains, by_color).combine(lambda parsed, do: _relaid(_placed(parsed), do)),
    (_verbs("put", "stack") >> chains << on_one_another).map(_stacked),
    (_verbs("stack") >> chains).map(_stacked),
    (say("make|build") >> say("a stack|a tower|a pile") >> say("of|with|from|out of") >> chains).map(_stacked),
    (_verbs("line") >> chains << maybe("up")).map(
        lambda parsed: _placed(parsed) or [(Arrange(do="line", things=things),) for things in _things(parsed)]
    ),
    seq((_verbs("swap", "switch") << maybe("the places of|the positions of")) >> chains, (say("with|for") >> chains).optional([]))
    .combine(lambda first, second: _handle("swap", first + second)),
)  # fmt: skip
_moves = alt(
    some(seq(_verbs("fetch", "take", "find") >> say("me|us").result(TO_ME), chains).combine(_given)),
    some(seq(say("give|hand|bring|pass") >> _to_person, unless(relation) >> chains).combine(_given)),
    some((_verbs("remove") >> chains).map(lambda parsed: _taken("remove", parsed))),
    some(
        (say("take") >> peek(phrase >> say("off|out|away")) >> chains << maybe("off|out|away")).map(
            lambda parsed: _taken("remove", parsed)
        )
    ),
    some((_verbs("take") >> chains << maybe("up")).map(lambda parsed: _taken("take", parsed))),
    some((say("bring") >> chains).map(lambda parsed: _handle("fetch", parsed) + _placed(parsed))) << maybe("over"),
    some((_verbs("fetch") >> chains).map(lambda parsed: _taken("fetch", parsed))),
    some((_verbs("deliver") >> chains).map(lambda parsed: _taken("deliver", parsed))),
    some((_verbs("discard") >> chains).map(lambda parsed: _taken("discard", parsed))),
    some((_verbs("throw") >> chains << say("away|out")).map(lambda parsed: _handle("discard", parsed))),
    some((_verbs("put") >> chains).map(_placed)),
    some((_verbs("push") >> chains).map(_pushed)),
    some((say("put back|return") >> chains).map(lambda parsed: _given(Relation(kind="back"), parsed))),
    some((alt(say("put down|set down|drop") >> chains, _verbs("put") >> chains << say("down"))).map(_things)).map(
        lambda readings: [(Put(things=things),) for things in readings]
    ),
    seq(_verbs("clear") >> phrase, relation.optional()).combine(_cleared),
)
_switching = alt(
    seq(_verbs("switch") >> _state, chains).combine(_handle),
    seq(_verbs("switch") >> phrase, _state << unless(phrase)).combine(lambda thing, do: _handle(do, [Chain(thing)])),
    seq(_verbs("switch") >> chains, _state).combine(lambda parsed, do: _handle(do, parsed)),
    (_verbs("press") >> chains).map(lambda parsed: _handle("press", parsed)),
    (say("open") >> chains).map(lambda parsed: _handle("open", parsed)),
)
_travel = alt(_verbs("go"), say("move|get|return|get back|take the lift|take the elevator")) >> alt(
    maybe("up|down") >> unless(_point) >> _place, maybe("up|down") >> _entered, _place
)
_climbing = say("climb") | any_word >> maybe("up") >> say("onto|on to")
_to_point = (_verbs("go") | say("move")) >> maybe("the arm|the gripper") >> say("to") >> _point

command = alt(
    known("routines").map(lambda name: _one(Routine(name=name))),
    (say("run|do|start") >> maybe("the|my") >> maybe("routine") >> known("routines") << maybe("routine")).map(
        lambda name: _one(Routine(name=name))
    ),
    say("do it again|do that again|again|repeat that|repeat it|repeat|do that|do it").result(_one(Routine(name=""))),
    table(_SKILLS).map(lambda action: _one(Call(action=action))) << unless(phrase | relation),
    _to_point.map(
        lambda at: _one(
            Call(action="move_to_point", params={"target": at})
            if len(at) == 3
            else Call(action="navigate_to", params={"target": [*at, 0.0]})
        )
    ),
    some(_layouts),
    _moves,
    some(_switching),
    some((_verbs("find") >> chains).map(lambda parsed: _handle("find", parsed))),
    (say("get down|climb down|come down") << unless(phrase | relation)).result(
        _one(Go(place=Relation(kind="to", target=Description(noun="floor"))))
    ),
    seq(peek(_climbing.optional()), some(_travel)).combine(lambda up, found: [(Go(place=place, climb=bool(up)),) for place in found]),
    some((say("there is|there are|i left|i have left") >> chains).map(lambda parsed: _handle("mention", parsed))),
    some(seq(say("i want|i need|i would like|can i have|could i have|may i have|can i get").result(TO_ME), chains).combine(
        lambda place, parsed: _given(place, parsed) + _placed(parsed)
    )) << peek((pause >> say("now|thanks|thank you|robot")).many() >> eof),  # An order that follows a wish says what it means.
)  # fmt: skip
described = some(chain.map(Chain.descriptions))
