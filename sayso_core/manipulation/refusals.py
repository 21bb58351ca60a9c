"""Why an arm can't do something, divided by what a solver can do about it."""

import math
from collections.abc import Sequence

from sayso_core.errors import Infeasible


class OutOfReach(Infeasible):
    """Use another arm, or stand elsewhere. `shortfall` is by how many metres, where that is known."""

    def __init__(self, cause: str, shortfall: float = math.inf) -> None:
        super().__init__(cause)
        self.shortfall = shortfall


class InTheWay(Infeasible):
    """Moving one of `blockers` may help."""

    def __init__(self, cause: str, blockers: Sequence[str]) -> None:
        super().__init__(cause)
        self.blockers = tuple(dict.fromkeys(blockers))
