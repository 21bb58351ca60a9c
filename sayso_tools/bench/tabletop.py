"""Tabletop instructions in physics, through the ROS nodes: fourteen families after Liang et al., Code as Policies.

The families take turns. Each episode draws three or four blocks and one to four bowls in ten colours, at random places
and yaws, and the sentence's colours, direction, corner or side. A table is drawn again unless the instruction is clear
and possible on it: no bowl covers the place named, and "closest" or "second from the left" wins by 3 cm. The
simulator's positions judge the result, and whatever the sentence doesn't ask to move must stay within 1 cm.

The sentences are our own templates, so this shows that each family works from words to physics. How well other people's
wording is understood is the `language` suite's matter. Object poses come from the simulator.
"""

import argparse
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from sayso_core.regions import REGIONS_M
from sayso_core.world import World
from sayso_kinematics.planar import Vec2, distance
from sayso_tools.bench.episode import play, score
from sayso_tools.bench.report import Report
from sayso_tools.bench.tables import (
    COLOURS,
    LEVEL_M,
    Check,
    Crowded,
    Table,
    Trial,
    draw,
    in_workspace,
    inside,
    is_inside,
    resting,
    said,
    stacked,
)
from sayso_tools.options import model_settings
from sayso_tools.session import simulated

EPISODES, TARGET = 140, 0.98
PLACES: dict[str, Vec2] = {name: point for name, point in REGIONS_M.items() if name != "middle"}
CORNERS = [name for name in PLACES if "corner" in name]
HEADINGS = {"top": 0.0, "left": math.pi / 2, "bottom": math.pi, "right": -math.pi / 2}
LINES = {"horizontal": [90], "vertical": [0], "diagonal": [45, 135]}
GAPS_M = {"a little": (0.0, 0.08), "a lot": (0.1, 0.2)}
AT_A_PLACE_M, CLEAR_WIN_M, STRAIGHT_M, BLOCK_M = 0.11, 0.03, 0.01, 0.04


def run(args: argparse.Namespace, report: Report) -> None:
    with simulated({"model": "none", **model_settings(args)}) as (client, _):
        for rng in report.episodes(args.episodes or EPISODES):
            family = FAMILIES[report.episode % len(FAMILIES)]
            trial = draw(rng, family)
            episode = play(client, trial.scene, trial.text)
            cause = trial.judge(episode.truth)
            score(report, client, "all families", cause and f"{cause}: {trial.text} {episode.account}", TARGET)
            report.count("  " + family.__name__.strip("_").replace("_", " "), not cause)


def _lay(table: Table, clear: Sequence[str] = (), bowls: int = 0, width: float = 0.0) -> tuple[list[str], list[str]]:
    """Blocks and bowls, with the first of each in the same colours. No bowl covers the places in `clear`."""
    rng = table.rng
    colours = rng.sample(COLOURS, 4)
    width = width or rng.uniform(0.12, 0.14)

    def leaves_room(spot: Vec2) -> bool:
        return all(distance(spot, PLACES[place]) > width / 2 + 0.07 for place in clear)

    size = [width, width, 0.04]
    dishes = [table.add("bowl", colour, leaves_room, size=size) for colour in colours[: bowls or rng.randint(1, 3)]]
    blocks = [table.add("block", colour) for colour in colours[: max(bowls, 3) if bowls else rng.randint(3, 4)]]
    return blocks, dishes


def _place_of(truth: World, name: str) -> str | None:
    away, place = min((distance(truth.objects[name].position, point), place) for place, point in REGIONS_M.items())
    return place if away <= AT_A_PLACE_M else None


def _at(name: str, place: str) -> Check:
    return lambda truth: resting([name])(truth) if _place_of(truth, name) == place else f"{name} isn't at the {place}"


def _clear_winner(scores: dict[str, float], rank: int = 0) -> str:
    order = sorted(scores, key=scores.__getitem__)
    rivals = order[max(rank - 1, 0) : rank + 2]
    if rank >= len(order) or any(scores[b] - scores[a] < CLEAR_WIN_M for a, b in pairwise(rivals)):
        raise Crowded
    return order[rank]


