"""The staged scheme, after Ouyang et al., kept for comparison.

A semantic planner writes branching steps in words, a parameter calculator writes each position as a formula, and a
coder joins them into a plan. The plan is data; its formulas are worked out against the world when they are reached.
A stage that is left out hands its job to the next, or for the coder, to the one before.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from llm_planner.formula import MEASURES, evaluate
from llm_planner.models.chat import Chat, Reply
from llm_planner.request import GIVE_UP, Call, Condition, Description, If, Request, Step, Task
from llm_planner.schemes.base import DATA_RULE, Situation, as_data, require_skill, scene_data, skill_reference
from sayso_core.errors import Infeasible
from sayso_core.world import World
from sayso_kinematics.quadruped import quadruped_body

Formulas = str | tuple[str | float, str | float, str | float]

_SEMANTIC = """You are the semantic planner. Write the steps for the command in words, one skill a step, with no
coordinates. Where the way depends on a height or a distance, write a branch for each case, with the feasibility check
that selects it, and end with the case in which it can't be done.
Reply with only JSON: {"branches": [{"check": "...", "steps": ["..."]}]}"""
_FORMULAS = f"""A formula is arithmetic (+ - * /, comparisons, and, or, not, min, max, abs, hypot) over numbers and an
object's or robot's measures: {", ".join(f"name.{measure}" for measure in MEASURES)}. It is worked out when its step is
reached, so it sees where things are by then. Worked examples:
- a crate flush against the -x face of a dock: ["dock.x - dock.size_x / 2 - crate.size_x / 2", "dock.y", "crate.z"]
- standing on a dock: ["dock.x", "dock.y", "dock.top"]
- a bell itself: ["bell.x", "bell.y", "bell.z"]
- the check that a crate is a step up to a dock: "dock.top - crate.top <= 0.24\""""
_PARAMETERS = """You are the parameter calculator. Name each position and each check that the steps need, and write it
as a formula. Reply with only JSON: {"parameters": {"name": ["x", "y", "z"] or "check"}}"""
_CODER = """You are the coder. Write the plan for the command as data. A node is one of
{"action": skill, "params": {...}}, where a position is an object's name, "$parameter" or three formulas;
{"if": "$parameter" or a formula, "then": [nodes], "else": [nodes]}; {"refuse": "why it can't be done"}.
Reply with only JSON: {"plan": [nodes]}"""


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Branch(_Data):
    check: str = ""
    steps: list[str]


class _Outline(_Data):
    branches: list[_Branch] = Field(min_length=1)


class _Parameters(_Data):
    parameters: dict[str, Formulas]


class _Action(_Data):
    action: str
    params: dict[str, Any] = {}


class _Refuse(_Data):
    refuse: str


class _Choice(_Data):
    check: str = Field(alias="if")
    then: "list[_Action | _Choice | _Refuse]"
    otherwise: "list[_Action | _Choice | _Refuse]" = Field(default=[], alias="else")


class _Plan(_Data):
    plan: list[_Action | _Choice | _Refuse] = Field(min_length=1)


async def interpret(
    chat: Chat, situation: Situation, *, semantic: bool = True, parameters: bool = True, coder: bool = True
) -> Sequence[Request]:
    world = situation.world
    known: dict[str, Any] = {"scene": scene_data(situation, geometry=True), "command": situation.text}
    named: dict[str, Formulas] = {}

    def messages(*rules: str) -> list[dict[str, str]]:
        system = "\n".join([*rules, DATA_RULE, skill_reference(world), _limits(world)])
        return [{"role": "system", "content": system}, as_data(**known)]

    def read_parameters(reply: Reply) -> dict[str, Formulas]:
        written = _Parameters.model_validate(reply.json()).parameters
        return {name: _checked(formulas, world) for name, formulas in written.items()}

    def read_plan(reply: Reply) -> Task:
        return Task(steps=_steps(_Plan.model_validate(reply.json()).plan, named, world))

    if semantic:
        outline = await chat.ask(
            messages(_SEMANTIC),
            lambda reply: _Outline.model_validate(reply.json()),
            schema=_Outline.model_json_schema(),
        )
        known["steps"] = outline.model_dump()["branches"]
    if parameters and coder:
        known["parameters"] = named = await chat.ask(
            messages(_PARAMETERS, _FORMULAS), read_parameters, schema=_Parameters.model_json_schema()
        )
    role = _CODER if coder else _CODER.replace("the coder", "the parameter calculator")
    formulas = _FORMULAS if parameters else _FORMULAS.partition(" Worked examples")[0]
    return [await chat.ask(messages(role, formulas), read_plan, schema=_Plan.model_json_schema())]


async def without_semantic_planner(chat: Chat, situation: Situation) -> Sequence[Request]:
    return await interpret(chat, situation, semantic=False)


async def without_parameter_calculator(chat: Chat, situation: Situation) -> Sequence[Request]:
    return await interpret(chat, situation, parameters=False)


async def without_coder(chat: Chat, situation: Situation) -> Sequence[Request]:
    return await interpret(chat, situation, coder=False)


def _limits(world: World) -> str:
    if all(robot.kind != "quadruped" for robot in world.robots.values()):
        return ""
    body = quadruped_body()
    return (
        f"The quadruped walks on one level, and climbs at most {body.max_step} m onto a surface that adjoins its own. "
        f"Reared, its paw reaches {body.reach_low} to {body.reach_high} m above its footing."
    )


def _steps(nodes: Sequence[_Action | _Choice | _Refuse], named: dict[str, Formulas], world: World) -> tuple[Step, ...]:
    steps: list[Step] = []
    for node in nodes:
        if isinstance(node, _Refuse):
            steps.append(Call(action=GIVE_UP, params={"reason": " ".join(node.refuse.split())[:200]}))
        elif isinstance(node, _Choice):
            check = _checked(_looked_up(node.check, named), world)
            if not isinstance(check, str):
                raise ValueError(f"{node.check} is a position, not a check")
            then, otherwise = _steps(node.then, named, world), _steps(node.otherwise, named, world)
            steps.append(If(condition=Condition(thing=Description(), formula=check), then=then, otherwise=otherwise))
        else:
            steps.append(_call(node, named, world))
    return tuple(steps)


def _call(node: _Action, named: dict[str, Formulas], world: World) -> Call:
    params = {key: _looked_up(value, named) for key, value in node.params.items()}
    positions = {key: tuple(map(str, value)) for key, value in params.items() if isinstance(value, list | tuple)}
    for formulas in positions.values():
        _checked(formulas, world)
    require_skill(
        Call(action=node.action, params=params | {key: [0.0] * len(each) for key, each in positions.items()}), world
    )
    return Call(action=node.action, params={key: params[key] for key in params.keys() - positions}, formulas=positions)


def _looked_up(value: Any, named: dict[str, Formulas]) -> Any:
    if not (isinstance(value, str) and value.startswith("$")):
        return value
    if value[1:] not in named:
        raise ValueError(f"there is no parameter {value[:60]}")
    return named[value[1:]]


def _checked(formulas: Any, world: World) -> Any:
    """The formulas, once each has been seen to have a value. Raises ValueError."""
    try:
        for formula in [formulas] if isinstance(formulas, str) else formulas:
            evaluate(str(formula), world)
    except Infeasible as error:
        raise ValueError(str(error)) from error
    return formulas
