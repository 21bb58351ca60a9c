"""Follows an episode in the simulator's truth, and scores its four subtasks."""

from dataclasses import dataclass, field

from sayso_core.world import World
from sayso_kinematics import planar
from sayso_tools.bench.homes.tasks import FetchTask

SUBTASKS = ("navigation", "grounding", "fetching", "carrying")
TIME_LIMIT_S = 400.0
"""Of simulated time."""
MEANT_WITHIN_M = 0.08
BESIDE_M = 0.12
CARRIED_OFF_M = 1.5
"""Something else may be lifted out of the way, but not taken this far."""


@dataclass
class Judge:
    task: FetchTask
    began: float | None = None
    entered: bool = False
    meant: str = ""
    """The true object at the place of the one that the robot set out to deliver."""
    lifted: set[str] = field(default_factory=set)
    ended_by: str = ""
    """Why the episode can no longer succeed."""

    def watch(self, truth: World) -> None:
        scene = self.task.scene
        self.began = truth.seen_at if self.began is None else self.began
        for robot in truth.robots.values():
            self.entered |= scene.rooms[self.task.room].covers(robot.position)
            for thing in truth.resting_on(robot.name):
                self.lifted.add(thing.name)
                far = planar.distance(thing.position, scene.objects[thing.name].position) > CARRIED_OFF_M
                if thing.name != self.task.target and far:
                    self.ended_by = self.ended_by or f"it carried off {self._called(thing.name)}"
        if truth.seen_at - self.began > TIME_LIMIT_S:
            self.ended_by = self.ended_by or "time ran out"

    def note_choice(self, believed: World, name: str) -> None:
        """The robot has planned to deliver what it calls `name`. Only its first choice counts."""
        loose = [thing for thing in self.task.scene.objects.values() if not thing.fixed]
        if not self.meant and name in believed.objects:
            gaps = {thing.name: planar.distance(thing.position, believed.objects[name].position) for thing in loose}
            nearest = min(gaps, key=gaps.__getitem__)
            self.meant = nearest if gaps[nearest] <= MEANT_WITHIN_M else "nothing"
            if self.task.target and self.meant != self.task.target:
                self.ended_by = f"it chose {self._called(self.meant)}"

    def failure(self, truth: World) -> tuple[str, str] | None:
        """The first subtask that failed, and how."""
        self.watch(truth)
        task = self.task
        if not self.entered:
            return "navigation", self.ended_by or "it never entered the room"
        if self.meant != task.target:
            return "grounding", self.ended_by or "it chose nothing"
        if task.target not in self.lifted:
            return "fetching", self.ended_by or "it never held the target"
        fault = self.ended_by or self._misplaced(truth)
        return ("carrying", fault) if fault else None

    def _misplaced(self, truth: World) -> str:
        task = self.task
        target, destination = truth.objects[task.target], truth.objects[task.destination]
        wanted = destination.name if destination.fixed else task.scene.objects[destination.name].at
        if target.at != wanted:
            return f"the target ended at {target.at}, not {wanted}"
        if not destination.fixed and target.footprint.distance(destination.footprint) > BESIDE_M:
            return f"the target isn't beside {self._called(destination.name)}"
        for thing in task.scene.objects.values():
            if thing.name != task.target and not thing.fixed and thing.at not in truth.supports(thing.name):
                return f"{self._called(thing.name)} didn't stay on the {thing.at}"
        return ""

    def _called(self, name: str) -> str:
        thing = self.task.scene.objects.get(name)
        return f"the {thing.color} {thing.kind} ({name})" if thing else name
