"""What the planner needs from outside. Behind it are either the ROS nodes or the skills' predicted effects."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from sayso_core.checker import check
from sayso_core.errors import PlanError
from sayso_core.plan import Step
from sayso_core.reports import Event, Status
from sayso_core.world import World

Emit = Callable[[Event], None]
"""Takes the planner's events. One of kind "said" is spoken aloud."""


@dataclass(frozen=True)
class Command:
    """One thing that a person said or typed."""

    text: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    accept_read_back: bool = False
    unsure: bool = False
    """The words may have been misheard, so they are read back."""
    alternatives: tuple[str, ...] = ()
    """What else a recogniser thinks may have been said, the likeliest first."""


@dataclass(frozen=True)
class Settings:
    """The planner's parameters."""

    model: str = ""
    """Empty for the embedded model, and "none" for the phrasebook alone."""
    base_url: str = ""
    """An OpenAI-compatible endpoint."""
    phrasebook: bool = True
    """False sends even plain commands to the model."""
    trust_model: bool = False
    """Act on what the model understood without reading it back."""
    scheme: str = "request"
    """`request`, `direct`, `staged`, `guided`, or an installed package's own."""
    max_replans: int = 3
    """How often a goal is planned again after a slip, a moved object or a blocked way."""


class Robots(Protocol):
    """The robots, as the planner sees them."""

    @property
    def world(self) -> World:
        """The world as last observed."""

    async def run(self, steps: Sequence[Step], on_status: Callable[[Status], None]) -> Status:
        """Run a plan, and give its final status once `world` shows its effect. An empty plan signals a refusal."""

    async def halt(self) -> None:
        """Stop every robot, as the user's "stop" does. The planner's own `stop()` has been called on return."""


class Rehearsal:
    """Robots that only predict: each plan changes a copy of the world, and nothing moves."""

    def __init__(self, world: World) -> None:
        self.world = world

    async def run(self, steps: Sequence[Step], on_status: Callable[[Status], None]) -> Status:
        try:
            self.world = check(self.world, steps).after
        except PlanError as error:
            return Status.refusal("", error)
        for number, step in enumerate(steps, 1):
            on_status(Status("", number, step.action, "running"))
            on_status(Status("", number, step.action, "done", 1.0))
        return Status("", None, "", "done", 1.0, final=True)

    async def halt(self) -> None:
        """Nothing is moving."""
