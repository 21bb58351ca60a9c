"""Gets a request to an endpoint, through troubles that pass. It can be cancelled, and imports `openai` on first use."""

import asyncio
import importlib
import re
from typing import Any

from llm_planner.config import config
from llm_planner.models.endpoint import Endpoint, ModelError

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 10.0
_QUOTA = re.compile("insufficient_quota|exceeded your current quota|credit balance", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+)')
_OPTIONAL = {
    "response_format": "response_format|schema|ref loops",
    "temperature": "temperature",
    "max_tokens": "max_tokens|maximum context length",
    "max_completion_tokens": "max_completion_tokens|maximum context length",
}
"""Parameters that a request can do without, and how servers word a complaint about each."""


async def post(endpoint: Endpoint, request: dict[str, Any]) -> str:
    """The body of the answer, with no key in it. Raises ModelError."""
    openai = await client_library()
    limits, failures = config().model, 0
    async with await connect(endpoint) as client:
        while True:
            pause = FIRST_PAUSE_S * 2**failures
            try:
                async with asyncio.timeout(limits.timeout_seconds):
                    path = "/completions" if "prompt" in request else "/chat/completions"
                    return _without_key(await client.post(path, body=request, cast_to=str), endpoint)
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


async def connect(endpoint: Endpoint) -> Any:
    """An `openai` client that follows no redirect, and reaches a local server without the user's proxy."""
    openai = await client_library()
    http = openai.DefaultAsyncHttpxClient(trust_env=not endpoint.is_local, follow_redirects=False)
    return openai.AsyncOpenAI(
        base_url=endpoint.base_url, api_key=endpoint.key or "none", max_retries=0, http_client=http
    )


async def client_library() -> Any:
    """`openai` takes a second to import, during which the event loop must go on."""
    return await asyncio.to_thread(importlib.import_module, "openai")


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
