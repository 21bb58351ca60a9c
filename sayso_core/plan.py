"""A plan: the JSON array of steps that goes from the planner to the executor."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayso_core.errors import BadInput, PlanError, unknown
from sayso_core.wire import adapter
from sayso_kinematics.document import MAX_DEPTH, first_mistake, read_bytes

MAX_STEPS = 1000
MAX_PLAN_BYTES = 1_000_000
_GIVEN_TWICE = ...
"""Takes the place of a repeated key's value, until the step that it is in is known."""


@dataclass(frozen=True)
class Step:
    """One call of a skill."""

    action: str
    params: dict[str, Any] = field(default_factory=dict)
    id: str | int | None = None
    plan_id: str | None = None
    robot: str | None = None
    note: str | None = None
    after: tuple[str | int, ...] | None = None
    """Ids of earlier steps to wait for. None means the step before it; empty means at once."""
    stop_count: int | None = None
    """The stop count under which the planner made it."""

    def describe(self) -> str:
        """As a call: pick_up_object(object_name=red_cube)."""
        shown = json.loads(json.dumps(self.as_dict()["params"]), parse_float=lambda text: round(float(text), 3))
        return f"{self.action}({', '.join(f'{name}={value}' for name, value in shown.items())})"

    def as_dict(self) -> dict[str, Any]:
        given: dict[str, Any] = adapter(Step).dump_python(self, mode="json", exclude_none=True)
        return given


def dump_plan(steps: Sequence[Step]) -> str:
    return json.dumps([step.as_dict() for step in steps])


def parse_plan(text: str | bytes) -> list[Step]:
    """Read a plan's form. Whether it can work is the checker's matter. Raises PlanError."""
    if len(text) > MAX_PLAN_BYTES:
        raise PlanError(f"the plan is longer than the limit of {MAX_PLAN_BYTES} bytes")
    try:
        items = json.loads(text, object_pairs_hook=_mapping)
    except (ValueError, RecursionError) as error:
        raise PlanError(f"the plan is not valid JSON: {error}") from error
    if not isinstance(items, list):
        raise PlanError('a plan is a JSON array of {"action", "params"} objects')
    if len(items) > MAX_STEPS:
        raise PlanError(f"the plan has {len(items)} steps, and the limit is {MAX_STEPS}")
    return [_parse_step(number, item) for number, item in enumerate(items, 1)]


def read_plan(path: Path) -> list[Step]:
    """A plan file whose form is right. Raises BadInput."""
    try:
        steps = parse_plan(read_bytes(path, MAX_PLAN_BYTES))
        prerequisites(steps)
    except PlanError as error:
        raise BadInput(f"{path}: {error}") from error
    return steps


def prerequisites(steps: Sequence[Step]) -> list[set[int]]:
    """For each step, the indices of the steps that it waits for directly. Raises PlanError."""
    index_of: dict[str, int] = {}
    waits = []
    for index, step in enumerate(steps):
        for wanted in step.after or ():
            if str(wanted) not in index_of:
                raise PlanError(unknown("earlier step with id", str(wanted), index_of), index + 1, step.action)
        previous = {index - 1} if index else set()
        waits.append(previous if step.after is None else {index_of[str(wanted)] for wanted in step.after})
        if step.id is not None and index_of.setdefault(str(step.id), index) != index:
            raise PlanError(f"the id {step.id!r} is used twice", index + 1, step.action)
    return waits


def _parse_step(number: int, item: object) -> Step:
    if not isinstance(item, dict):
        raise PlanError('a step is an object with "action" and "params"', number)
    action = item["action"][:100] if isinstance(item.get("action"), str) else ""
    for flaw in _flaws(item, ()):
        raise PlanError(flaw, number, action)
    keys = [key.name for key in fields(Step)]
    for key in item.keys() - keys:
        raise PlanError(unknown("key", key, keys), number, action)
    try:
        step: Step = adapter(Step).validate_python(item)
    except ValidationError as error:
        raise PlanError(first_mistake(error), number, action) from error
    return step


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        mapping[key] = _GIVEN_TWICE if key in mapping else value
    return mapping


def _flaws(value: object, keys: tuple[str, ...], depth: int = 0) -> Iterator[str]:
    """What JSON's reader lets through and no plan may hold, with the keys that lead to it."""
    where = ".".join(keys[:2])[:100]
    if value is _GIVEN_TWICE:
        yield f"the key {keys[-1][:100]!r} is given twice"
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"{where}: {json.dumps(value)} is not a number that a robot can use"
    elif depth > MAX_DEPTH:
        yield f"{where}: it is nested deeper than the limit of {MAX_DEPTH}"
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _flaws(inner, (*keys, key), depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _flaws(inner, keys, depth + 1)
