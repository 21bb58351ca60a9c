"""Turns "where to" into goals."""

from collections.abc import Sequence

from llm_planner.config import config
from llm_planner.grounding import spatial
from llm_planner.grounding.lexicon import canonical
from llm_planner.grounding.nameable import REGIONS
from llm_planner.grounding.selection import Selector
from llm_planner.grounding.troubles import Ambiguous, Unsafe
from llm_planner.request import ONTO, Description, Relation
from llm_planner.wording import relation_words
from sayso_core.errors import Infeasible
from sayso_core.goals import DIRECTIONS, AtPoint, Direction, Goal, InRegion, Near, On, RobotAt
from sayso_core.names import spoken
from sayso_core.regions import viewpoint_yaw
from sayso_core.world import FLOOR, Thing, World
from sayso_kinematics import planar

_SIDES = {"top": "behind", "bottom": "in_front_of", "left": "left_of", "right": "right_of"}
_OUTER_PARTS, _FLANKS = {"foot", "base"}, {"front", "back", "rear", "side", "end", "left", "right"}


def destination(selector: Selector, description: Description, moved: Sequence[Thing] = ()) -> Thing:
    """The one place meant. Given the choice, it isn't what is moved, nor where that already is."""
    if selector.is_arms_table(description):
        return selector.everything[arms_table(selector.world)]
    taken = {name for thing in moved for name in (thing.name, thing.at)}
    found = selector.choose(description, suits=lambda thing: thing.name not in taken)
    if len(found) > 1:
        raise Ambiguous(description, found)
    return found[0]


def arms_table(world: World) -> str:
    """What the arms stand on, or "" if there are none."""
    at = next((robot.at for robot in world.robots.values() if robot.kind == "yam_pair"), "")
    return FLOOR if at in world.rooms else at


def placed(selector: Selector, things: Sequence[Thing], place: Relation) -> tuple[list[Goal], str]:
    """Goals that put the things in the place, and the name of what the place is relative to."""
    world = selector.world
    if place.kind == "back":
        return [_back(selector, thing) for thing in things], ""
    if place.target is None:
        return [_shifted(world, thing, place) for thing in things], ""
    place = _simplified(selector, selector.sided(place))
    assert place.target is not None
    target = destination(selector, place.target, things)
    things = [thing for thing in things if thing.name != target.name]
    if target.is_person and place.kind in ("on", "in", "into", "above", "under"):
        raise Unsafe("that could hurt someone; I can hand things to people, and no more")
    if place.kind == "between" and place.second:
        middle = spatial.midpoint(target, destination(selector, place.second, [*things, target]))
        return [AtPoint(thing.name, middle) for thing in things], target.name
    if place.kind == "to" and not (target.fixed or target.is_container):
        selector.doubts.append(relation_words(place))
        place = place.but(kind="next_to")
    if _may_mean_elsewhere(selector, place, target):
        selector.doubts.append(relation_words(place))
    if place.distance and place.kind in ONTO:
        raise Infeasible(f"I can't tell where {relation_words(place)} is")
    if place.kind in ONTO or (place.kind == "next_to" and target.name not in world.objects):
        return [onto(world, thing, target) for thing in things], target.name
    direction = spatial.DIRECTION_OF.get(place.kind)
    vertical = place.kind in ("above", "under")
    if (
        (direction is None and place.kind != "next_to")
        or (vertical and not arms_table(world))
        or target.name not in world.objects
    ):
        raise Infeasible(f"I can't put things {relation_words(place)}")
    if vertical and place.distance is None:
        selector.doubts.append(relation_words(place))
    return [Near(thing.name, target.name, direction, _metres(place)) for thing in things], target.name


def _may_mean_elsewhere(selector: Selector, place: Relation, target: Thing) -> bool:
    """The table's sides needn't be meant by "to the left" and "on top", and "in it" may be the dish just filled.

    "At the foot of" a thing, and "at the front of" a small one, may be beside it.
    """
    world = selector.world
    if place.target == Description(pronoun="it"):
        dish = world.objects.get(selector.focus.place)
        is_dish_likelier = dish is not None and dish.is_container and not (target.is_container or target.fixed)
        return place.kind in ONTO and is_dish_likelier
    if place.target and any(each.kind == "of" for each in place.target.relations) and target.name in world.objects:
        outer = _OUTER_PARTS if target.fixed else _OUTER_PARTS | _FLANKS
        if place.kind in ("on", "to") and place.target.noun in outer:
            return True
    sides = {"to": ("left", "right"), "on": ("top",)}.get(place.kind, ())
    return any(place.target == Description(noun=side) for side in sides)


