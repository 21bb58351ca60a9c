"""Rewrites a task before it is grounded: routines are written out, and steps that only set up "it" don't move."""

from collections.abc import Mapping, Sequence

from llm_planner.config import config
from llm_planner.grounding.choice import is_group
from llm_planner.request import Act, Arrange, Condition, Description, Handle, If, Put, Repeat, Routine, Step, Task
from sayso_core.errors import Infeasible


def expanded(task: Task, routines: Mapping[str, Task]) -> Task:
    """Raises Infeasible for an unknown routine, or too many steps."""
    used = [task]
    steps = _written_out(task.steps, routines, used)
    if _size(steps) > config().max_jobs:
        raise Infeasible(f"that takes more than my limit of {config().max_jobs} steps")
    avoid = tuple(description for each in used for description in each.avoid)
    return task.but(steps=steps, avoid=avoid, instead=False, tentative=any(each.tentative for each in used))


def _written_out(steps: Sequence[Step], routines: Mapping[str, Task], used: list[Task]) -> tuple[Step, ...]:
    written: list[Step] = []
    for step in steps:
        if isinstance(step, Routine):
            if step.name not in routines:
                raise Infeasible(f'I know no routine "{step.name}"' if step.name else "there is nothing to do again")
            written += routines[step.name].steps
            used.append(routines[step.name])
        elif isinstance(step, If):
            then, otherwise = _written_out(step.then, routines, used), _written_out(_contrasted(step), routines, used)
            written.append(step.but(condition=_anticipated(step), then=then, otherwise=otherwise))
        elif isinstance(step, Repeat):
            written.append(step.but(steps=_written_out(step.steps, routines, used)))
        elif isinstance(step, Act) and (last := _prepared_by(written, step)):
            agent = {"robot": step.robot or last.robot, "arm": step.arm or last.arm, "together": last.together}
            written[-1] = step.but(things=_definite(last), **agent)
        else:
            written.append(step)
    return tuple(written)


_PREPARATORY = ("take", "fetch", "remove", "find", "mention")


def _prepared_by(written: Sequence[Step], step: Step) -> Handle | None:
    """The last step, if it only sets this one up. After "take the pear, take the fig", "them" is more than the fig."""
    leads = [each if isinstance(each, Handle) and each.do in _PREPARATORY else None for each in written[-2:]]
    before, last = [None, None, *leads][-2:]
    if last is None or not _moves_on(step, last):
        return None
    is_one = len(last.things) == 1 and not (is_group(last.things[0]) or last.things[0].count)
    return None if before and is_one and getattr(step, "things", ()) == (Description(pronoun="them"),) else last


def _moves_on(step: Step, earlier: Handle | Put) -> bool:
    """Whether it moves the same things somewhere, as in "take the pears and put them in the crate"."""
    if not isinstance(step, Put | Arrange | Handle):
        return False
    same = step.things == earlier.things or step.things in (
        (Description(pronoun="it"),),
        (Description(pronoun="them"),),
    )
    if isinstance(step, Put):
        return same and step.place is not None and step.place.kind != "back"
    return same and (isinstance(step, Arrange) or step.do in ("fetch", "discard", "deliver", "take"))


def _definite(step: Handle) -> tuple[Description, ...]:
    """In "I left something on the desk", not just anything will do."""
    if step.do != "mention":
        return step.things
    return tuple(
        each.but(quantity="the") if each.quantity == "any" and not each.count else each for each in step.things
    )


def _anticipated(step: If) -> Condition:
    """In "fetch the pear if it is on the shelf", "it" is the pear."""
    first = step.then[0] if step.then else None
    if step.condition.thing.pronoun in ("it", "them") and isinstance(first, Put | Handle) and len(first.things) == 1:
        return step.condition.but(thing=first.things[0])
    return step.condition


def _contrasted(step: If) -> Sequence[Step]:
    """In "put the pear on the plate, otherwise put it in the bowl", "it" is the pear."""
    if (
        step.then
        and step.otherwise
        and isinstance(first := step.then[0], Put | Handle)
        and _moves_on(step.otherwise[0], first)
    ):
        return step.otherwise[0].but(things=first.things), *step.otherwise[1:]
    return step.otherwise


def _size(steps: Sequence[Step]) -> int:
    """The most steps that are walked, counting a repeat with no set number once."""
    total = 0
    for step in steps:
        if isinstance(step, Repeat):
            total += (1 + _size(step.steps)) * (1 if step.until else step.times)
        else:
            total += 1 + (_size(step.then + step.otherwise) if isinstance(step, If) else 0)
    return total
