"""Errors, divided by what the caller must do about them. Each message is one sentence for a person."""

import difflib
from collections.abc import Iterable

MAX_CHOICES_SHOWN = 20


class SaysoError(Exception):
    """Something that a user can be told about without a traceback."""


class BadInput(SaysoError):
    """A file or an argument is wrong: correct it. Commands exit with status 2."""


class Infeasible(SaysoError):
    """It can't be done in this world: change the request or the world."""


class SearchExhausted(Infeasible):
    """The solver gave up. There may still be a way."""


class PlanError(Infeasible):
    """One step of a plan can't work. `step` counts from 1, and is None when no one step is at fault."""

    def __init__(self, cause: str, step: int | None = None, action: str = "") -> None:
        where = f"step {step} ({action}): " if action else f"step {step}: " if step else ""
        super().__init__(where + cause)
        self.cause, self.step, self.action = cause, step, action


class Failed(SaysoError):
    """A motion began and didn't achieve its end. With `retry`, the same step may work a second time."""

    def __init__(self, cause: str, *, retry: bool = False) -> None:
        super().__init__(cause)
        self.retry = retry


class Lost(Failed):
    """Contact with a driver or with the world was lost. Replanning won't help, and nothing more should move."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Word the complaint about a name that isn't among `choices`, listing the likeliest first."""
    closest = difflib.get_close_matches(name[:100], list(choices), MAX_CHOICES_SHOWN, cutoff=0.0)
    return f"there is no {what} {name[:100]!r}" + (f" (choose from {', '.join(closest)})" if closest else "")
