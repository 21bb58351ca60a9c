"""Asks a model at any OpenAI-compatible endpoint, and reads its reply."""

import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from llm_planner.config import config
from llm_planner.models.endpoint import Endpoint, ModelError
from llm_planner.models.transport import post
from sayso_kinematics.document import first_mistake

Message = dict[str, Any]

LIKELIEST_TOKENS, UNLIKELY = 6, -9.0
"""How many tokens' log probabilities are asked for, and what is assumed of any other."""
_REASONING = re.compile(
    r"\A.*</(think|thinking|thought|reasoning)>|<(think|thinking|thought|reasoning)>.*\Z", re.S | re.I
)
_FENCE = re.compile(r"```[a-z]*\s*(.*?)```", re.S | re.I)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON, as the model wrote it."""
    raw: Mapping[str, Any]
    """The call as it was received. Some providers want it echoed whole."""


@dataclass(frozen=True)
class Reply:
    """`text` has no reasoning in it."""

    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False

    def json(self) -> Any:
        """The one JSON value in the text, fenced or not. Raises ValueError."""
        blocks = _FENCE.findall(self.text) or [self.text]
        start = re.search(r"[\[{]", blocks[0])
        if len(blocks) > 1 or start is None:
            raise ValueError("the reply must hold exactly one JSON value")
        value, end = json.JSONDecoder().raw_decode(blocks[0], start.start())
        if re.search(r"[\[\]{}]", blocks[0][end:]):
            raise ValueError("the reply must hold exactly one JSON value")
        return value


@dataclass(frozen=True)
class Chat:
    """`on_call` gets the prompt, reply, tokens and seconds of each call that was answered."""

    endpoint: Callable[[], Awaitable[Endpoint]]
    on_call: Callable[[dict[str, object]], None] = lambda data: None
    embedded: bool = False

    async def ask[Value](self, messages: Sequence[Message], read: Callable[[Reply], Value], **options: Any) -> Value:
        """What `read` makes of the reply. Where it raises ValueError, the reply goes back with the cause."""
        conversation = list(messages)
        for _ in range(config().model.repairs + 1):
            reply = await self.complete(conversation, **options)
            try:
                if reply.cut_off or not (reply.text or reply.tool_calls):
                    raise ValueError("the reply was cut off" if reply.cut_off else "the reply was empty")
                return read(reply)
            except ValidationError as error:
                cause = first_mistake(error)[:300]
            except (ValueError, RecursionError) as error:
                cause = str(error)[:300]
            conversation.append({"role": "assistant", "content": reply.text[:4000] or "(no text)"})
            conversation.append({"role": "user", "content": f"That can't be used: {cause}. Send it again, corrected."})
        raise ModelError(f"the model gave no usable reply ({cause})")

    async def complete(
        self,
        messages: Sequence[Message] | str,
        *,
        schema: Mapping[str, Any] | None = None,
        grammar: str = "",
        tools: Sequence[Mapping[str, Any]] = (),
        max_tokens: int | None = None,
    ) -> Reply:
        """One reply. The embedded model also takes a GBNF `grammar`, and a plain text to continue.

        Raises ModelError."""
        endpoint = await self.endpoint()
        provider = endpoint.provider
        request: dict[str, Any] = {"model": endpoint.model}
        request |= {"prompt": messages} if isinstance(messages, str) else {"messages": list(messages)}
        request[provider.limit_parameter] = (
            max_tokens or (config().embedded if self.embedded else config().model).max_reply_tokens
        )
        optional = {
            "temperature": 0 if provider.temperature else None,
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
            if schema and provider.schema
            else None,
            "tools": list(tools) or None,
            "grammar": grammar or None,
        }
        request |= {name: value for name, value in optional.items() if value is not None}
        began = time.monotonic()
        reply, usage = _reply(await post(endpoint, request))
        self._tell(_transcript(messages), reply.text, usage, began)
        return reply

    async def odds_of_yes(self, examples: str, questions: Sequence[str]) -> list[float]:
        """For each question, the log odds that the embedded model answers "yes" and not "no".

        Raises ModelError."""
        endpoint, began = await self.endpoint(), time.monotonic()
        request = {"model": endpoint.model, "max_tokens": 1, "temperature": 0, "logprobs": LIKELIEST_TOKENS}
        odds = []
        for question in questions:
            [choice] = json.loads(await post(endpoint, request | {"prompt": examples + question}))["choices"]
            tokens = (choice["logprobs"] or {"content": []})["content"]
            chances = {each["token"]: each["logprob"] for token in tokens for each in token["top_logprobs"]}
            odds.append(chances.get(" yes", UNLIKELY) - chances.get(" no", UNLIKELY))
        self._tell(examples + "\n".join(questions), " ".join(f"{each:.1f}" for each in odds), None, began)
        return odds

    def _tell(self, prompt: str, reply: str, tokens: object, began: float) -> None:
        self.on_call({"prompt": prompt, "reply": reply, "tokens": tokens, "seconds": time.monotonic() - began})


def _transcript(messages: Sequence[Message] | str) -> str:
    """A prompt's text, without its pictures."""
    if isinstance(messages, str):
        return messages
    lines = []
    for message in messages:
        content = message.get("content") or ""
        parts = [content] if isinstance(content, str) else [part.get("text", "[picture]") for part in content]
        lines.append(f"{message['role']}: {' '.join(parts)}")
    return "\n".join(lines)


def _reply(body: str) -> tuple[Reply, object]:
    """A body that isn't a chat completion counts as an empty reply."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message = choice.get("message") or {"content": choice["text"]}
        calls = tuple(
            ToolCall(call.get("id", ""), call["function"]["name"], _as_text(call["function"]["arguments"]), call)
            for call in message.get("tool_calls") or ()
        )
        text = _REASONING.sub("", message.get("content") or "").strip()
        return Reply(text, calls, choice.get("finish_reason") in ("length", "content_filter")), completion.get("usage")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(""), None


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
