"""Where a model is served, and what its provider expects."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sayso_core.errors import BadInput, SaysoError

KEY_VARIABLE = "SAYSO_API_KEY"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ModelError(SaysoError):
    """The model gave no usable answer. The message never holds a key."""


@dataclass(frozen=True)
class Provider:
    key_variable: str = KEY_VARIABLE
    limit_parameter: str = "max_tokens"
    temperature: bool = True
    schema: bool = True
    """Whether it follows `response_format`. The prompt describes the format in any case."""


_PROVIDERS = {
    "api.openai.com": Provider("OPENAI_API_KEY", "max_completion_tokens", temperature=False),
    "api.anthropic.com": Provider("ANTHROPIC_API_KEY", temperature=False, schema=False),
    "generativelanguage.googleapis.com": Provider("GEMINI_API_KEY", temperature=False),
    **dict.fromkeys(_LOOPBACK, Provider("OPENAI_API_KEY")),
}


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: str = field(default="", repr=False)

    @property
    def provider(self) -> Provider:
        return _PROVIDERS.get(urlsplit(self.base_url).hostname or "", Provider())

    @property
    def is_local(self) -> bool:
        return urlsplit(self.base_url).hostname in _LOOPBACK


def chosen_endpoint(base_url: str, model: str) -> Endpoint:
    """The user's endpoint, with its key from the environment. One provider's key is never sent to another."""
    try:
        address = urlsplit(base_url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput("the base URL must look like http://localhost:11434/v1")
    if address.username or address.query:
        raise BadInput(f"the base URL must hold no password or query; put the key in ${KEY_VARIABLE}")
    if not model:
        raise BadInput("a base URL needs a model's name as well")
    provider = Endpoint(base_url, model).provider
    return Endpoint(
        base_url, model, (os.environ.get(KEY_VARIABLE) or os.environ.get(provider.key_variable, "")).strip()
    )
