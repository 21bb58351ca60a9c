"""The default scheme: the model writes a Request as JSON, or the embedded one a terse sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from llm_planner.models.chat import Chat, Reply
from llm_planner.request import Call, If, Part, Repeat, Request, Step, Task
from llm_planner.schemes import terse
from llm_planner.schemes.base import (
    DATA_RULE,
    Situation,
    as_data,
    plan_request,
    require_skill,
    scene_data,
    skill_calls,
    skill_reference,
)
from sayso_core.world import World

_RULES = """You turn a person's words to a robot into one Request. Reply with only JSON: {"request": Request}.
State goals and describe things; code finds the positions, the order of moves and the answers to questions.
Use the scene's own names or kinds as nouns, and "call" only when the person asks for a skill itself.
If several things fit and the person means one, keep the description: code will ask which.
Never put another thing in the place of one that is absent. An indirect request ("I am thirsty") is a task.
A statement, chatter, a job with no skill, or anything that could hurt a person is a refusal.
Example: {"request":{"type":"task","steps":[{"do":"put","things":[{"noun":"pear","quantity":"all","excluding":\
[{"noun":"green pear"}]}],"place":{"kind":"in","target":{"noun":"crate"}}}],"avoid":[{"noun":"jug"}]}}"""


class Envelope(Part):
    """Providers want an object at the root of a schema."""

    request: Request


async def interpret(chat: Chat, situation: Situation) -> Sequence[Request]:
    if chat.embedded:
        return await terse.interpret(chat, situation)
    world, focus, memory = situation.world, situation.selector.focus, situation.selector.memory
    system = "\n".join([_RULES, DATA_RULE, "Types (? marks what may be left out):", _outline(), skill_reference(world)])
    message = as_data(
        scene=scene_data(situation, geometry=False),
        remembered={"routines": list(memory.routines)[-20:], "places": list(memory.places)[-20:]},
        last_mentioned=focus.things[:10],
        open_question=situation.question,
        command=situation.text,
    )
    messages = [{"role": "system", "content": system}, message]
    return [await chat.ask(messages, lambda reply: _read(reply, world), schema=schema())]


@cache
def schema() -> dict[str, Any]:
    """The Request's JSON schema, in the subset that servers agree on."""
    portable: dict[str, Any] = _portable(Envelope.model_json_schema())
    return portable


def _portable(node: Any) -> Any:
    if not isinstance(node, dict):
        return [_portable(item) for item in node] if isinstance(node, list) else node
    dropped = ("title", "discriminator", "default", "minItems")  # Gemini allows recursion only where a list can end it.
    plain = {key.replace("oneOf", "anyOf"): _portable(value) for key, value in node.items() if key not in dropped}
    if tags := [tag for tag in ("type", "do") if tag in plain.get("properties", ())]:
        plain["required"] = list(dict.fromkeys([*tags, *plain.get("required", ())]))
    return plain


@cache
def _outline() -> str:
    """The schema in a third of its tokens, for servers that ignore `response_format`."""
    types = schema()["$defs"]
    step = _type(types["Task"]["properties"]["steps"]["items"])
    lines = [f"Request = {_type(schema()['properties']['request'])}", f"Step = {step}"]
    for name, definition in types.items():
        fields = [
            f"{key}{'?' * (key not in definition.get('required', ()))}: {_type(field).replace(step, 'Step')}"
            + (f" ({field['description']})" if "description" in field else "")
            for key, field in definition.get("properties", {}).items()
        ]
        if fields:
            lines.append(f"{name} {{{', '.join(fields)}}} {definition.get('description', '')}")
    return "\n".join(re.sub(r"\s+", " ", line) for line in lines)


def _type(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return "|".join(_type(each) for each in field["anyOf"] if each.get("type") != "null")
    if "enum" in field or "const" in field:
        return "|".join(f'"{value}"' for value in field.get("enum", [field.get("const")]))
    return f"[{_type(field['items'])}]" if "items" in field else field.get("$ref", field.get("type", "")).split("/")[-1]


def _read(reply: Reply, world: World) -> Request:
    if (plan := skill_calls(reply)) is not None:
        return plan_request(plan, world)
    value = reply.json()
    request = Envelope.model_validate(
        value if isinstance(value, dict) and "request" in value else {"request": value}
    ).request
    if isinstance(request, Task):
        if not (request.steps or request.avoid):
            raise ValueError("a task needs a step")
        for call in _calls(request.steps):
            require_skill(call, world)
    return request


def _calls(steps: Sequence[Step]) -> Iterator[Call]:
    for step in steps:
        if isinstance(step, Call):
            yield step
        yield from _calls(
            step.then + step.otherwise if isinstance(step, If) else step.steps if isinstance(step, Repeat) else ()
        )
