"""Other people's sentences, planned on the skills' predicted effects.

Each line of a cases file is {"id", "text", "scene", "expect", "family"}. `expect` lists arrangements, each a map from
a name to its `at`. A case is right when one of them holds in the end and no other object has moved; [{}] means that
nothing moves, the robot included. A crash, a time-out or a model's failure is wrong even there. Read-backs are
accepted, and no other question is answered. Families that end in "_loose" are counted apart, with no target.

A third of each file, chosen by a hash of the id, is held out: only `--part held-out` says how unseen sentences fare.
Each set-up plans the same cases. The first step of a model's plan that the checker refuses is counted as a spatial,
limit or order error, by the wording of the cause; a plan that passes and does the wrong thing is only wrong.

Planning time is CPU time for one command with the phrasebook, from words to a checked
plan, as the median over random homes. There is no physics and no perception here: every object's place is known.
"""

import argparse
import asyncio
import hashlib
import math
import random
import re
import statistics
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from llm_planner.planner import Planner
from llm_planner.ports import Command, Emit, Rehearsal, Settings
from sayso_core.reports import Event, Outcome
from sayso_core.scene import build_scene
from sayso_core.world import World
from sayso_tools import options
from sayso_tools.bench.report import Report
from sayso_tools.cases import Case, read_cases