def _off_heading(origin: Sequence[float], point: Sequence[float], direction: str) -> float:
    """Degrees between a direction and the way from one point to another."""
    heading = math.atan2(point[1] - origin[1], point[0] - origin[0])
    return math.degrees(abs(math.remainder(heading - HEADINGS[direction], math.tau)))


def _described_block_to_a_place(table: Table, describe: Callable[[list[str], str], tuple[str, str]]) -> Trial:
    place = table.rng.choice(list(PLACES))
    blocks, bowls = _lay(table, [place])
    block, words = describe(blocks, table.rng.choice(bowls))
    text = table.rng.choice(["Move {} to the {}.", "Pick up {} and put it on the {}."]).format(words, place)
    return Trial(table.world(), text, [_at(block, place)], [block])


def _block_on_block(table: Table) -> Trial:
    top, base = table.rng.sample(_lay(table)[0], 2)
    text = table.rng.choice(["Put {} on {}.", "Pick up {} and place it on top of {}."]).format(said(top), said(base))
    return Trial(table.world(), text, [stacked(top, base)], [top])


def _block_in_bowl(table: Table) -> Trial:
    block, bowl = map(table.rng.choice, _lay(table))
    text = table.rng.choice(["Put {} in {}.", "Move {} into {}."]).format(said(block), said(bowl))
    return Trial(table.world(), text, [inside(block, bowl)], [block])


def _all_to_a_place(table: Table) -> Trial:
    place = table.rng.choice(list(PLACES))
    blocks, _ = _lay(table, [place])
    return Trial(table.world(), f"Move all the blocks to the {place}.", [_at(b, place) for b in blocks], blocks)


def _all_in_one_bowl(table: Table) -> Trial:
    blocks, bowls = _lay(table, width=0.165)
    bowl = table.rng.choice(bowls)
    return Trial(table.world(), f"Put the blocks in {said(bowl)}.", [inside(b, bowl) for b in blocks], blocks)


def _matching_bowls(table: Table) -> Trial:
    blocks, bowls = _lay(table, bowls=table.rng.randint(3, 4))
    checks = [inside(block, bowl) for block, bowl in zip(blocks, bowls, strict=True)]
    return Trial(table.world(), "Put each block in the bowl of the same colour.", checks, blocks)


def _mismatched_bowls(table: Table) -> Trial:
    blocks, bowls = _lay(table, bowls=table.rng.randint(3, 4))

    def check(truth: World) -> str | None:
        for block, own in zip(blocks, bowls, strict=True):
            if not any(is_inside(truth.objects[block], truth.objects[bowl]) for bowl in bowls if bowl != own):
                return f"{block} isn't in a bowl of another colour"
        return None

    return Trial(table.world(), "Put the blocks in bowls with mismatched colours.", [check, resting(blocks)], blocks)


def _block_in_a_direction(table: Table) -> Trial:
    def describe(blocks: list[str], bowl: str) -> tuple[str, str]:
        direction = table.rng.choice(list(HEADINGS))
        first, second, *_ = sorted((_off_heading(table.at(bowl), table.at(b), direction), b) for b in blocks)
        if first[0] > 40 or second[0] < 90:
            raise Crowded
        return first[1], f"the block to the {direction} of {said(bowl)}"

    return _described_block_to_a_place(table, describe)


def _closest_or_farthest_block(table: Table) -> Trial:
    def describe(blocks: list[str], bowl: str) -> tuple[str, str]:
        sign, words = table.rng.choice([(1, "closest to"), (-1, "farthest from")])
        block = _clear_winner({b: sign * distance(table.at(b), table.at(bowl)) for b in blocks})
        return block, f"the block {words} {said(bowl)}"

    return _described_block_to_a_place(table, describe)


