"""Two arms rearrange random tables, with and without faults, through the ROS nodes.

Tasks, in equal shares: every cube onto a plate; two cubes into a bowl; all but one that mustn't be touched; a stack of
three; a cube out from under another; and a swap. Half of the episodes get one recoverable fault: a slip in transit,
an object moved as the hand reaches for it, a toppled stack, 1 to 2 cm of position error, 1 to 3 cm of sag, or a blocked
descent. One whose fault never struck isn't counted as a success. In a few more, an object is taken away for good, and
the robot must say that it failed and park. The simulator's state judges all of them: the task is done, nothing else
has moved (unless a falling cube may have hit it), and the forbidden cube was never touched.

Episodes that replanned are run again with replanning off; the others would be the same, and count as they were.
A "done" is false if the task isn't. Contact between the arms is sampled every 20 ms.

Sorting puts four red cubes on a plate and four blue ones in a bowl. The planner's own plan is then run again with its
`after` removed, so that one arm moves at a time at the same speeds; the figure is the ratio of the simulated times.

Object poses come from the simulator, so perception isn't measured.
"""

import argparse
import math
import random
from dataclasses import replace
from typing import Any

from sayso_core.plan import Step
from sayso_kinematics.planar import Vec2, distance
from sayso_kinematics.yam.rig import SIDES, rig
from sayso_tools.bench.episode import Episode, play, score
from sayso_tools.bench.report import Report
from sayso_tools.bench.tables import COLOURS, Table, Trial, draw, inside, near_point, said, stacked
from sayso_tools.client import Client
from sayso_tools.options import model_settings
from sayso_tools.session import simulated

EPISODES = 500
TARGETS = {"without faults": 0.98, "with a fault": 0.95}
SORTING_TARGET = 0.6
TAKEN_SHARE, SORTING_SHARE = 0.02, 0.01
"""Episodes of these kinds, for each of the others."""
FAULTS = ("slip", "moved", "topple", "position_error", "sag", "blocked")
FORBIDDEN = "white_cube"
_CUBE_RADIUS_M = 0.03
_KNOCK_M_S, _KNOCKED_M = 0.6, 0.08


def run(args: argparse.Namespace, report: Report) -> None:
    count, settings = args.episodes or EPISODES, {"model": "none", **model_settings(args)}
    tally = _Tally(report)
    replanned: list[tuple[str, Trial]] = []
    unchanged: list[tuple[str, bool]] = []
    with simulated(settings) as (client, _):
        for stream, target in TARGETS.items():
            for rng in report.episodes(math.ceil(count / 2), stream):
                trial = faulty_task(rng) if stream == "with a fault" else draw(rng, rng.choice(TASKS))
                episode = tally.play(client, trial)
                cause = verdict(trial, episode)
                score(report, client, stream, cause, target)
                for fault in trial.faults:
                    report.count(f"  {fault['kind']}", not cause)
                if any(event.kind == "replan" for event in episode.events):
                    replanned.append((stream, trial))
                else:
                    unchanged.append((stream, not cause))
        for rng in report.episodes(math.ceil(count * TAKEN_SHARE), "taken"):
            episode = tally.play(client, draw(rng, _taken_away))
            score(report, client, "object taken: says so and parks", _gave_up_badly(episode))
        for stream, by_side in (("four a side", True), ("random layout", False)):
            _time_sorting(client, tally, stream, math.ceil(count * SORTING_SHARE), by_side=by_side)
    for stream, success in unchanged:
        report.count(f"{stream}, no replanning", success)
    if replanned:
        with simulated({**settings, "cognitive_planner.max_replans": 0}) as (client, _):
            for stream, trial in replanned:
                report.count(f"{stream}, no replanning", not verdict(trial, tally.play(client, trial)))


def verdict(trial: Trial, episode: Episode) -> str | None:
    """Why the episode failed, or None."""
    falling = any(fault["kind"] in ("slip", "topple") for fault in trial.faults)
    cause = trial.unmet(episode.truth) if falling else trial.judge(episode.truth)
    if episode.tally.get(f"touched:{FORBIDDEN}"):
        cause = f"{FORBIDDEN} was touched"
    if episode.tally.get("faults", 0) < len(trial.faults):
        cause = cause or "the fault never struck"
    return cause and f"{cause}: {trial.text} {list(trial.faults)} {episode.account}"


