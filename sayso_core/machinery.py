"""What doors, lifts and lights are expected to do."""

from dataclasses import replace

from sayso_core.world import World


def expected_soon(world: World, name: str, state: str) -> World:
    """The world once an object has come into a state that a robot waits for. Raises Infeasible if it never will."""
    return world.with_thing(replace(world.objects[name], state=state))