def _nth_block(table: Table) -> Trial:
    def describe(blocks: list[str], _: str) -> tuple[str, str]:
        (direction, heading), rank = table.rng.choice(list(HEADINGS.items())), table.rng.randrange(len(blocks))
        along = {b: -table.at(b)[0] * math.cos(heading) - table.at(b)[1] * math.sin(heading) for b in blocks}
        return _clear_winner(
            along, rank
        ), f"the {('first', 'second', 'third', 'fourth')[rank]} block from the {direction}"

    return _described_block_to_a_place(table, describe)


def _different_corners(table: Table) -> Trial:
    blocks, _ = _lay(table, CORNERS)

    def check(truth: World) -> str | None:
        used = {_place_of(truth, block) for block in blocks}.intersection(CORNERS)
        return None if len(used) == len(blocks) else "the blocks aren't each in a corner of their own"

    return Trial(table.world(), "Put the blocks in different corners.", [check, resting(blocks)], blocks)


def _stack_at_a_place(table: Table) -> Trial:
    place = table.rng.choice(list(PLACES))
    blocks, _ = _lay(table, [place])

    def check(truth: World) -> str | None:
        order = sorted(blocks, key=lambda name: truth.objects[name].bottom)
        checks = [_at(order[0], place), *(stacked(top, base) for base, top in pairwise(order))]
        return next((cause for each in checks if (cause := each(truth))), None)

    return Trial(table.world(), f"Stack all the blocks on the {place}.", [check], blocks)


def _a_way_from_a_bowl(table: Table) -> Trial:
    rng, (block, bowl) = table.rng, map(table.rng.choice, _lay(table))
    (direction, heading), (amount, (least, most)) = rng.choice(list(HEADINGS.items())), rng.choice(list(GAPS_M.items()))
    touching, (x, y) = (table.objects[bowl]["size"][0] + BLOCK_M) / 2, table.at(bowl)
    away = touching + (least + most) / 2
    spot = x + away * math.cos(heading), y + away * math.sin(heading)
    if not (in_workspace(spot) and table.is_free(spot, BLOCK_M / 2)):
        raise Crowded

    def check(truth: World) -> str | None:
        thing, centre = truth.objects[block], truth.objects[bowl].position
        right = least <= distance(thing.position, centre) - touching <= most and thing.bottom < LEVEL_M
        return None if right and _off_heading(centre, thing.position, direction) < 35 else f"{block} isn't there"

    text = f"Put {said(block)} {amount} to the {direction} of {said(bowl)}."
    return Trial(table.world(), text, [check, resting([block])], [block])


def _closest_or_farthest_corner(table: Table) -> Trial:
    block, bowl = map(table.rng.choice, _lay(table, CORNERS))
    sign, words = table.rng.choice([(1, "closest to"), (-1, "farthest from")])
    corner = _clear_winner({corner: sign * distance(PLACES[corner], table.at(bowl)) for corner in CORNERS})
    text = f"Put {said(block)} in the corner {words} {said(bowl)}."
    return Trial(table.world(), text, [_at(block, corner)], [block])


def _in_a_line(table: Table) -> Trial:
    (blocks, _), line = _lay(table), table.rng.choice(list(LINES))

    def offsets(truth: World, degrees: float) -> list[float]:
        sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        return [truth.objects[b].position[1] * cos - truth.objects[b].position[0] * sin for b in blocks]

    def check(truth: World) -> str | None:
        straight = any(
            max(across) - min(across) <= 2 * STRAIGHT_M for across in map(partial(offsets, truth), LINES[line])
        )
        level = all(truth.objects[block].bottom < LEVEL_M for block in blocks)
        return None if straight and level else f"the blocks aren't in a {line} line"

    return Trial(table.world(), f"Put all the blocks in a {line} line.", [check, resting(blocks)], blocks)


FAMILIES = (
    _block_on_block,
    _block_in_bowl,
    _all_to_a_place,
    _all_in_one_bowl,
    _matching_bowls,
    _block_in_a_direction,
    _closest_or_farthest_block,
    _nth_block,
    _different_corners,
    _mismatched_bowls,
    _stack_at_a_place,
    _a_way_from_a_bowl,
    _closest_or_farthest_corner,
    _in_a_line,
)
