"""Chooses among the readings of a sentence, by trying each against the world."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from llm_planner.errand import Errand, Preview
from llm_planner.grounding.jobs import Job
from llm_planner.grounding.matching import Grade, fit
from llm_planner.grounding.troubles import Absent, Ambiguous, Unsafe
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
    def is_exact(self) -> bool:
        """Whether every word fits, though it may fit several things."""
        return self.rank in ((0, 0), (1, 0))

    @property
    def rank(self) -> tuple[int, int]:
        """Lower is better: exact, ambiguous, loose, impossible, absent. One that could hurt someone settles it."""
        if self.preview:
            return (2, len(self.preview.doubts)) if self.preview.doubts else (0, 0)
        if isinstance(self.trouble, Absent):
            return 4, not self.trouble.certain
        if isinstance(self.trouble, Ambiguous):
            return (2, self.trouble.doubts + 1) if self.trouble.doubts else (1, 0)
        return (-1 if isinstance(self.trouble, Unsafe) else 3), 0


async def best_reading(errands: Sequence[Errand], world: World) -> Reading:
    readings = [await _tried(errand, world) for errand in errands]
    best = min(readings, key=lambda reading: reading.rank)
    rivals = [each.preview for each in readings if each.rank == best.rank and each.preview and each.preview.grounded]
    return replace(best, contested=len({preview.words for preview in rivals}) > 1)


def is_misread(reading: Reading, world: World) -> bool:
    """Whether a model might do better: a word matches nothing or several things loosely, or leaves nothing to do."""
    if isinstance(reading.trouble, Ambiguous):
        return all(fit(reading.trouble.description.noun, each).grade <= Grade.AKIN for each in reading.trouble.choices)
    if reading.preview and reading.preview.doubts and reading.preview.grounded:
        jobs = [job for job in reading.preview.agenda if isinstance(job, Job)]
        return all(job.goals and all(goal.holds(world) for goal in job.goals) for job in jobs)
    return isinstance(reading.trouble, Absent) and not reading.trouble.certain


async def _tried(errand: Errand, world: World) -> Reading:
    try:
        return Reading(errand, errand.preview(world) or await errand.rehearse(world))
    except Infeasible as trouble:
        return Reading(errand, trouble=trouble)
