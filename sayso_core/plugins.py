"""Finds the driver, the simulated body or the solver for a kind of robot."""

import pkgutil
from functools import cache
from importlib.metadata import entry_points
from typing import Any

BUILT_IN_KINDS = ("yam_pair", "quadruped", "carrier")


@cache
def provider(group: str, kind: str, built_in: str) -> Any:
    """An installed package's entry point of that name in `group`; or else Sayso's own, "module[:name]"; or None."""
    for entry in entry_points(group=group, name=kind):
        return entry.load()
    return pkgutil.resolve_name(built_in) if kind in BUILT_IN_KINDS else None
