"""Skills that every robot has."""

import re
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from sayso_core.errors import Infeasible
from sayso_core.goals import InState, On
from sayso_core.layout import Floors
from sayso_core.machinery import OPPOSITES, expected_soon, why_not
from sayso_core.names import fold, listed, spoken
from sayso_core.placing import Surfaces
from sayso_core.primitives.base import Speak, Wait
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import FLOOR, World

_CLAUSE = re.compile(
    r"(?:the )?(?P<name>.+?) is (?P<not>not )?(?:(?:on|in|with) (?:the )?(?P<target>.+)|(?P<state>.+))", re.IGNORECASE
)


@skill()
def say_phrase(context: Context, phrase: Annotated[str, Field(min_length=1, max_length=1000)]) -> Resolution:
    """Say a phrase aloud."""
    return Resolution([Speak(phrase)], context.world, needs_objects=False)


@skill()
def find_object(context: Context, object_name: str) -> Resolution:
    """Confirm by a fresh look that an object is there."""
    name = context.world.thing(object_name).name
    return Resolution(
        [Wait(0.0)], context.world, lambda seen: None if name in seen.objects else f"I can't see {spoken(name)}"
    )


@skill()
def wait_until(
    context: Context,
    condition: Annotated[str, Field(max_length=2000)],
    timeout: Annotated[float, Field(gt=0, le=3600)] = 60.0,
) -> Resolution:
    """Wait at most `timeout` seconds until "<object> is [not] <state>" or "<object> is [not] on <object>".

    Such clauses may be joined, either all by "and" or all by "or".
    """
    joiner, clauses = _read_condition(context.world, condition)
    needed = all if joiner == "and" else any

    def confirm(seen: World) -> str | None:
        if needed(clause.holds(seen) for clause in clauses):
            return None
        unmet = [clause for clause in clauses if not clause.holds(seen)]
        if cause := why_not(seen, unmet[0].goal.object):
            return f"{cause} in {timeout:g} s"
        return f"I waited {timeout:g} s in vain until {listed((clause.describe(seen) for clause in unmet), joiner)}"

    after = context.world
    for clause in clauses:
        if confirm(after) and not clause.holds(after):
            after = _made_false(after, clause.goal) if clause.negated else _made_true(after, clause.goal)
    return Resolution([Wait(0.0)], after, confirm, patience=timeout)


@dataclass(frozen=True)
class _Clause:
    goal: On | InState
    negated: bool

    def holds(self, world: World) -> bool:
        return self.goal.holds(world) != self.negated

    def describe(self, world: World) -> str:
        return self.goal.describe(world).replace(" is ", " is not " if self.negated else " is ", 1)


def _read_condition(world: World, condition: str) -> tuple[str, list[_Clause]]:
    """A joining word counts only between two whole clauses, so a name may hold one."""
    texts, joiners = [], set()
    first, *rest = re.split(r" (and|or) ", condition.strip().rstrip("."))
    for joiner, piece in zip(rest[::2], rest[1::2], strict=True):
        if " is " in first and " is " in piece:
            texts.append(first)
            joiners.add(joiner)
            first = piece
        else:
            first += f" {joiner} {piece}"
    if len(joiners) > 1:
        raise Infeasible('the clauses of a condition are joined all by "and", or all by "or"')
    return min(joiners, default="and"), [_read_clause(world, text) for text in (*texts, first)]


def _read_clause(world: World, text: str) -> _Clause:
    match = _CLAUSE.fullmatch(text)
    if match is None:
        raise Infeasible('a condition reads "<object> is <state>" or "<object> is on <object>"')
    name, target = world.thing(match["name"]).name, match["target"]
    if target is None:
        return _Clause(InState(name, fold(match["state"]).replace("_", " ")), bool(match["not"]))
    return _Clause(On(name, FLOOR if fold(target) == FLOOR else world.find(target).name), bool(match["not"]))


def _made_false(world: World, goal: On | InState) -> World:
    """The world once someone else has changed a state, or has taken a thing away to where nobody can foresee."""
    if isinstance(goal, InState):
        return expected_soon(world, goal.object, OPPOSITES.get(goal.state, ""))
    gone = [name for name in world.objects if goal.object in (name, *world.supports(name))]
    return replace(world, objects={name: thing for name, thing in world.objects.items() if name not in gone})


def _made_true(world: World, goal: On | InState) -> World:
    """The world once someone else has brought the condition about."""
    if isinstance(goal, InState):
        return expected_soon(world, goal.object, goal.state)
    thing = world.objects[goal.object]
    placed = (
        Surfaces().place(world, thing, world.objects[goal.target])
        if goal.target in world.objects
        else Floors().place(world, thing, goal.target)
    )
    return world.moved(thing.name, placed.position, placed.at)
