"""The goals, sorted by object: what each one wants, which have yet to move, and which can move now."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from llm_planner.solver.arms.lines import IN_PLACE_M, line_up
from llm_planner.solver.arms.spots import Footing, Placing
from sayso_core.errors import Infeasible
from sayso_core.goals import (
    AtPoint,
    Constraints,
    Goal,
    Held,
    InLine,
    InRegion,
    InState,
    Near,
    On,
    Pressed,
    RobotAt,
    subjects,
)
from sayso_core.manipulation.station import Station
from sayso_core.names import listed, spoken
from sayso_core.world import FLOOR, World
from sayso_kinematics import planar

_MOST_EXACT_FIRST = (AtPoint, On, Near, InRegion)


@dataclass(frozen=True)
class _InSlot(AtPoint):
    """A place in a line, which has to be hit more exactly than other points."""

    def holds(self, world: World) -> bool:
        thing = world.objects[self.object]
        on_the_table = thing.bottom < self.point[2] + IN_PLACE_M
        return super().holds(world) and on_the_table and planar.distance(thing.position, self.point) < IN_PLACE_M


class Wishes:
    """Raises Infeasible if the goals aren't ones for arms, or contradict each other or the constraints."""

    def __init__(self, world: World, stations: Sequence[Station], goals: Sequence[Goal], limits: Constraints) -> None:
        self.of: dict[str, list[Placing]] = defaultdict(list)
        """For each object, its goals: the first proposes places, and all must hold."""
        self.to_hold: list[str] = []
        for goal in dict.fromkeys(goals):
            _check_names(world, goal)
            self._add(world, stations, goal, limits)
        self.of = dict(self.of)
        for name, wanted in self.of.items():
            wanted.sort(key=lambda goal: [isinstance(goal, kind) for kind in _MOST_EXACT_FIRST], reverse=True)
            if name in self.to_hold:
                raise Infeasible(f"I can't both hold {spoken(name)} and put it down")
        self.sharing = Counter(goal.target for goal in dict.fromkeys(goals) if isinstance(goal, On))
        """How many objects are bound for each target."""
        _check_for_circles(self.of)
        self._add_footings(world, stations, limits)
        self._anchors = {name: {_anchor(goal) for goal in wanted} & self.of.keys() for name, wanted in self.of.items()}
        self._order = list(TopologicalSorter(self._anchors).static_order())

    def met(self, world: World, name: str) -> bool:
        return all(goal.holds(world) for goal in self.of[name])

    def pending(self, world: World) -> list[str]:
        """The objects that must still move: they aren't in place, or what they are placed by is about to go."""
        pending: dict[str, None] = {}
        for name in self._order:
            moving = (world.objects[anchor] for anchor in self._anchors[name] if anchor in pending)
            left_behind = any(not (anchor.is_container and world.objects[name].at == anchor.name) for anchor in moving)
            if left_behind or not self.met(world, name):
                pending[name] = None
        return list(pending)

    def ready(self, pending: Sequence[str]) -> list[str]:
        """Those whose places don't depend on another that must still move."""
        waiting = set(pending)
        return [name for name in pending if waiting.isdisjoint(self._anchors[name])]

    def _add_footings(self, world: World, stations: Sequence[Station], limits: Constraints) -> None:
        """Reach shrinks with height, so a stack has to stand nearer than a single thing could."""
        above = {goal.target: goal.object for wanted in self.of.values() for goal in wanted if isinstance(goal, On)}
        for foot in (name for name in above if name in world.objects):
            stack = [world.objects[foot]]
            while stack[-1].name in above and not stack[-1].is_container:
                stack.append(world.objects[above[stack[-1].name]])
            free_to_choose = all(isinstance(goal, Near | InRegion) for goal in self.of.get(foot, ()))
            movable = not stack[0].fixed and foot not in limits.avoid and stack[0].shape != "zone"
            if free_to_choose and movable and len(stack) > (1 if foot in self.of else 2):
                rise = sum(thing.size[2] for thing in stack[1:]) - stack[-1].size[2] / 2
                self.of.setdefault(foot, []).append(Footing(foot, rise, tuple(stations)))

    def _add(self, world: World, stations: Sequence[Station], goal: Goal, limits: Constraints) -> None:
        if isinstance(goal, RobotAt | InState | Pressed):
            if not goal.holds(world):
                cause = "travel" if isinstance(goal, RobotAt) else f"work {spoken(goal.object)}"
                raise Infeasible(f"the arms only pick and place: they can't {cause}")
        elif isinstance(goal, Held):
            self.to_hold.append(goal.object)
        elif not isinstance(goal, InLine):
            self.of[goal.object].append(goal)
        elif not goal.holds(world):
            for name, point in line_up(world, stations, goal, limits.avoid).items():
                self.of[name].append(_InSlot(name, point))


def _anchor(goal: Goal | Footing) -> str:
    return goal.target if isinstance(goal, On) else goal.anchor if isinstance(goal, Near) else ""


def _check_for_circles(wishes: Mapping[str, Sequence[Goal | Footing]]) -> None:
    try:
        TopologicalSorter({name: map(_anchor, wanted) for name, wanted in wishes.items()}).prepare()
    except CycleError as error:
        circle = listed(map(spoken, dict.fromkeys(error.args[1])))
        raise Infeasible(f"the place of {circle} would depend on itself") from error


def _check_names(world: World, goal: Goal) -> None:
    places = ("", FLOOR, *world.rooms) if isinstance(goal, On) else ("",)
    for name in (*subjects(goal), _anchor(goal)):
        if name not in world.objects and (name not in places or name in subjects(goal)):
            raise Infeasible(f"I can't see {spoken(name)}")
