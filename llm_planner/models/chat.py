"""Talks to any OpenAI-compatible endpoint. Every call can be cancelled, and `openai` is imported on first use."""

import asyncio
import importlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from llm_planner.config import config
from llm_planner.models.endpoint import Endpoint, ModelError
from sayso_kinematics.document import first_mistake

Message = dict[str, Any]
Value = TypeVar("Value")

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 10.0
LIKELIEST_TOKENS, UNLIKELY = 6, -9.0
"""How many tokens' log probabilities are asked for, and what is assumed of any other."""
_REASONING = re.compile(
    r"\A.*</(think|thinking|thought|reasoning)>|<(think|thinking|thought|reasoning)>.*\Z", re.S | re.I
)
_FENCE = re.compile(r"```[a-z]*\s*(.*?)```", re.S | re.I)
_QUOTA = re.compile("insufficient_quota|exceeded your current quota|credit balance", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+)')
_OPTIONAL = {
    "response_format": "response_format|schema|ref loops",
    "temperature": "temperature",
    "max_tokens": "max_tokens|maximum context length",
    "max_completion_tokens": "max_completion_tokens|maximum context length",
}
"""Parameters that a request can do without, and how servers word a complaint about each."""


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

    async def ask(self, messages: Sequence[Message], read: Callable[[Reply], Value], **options: Any) -> Value:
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
        body = await _post(endpoint, request)
        reply, usage = _reply(_without_key(body, endpoint))
        self.on_call(
            {
                "prompt": _transcript(messages),
                "reply": reply.text,
                "tokens": usage,
                "seconds": time.monotonic() - began,
            }
        )
        return reply

    async def odds_of_yes(self, examples: str, questions: Sequence[str]) -> list[float]:
        """For each question, the log odds that the embedded model answers "yes" and not "no".

        Raises ModelError."""
        endpoint, began = await self.endpoint(), time.monotonic()
        request = {"model": endpoint.model, "max_tokens": 1, "temperature": 0, "logprobs": LIKELIEST_TOKENS}
        odds = []
        for question in questions:
            [choice] = json.loads(await _post(endpoint, request | {"prompt": examples + question}))["choices"]
            tokens = (choice["logprobs"] or {"content": []})["content"]
            chances = {each["token"]: each["logprob"] for token in tokens for each in token["top_logprobs"]}
            odds.append(chances.get(" yes", UNLIKELY) - chances.get(" no", UNLIKELY))
        reply = " ".join(f"{each:.1f}" for each in odds)
        self.on_call(
            {
                "prompt": examples + "\n".join(questions),
                "reply": reply,
                "tokens": None,
                "seconds": time.monotonic() - began,
            }
        )
        return odds


async def _post(endpoint: Endpoint, request: dict[str, Any]) -> str:
    openai = await client_library()
    limits, failures = config().model, 0
    transport = openai.DefaultAsyncHttpxClient(trust_env=not endpoint.is_local, follow_redirects=False)
    client = openai.AsyncOpenAI(
        base_url=endpoint.base_url, api_key=endpoint.key or "none", max_retries=0, http_client=transport
    )
    async with client:
        while True:
            pause = FIRST_PAUSE_S * 2**failures
            try:
                async with asyncio.timeout(limits.timeout_seconds):
                    path = "/completions" if "prompt" in request else "/chat/completions"
                    return str(await client.post(path, body=request, cast_to=str))
            except (TimeoutError, openai.APITimeoutError):
                trouble = f"the model didn't answer within {limits.timeout_seconds:g} s"
            except (openai.APIConnectionError, UnicodeError):
                trouble = f"I can't reach the model at {endpoint.base_url}"
            except openai.APIStatusError as error:
                detail = _without_key(error.response.text, endpoint)
                if error.status_code in (400, 422) and _withdraw_rejected(request, detail):
                    continue
                trouble = _passing_trouble(endpoint, error.status_code, detail)
                asked = error.response.headers.get("retry-after") or next(iter(_RETRY_DELAY.findall(detail)), "")
                pause = float(asked) if asked.isdecimal() else pause
            failures += 1
            if failures > limits.retries:
                raise ModelError(f"{trouble}; I tried {failures} times")
            await asyncio.sleep(min(pause, LONGEST_PAUSE_S))


async def client_library() -> Any:
    """`openai` takes a second to import, during which the event loop must go on."""
    return await asyncio.to_thread(importlib.import_module, "openai")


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


def _withdraw_rejected(request: dict[str, Any], complaint: str) -> bool:
    """Take out an optional parameter that the server complains of. Whether there was one."""
    name = next((name for name, words in _OPTIONAL.items() if name in request and re.search(words, complaint)), None)
    value = request.pop(name) if name else None
    if name == "max_tokens" and "max_completion_tokens" in complaint:
        request["max_completion_tokens"] = value
    return name is not None


def _passing_trouble(endpoint: Endpoint, status: int, detail: str) -> str:
    """Words for a trouble that may pass. Raises ModelError for one that won't."""
    brief = "PerMinute" in detail and "PerDay" not in detail  # Gemini words a rate limit as a spent quota.
    if status == 402 or (_QUOTA.search(detail) and not brief):
        raise ModelError("the model's quota is spent; add credit, or choose another model")
    if status in (401, 403) or (status == 400 and "api key" in detail.lower()):
        raise ModelError(f"the model's server rejected the key; set ${endpoint.provider.key_variable}")
    if status == 404:
        raise ModelError(f"the server knows no model {endpoint.model!r}; check the name and the base URL")
    if status in (408, 429):
        return (
            "the model's server is limiting the rate of requests" if status == 429 else "the model's server timed out"
        )
    if status >= 500:
        return f"the model's server failed with status {status}"
    raise ModelError(f"the model's server refused the request with status {status}: {' '.join(detail.split())[:200]}")


def _without_key(text: str, endpoint: Endpoint) -> str:
    """Servers echo keys in their complaints. A few letters, such as "none", are a placeholder and no secret."""
    return text.replace(endpoint.key, "[key]") if len(endpoint.key) >= 8 else text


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
