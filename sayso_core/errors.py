"""Errors, divided by what the caller must do about them. Each message is one sentence for a person."""

from collections.abc import Callable, Iterable
from operator import itemgetter

from sayso_kinematics.errors import BadInput as BadInput
from sayso_kinematics.errors import SaysoError as SaysoError
from sayso_kinematics.errors import unknown as unknown


class Infeasible(SaysoError):
    """It can't be done in this world: change the request or the world."""


class SearchExhausted(Infeasible):
    """The solver gave up. There may still be a way."""


class BadCall(Infeasible):
    """A step's parameters aren't those that its skill takes, in any world."""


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


def first_feasible[Value](
    attempts: Iterable[Callable[[], Value]], choose: Callable[[list[Infeasible]], Infeasible] = itemgetter(0)
) -> Value:
    """The result of the first attempt that works. If none does, `choose` says which refusal to raise."""
    refusals = []
    for attempt in attempts:
        try:
            return attempt()
        except Infeasible as refusal:
            refusals.append(refusal)
    raise choose(refusals)
