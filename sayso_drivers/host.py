"""Runs primitives on a driver, one to a part. The ROS action servers and the in-process rig both go through it."""

import logging
import math
from dataclasses import dataclass

from sayso_core.errors import Failed, SaysoError
from sayso_core.primitives.base import Primitive, Wait, clash
from sayso_drivers.driver import Driver, Motion


@dataclass
class Job:
    """A primitive that was handed to a driver, and how far it has got."""

    primitive: Primitive
    motion: Motion
    progress: float = 0.0
    ended: bool = False
    failure: Failed | None = None
    detail: str = ""


class Host:
    """Owns one driver's running jobs."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.jobs: list[Job] = []

    @property
    def primitives(self) -> tuple[type[Primitive], ...]:
        return (*self.driver.primitives, Wait)

    @property
    def busy(self) -> bool:
        return bool(self.jobs) or not self.driver.settled

    def start(self, primitive: Primitive) -> Job:
        """Begin a primitive on the next tick. The job has already failed if its part is in use."""
        job = Job(primitive, self._perform(primitive))
        if any(clash(primitive.part, other.primitive.part) for other in self.jobs):
            job.ended, job.failure = True, Failed("the robot is busy with another motion")
        else:
            self.jobs.append(job)
        return job

    def cancel(self, job: Job, cause: str) -> None:
        """Brake now."""
        if not job.ended:
            job.motion.close()
            self._fail(job, Failed(cause))

    def tick(self) -> bool:
        """Run one control period. Says whether a job ended."""
        running = len(self.jobs)
        for job in list(self.jobs):
            try:
                job.progress = next(job.motion)
            except StopIteration as end:
                job.ended, job.progress, job.detail = True, 1.0, end.value or ""
                self.jobs.remove(job)
            except SaysoError as error:
                self._fail(job, error if isinstance(error, Failed) else Failed(str(error)))
            except Exception as error:  # A controller's bug must brake the robot, not leave it unattended.
                logging.getLogger(__name__).exception("The controller failed")
                self._fail(job, Failed(f"the controller failed ({error!r})"))
        self.driver.tick()
        return len(self.jobs) < running

    def _fail(self, job: Job, failure: Failed) -> None:
        job.ended, job.failure = True, failure
        self.jobs.remove(job)
        self.driver.halt(job.primitive.part)

    def _perform(self, primitive: Primitive) -> Motion:
        if not isinstance(primitive, Wait):
            return (yield from self.driver.begin(primitive))
        ticks = math.ceil(primitive.seconds / self.driver.period)
        for tick in range(ticks):
            yield tick / ticks
        return None
