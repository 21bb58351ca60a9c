"""A plan in the making. Each step is added by resolving its skill, so the solver can't outrun the checker."""

from dataclasses import dataclass, field, replace

from sayso_core.checker import resolve
from sayso_core.legged.terrain import Terrain
from sayso_core.plan import Step
from sayso_core.world import World

MAX_EFFORT = 80
"""Surveys, rows and pushes tried for one goal. A count and not a time, so that a world always gets one answer."""
TAKE_AVOID = ("walk_to_position", "navigate_to", "climb_to_position", "push_to_position")


class OutOfEffort(Exception):
    """Ends the whole search, where an Infeasible would end only one branch of it."""


@dataclass
class Effort:
    left: int = MAX_EFFORT

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfEffort


@dataclass(frozen=True)
class Progress:
    """The steps so far, and the terrain that they leave."""

    terrain: Terrain
    steps: tuple[Step, ...] = ()
    effort: Effort = field(default_factory=Effort)

    @property
    def world(self) -> World:
        return self.terrain.world

    def then(self, action: str, note: str | None = None, **params: object) -> "Progress":
        """One step further. Raises Infeasible."""
        if self.terrain.avoid and action in TAKE_AVOID:
            params["avoid"] = sorted(self.terrain.avoid)
        step = Step(action, params, robot=self.terrain.name, note=note)
        return replace(self, terrain=self.terrain.of(resolve(self.world, step)[1].after), steps=(*self.steps, step))
