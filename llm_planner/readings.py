"""Chooses among the readings of a sentence, by trying each against the world."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from llm_planner.errand import Errand, Preview
from llm_planner.grounding.places import Unsafe
from llm_planner.grounding.selection import Absent, Ambiguous
from llm_planner.request import Task
from sayso_core.errors import Infeasible
from sayso_core.world import World


@dataclass(frozen=True)
class Reading:
    """An errand with its preview, or with the trouble that it meets."""

    errand: Errand
    preview: Preview | None = None
    trouble: Infeasible | None = None
    contested: bool = False
    """Another reading fits as well and would do something else, so this one is read back."""

    @property
    def rank(self) -> tuple[int, int]:
        """Lower is better. A reading whose words all ground, though it can't be done, beats a loose one."""
        if self.preview:
            return (2, len(self.preview.doubts)) if self.preview.doubts else (0, 0)
        if isinstance(self.trouble, Absent):
            return 4, not self.trouble.certain
        return (-1 if isinstance(self.trouble, Unsafe) else 1 if isinstance(self.trouble, Ambiguous) else 3), 0


async def best_reading(tasks: Sequence[Task], errand_for: Callable[[Task], Errand], world: World) -> Reading:
    readings = [await _tried(errand_for(task), world) for task in tasks]
    best = min(readings, key=lambda reading: reading.rank)
    meanings = {
        each.preview.meaning for each in readings if each.rank == best.rank and each.preview and each.preview.grounded
    }
    return replace(best, contested=len(meanings) > 1)


def is_misread(reading: Reading) -> bool:
    """Whether the trouble may lie in a word that a model would understand."""
    return isinstance(reading.trouble, Absent) and not reading.trouble.certain


async def _tried(errand: Errand, world: World) -> Reading:
    try:
        return Reading(errand, errand.preview(world) or await errand.rehearse(world))
    except Infeasible as trouble:
        return Reading(errand, trouble=trouble)
