"""What a walking robot stands on."""

from sayso_core.world import Robot, World

FOOT_REACH_M = 0.08
"""How far above a robot's position a surface may be and still be what it stands on."""
SMALLEST_FOOTING_M = 0.3


def footing(world: World, robot: Robot, reach: float = FOOT_REACH_M) -> tuple[str, float]:
    """The name and height of the surface under it."""
    small = [thing.name for thing in world.objects.values() if min(thing.size[:2]) < SMALLEST_FOOTING_M]
    return world.surface_under(robot.position, robot.position[2] + reach, small)
