"""Files of cases, each a sentence with its scene, and planning them one by one."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from llm_planner.planner import Planner
from llm_planner.ports import Command, Rehearsal, Settings
from sayso_core.errors import BadInput
from sayso_core.reports import Outcome
from sayso_core.scene import build_scene, load_scene
from sayso_core.world import World
from sayso_kinematics.document import read_bytes

MAX_CASES_BYTES = 100_000_000


@dataclass(frozen=True)
class Case:
    id: Any
    text: str
    world: World
    fields: dict[str, Any]
    """The whole line, for a benchmark's expectations."""


def read_cases(path: Path) -> list[Case]:
    """One JSON object a line. Raises BadInput before any is planned."""
    cases = []
    for number, line in enumerate(read_bytes(path, MAX_CASES_BYTES).splitlines(), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{place}: not valid JSON: {error}") from error
        if not (isinstance(fields, dict) and {"id", "scene"} <= fields.keys() and isinstance(fields.get("text"), str)):
            raise BadInput(f'{place}: a case is an object with "id", "text" and "scene"')
        scene = fields["scene"]
        world = _named_scene(scene, place) if isinstance(scene, str) else build_scene(scene, place)
        cases.append(Case(fields["id"], fields["text"], world, fields))
    return cases


def _named_scene(name: str, place: str) -> World:
    try:
        return load_scene(name)
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from error


async def plan_cases(
    cases: Iterable[Case], settings: Settings, *, yes: bool
) -> AsyncIterator[tuple[Case, Outcome, World]]:
    """Each case with its outcome and the predicted world. Each starts with an empty memory."""
    for case in cases:
        robots = Rehearsal(case.world)
        with closing(Planner(robots, settings, lambda _: None, None)) as planner:
            outcome = await planner.handle(Command(case.text, accept_read_back=yes))
        yield case, outcome, robots.world
