"""Finds the files that ship with Sayso, and reads its configuration."""

import os
from functools import cache
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

Config = TypeVar("Config")


class ConfigError(Exception):
    """A configuration file is wrong. The message names the file and the key."""


@cache
def share_dir() -> Path:
    """The folder that holds config/, launch/ and resource/: the checkout, or the install's share/sayso."""
    packages = Path(__file__).absolute().parent.parent
    for folder in (packages, *(parent / "share" / "sayso" for parent in packages.parents)):
        if (folder / "config" / "kinds.yaml").is_file():
            return folder
    raise ConfigError(f"Sayso's config folder was not found near {packages}; reinstall the package.")


def load_config(name: str, schema: type[Config]) -> Config:
    """Read config/<name>.yaml as `schema`. A file of that name in $SAYSO_CONFIG takes its place."""
    if (name, schema) not in _loaded:
        _loaded[name, schema] = _read(name, schema)
    return _loaded[name, schema]  # type: ignore[return-value]


_loaded: dict[tuple[str, type], object] = {}


def _read(name: str, schema: type[Config]) -> Config:
    path = share_dir() / "config" / f"{name}.yaml"
    if (folder := os.environ.get("SAYSO_CONFIG")) and (Path(folder) / path.name).is_file():
        path = Path(folder) / path.name
    try:
        return TypeAdapter(schema).validate_python(yaml.load(path.read_bytes(), yaml.CSafeLoader), extra="forbid")
    except yaml.YAMLError as error:
        raise ConfigError(f"{path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise ConfigError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
