"""Requests and goals in English, for read-backs, questions and reports."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby

from llm_planner.grounding.lexicon import plural
from llm_planner.request import Arrange, Call, Condition, Description, Go, Handle, If, Put, Relation, Repeat, Step, Wait
from sayso_core.goals import AtPoint, Goal, Held, InLine, InState, Near, On, Pressed, RobotAt, subjects
from sayso_core.names import listed, spoken
from sayso_core.world import FLOOR, Thing, World

MAX_NAMED = 6
_VERBS = {"fetch": "bring you", "take": "pick up", "mention": "note", "discard": "throw away", "line": "line up"}
_LAYOUTS = {"match": " by matching colour", "mismatch": " by differing colour", "spread": ", each in a different one"}


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "!")) else ".")


def description_words(description: Description) -> str:
    if description.pronoun not in (None, "other"):
        return "you" if description.pronoun == "me" else str(description.pronoun)
    noun = description.noun.replace("_", " ") or ("things" if description.quantity == "all" else "thing")
    determiner = {"the": "the", "any": "any", "all": "all the"}[description.quantity]
    words = [str(description.count or determiner), *["other"] * bool(description.pronoun), noun]
    words += map(relation_words, description.relations)
    words += (f"or {description_words(other)}" for other in description.alternatives)
    if description.excluding:
        words.append(f"except {listed(map(description_words, description.excluding))}")
    return " ".join(words)


def relation_words(relation: Relation) -> str:
    distance = relation.distance
    amount = "" if distance is None else f"a {distance} " if isinstance(distance, str) else f"{distance * 100:g} cm "
    targets = listed(description_words(each) for each in (relation.target, relation.second) if each)
    preposition = "to" if relation.kind == "into" else relation.kind.replace("_", " ")
    return "back" if relation.kind == "back" else f"{amount}{preposition} {targets or 'where it is'}"


def condition_words(condition: Condition) -> str:
    if condition.formula:
        return condition.formula
    predicate = relation_words(condition.place) if condition.place else condition.state or "there"
    return f"{description_words(condition.thing)} is {'not ' * condition.negated}{predicate}"


def step_words(step: Step) -> str:
    """A step that isn't grounded yet, as an order."""
    if isinstance(step, If):
        otherwise = f", otherwise {_block_words(step.otherwise)}" if step.otherwise else ""
        return f"check whether {condition_words(step.condition)}, and if so {_block_words(step.then)}{otherwise}"
    if isinstance(step, Repeat):
        how = f"until {condition_words(step.until)}" if step.until else f"{step.times} times"
        return f"repeat {how}: {_block_words(step.steps)}"
    if isinstance(step, Wait):
        return f"wait until {condition_words(step.until)}"
    if isinstance(step, Call):
        words = call_words(step.action, step.params | step.formulas)
    elif isinstance(step, Go):
        words = f"go {relation_words(step.place)}"
    elif isinstance(step, Put | Handle | Arrange):
        place = None if isinstance(step, Handle) else step.place
        placing = "move" if place and (place.kind == "to" or not place.target) else "put"
        verb = placing if step.do in ("put", *_LAYOUTS) else _VERBS.get(step.do, step.do.replace("_", " "))
        where = f" {relation_words(place)}" if place else " down" * (step.do == "put")
        words = f"{verb} {listed(map(description_words, step.things))}{where}{_LAYOUTS.get(step.do, '')}"
    else:
        return f"run {step.name}"
    return words + agent_words(step.robot, step.arm)


def steps_words(steps: Sequence[Step]) -> str:
    return ", then ".join(map(step_words, steps))


def _block_words(steps: Sequence[Step]) -> str:
    """The steps of a branch or a loop, counted so that a listener can tell where it ends."""
    words = " and then ".join(map(step_words, steps))
    return f"do {len(steps)} things, {words}" if len(steps) > 1 else words or "do nothing"


def call_words(action: str, params: object) -> str:
    values = params.values() if isinstance(params, dict) else ()
    shown = ", ".join(value if isinstance(value, str) else json.dumps(value) for value in values)
    return (f"{action} ({shown})" if shown else action).replace("_", " ")


def agent_words(robot: str | None, arm: str | None) -> str:
    return f" with the {arm} arm" if arm else f" with {spoken(robot)}" if robot else ""


