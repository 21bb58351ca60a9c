"""Takes one object to one place: with the better arm, or from one arm to the other by way of the table."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from llm_planner.solver.arms import spots
from llm_planner.solver.arms.draft import Draft
from sayso_core.errors import Infeasible
from sayso_core.manipulation.refusals import InTheWay, OutOfReach
from sayso_core.names import spoken
from sayso_kinematics import planar
from sayso_kinematics.yam.rig import other_side

Finish = Callable[[Draft, str], Draft]
"""Given a draft in which an arm holds the object, does the rest. Raises Infeasible."""

_HAND_OVER_TRIES = 8


def transfer(draft: Draft, name: str, sides: Sequence[str], finish: Finish) -> Draft:
    """Get an object into the hand of one of these arms, such that `finish` succeeds."""
    unheld: list[Infeasible] = []
    unfinished: list[Infeasible] = []
    holding: dict[str, Draft] = {}
    for side in _best_first(draft, name, sides):
        try:
            holding[side] = _in_hand(draft, side, name)
            return finish(holding[side], side)
        except Infeasible as refusal:
            (unfinished if side in holding else unheld).append(refusal)
    if len(holding) == 1 and len(sides) == 2:
        [(giver, picked)] = holding.items()
        try:
            return finish(_handed_over(picked, giver, name), other_side(giver))
        except Infeasible as refusal:
            unfinished.append(refusal)
    raise most_telling(unfinished or unheld)


def put_down(
    draft: Draft, side: str, name: str, destinations: Iterable[spots.Destination], check: Callable[[Draft], None]
) -> Draft | None:
    """At the first destination that works and passes `check`. None if there are no destinations at all."""
    refusals: list[Infeasible] = []
    for destination in destinations:
        try:
            placed = draft.place(side, name, destination)
            check(placed)
        except Infeasible as refusal:
            refusals.append(refusal)
        else:
            return placed
    if refusals:
        raise most_telling(refusals)
    return None


def most_telling(refusals: Sequence[Infeasible]) -> Infeasible:
    """Of several ways that failed: what is in the way of any, then any other cause, then the nearest miss of reach."""
    blocked = [refusal for refusal in refusals if isinstance(refusal, InTheWay)]
    if blocked:
        return InTheWay(str(blocked[0]), [name for refusal in blocked for name in refusal.blockers])
    return min(refusals, key=lambda refusal: refusal.shortfall if isinstance(refusal, OutOfReach) else -1.0)


def _best_first(draft: Draft, name: str, sides: Sequence[str]) -> list[str]:
    """The arm that holds it; or else free arms before laden ones, and the less busy or the nearer first."""
    if holder := draft.holder(name):
        return [holder]

    def cost(side: str) -> tuple[bool, int, float]:
        station = draft.station(side)
        distance = planar.distance(station.base, draft.world.objects[name].position)
        return station.held(draft.world) is not None, draft.workload(side), distance

    return sorted(sides, key=cost)


def _in_hand(draft: Draft, side: str, name: str) -> Draft:
    if draft.holder(name) == side:
        return draft
    station = draft.station(side)
    if load := station.held(draft.world):
        places = spots.aside(draft.world, station, load, [draft.world.objects[name].position])
        emptied = put_down(draft, side, load.name, places, lambda _: None)
        if emptied is None:
            raise Infeasible(f"{station.title} is holding {spoken(load.name)}, and there is no room to put that down")
        draft = emptied
    return draft.pick(side, name)


def _handed_over(draft: Draft, giver: str, name: str) -> Draft:
    """The draft, continued until the other arm holds the object."""
    taker = other_side(giver)
    stations = [draft.station(giver), draft.station(taker)]
    for spot in islice(spots.between_arms(draft.world, stations, draft.world.objects[name]), _HAND_OVER_TRIES):
        try:
            return _in_hand(draft.place(giver, name, spot), taker, name)
        except Infeasible:
            continue
    raise spots.no_hand_over(draft.world, stations, draft.world.objects[name])
