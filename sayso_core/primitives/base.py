"""What all primitives share, and the two that every robot has."""

import re
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Primitive:
    """One motion. A subclass mirrors interfaces/action/<its name>.action field for field.

    Fields are floats, ints, bools, strings, tuples of those, or tuples of (x, y, z), which are geometry_msgs/Point[].
    """

    package: ClassVar[str] = "sayso"
    """The ROS package that defines its action."""

    @classmethod
    def action_name(cls) -> str:
        """MoveArm is served as <robot>/move_arm."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @property
    def part(self) -> str:
        """The part of the robot that it occupies. Different parts move at once; empty means the whole robot."""
        return ""

    @property
    def time_limit(self) -> float:
        """Seconds of ROS time after which the executor cancels it."""
        return 120.0


@dataclass(frozen=True)
class Wait(Primitive):
    """Let time pass."""

    seconds: float

    @property
    def time_limit(self) -> float:
        return self.seconds + 5.0


@dataclass(frozen=True)
class Speak(Primitive):
    """Say something. It is published as speech, so it needs no action server."""

    phrase: str

    @property
    def part(self) -> str:
        return "voice"


def clash(part: str, other: str) -> bool:
    """Whether two parts of one robot can't be used at once."""
    return part == other or not part or not other
