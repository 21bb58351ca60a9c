"""Turns one step of a request into goals for the solver, or skill calls for the checker."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from llm_planner.config import config
from llm_planner.formula import evaluate
from llm_planner.grounding import conditions, places, spatial
from llm_planner.grounding.choice import is_group
from llm_planner.grounding.matching import names_nothing
from llm_planner.grounding.selection import Selector
from llm_planner.grounding.troubles import Absent, Unsafe
from llm_planner.request import GIVE_UP, ONTO, Arrange, Call, Description, Go, Handle, Put, Relation, Wait
from sayso_core import machinery
from sayso_core.errors import Infeasible
from sayso_core.goals import Constraints, Goal, Held, InLine, InState, Near, On, Pressed, RobotAt, subjects
from sayso_core.names import fold, spoken
from sayso_core.plan import Step
from sayso_core.world import Thing
from sayso_kinematics import planar
from sayso_kinematics.yam.rig import rig

Action = Put | Handle | Arrange | Go | Call | Wait
DELIVERY_POINT = "delivery point"


@dataclass(frozen=True)
class Job:
    """Goals to achieve together, or else calls to make in order. `things` and `place` are what it is about."""

    goals: tuple[Goal, ...] = ()
    calls: tuple[Step, ...] = ()
    constraints: Constraints = field(default_factory=Constraints)
    things: tuple[str, ...] = ()
    place: str = ""
    latest: tuple[str, ...] = ()
    """In a job joined from several steps, the things of the last: they are what "it" means next."""

    @property
    def touched(self) -> set[str]:
        """What the user has asked it to handle, or to go to."""
        names = (
            name for goal in self.goals for name in ([self.place] if isinstance(goal, RobotAt) else subjects(goal))
        )
        return {*self.things, *names}


@dataclass(frozen=True)
class Grounder:
    """`spared` things are left out of groups and free choices, and `used` ones are chosen last."""

    selector: Selector
    spared: frozenset[str] = frozenset()
    used: frozenset[str] = frozenset()

    def ground(self, step: Action) -> Job:
        """Raises Infeasible."""
        if isinstance(step, Wait):
            params = {
                "condition": conditions.awaited(self.selector, step.until),
                "timeout": step.seconds or config().wait_seconds,
            }
            return Job(calls=(Step("wait_until", params),), things=conditions.about(self.selector, step.until))
        if isinstance(step, Call):
            return self._call(step)
        if isinstance(step, Go):
            goal, place = places.arrival(self.selector, step.place, step.robot)
            on_top = step.climb or step.place.kind == "on" or (step.place.target or Description()).noun == "top"
            return Job((replace(goal, on_top=on_top and place in self.selector.world.objects),), place=place)
        if isinstance(step, Put):
            return self._put(step.things, step.place, push=step.push)
        return self._arrange(step) if isinstance(step, Arrange) else self._handle(step)

    def _call(self, call: Call) -> Job:
        if call.action == GIVE_UP:
            raise Infeasible(f"the plan's own check found that {call.params.get('reason')}")
        world = self.selector.world
        positions = {key: [round(evaluate(each, world), 3) for each in axes] for key, axes in call.formulas.items()}
        return Job(calls=(Step(call.action, {**call.params, **positions, **({"arm": call.arm} if call.arm else {})}),))

    def _movable(
        self, descriptions: Sequence[Description], suits: Callable[[Thing], bool] = lambda _: True
    ) -> list[Thing]:
        return _together(self._groups(descriptions, suits))

    def _groups(
        self, descriptions: Sequence[Description], suits: Callable[[Thing], bool] = lambda _: True
    ) -> list[list[Thing]]:
        """The things to move, for each description."""
        groups: list[list[Thing]] = []
        for description in descriptions:
            chosen = {thing.name for thing in _together(groups)}
            taken = {*self.spared, *self.used, *chosen}
            found = self.selector.choose(
                description,
                movable=True,
                suits=lambda thing, taken=taken: thing.name not in taken and suits(thing),  # type: ignore[misc]
            )
            allowed = [thing for thing in found if thing.name not in self.spared]
            if names_nothing(description.noun) and not description.pronoun and is_group(description):
                allowed = self._without_crockery(allowed)
            groups.append(allowed if allowed and not description.count else found)
            if chosen.issuperset(thing.name for thing in groups[-1]):
                self.selector.doubt(description)  # It adds nothing, so something else may have been meant.
        for thing in _together(groups):
            if thing.is_person:
                raise Unsafe("I don't move people")
            if thing.fixed:
                raise Infeasible(f"{spoken(thing.name)} is fixed in place")
        return groups

    def _without_crockery(self, things: list[Thing]) -> list[Thing]:
        """To arms that can't lift a plate, "everything" is what goes on one."""
        if any(robot.kind != "yam_pair" for robot in self.selector.world.robots.values()):
            return things
        wide = [thing for thing in things if thing.is_container and min(thing.size[:2]) > rig().grasp.max_width]
        return [thing for thing in things if thing not in wide]

    def _put(self, descriptions: Sequence[Description], place: Relation | None, push: bool = False) -> Job:
        world = self.selector.world
        if place is None:
            things = self._movable(descriptions, lambda thing: thing.at in world.robots)
            return _job([On(thing.name, self._surface_at_hand(thing)) for thing in things], things)
        targets = self.selector.exactly(place.target, lenient=True) if place.target and place.kind in ONTO else []
        only = targets[0] if len(targets) == 1 else None
        groups = self._groups(
            descriptions, lambda each: not only or not (each.name == only.name or spatial.is_on(world, each, only))
        )
        things = _together(groups)
        goals, anchor = places.placed(self.selector, things, place)
        _require_apart(groups, anchor, place)
        target = world.objects.get(anchor)
        if push and target and target.is_person:
            raise Unsafe("pushing something at a person could hurt them")
        if push and target and place.kind in ONTO and not (target.fixed or target.is_container):
            self.selector.doubts.append(spoken(anchor))  # To push a thing "into" another is seldom to stack them.
        if push and target and target.shape != "zone" and place.kind == "to":
            goals = [Near(goal.object, anchor) if isinstance(goal, On) else goal for goal in goals]
        return _job(goals, [thing for thing in things if thing.name != anchor], anchor)

    def _surface_at_hand(self, thing: Thing) -> str:
        world = self.selector.world
        robot = world.robots.get(thing.at)
        if robot is None:
            return places.arms_table(world) or thing.at
        beside = world.objects.get(robot.at)
        return robot.at if beside and not beside.is_person else world.ground_at(robot.position)

    def _handle(self, step: Handle) -> Job:
        world, do = self.selector.world, step.do
        if do in ("discard", "deliver") or (do == "fetch" and self.selector.speaker()):
            return self._put(step.things, Relation(kind="to", target=self._recipient(do)))
        if do in ("take", "fetch", "remove"):
            things = self._movable(step.things, lambda thing: thing.at not in world.robots)
            table = places.arms_table(world) if do == "remove" else ""
            sources = [relation.target for each in step.things for relation in each.relations if relation.target]
            if table and any(map(self.selector.is_arms_table, sources)):
                raise Infeasible("I reach nothing but the table; tell me what to put them in")
            if do == "remove" and any(
                each.name in world.rooms for where in sources for each in self.selector.exactly(where)
            ):
                self.selector.doubts.append("out of the room")  # In its hand, a thing is still in the room.
            return _job([On(thing.name, table) if table else Held(thing.name) for thing in things], things)
        if do == "swap":
            return self._swap(self._movable(step.things))
        state = do.removeprefix("turn_")
        things = [
            thing
            for description in step.things
            for thing in self.selector.choose(
                description, suits=lambda each: each.state != state and each.name not in self.spared
            )
        ]
        if do in ("find", "mention"):
            looks = [Step("find_object", {"object_name": thing.name}) for thing in things if do == "find"]
            return Job(calls=tuple(looks), things=tuple(thing.name for thing in things))
        return _job([self._switched(thing, state) for thing in things], things)

    def _recipient(self, do: str) -> Description:
        if do != "deliver":
            return Description(pronoun="me") if do == "fetch" else Description(noun="trash can", quantity="any")
        world = self.selector.world
        zones = [thing.name for thing in world.objects.values() if thing.shape == "zone" and "keep" not in thing.kind]
        rooms = [
            room.name
            for room in world.rooms.values()
            if not any(room.covers(each.position) for each in world.robots.values())
        ]
        for noun in (DELIVERY_POINT, *(names[0] for names in (zones, rooms) if len(names) == 1)):
            if self.selector.exactly(Description(noun=noun), lenient=True):
                return Description(noun=noun)
        raise Infeasible("tell me where to deliver it")

    def _switched(self, thing: Thing, state: str) -> Goal:
        """A button stands for what it controls."""
        controlled = self.selector.world.objects.get(thing.controls)
        if state == "press":
            if not (thing.controls or thing.fixed):
                raise Infeasible(f"{spoken(thing.name)} is not a button that I can press")
            return Pressed(thing.name, thing.presses + 1)
        target = self._door_of(thing) if state == "open" and machinery.is_lift(thing) else controlled or thing
        if not target.state:
            raise Infeasible(f"I have no way to {state if state == 'open' else 'turn ' + state} {spoken(thing.name)}")
        return InState(target.name, state)

    def _door_of(self, lift: Thing) -> Thing:
        """To call a lift is to have its door open, on the floor where the robot is."""
        world = self.selector.world
        doors = [thing for thing in world.objects.values() if machinery.settings(thing).lift == lift.name]
        heights = [robot.position[2] for robot in world.robots.values() if robot.kind != "yam_pair"]
        if not (doors and heights):
            raise Infeasible(f"I see no door to wait for {spoken(lift.name)} at; tell me which floor to go to")
        return min(doors, key=lambda door: abs(door.bottom - heights[0]))

    def _swap(self, things: Sequence[Thing]) -> Job:
        if len(things) != 2:
            raise Infeasible(f"a swap needs two things, and that names {len(things)}")
        world = self.selector.world
        lower, upper = sorted(things, key=lambda thing: thing.bottom)
        if any(thing.at in world.robots for thing in things):
            raise Infeasible("I am holding one of them, so it has no place to swap")
        goals = [places.in_place_of(world, upper.name, lower), places.in_place_of(world, lower.name, upper)]
        if upper.at == lower.name:
            goals[1] = On(lower.name, upper.name)
        return _job(goals, things)

    def _arrange(self, step: Arrange) -> Job:
        where = step.place and step.place.target
        if step.do == "line" and where and not self.selector.is_arms_table(where):
            self.selector.doubt(where)  # Only the solver chooses where a line goes, so they will be there in no order.
            return self._put(step.things, step.place)
        if step.do == "stack":
            return self._stack(step)
        things = self._movable(step.things)
        if step.do == "line":
            return _job([InLine(tuple(thing.name for thing in things), step.direction)], things)
        if step.place is None or step.place.target is None:
            raise Infeasible("tell me where they should go")
        targets = [each for each in self.selector.candidates(step.place.target) if each not in things]
        fits: Callable[[Thing, Thing], bool] = {
            "match": lambda thing, target: _color(thing) == _color(target),
            "mismatch": lambda thing, target: _color(thing) != _color(target),
        }.get(step.do, lambda thing, target: True)
        options = {
            thing.name: sorted(
                (each for each in targets if fits(thing, each)),
                key=lambda each: planar.distance(each.position, thing.position),
            )
            for thing in things
        }
        for name in (name for name, found in options.items() if not found):
            raise Absent(step.place.target, f"I see no {step.place.target.noun} that suits {spoken(name)}")
        chosen = _one_each(options)
        if step.do == "spread" and len(chosen) < len(things):
            raise Infeasible(f"there are {len(things)} things and only {len(targets)} places for them")
        world = self.selector.world
        return _job(
            [places.onto(world, thing, chosen.get(thing.name, options[thing.name][0])) for thing in things], things
        )

    def _stack(self, step: Arrange) -> Job:
        groups = self._groups(step.things)
        things = _together(groups)
        if len(step.things) < len(things):  # No order was given: the widest go lowest, and what is stacked stays so.
            things.sort(key=lambda thing: (-round(math.prod(thing.size[:2]), 4), round(thing.bottom, 2)))
        base: list[Goal] = []
        anchor = ""
        if step.place:
            goals, anchor = places.placed(self.selector, things, step.place)
            _require_apart(groups, anchor, step.place)
            base, things = goals[:1], [thing for thing in things if thing.name != anchor]
        elif len(things) < 2:
            raise Infeasible("a stack needs at least two things")
        return _job(base + [On(upper.name, lower.name) for lower, upper in pairwise(things)], things, anchor)