def called(thing: Thing, others: Sequence[Thing], *, located: bool = True) -> str:
    """A thing by what tells it from the others: its name, and if need be its colour or where it is."""
    for describe in (_kind, _coloured, _located)[: 2 + located]:
        words = describe(thing)
        if all(describe(other) != words for other in others if other.name != thing.name):
            return words
    return spoken(thing.name)


def names_words(world: World, names: Sequence[str], *, located: bool = True) -> str:
    """Look-alikes are counted. One of several is told apart by where it is, if `located`, or else by its name."""
    things, groups = list(world.objects.values()), defaultdict(list)
    for name in names:
        groups[_coloured(world.objects[name]) if name in world.objects else name].append(name)
    words = []
    for name, *alike in list(groups.values())[: MAX_NAMED + (len(groups) == MAX_NAMED + 1)]:
        thing = world.objects.get(name)
        if thing and alike:
            label = (_kind if _is_only_colour(thing, things) else _coloured)(thing)
            words.append(f"{len(alike) + 1} {plural(label.removeprefix('the '))}")
        else:
            words.append(called(thing, things, located=located) if thing else spoken(name))
    untold = sum(map(len, list(groups.values())[len(words) :]))
    if all(robot.kind == "yam_pair" for robot in world.robots.values()):  # Arms stand on the ground of their world.
        words = ["the table" if word == spoken(FLOOR) else word for word in words]
    return listed(words + [f"{untold} more"] * bool(untold))


def goals_words(world: World, goals: Sequence[Goal], *, as_order: bool) -> str:
    """ "put A and B on the plate", or "A and B are on the plate"."""
    phrases = []
    place_words = cache(lambda name: names_words(world, [name]))
    for (verb, state), group in groupby(goals, key=partial(_predicate, world, place_words)):
        names = list(dict.fromkeys(name for goal in group for name in subjects(goal)))
        things = names_words(world, names, located=as_order)
        if as_order:
            phrases.append(verb.replace("{}", things, 1))
        else:
            phrases.append(
                state.replace("{}", f"{things} {'are' if len(names) > 1 else 'is'}", 1).replace("{0}", things, 1)
            )
    return listed(phrases)


def _predicate(world: World, place_words: Callable[[str], str], goal: Goal) -> tuple[str, str]:
    """The order and the report, with {} for the objects."""
    if isinstance(goal, Held):
        return "pick up {}", "I am holding {0}"
    if isinstance(goal, Pressed):
        return "press {}", "I pressed {0}"
    if isinstance(goal, RobotAt):
        place = place_words(goal.target) if isinstance(goal.target, str) else _point(goal.target)
        return f"{'climb onto' if goal.on_top else 'go to'} {place}", goal.describe(world)
    if isinstance(goal, InState):
        verb = {"on": "turn on {}", "off": "turn off {}", "open": "get {} opened"}
        return verb.get(goal.state, f"make {{}} {goal.state}"), f"{{}} {goal.state}"
    if isinstance(goal, InLine):
        where = "in a line" if goal.orientation == "any" else f"in a {goal.orientation} line"
    elif isinstance(goal, AtPoint):
        where = f"at {_point(goal.point)}"
    else:
        where = goal.describe(world).removeprefix(f"{spoken(goal.object)} is ")
        other = goal.target if isinstance(goal, On) else goal.anchor if isinstance(goal, Near) else ""
        where = where.replace(spoken(other), place_words(other)) if other else where
    order = f"bring {{}} to {where.removeprefix('with ')}" if where.startswith("with ") else f"put {{}} {where}"
    return order, f"{{}} {where}"


def _point(point: Sequence[float]) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"


def _kind(thing: Thing) -> str:
    return _unnumbered(thing.name)


@lru_cache(maxsize=4096)
def _unnumbered(name: str) -> str:
    return spoken(re.sub(r"(?<=\D)[_ ]?\d+$", "", name))


def _coloured(thing: Thing) -> str:
    return _kind(thing) if thing.color in thing.name else _kind(thing).replace("the ", f"the {thing.color} ", 1)


def _is_only_colour(thing: Thing, others: Sequence[Thing]) -> bool:
    return all(other.color == thing.color for other in others if _kind(other) == _kind(thing))


def _located(thing: Thing) -> str:
    return f"{_kind(thing)} {'in' if thing.fixed else 'from'} {spoken(thing.at)}"
