"""Moves that reach other ROS nodes. The executor makes them, so a skill needs no ROS code and a check causes none.

`type` is as `ros2 interface` writes it, such as "std_srvs/srv/SetBool". `fields` may hold nested dicts and lists.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso_core.primitives.base import Primitive


@dataclass(frozen=True)
class RosCall(Primitive):
    name: str
    type: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 30.0
    """How long to wait for the other side, by the wall clock."""

    @property
    def time_limit(self) -> float:
        return self.seconds


@dataclass(frozen=True)
class Publish(RosCall):
    """Publish one message, once something subscribes."""


@dataclass(frozen=True)
class CallService(RosCall):
    """Call a service. It fails if the response has a `success` that is false."""


@dataclass(frozen=True)
class CallAction(RosCall):
    """Send a goal and wait for it to succeed. A stop cancels it."""
