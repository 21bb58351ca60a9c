"""Decides conditions against the world, and words them for the skill that waits."""

from dataclasses import replace

from llm_planner.formula import evaluate
from llm_planner.grounding.context import Focus
from llm_planner.grounding.places import destination
from llm_planner.grounding.selection import Selector
from llm_planner.request import ONTO, Condition, Description, Relation
from sayso_core.errors import Infeasible
from sayso_core.goals import InState, On
from sayso_core.names import fold, spoken
from sayso_core.world import Thing, World


def holds(selector: Selector, condition: Condition) -> bool:
    """Decide a condition against the world as it is."""
    world, description = selector.world, condition.thing
    if condition.formula:
        return bool(evaluate(condition.formula, world))
    if description.quantity == "any" or not (condition.place or condition.state):
        where = (condition.place,) if condition.place else ()
        found = selector.exactly(description.but(relations=description.relations + where))
        enough = [thing for thing in found if _in_state(world, thing, condition.state)]
        return (len(enough) >= (description.count or 1)) != condition.negated
    things = selector.choose(description)
    there = things
    if condition.place:
        if condition.place.target and not selector.is_arms_table(condition.place.target):
            selector.candidates(condition.place.target)
        there = selector.exactly(Description(noun="", quantity="all", relations=(condition.place,)), among=things)
    return (
        len(there) == len(things) and all(_in_state(world, thing, condition.state) for thing in things)
    ) != condition.negated


def focus_on(selector: Selector, condition: Condition) -> Focus:
    """After "if the cup isn't on the shelf", "it" is the cup and "there" the shelf."""
    focus, target = selector.focus, condition.place and condition.place.target
    named = selector.exactly(target, lenient=True) if target else []
    place = named[0].name if len(named) == 1 else focus.place
    return replace(focus, things=about(selector, condition) or focus.things, place=place)


def about(selector: Selector, condition: Condition) -> tuple[str, ...]:
    """The things that a condition speaks of, which "it" then refers to."""
    description = condition.thing
    if condition.formula:
        return ()
    if condition.place and description.quantity == "any":
        description = description.but(relations=(*description.relations, condition.place))
    names = tuple(thing.name for thing in selector.exactly(description, lenient=True))
    return names[: description.count or 1] if description.quantity == "any" else names


def awaited(selector: Selector, condition: Condition) -> str:
    """A condition as the `wait_until` skill takes it."""
    description, place, negated = condition.thing, condition.place, condition.negated
    if place is None and condition.state is None and description.relations:
        *others, place = description.relations
        description = description.but(relations=tuple(others), quantity="any")
    either = description.quantity == "any"
    if condition.state == "empty":
        place, either, negated = Relation(kind="on", target=description), True, not negated
        description = Description(quantity="any")
    things = selector.candidates(description) if either else selector.choose(description)
    goals: list[On | InState] = []
    if place and place.target and place.kind in ONTO:
        target = destination(selector, place.target).name
        goals = [On(thing.name, target) for thing in things if thing.name != target]
    elif condition.state and not place:
        goals = [InState(thing.name, condition.state) for thing in things]
    if not goals:
        raise Infeasible("I can only wait until a thing is on or in another, or is on, off, open or closed")
    clauses = [
        f"{goal.object} is {'not ' * negated}{f'on {goal.target}' if isinstance(goal, On) else goal.state}"
        for goal in goals
    ]
    return (" or " if either != negated else " and ").join(clauses)


def _in_state(world: World, thing: Thing, state: str | None) -> bool:
    if state == "empty":
        return not world.resting_on(thing.name)
    if state and not thing.state:
        raise Infeasible(f"I can't tell whether {spoken(thing.name)} is {state}")
    return state is None or fold(thing.state) == state