class _Tally:
    """What must never happen, over every episode."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def play(self, client: Client, trial: Trial) -> Episode:
        episode = play(client, trial.scene, trial.text, trial.faults)
        false_done = episode.outcome.outcome == "done" and trial.unmet(episode.truth)
        contact = episode.tally.get("arm_contacts") and "the arms touched"
        for name, cause in (('false "done"', false_done), ("contact between the arms", contact)):
            self.report.count(name, bool(cause), at_most=0.0)
            if cause:
                self.report.fail(name, f"{cause}: {trial.text} {episode.account}")
        return episode


def _cubes(table: Table, count: int) -> list[str]:
    return [table.add("cube", colour) for colour in table.rng.sample(COLOURS, count)]


def _all_on_the_plate(table: Table) -> Trial:
    plate, cubes = table.add("plate"), _cubes(table, table.rng.randint(2, 4))
    table.add("apple")
    return Trial(table.world(), "Put all the cubes on the plate.", [inside(cube, plate) for cube in cubes], cubes)


def _two_in_the_bowl(table: Table) -> Trial:
    bowl, (first, second, *_) = table.add("bowl"), _cubes(table, 4)
    text = f"Put {said(first)} and {said(second)} in the bowl."
    return Trial(table.world(), text, [inside(first, bowl), inside(second, bowl)], [first, second])


def _all_but_one(table: Table) -> Trial:
    bowl, cubes = table.add("bowl"), _cubes(table, 2)
    table.add("cube", "white")
    text = f"Put all the cubes in the bowl, but don't touch {said(FORBIDDEN)}."
    return Trial(table.world(), text, [inside(cube, bowl) for cube in cubes], cubes)


def _stack_of_three(table: Table) -> Trial:
    middle, top, base, _ = _cubes(table, 4)
    text = f"Put {said(middle)} on {said(base)} and {said(top)} on {said(middle)}."
    return Trial(table.world(), text, [stacked(middle, base), stacked(top, middle)], [middle, top])


def _from_underneath(table: Table) -> Trial:
    plate, (under, _) = table.add("plate"), _cubes(table, 2)
    over = table.add("cube", "black", at=under)
    return Trial(table.world(), f"Put {said(under)} on the plate.", [inside(under, plate)], [under, over])


def _swap(table: Table) -> Trial:
    first, second, *_ = _cubes(table, 4)
    checks = [near_point(first, table.at(second), 0.02), near_point(second, table.at(first), 0.02)]
    return Trial(table.world(), f"Swap {said(first)} and {said(second)}.", checks, [first, second])


TASKS = (_all_on_the_plate, _two_in_the_bowl, _all_but_one, _stack_of_three, _from_underneath, _swap)


def faulty_task(rng: random.Random) -> Trial:
    """A task with one fault. Where the fault moves a cube, it leaves it in the workspace."""
    kind = rng.choice(FAULTS)
    on_the_table = [task for task in TASKS if task not in (_from_underneath, _swap)]
    task = _stack_of_three if kind == "topple" else rng.choice(on_the_table if kind in FAULTS[:4] else TASKS)

    def with_fault(table: Table) -> Trial:
        trial = task(table)
        return replace(trial, faults=[{"kind": kind, **_fault_settings(kind, table, trial)}])

    return draw(rng, with_fault)


def _fault_settings(kind: str, table: Table, trial: Trial) -> dict[str, Any]:
    rng = table.rng
    cube, heading = rng.choice(trial.moving), rng.uniform(-math.pi, math.pi)
    match kind:
        case "slip":
            return {"object": cube, "delay": rng.uniform(0.1, 0.9)}
        case "moved":
            return {"object": cube, "to": table.spot(_CUBE_RADIUS_M, lambda spot: distance(spot, table.at(cube)) > 0.1)}
        case "topple":
            base = list(table.objects)[2]
            x, y = table.at(base)
            towards = table.spot(_CUBE_RADIUS_M, lambda spot: abs(distance(spot, (x, y)) - _KNOCKED_M) < 0.01)
            return {
                "object": trial.moving[0],
                "base": base,
                "delay": rng.uniform(0.0, 3.0),
                "velocity": _along(math.atan2(towards[1] - y, towards[0] - x), _KNOCK_M_S),
            }
        case "position_error":
            return {"object": cube, "error": _along(heading, rng.uniform(0.01, 0.02))}
        case "sag":
            return {"depth": rng.uniform(0.01, 0.03)}
        case _:
            return {"during": rng.choice(["grasp", "release"])}


def _along(heading: float, length: float) -> Vec2:
    return round(length * math.cos(heading), 4), round(length * math.sin(heading), 4)


def _taken_away(table: Table) -> Trial:
    trial = _all_on_the_plate(table)
    return replace(trial, faults=[{"kind": "taken", "object": table.rng.choice(trial.moving)}])


def _gave_up_badly(episode: Episode) -> str | None:
    arms, (x, y, z) = episode.truth.robots["arms"].arms, rig().home
    if any(math.dist(arms[side].position, (x, y + rig().base_y(side), z)) > 0.02 for side in SIDES):
        return f"an arm wasn't parked {episode.account}"
    return None if episode.outcome.outcome == "failed" else episode.account


def sorting(table: Table, *, by_side: bool) -> Trial:
    """Red goes to a plate on the left, and blue to a bowl on the right."""
    checks, cubes = [], []
    sides = (("red", "plate", 1), ("blue", "bowl", -1))
    for _, dish, sign in sides:
        table.add(dish, where=lambda spot, sign=sign: spot[1] * sign > 0.2 and 0.2 < spot[0] < 0.38)  # type: ignore[misc]
    for colour, dish, sign in sides * 4:
        cubes.append(table.add("cube", colour, lambda spot, sign=sign: not by_side or spot[1] * sign > 0.1))  # type: ignore[misc]
        checks.append(inside(cubes[-1], dish))
    return Trial(table.world(), "Put the red cubes on the plate and the blue cubes in the bowl.", checks, cubes)


def _time_sorting(client: Client, tally: _Tally, stream: str, count: int, *, by_side: bool) -> None:
    report, together, in_turn = tally.report, 0.0, 0.0
    for rng in report.episodes(count, stream):
        trial = draw(rng, lambda table: sorting(table, by_side=by_side))
        episode = tally.play(client, trial)
        cause = verdict(trial, episode)
        if not cause:
            planned = next(event.data["steps"] for event in episode.events if event.kind == "plan")
            client.load(trial.scene)
            client.run([Step(step["action"], step["params"]) for step in planned])
            baseline = client.truth()
            cause = trial.judge(baseline.world)
        score(report, client, f"sorting, {stream}", cause)
        if not cause:
            together, in_turn = together + episode.tally["seconds"], in_turn + baseline.tally["seconds"]
        ratio = together / in_turn if in_turn else math.inf
        report.figure(
            f"sorting, {stream}: time against one arm at a time", ratio, at_most=SORTING_TARGET if by_side else None
        )
