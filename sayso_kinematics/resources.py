"""Finds the files that ship with Sayso, and reads its configuration."""

import os
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from sayso_kinematics.document import Document, Place, read_document
from sayso_kinematics.errors import BadInput, SaysoError, unknown

_loaded: dict[tuple[str, type], object] = {}


@cache
def share_dir() -> Path:
    """The folder that holds config/, launch/ and resource/: the checkout, or the install's share/sayso."""
    packages = Path(__file__).absolute().parent.parent
    for folder in (packages, *(parent / "share" / "sayso" for parent in packages.parents)):
        if (folder / "config" / "kinds.yaml").is_file():
            return folder
    raise SaysoError(f"Sayso's config folder was not found near {packages}; reinstall the package.")


def config_folder() -> Path | None:
    """The lab's own configuration: $SAYSO_CONFIG."""
    folder = os.environ.get("SAYSO_CONFIG")
    return Path(folder).expanduser() if folder else None


def load_config[Config](name: str, schema: type[Config]) -> Config:
    """config/<name>.yaml as `schema`, with the lab's changes. It is read once. Raises BadInput."""
    if (name, schema) not in _loaded:
        _loaded[name, schema] = read_config(name, schema, config_folder())
    return _loaded[name, schema]  # type: ignore[return-value]


def read_config[Config](name: str, schema: type[Config], folder: Path | None) -> Config:
    """The shipped file, with whatever a file of that name in `folder` sets."""
    document = read_document(share_dir() / "config" / f"{name}.yaml")
    data = document.data
    if folder and not folder.is_dir():
        raise BadInput(f"{folder} is no folder, so it can't hold the configuration")
    if folder and (folder / f"{name}.yaml").exists():
        document = read_document(folder / f"{name}.yaml")
        data = _overlaid(data, document.data, schema, document, ())
    finite = with_config(ConfigDict(allow_inf_nan=False))
    try:
        return TypeAdapter(finite(schema)).validate_python(data, extra="forbid")
    except ValidationError as error:
        raise document.explain(error) from error


def _overlaid(shipped: Any, given: Any, schema: Any, document: Document, place: Place) -> Any:
    """A section keeps the shipped value of each key that isn't given. A list or a table of names is replaced whole."""
    if not is_dataclass(schema) or not isinstance(given, dict | None):
        return given
    fields, merged = get_type_hints(schema), dict(shipped or {})
    for key, value in (given or {}).items():
        if key not in fields:
            raise document.error((*place, key), unknown("key", key, fields))
        merged[key] = _overlaid(merged.get(key), value, fields[key], document, (*place, key))
    return merged
