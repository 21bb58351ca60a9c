"""What a check can say."""

from collections.abc import Callable

Check = Callable[[], str]
"""Says what it found, or raises Trouble."""


class Trouble(Exception):
    """Something is wrong, and `fix` says what to do. If it isn't `fatal`, the rest of Sayso works regardless."""

    def __init__(self, problem: object, fix: str, *, fatal: bool = True) -> None:
        super().__init__(problem)
        self.fix, self.fatal = fix, fatal
