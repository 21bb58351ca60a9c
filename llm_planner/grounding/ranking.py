"""Orders things by words such as "biggest" and "top left", as the speaker sees them."""

import math
from collections.abc import Callable, Sequence

from llm_planner.grounding.lexicon import Words
from llm_planner.grounding.spatial import TIE_M
from sayso_core.goals import DIRECTIONS, Direction
from sayso_core.searching import facing_yaw
from sayso_core.world import Thing, World
from sayso_kinematics import planar

NEAREST, FARTHEST = {"closest", "nearest"}, {"farthest", "furthest"}
_HEADINGS: dict[Direction, Words] = {
    "left": ("left", "leftmost"),
    "right": ("right", "rightmost"),
    "far": ("far", "back", "rear", "top", "topmost", "upper"),
    "near": ("near", "close", "front", "bottom", "bottommost", "lower"),
}
_MEASURES: list[tuple[Words, Words, Callable[[Thing], float]]] = [
    (
        ("big", "bigger", "biggest", "large", "larger", "largest"),
        ("small", "smaller", "smallest", "little", "tiny"),
        lambda thing: 10 * math.cbrt(math.prod(thing.size)),
    ),
    (("tall", "taller", "tallest"), ("short", "shorter", "shortest"), lambda thing: thing.size[2]),
    (("high", "higher", "highest"), ("low", "lowest"), lambda thing: thing.top),
    (("heaviest",), ("lightest",), lambda thing: 10 * thing.mass),
]
RANKING = frozenset({"middle", "last", "most", *NEAREST, *FARTHEST}).union(
    *_HEADINGS.values(), *(most + least for most, least, _ in _MEASURES)
)
"""Every word that ranks."""


def nth(things: Sequence[Thing], key: Callable[[Thing], float], number: int = 1) -> list[Thing]:
    """The thing with the nth lowest key (-1 is the highest), with any that tie with it."""
    ordered = sorted(map(key, things))
    if not 0 < abs(number) <= len(ordered):
        return []
    wanted = ordered[number - 1 if number > 0 else number]
    return [thing for thing in things if abs(key(thing) - wanted) <= TIE_M]


def ranking_key(world: World, things: Sequence[Thing], words: Words) -> Callable[[Thing], float] | None:
    """What words such as "biggest" or "top left" order things by, best first. None if they give no order."""
    for most, least, measure in _MEASURES:
        if set(words) & {*most, *least}:
            return _scaled(measure, -1 if set(words) & set(most) else 1)
    if set(words) & (NEAREST | FARTHEST):
        robot = next(iter(world.robots.values())).position
        sign = 1 if set(words) & NEAREST else -1
        return _scaled(lambda thing: planar.distance(thing.position, robot), sign)
    stacked = any(thing.at == other.name for thing in things for other in things)
    if stacked and set(words) & {"top", "topmost", "upper", "bottom", "bottommost", "lower"}:
        return _scaled(lambda thing: thing.top, -1 if set(words) & set(_HEADINGS["far"]) else 1)
    if "middle" in words and things:
        return lambda thing: sum(math.dist(thing.position, other.position) for other in things)
    headings = [DIRECTIONS[direction] for direction, names in _HEADINGS.items() if set(words) & set(names)]
    if not headings or not things:
        return None

    yaw = facing_yaw(world, things[0])

    def behind_the_lead(thing: Thing) -> float:
        x, y = planar.to_local((0, 0), yaw, thing.position)
        return -sum(x * forward + y * left for forward, left in headings)

    return behind_the_lead


def _scaled(measure: Callable[[Thing], float], sign: int) -> Callable[[Thing], float]:
    return lambda thing: sign * measure(thing)