def onto(world: World, thing: Thing, target: Thing) -> Goal:
    if target.name in world.objects or target.name in world.rooms or target.name == FLOOR:
        return On(thing.name, target.name)
    region = next((region for region in REGIONS if region == target.name), None)
    return InRegion(thing.name, region) if region else AtPoint(thing.name, target.position)


def in_place_of(world: World, name: str, former: Thing) -> Goal:
    """The goal of being where `former` is: on the same thing, or at the same spot of the table or the ground."""
    if former.at in world.objects and former.at != arms_table(world):
        return On(name, former.at)
    return AtPoint(name, former.position)


def arrival(selector: Selector, place: Relation, robot_name: str | None) -> tuple[RobotAt, str]:
    """The goal of going somewhere, and the place's name."""
    world = selector.world
    if place.target is None:
        travellers = [
            each for each in world.robots.values() if each.kind != "yam_pair" and robot_name in (None, each.name)
        ]
        if place.kind not in spatial.DIRECTION_OF or not travellers:
            raise Infeasible("tell me where to go")
        robot, (forward, left) = travellers[0], _offset(place, spatial.DIRECTION_OF[place.kind])
        return RobotAt(
            (*planar.to_world(robot.position, robot.yaw, (forward, left)), robot.position[2]), robot.name
        ), ""
    target = destination(selector, place.target)
    if target.is_person and place.kind in ("on", "in", "into"):
        raise Unsafe("that could hurt someone")
    if place.kind == "from":
        underfoot = {robot.at for robot in world.robots.values() if robot.kind == "quadruped"} & world.objects.keys()
        if target.name not in underfoot:
            raise Infeasible("that says what to leave; tell me where to go")
        return RobotAt(FLOOR, robot_name), FLOOR
    if place.distance or place.kind not in (*ONTO, "next_to", "in_front_of"):
        selector.doubts.append(relation_words(place))
    if target.name == FLOOR:
        return RobotAt(FLOOR, robot_name), FLOOR
    named = target.name in world.objects or target.name in world.rooms
    return RobotAt(target.name if named else target.position, robot_name), target.name


def _simplified(selector: Selector, place: Relation) -> Relation:
    """What is meant by "on the desk next to the lamp" where that is on the desk, and "a little to the top of X"."""
    assert place.target is not None
    for relation in place.target.relations if place.kind in ONTO else ():
        side = _SIDES.get(" ".join(canonical(place.target.noun)))
        if relation.kind == "of" and side and place.distance:
            return place.but(kind=side, target=relation.target)
        if relation.target and relation.kind in ("next_to", "left_of", "right_of", "in_front_of", "behind"):
            bare = place.target.but(relations=tuple(r for r in place.target.relations if r is not relation))
            if selector.is_arms_table(bare):
                return relation
            surfaces = {thing.name for thing in selector.exactly(bare)}
            if any(thing.at in surfaces for thing in selector.exactly(relation.target, lenient=True)):
                upon = (*relation.target.relations, Relation(kind="on", target=bare))
                return relation.but(target=relation.target.but(relations=upon))
    return place


def _back(selector: Selector, thing: Thing) -> Goal:
    if thing.name not in selector.focus.earlier:
        raise Infeasible(f"I haven't moved {spoken(thing.name)}, so tell me where it goes")
    return in_place_of(selector.world, thing.name, selector.focus.earlier[thing.name])


def _shifted(world: World, thing: Thing, place: Relation) -> Goal:
    if place.kind not in spatial.DIRECTION_OF:
        raise Infeasible(f"tell me where {spoken(thing.name)} should go")
    offset = _offset(place, spatial.DIRECTION_OF[place.kind])
    return AtPoint(thing.name, (*planar.to_world(thing.position, viewpoint_yaw(world), offset), thing.position[2]))


def _offset(place: Relation, direction: Direction) -> planar.Vec2:
    metres = config().a_little_m if (said := _metres(place)) is None else said
    return DIRECTIONS[direction][0] * metres, DIRECTIONS[direction][1] * metres


def _metres(place: Relation) -> float | None:
    if isinstance(place.distance, str):
        return config().a_little_m if place.distance == "little" else config().a_lot_m
    return place.distance
