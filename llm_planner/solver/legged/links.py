"""Where boxes would make a way: a row of them from a surface that is reached to one that isn't, or to a button."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, permutations, product
from typing import NamedTuple

from llm_planner.solver.legged.progress import Effort
from llm_planner.solver.legged.prospects import Prospects
from llm_planner.solver.legged.survey import Survey
from sayso_core.legged import marks
from sayso_core.legged.crossings import crossings
from sayso_core.legged.places import Place
from sayso_core.legged.pushing import squared, why_not_rest
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain, same_level
from sayso_core.world import Thing
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import Stance

MAX_ROW = 3
MAX_BOXES = 6
MAX_MARKS = 4

Moves = tuple[tuple[str, Vec2], ...]


class Link(NamedTuple):
    """A row of boxes. `moves` are those not yet in place, with their marks, the furthest along the way first."""

    boxes: frozenset[str]
    moves: Moves


def links(prospects: Prospects, found: Survey, keep: frozenset[str], effort: Effort) -> Iterator[Link]:
    """First those that complete the way, by the fewest boxes; then those that are a start. `keep` stays put."""
    terrain, place = prospects.terrain, prospects.place
    loose = [thing for thing in terrain.pushable if thing.name not in keep]
    boxes = [thing for thing in loose if thing in terrain.surfaces]
    boxes = sorted(boxes, key=lambda box: box.footprint.distance(place.outline))[:MAX_BOXES]
    ends = [
        thing
        for thing in terrain.surfaces
        if thing.name in prospects.climbs_left and thing.name not in found.reached
        if thing not in boxes or (place.suits(thing.top) and thing.footprint.intersects(place.outline))
    ]
    ends.sort(key=lambda thing: prospects.climbs_left[thing.name])
    last = [*([place.button] if place.button else []), *(end for end in ends if end.name in prospects.leading_on)]
    for group in (last, [end for end in ends if end not in last]):
        for length, end in product(range(1, MAX_ROW + 1), group):
            for row in permutations([box for box in boxes if box is not end], length):
                if _steps_down(terrain, place, end, row, found) and (group is last or length < len(boxes)):
                    effort.spend(length)
                    bare = terrain.without(each.name for each in loose if each is not row[0] and each is not end)
                    layouts = filter(None, islice(_laid(terrain, bare, place, end, row, found), MAX_MARKS))
                    yield from (Link(frozenset(box.name for box in row), moves) for moves in layouts)


def _steps_down(terrain: Terrain, place: Place, end: Thing, row: Sequence[Thing], found: Survey) -> bool:
    """Whether the heights suit, and the row has no box to spare."""
    step = terrain.body.max_step + ROUNDING_M
    tops = [box.top for box in row]
    if not (place.suits(tops[0]) if end is place.button else abs(tops[0] - end.top) <= step):
        return False
    if any(abs(first - second) > step for first, second in pairwise(tops)):
        return False
    if any(box.size[2] <= step and same_level(box.bottom, row[-1].bottom) for box in row[:-1]):
        return False
    return any(abs(tops[-1] - spot.height) <= step for spot in found.spots)


def _laid(
    terrain: Terrain, bare: Terrain, place: Place, end: Thing, row: Sequence[Thing], found: Survey
) -> Iterator[Moves]:
    """Marks for a row, laid back from its end. `bare` has only the boxes that are laid, and the next one."""
    box, *rest = row
    options = _marks(bare, place, end, box, found if not rest else None)
    options.sort(key=lambda mark: why_not_rest(terrain, box, mark, squared(box, end.yaw)) is not None)
    stay = box.position[:2]
    for mark in (stay, *options):
        yaw = box.yaw if mark is stay else squared(box, end.yaw)
        world = bare.world.moved(box.name, (*mark, box.position[2]), box.at, yaw)
        laid = world.objects[box.name]
        if not _serves(bare.of(world), place, laid, end):
            continue
        move: Moves = () if mark is stay else ((box.name, mark),)
        if not rest:
            yield move
        else:
            further = _laid(terrain, bare.of(world.with_thing(rest[0])), place, laid, rest, found)
            yield from ((*move, *others) for others in islice(further, 2))


def _marks(terrain: Terrain, place: Place, end: Thing, box: Thing, found: Survey | None) -> list[Vec2]:
    """For the last box of a row, `found` says what it might be climbed from."""
    if found and not any(same_level(box.bottom, spot.height) for spot in found.spots):
        return []
    if end is place.button:
        return marks.under(terrain, box, end)
    step = terrain.body.max_step + ROUNDING_M
    if found is None or box.size[2] <= step:
        return marks.against(terrain, box, end)
    starts = [each for each in terrain.surfaces if each.name in found.reached and abs(each.top - box.top) <= step]
    starts.sort(key=lambda start: planar.distance(start.position, end.position))
    return [mark for start in starts if start.name != box.name for mark in marks.between(terrain, box, start, end)]


def _serves(terrain: Terrain, place: Place, box: Thing, end: Thing) -> bool:
    """Whether the end can be climbed, walked onto or pressed from a box."""
    level = terrain.level(box.top)
    if end is place.button:
        return any(level.fits(stance) for stance in place.stances)
    if not box.footprint.dwithin(end.footprint, terrain.body.max_gap + ROUNDING_M):
        return False
    ways = (
        way
        for way in crossings(terrain, Spot(Stance(*box.position[:2], 0.0), box.top))
        if box.covers(way.start.stance[:2])
    )
    return same_level(box.top, end.top) or any(way.onto == end.name for way in ways)
