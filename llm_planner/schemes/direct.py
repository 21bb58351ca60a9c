"""The direct scheme, kept for comparison: the model writes the plan itself, calling skills by object name."""

import json
from collections.abc import Sequence
from typing import Any

from llm_planner.models.chat import Chat, Reply
from llm_planner.models.endpoint import ModelError
from llm_planner.request import Request
from llm_planner.schemes.base import (
    DATA_RULE,
    Situation,
    as_data,
    examples,
    plan_request,
    scene_data,
    skill_calls,
    skill_reference,
)
from sayso_core.names import fold
from sayso_core.skill import Skill, skills_of

_NAME_PARAMETERS = {"object_name", "target", "target_position"}
_RULES = """You plan for a robot. Reply with only the whole plan as JSON: {"plan": [{"action": ..., "params": {...}}]}.
Use objects' names wherever a name will do. The plan is [] if nothing is asked, or it can't or mustn't be done."""


async def interpret(chat: Chat, situation: Situation) -> Sequence[Request]:
    world = situation.world
    skills = {name: skill for robot in world.robots.values() for name, skill in skills_of(robot.kind).items()}

    def read(reply: Reply) -> Request:
        if (plan := skill_calls(reply)) is None:
            raise ValueError('a plan is a list of {"action", "params"} objects')
        return plan_request(plan, world)

    if not chat.embedded:
        system = {"role": "system", "content": "\n".join([_RULES, DATA_RULE, skill_reference(world)])}
        message = as_data(scene=scene_data(situation, geometry=True), command=situation.text)
        return [await chat.ask([system, message], read, schema=_schema(list(skills.values())))]
    grammar = _grammar(
        list(skills.values()), [*(fold(thing.name) for thing in situation.things), *map(fold, world.rooms)]
    )
    reply = await chat.complete(_examples_and(situation), grammar=grammar)
    try:
        return [read(reply)]
    except ValueError as error:
        raise ModelError("the embedded model gave no usable plan") from error


def _schema(skills: Sequence[Skill]) -> dict[str, Any]:
    """From the skills' own definitions."""
    steps, definitions = [], dict[str, Any]()
    for skill in skills:
        parameters = skill.parameters.model_json_schema()
        definitions |= parameters.pop("$defs", {})
        properties = {"action": {"enum": [skill.name]}, "params": parameters}
        steps.append({"type": "object", "properties": properties, "required": list(properties)})
    plan = {"type": "array", "items": {"anyOf": steps}}
    return {"type": "object", "properties": {"plan": plan}, "required": ["plan"], "$defs": definitions}


def _examples_and(situation: Situation) -> str:
    """The embedded model continues a list of examples, as it does in the default scheme."""
    things = [fold(thing.name) + f" ({fold(thing.at)})" * (not thing.fixed) for thing in situation.things]
    names = ", ".join([*things, *map(fold, situation.world.rooms)])
    return f"{examples('direct')}Here: {names}\nSaid: {situation.one_line}\nPlan:"


def _grammar(skills: Sequence[Skill], names: Sequence[str]) -> str:
    """GBNF for the JSON array, over the skills whose required parameters are all names."""
    steps = []
    for skill in skills:
        required = [key for key, field in skill.parameters.model_fields.items() if field.is_required()]
        if _NAME_PARAMETERS.issuperset(required):
            params = ' ", " '.join(f"{json.dumps(f'{json.dumps(key)}: ')} name" for key in required)
            opening = json.dumps(f'{{"action": "{skill.name}", "params": {{')
            steps.append(f'{opening} {params} "}}}}"')
    quoted = " | ".join(json.dumps(f'"{name}"', ensure_ascii=False) for name in names) or '"null"'
    return f'root ::= " [" (step (", " step){{0,15}})? "]\\n"\nstep ::= {" | ".join(steps)}\nname ::= {quoted}'
