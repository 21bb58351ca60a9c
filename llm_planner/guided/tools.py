"""The three tools that the model may call, and reading its one call out of a reply."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from llm_planner.models.chat import Reply
from sayso_core.errors import unknown
from sayso_core.skill import skills_of
from sayso_kinematics.document import first_mistake
from sayso_kinematics.yam.steering import TARGET_NAMES


class Done(BaseModel):
    """End the trial because the task is done."""

    model_config = ConfigDict(extra="forbid")
    summary: str
    hindsight: str = ""


class GiveUp(BaseModel):
    """End the trial because the task can't be done."""

    model_config = ConfigDict(extra="forbid")
    reason: str
    hindsight: str = ""


def _arguments() -> dict[str, type[BaseModel]]:
    return {"move_to": skills_of("yam_pair")["move_to"].parameters, "done": Done, "give_up": GiveUp}


def definitions() -> list[dict[str, Any]]:
    """In the chat API's form. The targets are listed by name, as some providers reject an open mapping."""
    schemas = {name: model.model_json_schema() for name, model in _arguments().items()}
    targets = {name: {"type": "number"} for name in TARGET_NAMES}
    schemas["move_to"]["properties"]["targets"] = {"type": "object", "properties": targets}
    return [
        {"type": "function", "function": {"name": name, "description": schema.pop("description"), "parameters": schema}}
        for name, schema in schemas.items()
    ]


def read_call(reply: Reply) -> BaseModel:
    """The arguments of the reply's one call, which some servers put in its text. Raises ValueError with the cause."""
    if reply.cut_off:
        raise ValueError("the reply was cut off")
    if len(reply.tool_calls) > 1:
        raise ValueError("make exactly one tool call a turn")
    if reply.tool_calls:
        name, arguments = reply.tool_calls[0].name, json.loads(reply.tool_calls[0].arguments)
    else:
        written = reply.json()
        if not isinstance(written, dict) or "name" not in written:
            raise ValueError("make exactly one tool call a turn")
        name, arguments = str(written["name"]), written.get("arguments", written.get("parameters"))
    if name not in _arguments():
        raise ValueError(unknown("tool", name, _arguments()))
    try:
        return _arguments()[name].model_validate(arguments)
    except ValidationError as error:
        raise ValueError(first_mistake(error)) from error
