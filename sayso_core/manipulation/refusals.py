"""Why an arm can't do something, divided by what a solver can do about it."""

from collections.abc import Sequence

from sayso_core.errors import Infeasible


class OutOfReach(Infeasible):
    """Use another arm, or stand elsewhere."""


class InTheWay(Infeasible):
    """Moving one of `blockers` may help."""

    def __init__(self, cause: str, blockers: Sequence[str]) -> None:
        super().__init__(cause)
        self.blockers = tuple(dict.fromkeys(blockers))
