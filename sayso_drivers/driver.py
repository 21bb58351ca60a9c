"""What a robot's driver provides. It knows nothing of ROS, nor whether its body is simulated."""

from collections.abc import Generator
from typing import Protocol

from sayso_core.primitives.base import Primitive
from sayso_core.world import Robot

Motion = Generator[float, None, str | None]
"""A primitive under way, advanced once a control period.

It yields its progress from 0 to 1, and raises sayso_core.errors.Failed with the cause if it fails. On success it may
return a detail for the status. It is closed when it is cancelled.
"""


class Driver(Protocol):
    """One robot's controllers and guards. Each period, its motions are advanced and then `tick` is called."""

    @property
    def period(self) -> float:
        """Seconds from one tick to the next. In simulation, a multiple of the physics step."""

    @property
    def primitives(self) -> tuple[type[Primitive], ...]:
        """What it serves."""

    @property
    def settled(self) -> bool:
        """Whether it is at rest, with no braking or recovery left to do."""

    def begin(self, primitive: Primitive) -> Motion:
        """Start a primitive. No other is running on the same part, but that part may still be braking."""

    def tick(self) -> None:
        """Read the body and command it. This also runs when there is no motion."""

    def halt(self, part: str) -> None:
        """Brake a part (empty: the whole robot) into a safe stance, keeping hold of any load.

        It is called after a motion is cancelled or fails, and returns at once: later ticks do the braking.
        """

    def state(self) -> Robot:
        """The robot as measured. The caller fills in `seen_at`, and for a robot that stands on things, `at`."""