CASE_SECONDS = 600
STILL_M = 0.001
ERROR_KINDS = {
    "order": "must stand|must sit|reared|holding|being held|first$|is shut|nothing to (climb|push)|, not at|no button",
    "limit": "I climb|reach|too (wide|thin|long|heavy)|m high|at most|fixed in place|I push|can't be pushed",
    "spatial": "run into|walk into|overlap|gap|height|level|top is at|would (hit|fall|roll)|in the way|no room|no way|"
    "nothing to (touch|stand)",
}
"""How the checker words each kind of error. The first that matches counts."""
PLANNING_TARGETS_MS = {10: 50, 100: 1000}
SETUPS: dict[str, dict[str, Any]] = {
    "default": {},
    "phrasebook": {"model": "none", "base_url": ""},
    "model": {"phrasebook": False},
    "direct": {"phrasebook": False, "scheme": "direct"},
    "staged": {"phrasebook": False, "scheme": "staged"},
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", type=Path, nargs="+", action="extend", default=[], metavar="FILE")
    parser.add_argument("--part", choices=["all", "development", "held-out"], default="all")
    parser.add_argument(
        "--setups",
        nargs="+",
        choices=SETUPS,
        default=["default", "phrasebook", "model", "direct"],
        help="default: the phrasebook, then the model; the others use one alone (staged isn't run unless named)",
    )


def run(args: argparse.Namespace, report: Report) -> None:
    given = Settings(**options.model_settings(args))
    files = {path.stem: _sample(read_cases(path), args) for path in args.cases}
    for setup in dict.fromkeys(args.setups):
        settings = replace(given, **SETUPS[setup])
        if given.model == "none" and not settings.phrasebook:
            continue
        errors = Counter[str]()
        for name, cases in files.items():
            for _ in report.episodes(len(cases), f"{setup} {name}"):
                if report.episode < len(cases):
                    _measure(report, setup, name, cases[report.episode], settings, errors)
        for kind in (*ERROR_KINDS, "other") if files and setup in ("model", "direct", "staged") else ():
            report.figure(f"{setup}: {kind} errors caught by the checker", errors[kind])
    for count, target in PLANNING_TARGETS_MS.items():
        times = [_planning_ms(count, random.Random(f"{args.seed} {trial}")) for trial in range(7)]
        report.figure(f"planning with {count} objects", statistics.median(times), "ms", at_most=target)


def is_held_out(case_id: object) -> bool:
    return int.from_bytes(hashlib.sha256(str(case_id).encode()).digest()[:8]) % 3 == 0


def error_kind(cause: str) -> str:
    return next((kind for kind, pattern in ERROR_KINDS.items() if re.search(pattern, cause)), "other")


def is_right(case: Case, outcome: Outcome, after: World) -> bool:
    moved = _moved(case.world, after)
    places = {name: thing.at for name, thing in after.objects.items()} | {
        name: robot.at for name, robot in after.robots.items()
    }
    return outcome.outcome != "failed" and any(
        all(places.get(name) == at for name, at in wanted.items())
        and moved <= {*wanted, *(after.robots if wanted else ())}
        for wanted in case.fields["expect"]
    )


def _sample(cases: list[Case], args: argparse.Namespace) -> list[Case]:
    part = [case for case in cases if args.part in ("all", "held-out" if is_held_out(case.id) else "development")]
    return random.Random(args.seed).sample(part, min(args.episodes, len(part))) if args.episodes else part


def _measure(report: Report, setup: str, file: str, case: Case, settings: Settings, errors: Counter[str]) -> None:
    events: list[Event] = []
    outcome, after = asyncio.run(_plan(case.text, case.world, settings, events.append))
    right = is_right(case, outcome, after)
    errors.update(error_kind(event.data["rejected"]) for event in events if "rejected" in event.data)
    default, name = setup == "default", f"{setup}: right in {file}"
    if str(case.fields.get("family")).endswith("_loose"):
        name = f"{setup}: right in the loose families"
        report.count(name, right)
    else:
        report.count(name, right, at_least=0.9 if default else None)
        report.count(f"{setup}: right in all", right, at_least=0.75 if setup == "model" else None)
        unasked = not outcome.read_back
        report.count(f"{setup}: right with no read-back", right and unasked, at_least=0.5 if default else None)
        blunder = unasked and not right and bool(_moved(case.world, after))
        report.count(f"{setup}: moved wrongly with no read-back", blunder, at_most=0.005 if default else None)
        report.count(f"{setup}: asked the model", outcome.llm_calls > 0)
    if not right:
        report.fail(name, f"{case.id} {case.text!r}: {outcome.outcome}: {' '.join(outcome.said)}")


async def _plan(text: str, world: World, settings: Settings, emit: Emit) -> tuple[Outcome, World]:
    robots = Rehearsal(world)
    with closing(Planner(robots, settings, emit, None)) as planner:
        try:
            outcome = await asyncio.wait_for(planner.handle(Command(text, accept_read_back=True)), CASE_SECONDS)
        except TimeoutError:
            outcome = Outcome("failed", ["It timed out."])
    return outcome, robots.world


def _moved(before: World, after: World) -> set[str]:
    old, new = (
        {each.name: (each.at, each.position) for group in (world.objects, world.robots) for each in group.values()}
        for world in (before, after)
    )
    return {
        name for name, (at, centre) in old.items() if at != new[name][0] or math.dist(centre, new[name][1]) > STILL_M
    }


def _planning_ms(count: int, rng: random.Random) -> float:
    """A home with so many objects, a fifth of them tables, where one box is to go to another table."""
    rooms = [f"room_{number}" for number in range(max(1, count // 25))]
    tables = {f"table_{number}": rooms[number % len(rooms)] for number in range(count // 5)}
    boxes = {f"box_{number}": list(tables)[number % len(tables)] for number in range(count - len(tables))}
    objects = {name: {"kind": "table", "at": room, "fixed": True} for name, room in tables.items()}
    objects |= {name: {"kind": "box", "size": [0.05] * 3, "at": table} for name, table in boxes.items()}
    robots = {"robot": {"kind": "carrier", "at": rooms[0]}}
    world = build_scene({"robots": robots, "rooms": {room: {} for room in rooms}, "objects": objects})
    box = rng.choice(list(boxes))
    text = f"Put {box} on {rng.choice([table for table in tables if table != boxes[box]])}".replace("_", " ")
    began, planned = time.process_time(), [math.inf]

    def note(event: Event) -> None:
        if event.kind == "plan":
            planned.append(time.process_time())

    asyncio.run(_plan(text, world, Settings(model="none"), note))
    return (min(planned) - began) * 1000
