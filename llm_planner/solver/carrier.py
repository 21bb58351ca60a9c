"""Achieves goals with a carrier, one object at a time. Its skills choose where to stand, so this chooses the order."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sayso_core.carrier.course import Course
from sayso_core.carrier.fetching import place_of
from sayso_core.checker import resolve
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import AtPoint, Constraints, Goal, Held, Near, On, RobotAt
from sayso_core.manipulation.clearance import outline
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.names import spoken
from sayso_core.placing import gap_is_at_least
from sayso_core.plan import Step
from sayso_core.searching import is_surface, surfaces_in
from sayso_core.world import FLOOR, Position, Robot, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3

MAX_CLEARINGS = 12
"""How often, for one goal, it tries to move something out of the way."""
MAX_TRIED = 8
BESIDE_GAPS_M = (0.04, 0.02, 0.06, 0.2)
DIRECTIONS = 16
EDGE_M = 0.03


def solve(world: World, robot: Robot, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    """Steps that make every goal hold. Raises Infeasible."""
    if sum(isinstance(goal, Held) for goal in set(goals)) > 1:
        raise Infeasible("I have one hand, so I can hold only one thing")
    errand = _Errand(world, robot.name, constraints)
    for goal in _in_order(world, robot, goals):
        if not goal.holds(errand.world):
            errand.achieve(goal)
    return errand.steps


def _in_order(world: World, robot: Robot, goals: Sequence[Goal]) -> list[Goal]:
    """What is already in hand first; a thing before what goes on or beside it; holding and going somewhere last."""
    moves = [goal for goal in goals if isinstance(goal, On | Near | AtPoint)]
    moves.sort(key=lambda goal: world.thing(goal.object).at != robot.name)
    bases = {goal: goal.target if isinstance(goal, On) else getattr(goal, "anchor", "") for goal in moves}
    placing: dict[str, list[Goal]] = defaultdict(list)
    for goal in moves:
        placing[goal.object].append(goal)
    try:
        ordered = list(TopologicalSorter[Goal]({goal: placing[bases[goal]] for goal in moves}).static_order())
    except CycleError as error:
        raise Infeasible("each of those things would have to be put in place before the other") from error
    return ordered + sorted((goal for goal in goals if goal not in bases), key=lambda goal: isinstance(goal, RobotAt))


class _Errand:
    """The steps so far, and the world that they leave."""

    def __init__(self, world: World, robot: str, constraints: Constraints) -> None:
        self.world, self.robot, self.untouchable = world, robot, constraints.avoid
        self.steps: list[Step] = []
        self._clearings = 0
        self._refused: dict[Position, set[Vec3]] = defaultdict(set)
        """For each place, the sizes of the things that couldn't be put there since one was last taken from it."""
        zones = [name for name, thing in world.objects.items() if thing.shape == "zone"]
        self.shunned = sorted(constraints.avoid & {*world.rooms, *zones})

    def achieve(self, goal: Goal) -> None:
        self._clearings = 0
        match goal:
            case RobotAt():
                self._do("navigate_to", target=goal.target)
            case Held():
                self._take(goal.object)
            case On():
                self._take(goal.object)
                self._put(goal.object, self._places_for(goal.object, goal.target))
            case AtPoint():
                self._take(goal.object)
                self._put(goal.object, [(*goal.point[:2], self._height_at(goal.point, goal.object))])
            case Near():
                self._take(goal.object)
                self._put(goal.object, self._points_for(goal), goal)
            case _:
                raise Infeasible(f"{spoken(self.robot)} has no skill after which {goal.describe(self.world)}")

    def _take(self, name: str, digging_for: tuple[str, ...] = ()) -> None:
        """Get a thing into the hand, first putting aside what is held and whatever is in the way."""
        if name in self.untouchable:
            raise Infeasible(f"that would move {spoken(name)}, which I was told to leave alone")
        while (held := Course(self.world, self.robot).held) is None or held.name != name:
            if held:
                self._put(held.name, self._places_nearby(held.name))
            self._refused.pop(place_of(self.world, name), None)
            try:
                self._do("pick_up_object", object_name=name)
            except InTheWay as refusal:
                self._take_a_blocker(refusal, (*digging_for, name))

    def _take_a_blocker(self, refusal: InTheWay, digging_for: tuple[str, ...]) -> None:
        """Take the first that can be had, or raise the refusal."""
        known = (self.world.objects[name] for name in refusal.blockers if name in self.world.objects)
        for thing in (thing for thing in known if not thing.fixed and thing.name not in digging_for):
            self._clearings += 1
            if self._clearings > MAX_CLEARINGS:
                raise SearchExhausted(f"too many things are in the way of {spoken(digging_for[0])}")
            before, steps = self.world, len(self.steps)
            try:
                return self._take(thing.name, digging_for)
            except SearchExhausted:
                raise
            except Infeasible:
                self.world, self.steps = before, self.steps[:steps]
        raise refusal

    def _put(self, name: str, targets: Iterable[Position], goal: Near | None = None) -> None:
        """Put the load at the first of these targets that works."""
        refusals: list[Infeasible] = []
        for target, _ in zip(targets, range(MAX_TRIED), strict=False):
            before = self.world
            try:
                self._do("place_object", object_name=name, target=target)
            except Infeasible as refusal:
                refusals.append(refusal)
                self._refused[target].add(self.world.objects[name].size)
                continue
            if goal is None or goal.holds(self.world):
                return
            self.world = before
            self.steps.pop()
        where = f" beside {spoken(goal.anchor)}" if goal else ""
        raise refusals[0] if refusals else Infeasible(f"there is no room for {spoken(name)}{where}")

    def _do(self, action: str, **params: Any) -> None:
        step = Step(action, params | ({"avoid": self.shunned} if self.shunned else {}), robot=self.robot)
        self.world = resolve(self.world, step)[1].after
        self.steps.append(step)

    def _places_for(self, name: str, target: str) -> list[str]:
        """In a room, a thing goes on the furniture if it can, and otherwise on the floor."""
        if target not in self.world.rooms:
            return [target]
        return self._likeliest_first(name, surfaces_in(self.world, target), target)

    def _places_nearby(self, name: str) -> list[str]:
        return self._likeliest_first(name, self.world.those(is_surface), FLOOR)

    def _likeliest_first(self, name: str, furniture: list[Thing], ground: str) -> list[str]:
        """The nearest furniture, then the ground, and only then what has already refused a thing of this size."""
        places, size = self._nearest_first(furniture), self.world.objects[name].size
        untried = [place for place in places if size not in self._refused[place]]
        return [*untried[: MAX_TRIED - 1], ground, *(place for place in places if size in self._refused[place])]

    def _nearest_first(self, things: list[Thing]) -> list[str]:
        robot = self.world.robots[self.robot]
        allowed = [thing for thing in things if thing.name not in self.untouchable]
        allowed.sort(key=lambda thing: (thing.name != robot.at, planar.distance(thing.position, robot.position)))
        return [thing.name for thing in allowed]

    def _height_at(self, point: Sequence[float], moved: str) -> float:
        return self.world.surface_under((point[0], point[1]), ignore=[moved])[1]

    def _points_for(self, goal: Near) -> Iterator[Position]:
        """Free points round the anchor, on what it stands on, at which the goal would hold."""
        world = self.world
        thing, anchor = world.objects[goal.object], world.thing(goal.anchor)
        ground = place_of(world, anchor.at)
        support = world.objects.get(ground)
        height = support.surface if support else 0.0
        neighbours = [other for other in world.resting_on(ground) if other.name != anchor.name]
        robot = world.robots[self.robot].position
        for gap in BESIDE_GAPS_M if goal.gap is None else (goal.gap,):
            points = []
            for angle in (anchor.yaw + math.tau * k / DIRECTIONS for k in range(DIRECTIONS)):
                distance = outline(anchor).extent(angle) + gap + min(thing.size[:2]) / 2
                for extra in dict.fromkeys((0.0, (max(thing.size[:2]) - min(thing.size[:2])) / 2)):
                    points.append(planar.to_world(anchor.position, angle, (distance + extra, 0.0)))
            for x, y in sorted(points, key=lambda point: planar.distance(point, robot)):
                trial = world.moved(
                    thing.name, (x, y, height + thing.size[2] / 2), ground, support.yaw if support else 0
                )
                placed = trial.objects[thing.name]
                supported = support.covers((x, y), EDGE_M) if support else world.ground_at((x, y)) == ground
                clear = all(gap_is_at_least(placed, other, 0.01) for other in (anchor, *neighbours))
                if supported and clear and goal.holds(trial):
                    yield round(x, 4), round(y, 4), round(height, 4)
