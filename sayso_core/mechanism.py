"""How doors, lifts and their buttons behave."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mechanism:
    """What a scene may say under an object's `mechanism` key."""
