"""How a skill is defined, and found again.

One function is the whole definition. Its signature and docstring give the model's schema and the reference. Its body
raises Infeasible where the precondition fails, and otherwise returns the moves, their effect and how to confirm it.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

import sayso_core.skills
from sayso_core.errors import BadCall, unknown
from sayso_core.plugins import BUILT_IN_KINDS
from sayso_core.primitives.base import Primitive
from sayso_core.world import Robot, World

ANY_ROBOT = "any"
MAX_NUMBER = 1e12
"""Far above real use, and far below where geometry overflows."""


@dataclass(frozen=True)
class Context:
    """What a skill is resolved against. `attempt` is 0, and 1 after a failure that allowed a retry."""

    world: World
    robot: Robot
    attempt: int = 0


def nothing_to_confirm(_: World) -> str | None:
    return None


@dataclass(frozen=True)
class Resolution:
    """A skill, worked out for one world."""

    moves: Sequence[Primitive]
    after: World
    """The world as it should be afterwards."""
    confirm: Callable[[World], str | None] = nothing_to_confirm
    """Given a world observed after the moves, says what is wrong, or None."""
    needs_objects: bool = True
    """Whether `confirm` needs a fresh observation of objects, beside the robot's own state."""
    patience: float = 0.0
    """Seconds of ROS time for which the robot waits for `confirm` to pass."""
    unfinished: bool = False
    """The moves are only the next part of the job, as in a search: resolve the skill again after them.

    `after` is still the world at the end of the whole job.
    """


@dataclass(frozen=True)
class Skill:
    """A registered skill function, and the kinds of robot that have it."""

    function: Callable[..., Resolution]
    kinds: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def parameters(self) -> type[BaseModel]:
        """Validates a step's params; its `model_json_schema()` is what a language model is shown."""
        hints = get_type_hints(self.function, include_extras=True)
        _context, *given = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in given}
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        return create_model(self.name, __config__=config, __doc__=self.description, **fields)

    def resolve(self, context: Context, params: Mapping[str, Any]) -> Resolution:
        """Raises Infeasible."""
        for name in params.keys() - self.parameters.model_fields:
            raise BadCall(unknown("parameter", name, self.parameters.model_fields))
        for name in (name for name, value in params.items() if isinstance(value, list) and bool in map(type, value)):
            raise BadCall(f"parameter {name}: true or false is not a number")
        try:
            arguments = self.parameters.model_validate(params)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            faults = dict.fromkeys(fault["msg"].lower() for fault in error.errors() if fault["loc"][0] == name)
            raise BadCall(f"parameter {name}: {', or '.join(faults)}") from error
        for name in (name for name, value in arguments if _is_vast(value)):
            raise BadCall(f"parameter {name}: the limit on a number is {MAX_NUMBER:g}")
        return self.function(context, **dict(arguments))


def _is_vast(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return abs(value) > MAX_NUMBER if isinstance(value, float) else any(map(_is_vast, inner))


_defined: list[Skill] = []


def skill[Function: Callable[..., Resolution]](*kinds: str) -> Callable[[Function], Function]:
    """Register a function as a skill of these kinds of robot, or of any robot if none is given."""

    def register(function: Function) -> Function:
        _defined.append(Skill(function, kinds or (ANY_ROBOT,)))
        return function

    return register


def all_skills() -> list[Skill]:
    """The built-in skills, and those of installed packages with a `sayso.skills` entry point."""
    _load_modules()
    return list(_defined)


def skills_of(kind: str) -> dict[str, Skill]:
    """A kind's skills by name. One written for the kind takes the place of a general one."""
    return {each.name: each for wanted in (ANY_ROBOT, kind) for each in all_skills() if wanted in each.kinds}


def robot_kinds() -> set[str]:
    """The built-in kinds of robot, and any other that has a skill."""
    return {*BUILT_IN_KINDS, *(kind for each in all_skills() for kind in each.kinds)} - {ANY_ROBOT}


@cache
def _load_modules() -> None:
    for module in pkgutil.iter_modules(sayso_core.skills.__path__, "sayso_core.skills."):
        importlib.import_module(module.name)
    for entry in entry_points(group="sayso.skills"):
        entry.load()
