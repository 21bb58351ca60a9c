"""What a driver, a camera, a tracker or the simulator saw."""

from dataclasses import dataclass

from sayso_core.world import Robot, Thing


@dataclass(frozen=True)
class Observation:
    """A report made at ROS time `stamp`. It says nothing about what it doesn't mention."""

    stamp: float
    robots: tuple[Robot, ...] = ()
    objects: tuple[Thing, ...] | None = None
    """None when the source didn't look at objects; empty when it looked and saw none."""
    gone: tuple[str, ...] = ()
    """Objects that were looked for where they had been, and weren't there."""
    scene_id: str = ""
    """The scene that it belongs to. Empty means the present one."""
    assumed: tuple[Thing, ...] = ()
    """Where a finished step should have left objects that nothing tracks. They stay unseen."""
