"""What the executor and the planner report: statuses, events and outcomes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sayso_core.errors import PlanError
from sayso_core.plan import Step

State = Literal["accepted", "running", "done", "failed", "refused", "stopped"]
Result = Literal["done", "answered", "asked", "refused", "failed", "stopped"]
EventKind = Literal["heard", "understood", "said", "plan", "step", "replan", "model", "note", "outcome"]


@dataclass(frozen=True)
class Status:
    """News of a plan. `step` counts from 1, and is None for the plan as a whole."""

    plan_id: str
    step: int | None
    action: str
    state: State
    progress: float = 0.0
    cause: str = ""
    final: bool = False
    """True for the one status that ends the plan. After a failure or refusal, it names the step at fault."""
    detail: str = ""
    """What the driver added to a step that is done."""
    lost: bool = False
    """It failed for lack of contact with a driver or the world, so it is not to be replanned."""
    revision: int = 0
    """The revision of the world that it was judged on."""
    steps: tuple[Step, ...] = ()
    """The checked plan, in the status that accepts it."""

    @staticmethod
    def refusal(plan_id: str, error: PlanError) -> "Status":
        return Status(plan_id, error.step, error.action, "refused", cause=error.cause, final=True)


@dataclass(frozen=True)
class Event:
    """Something that happened while a command was handled. `text` is for people, and `data` for programs."""

    command_id: str
    kind: EventKind
    text: str
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """How a command ended. `plan` lists every step that was started."""

    outcome: Result
    said: list[str] = field(default_factory=list)
    read_back: bool = False
    llm_calls: int = 0
    plan: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class Pulse:
    """A planner's sign of life: the ids of the commands that it still owes an outcome."""

    planner: str
    commands: tuple[str, ...]
