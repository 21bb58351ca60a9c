"""Sayso's dataclasses as JSON, for topics and files."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter


@cache
def adapter(schema: Any) -> TypeAdapter[Any]:
    """A validator for a type, built once."""
    return TypeAdapter(schema)


def to_json(value: object) -> str:
    schema: Any = type(value)
    return adapter(schema).dump_json(value).decode()


def from_json[Value](schema: type[Value], text: str | bytes) -> Value:
    """Raises pydantic's ValidationError."""
    value: Value = adapter(schema).validate_json(text)  # type: ignore[arg-type]
    return value
