"""What a scene may say about a door, a lift or a button, under the object's `mechanism` key."""

from dataclasses import dataclass
from typing import Literal

MAX_DELAY_S = 3600.0


@dataclass(frozen=True)
class Mechanism:
    """Each key belongs to one sort of object. Names are those of other objects."""

    delay: float = 4.0
    """A door: seconds from its bell until someone opens it. Only the simulator reads this."""
    answered: bool = True
    """A door: whether anyone comes at all. Only the simulator reads this."""
    lift: str = ""
    """A landing door: it is open while this lift stands at it."""
    stops: tuple[str, ...] = ()
    """A lift: the landings that it serves. It stops with its top level with theirs."""
    call: Literal["up", "down", "any"] | None = None
    """A button on a landing: it calls the lift that it `controls`, for a ride in this direction."""
    stop: str = ""
    """A button in a lift: the landing that it sends the lift to."""

    def __post_init__(self) -> None:
        if not 0 <= self.delay <= MAX_DELAY_S:
            raise ValueError(f"the delay must be between 0 and {MAX_DELAY_S:g} seconds")
