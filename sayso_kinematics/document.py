"""Reads a YAML or JSON file, and remembers the line of everything in it.

Every scalar stays text until a schema gives it a type, so an unquoted `on` is a word and `1e-2` a number.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sayso_kinematics.errors import BadInput, unknown

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000

Place = tuple[str | int, ...]


class UnknownKey(ValueError):
    """A key that the schema doesn't have. A validator raises it."""

    def __init__(self, key: str, choices: Iterable[str]) -> None:
        super().__init__(unknown("key", key, choices))
        self.key = key


@dataclass
class Document:
    """Parsed data. `lines` maps each path of keys to its line, and is empty for data that came from no file."""

    source: str
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)

    def error(self, place: Sequence[str | int], cause: str) -> BadInput:
        """The error for a mistake at a path of keys. One in square brackets is a schema's label, and isn't shown."""
        known = (tuple(place[:depth]) for depth in range(len(place), -1, -1))
        line = next((f", line {self.lines[path]}" for path in known if path in self.lines), "")
        keys = ".".join(key for key in place if isinstance(key, str) and not key.startswith("["))
        return BadInput(f"{self.source}{line}: {keys + ': ' if keys else ''}{cause}")

    def explain(self, error: ValidationError) -> BadInput:
        """The first mistake that a schema found in the data."""
        return self.error(*_place_and_cause(error))


def first_mistake(error: ValidationError) -> str:
    """The first mistake that a schema found in data from no file, such as "steps.2.speed: this is required"."""
    place, cause = _place_and_cause(error)
    return f"{'.'.join(map(str, place))}: {cause}" if place else cause


def _place_and_cause(error: ValidationError) -> tuple[Place, str]:
    first = error.errors()[0]
    place, given, context = first["loc"], first["input"], first.get("ctx", {})
    raised = context.get("error") if first["type"] == "value_error" else None
    if isinstance(raised, UnknownKey):
        return (*place, raised.key), str(raised)
    if first["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        return place, "there is no such key"
    if first["type"] == "missing":
        return place, "too few numbers" if isinstance(place[-1], int) else "this is required"
    if first["type"] == "too_long":
        return place, f"at most {context['max_length']} are allowed"
    cause = str(raised or first["msg"][0].lower() + first["msg"][1:])
    if first["type"] == "json_invalid" or not isinstance(given, str | int | float):
        return place, cause
    return place, f"{cause}, not {given[:40] if isinstance(given, str) else given!r}"


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A user's file. Raises BadInput."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    if len(content) > limit:
        raise BadInput(f"{path}: the file is larger than the limit of {limit} bytes")
    return content


def read_document(path: Path) -> Document:
    """Raises BadInput."""
    document, content = Document(str(path)), read_bytes(path)
    try:
        _check_depth(document, content)
        root = yaml.compose(content, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "such as a tab" if "start any token" in str(error.problem) else error.context or "not valid YAML or JSON"
        raise BadInput(f"{path}{line}: {error.problem} ({hint})") from error
    except yaml.YAMLError as error:
        raise BadInput(f"{path}: this is not text in UTF-8; save it as UTF-8") from error
    document.data = _plain(document, root, ()) if root else None
    return document


def _check_depth(document: Document, content: bytes) -> None:
    """The composer recurses in C, where deep nesting would crash it."""
    depth = 0
    for event in yaml.parse(content, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise document.error((), f"it is nested deeper than the limit of {MAX_DEPTH}")


def _plain(document: Document, node: yaml.Node, place: Place) -> Any:
    document.lines.setdefault(place, node.start_mark.line + 1)
    if len(place) > MAX_DEPTH or len(document.lines) > MAX_VALUES:
        raise document.error(place[:2], "its aliases repeat or nest too much")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(document, item, (*place, index)) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise document.error(place, "a key must be a name")
        inner = (*place, key.value)
        document.lines[inner] = key.start_mark.line + 1
        if key.value in own:
            raise document.error(inner, "this key is given twice")
        if key.tag.endswith(":merge") and isinstance(value, yaml.MappingNode):
            inherited = _plain(document, value, inner)
        else:
            own[key.value] = _plain(document, value, inner)
    return inherited | own
