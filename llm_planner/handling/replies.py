"""Asks which thing is meant, and reads a reply that names one: as the choice, or as a correction."""

from llm_planner.grounding.matching import names_nothing
from llm_planner.grounding.selection import Selector
from llm_planner.grounding.troubles import Ambiguous
from llm_planner.request import Arrange, Description, Go, Handle, Put, RelationKind, Step, Task
from llm_planner.wording import MAX_NAMED, called
from sayso_core.errors import Infeasible
from sayso_core.names import listed
from sayso_core.world import Thing


def which(ambiguity: Ambiguous) -> str:
    choices = [called(thing, ambiguity.choices) for thing in ambiguity.choices]
    if len(choices) > MAX_NAMED + 1:
        choices[MAX_NAMED:] = [f"one of {len(choices) - MAX_NAMED} others"]
    return f"which do you mean: {listed(choices, 'or')}?"


def chosen(selector: Selector, ambiguity: Ambiguous, choice: Description) -> list[Thing]:
    """Which of the choices an answer picks. Raises Infeasible, and Ambiguous if it only narrows them."""
    choices = [selector.everything[thing.name] for thing in ambiguity.choices if thing.name in selector.everything]
    place = {"first": 0, "second": 1, "third": 2, "last": -1}.get(choice.noun.removesuffix(" one"))
    if place is not None and not choice.relations and place < len(choices):
        return [choices[place]]
    if choice.pronoun == "them":
        return choices
    found = selector.candidates(choice, among=choices)
    if choice.quantity == "any":
        return found[: choice.count or 1]
    if len(found) > 1 and choice.quantity != "all" and not choice.noun.endswith("s"):
        raise Ambiguous(ambiguity.description, found)
    return found


def corrected(selector: Selector, task: Task, choice: Description, preposition: RelationKind | None) -> Task:
    """The task after "no, the blue one": the choice replaces the description that it is most like."""
    options = [_options(step, choice, preposition) for step in task.steps]
    scored = [
        (_likeness(selector, old, new, is_place), index, step)
        for index, found in enumerate(options)
        for old, new, is_place, step in found
    ]
    best = [each for each in scored if each[0] == max(score for score, _, _ in scored) > 0]
    if len(best) != 1:
        raise Infeasible("I can't tell what that corrects; please say the whole command")
    _, index, step = best[0]
    return task.but(steps=(*task.steps[:index], step, *task.steps[index + 1 :]), instead=True)


def _options(
    step: Step, choice: Description, preposition: RelationKind | None
) -> list[tuple[Description, Description, bool, Step]]:
    """Each description in a step, what it would become, whether it is a place, and the step with that change."""
    found: list[tuple[Description, Description, bool, Step]] = []
    if isinstance(step, Put | Handle | Arrange) and not preposition:
        for index, old in enumerate(step.things):
            new = _with_kind_of(old, choice)
            found.append((old, new, False, step.but(things=(*step.things[:index], new, *step.things[index + 1 :]))))
    if isinstance(step, Put | Arrange | Go) and step.place and step.place.target:
        new = _with_kind_of(step.place.target, choice)
        found.append((step.place.target, new, True, step.but(place=step.place.redirected(preposition, new))))
    return found


def _with_kind_of(old: Description, choice: Description) -> Description:
    if not names_nothing(choice.noun) or names_nothing(old.noun):
        return choice
    adjectives = [word for word in choice.noun.split() if word not in ("one", "ones")]
    return choice.but(noun=" ".join([*adjectives, old.noun.replace("_", " ").split()[-1]]))


def _likeness(selector: Selector, old: Description, new: Description, is_place: bool) -> int:
    """A choice corrects a thing before a place, unless it is of the place's own kind or could only be a place."""
    before, after = _fitting(selector, old), _fitting(selector, new)
    if not after:
        return 0
    same_kind = bool({thing.kind for thing in before} & {thing.kind for thing in after})
    could_hold = all(thing.fixed or thing.is_container for thing in after)
    return 1 + 4 * same_kind + 2 * (could_hold == is_place) + (not is_place)


def _fitting(selector: Selector, description: Description) -> list[Thing]:
    try:
        return selector.candidates(description)
    except Infeasible:
        return []
