"""Where to look before a step can be grounded, for a robot that knows only what it has seen."""

from collections.abc import Iterator

from llm_planner.grounding.choice import is_group
from llm_planner.grounding.matching import visible
from llm_planner.grounding.selection import Selector
from llm_planner.request import Arrange, Description, Go, Handle, If, Put, Repeat
from llm_planner.request import Step as RequestStep
from sayso_core.plan import Step
from sayso_core.searching import next_place, stale_place
from sayso_core.world import NEVER


def next_look(selector: Selector, step: RequestStep, since: float = NEVER) -> Step | None:
    """Places that the user named are looked over whole, so that look-alikes are noticed; then any other.

    Before a thing counts as absent, furniture that was last seen before the ROS time `since` is seen again.
    """
    world = selector.world
    if world.complete:
        return None
    for description in _described(step):
        found = selector.exactly(description.but(noun=visible(description.noun)), lenient=True)
        if description.pronoun or selector.is_furniture(description):
            continue
        hints = list(_named_places(selector, description)) or [selector.focus.place] * selector.has_gone_to_focus()
        place = next_place(world, hints)
        if not found and (stale := stale_place(world, hints, since)):
            place = stale if place is None or {stale, *world.supports(stale)} & set(hints) else place
        every_one = is_group(description) and not description.count
        hinted = place is not None and bool({place, *world.supports(place)} & set(hints))
        if place and (hinted or len(found) < (description.count or 1) or (every_one and not hints)):
            return Step("look_around", {"place": place, "looking_for": description.noun})
    return None


def _described(step: RequestStep) -> Iterator[Description]:
    if isinstance(step, Put | Handle | Arrange):
        yield from step.things
    if isinstance(step, Put | Arrange | Go) and step.place and step.place.target:
        target = step.place.target
        yield from (target, *(each.target for each in target.relations if each.target))
    if isinstance(step, If):
        yield step.condition.thing.but(
            relations=(*step.condition.thing.relations, *filter(None, [step.condition.place]))
        )
    if isinstance(step, Repeat) and step.until:
        yield step.until.thing


def _named_places(selector: Selector, description: Description) -> Iterator[str]:
    for target in (relation.target for relation in description.relations if relation.target):
        fixed = [thing.name for thing in selector.exactly(target, lenient=True) if thing.fixed]
        yield from fixed or _named_places(selector, target)