def _job(goals: Sequence[Goal], things: Sequence[Thing], place: str = "") -> Job:
    return Job(tuple(goals), things=tuple(thing.name for thing in things), place=place)


def _together(groups: Sequence[Sequence[Thing]]) -> list[Thing]:
    return list({thing.name: thing for group in groups for thing in group}.values())


def _require_apart(groups: Sequence[Sequence[Thing]], anchor: str, place: Relation) -> None:
    """The place may be left out of a group, but not where it was itself named as a thing to move."""
    if any([thing.name for thing in group] == [anchor] for group in groups):
        raise Infeasible(f"I can't put {spoken(anchor)} {place.kind.replace('_', ' ')} itself")


def _color(thing: Thing) -> str:
    return fold(thing.color or thing.name).partition("_")[0]


def _one_each(options: dict[str, list[Thing]]) -> dict[str, Thing]:
    """Give as many as possible an option of their own, by augmenting paths."""
    owners: dict[str, str] = {}

    def seat(name: str, tried: set[str]) -> bool:
        for option in sorted(options[name], key=lambda each: each.name in owners):
            if option.name not in tried:
                tried.add(option.name)
                if option.name not in owners or seat(owners[option.name], tried):
                    owners[option.name] = name
                    return True
        return False

    for name in options:
        seat(name, set())
    return {name: next(each for each in options[name] if each.name == taken) for taken, name in owners.items()}
