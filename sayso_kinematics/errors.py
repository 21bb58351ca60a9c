"""The errors that reading a user's file needs. Higher packages take them, with the rest, from sayso_core.errors."""

import difflib
from collections.abc import Iterable

MAX_CHOICES_SHOWN = 20


class SaysoError(Exception):
    """Something that a user can be told about without a traceback."""


class BadInput(SaysoError):
    """A file or an argument is wrong: correct it. Commands exit with status 2."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Word the complaint about a name that isn't among `choices`, listing the likeliest first."""
    closest = difflib.get_close_matches(name[:100], list(choices), MAX_CHOICES_SHOWN, cutoff=0.0)
    return f"there is no {what} {name[:100]!r}" + (f" (choose from {', '.join(closest)})" if closest else "")
