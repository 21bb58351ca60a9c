"""Which of the things that fit a description are meant: all, any, so many, or the one."""

from collections.abc import Callable, Sequence

from llm_planner.grounding.context import Context
from llm_planner.grounding.lexicon import is_plural, lexicon
from llm_planner.grounding.troubles import Absent, Ambiguous
from llm_planner.request import Description
from sayso_core.world import Thing, World
from sayso_kinematics import planar


def chosen(
    context: Context, description: Description, found: list[Thing], movable: bool, suits: Callable[[Thing], bool]
) -> list[Thing]:
    """Raises Absent where there are too few, and Ambiguous where only the user can choose."""
    world, placed = context.world, context.focus.placed
    if description.pronoun == "other" and (description.quantity == "any" or is_group(description)):
        found = _not_yet_moved(context, description, found)
    is_bare_plural = description.quantity == "the" and not description.pronoun and is_group(description)
    if movable and is_bare_plural and 0 < sum(thing.name in placed for thing in found) < len(found):
        context.doubt(description)  # After "leave the red cube on the table", "the cubes" may not include it.
    if description.count and len(found) < description.count:
        raise Absent(description, f"you asked for {description.count}, and I see only {len(found)}")
    if is_group(description) and not _each_is_plural(description, found):
        if description.count in (None, len(found)):
            return found
        suited = [thing for thing in found if suits(thing)]
        if len(suited) != description.count:
            raise Ambiguous(description, found)
        return suited
    if description.quantity == "any" or description.count:
        robot = next(iter(world.robots.values())).position
        found.sort(key=lambda thing: planar.distance(thing.position, robot))
        found.sort(key=lambda thing: (not suits(thing), thing.name in placed, _is_buried(world, thing)))
        return found[: description.count or _unnumbered(context, description, found)]
    for prefers in (context.in_focus_place, suits, lambda thing: movable and thing.at in world.robots):
        found = [thing for thing in found if prefers(thing)] or found
    if len(found) > 1 and movable and _are_interchangeable(world, found):
        context.doubt(description)
        return found[:1]
    if len(found) > 1:
        raise Ambiguous(description, found, len(context.doubts))
    return found


def is_group(description: Description) -> bool:
    if description.quantity == "all" or description.pronoun == "them":
        return True
    several = is_plural(description.noun) or description.noun in lexicon().collective
    return description.quantity == "the" and not description.count and several


def _not_yet_moved(context: Context, description: Description, found: list[Thing]) -> list[Thing]:
    """What is left for "the rest" and "another". Whether earlier commands count towards "the rest" is a guess."""
    moved = {thing.name for thing in found} & context.focus.earlier.keys()
    if len(found) - len(moved) < (description.count or 1):
        return found
    if is_group(description) and not moved <= context.focus.placed:
        context.doubt(description)
    return [thing for thing in found if thing.name not in moved]


def _unnumbered(context: Context, description: Description, found: Sequence[Thing]) -> int:
    """How many "some" or "a pair of" is. Of things that are plural anyway, as scissors are, it is one."""
    vague = is_plural(description.noun) or description.noun.startswith(("pair of", "bunch of", "few ", "couple "))
    if not vague or len(found) == 1 or is_plural(found[0].kind):
        return 1
    context.doubt(description)
    return 2


def _are_interchangeable(world: World, things: Sequence[Thing]) -> bool:
    """Whether they lie on one piece of furniture and differ only in their numbers, so that no answer could help."""
    looks = {
        (each.name.rstrip("0123456789"), each.kind, each.color, each.size, each.aliases, each.at) for each in things
    }
    support = world.objects.get(things[0].at)
    beneath_arms = any(robot.at == things[0].at and robot.kind == "yam_pair" for robot in world.robots.values())
    return len(looks) == 1 and world.complete and support is not None and support.fixed and not beneath_arms


def _is_buried(world: World, thing: Thing) -> bool:
    return not thing.fixed and bool(world.resting_on(thing.name))


def _each_is_plural(description: Description, things: Sequence[Thing]) -> bool:
    """Whether "the scissors" is one of several sorts of scissors, and not all of them."""
    kinds = {thing.kind for thing in things}
    is_definite = description.quantity == "the" and not description.pronoun
    return is_definite and len(kinds) > 1 and all(is_plural(kind) and kind.endswith(description.noun) for kind in kinds)
