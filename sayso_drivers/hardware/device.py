"""What real robots add to a Driver: faults, and a safe way to let go."""

import importlib
from collections.abc import Callable
from contextlib import closing
from types import ModuleType
from typing import Protocol, runtime_checkable

from sayso_core.errors import Failed, SaysoError
from sayso_drivers.driver import Motion


@runtime_checkable
class Powered(Protocol):
    """A Driver may also be this, if its robot would fall or drop its load were the driver simply to end."""

    @property
    def stowed(self) -> bool:
        """Whether it can be let go as it is."""

    def stow(self) -> Motion:
        """Set down any load, and go to where it can be let go."""

    def close(self) -> None:
        """Let go."""


def unless(fault: Callable[[], str], motion: Motion) -> Motion:
    """The motion, which fails at once if there is a fault."""
    with closing(motion):
        while not (cause := fault()):
            try:
                yield next(motion)
            except StopIteration as end:
                detail: str | None = end.value
                return detail
    raise Failed(cause)


def require(module: str, source: str) -> ModuleType:
    """Import a maker's package, which only those who have that robot install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SaysoError(f"{module} can't be imported ({error}). Install it from {source}.") from error
