"""Skills that every robot has."""

import re
from typing import Annotated

from pydantic import Field

from sayso_core.errors import Infeasible
from sayso_core.goals import InState, On
from sayso_core.layout import place_in_room
from sayso_core.machinery import expected_soon
from sayso_core.names import fold, spoken
from sayso_core.placing import place_on
from sayso_core.primitives.base import Speak, Wait
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import World

_CONDITION = re.compile(
    r"(?:the )?(?P<name>.+?) is (?:(?:on|in|with) (?:the )?(?P<target>.+)|(?P<state>.+))", re.IGNORECASE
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
    condition: Annotated[str, Field(max_length=200)],
    timeout: Annotated[float, Field(gt=0, le=3600)] = 60.0,
) -> Resolution:
    """Wait at most `timeout` seconds until "<object> is <state>" or "<object> is on <object>"."""
    goal = _read_condition(context.world, condition)

    def confirm(seen: World) -> str | None:
        return None if goal.holds(seen) else f"I waited {timeout:g} s in vain until {goal.describe(seen)}"

    after = context.world if goal.holds(context.world) else _made_true(context.world, goal)
    return Resolution([Wait(0.0)], after, confirm, patience=timeout)


def _read_condition(world: World, condition: str) -> On | InState:
    match = _CONDITION.fullmatch(condition.strip().rstrip("."))
    if match is None:
        raise Infeasible('a condition reads "<object> is <state>" or "<object> is on <object>"')
    name = world.thing(match["name"]).name
    return On(name, world.find(match["target"]).name) if match["target"] else InState(name, fold(match["state"]))


def _made_true(world: World, goal: On | InState) -> World:
    """The world once someone else has brought the condition about."""
    if isinstance(goal, InState):
        return expected_soon(world, goal.object, goal.state)
    thing = world.objects[goal.object]
    placed = (
        place_on(world, thing, world.objects[goal.target])
        if goal.target in world.objects
        else place_in_room(world, thing, goal.target)
    )
    return world.moved(thing.name, placed.position, placed.at)
