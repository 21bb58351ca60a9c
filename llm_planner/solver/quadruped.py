"""The quadruped's solver: each goal comes down to getting somewhere, pressing a button, or moving a thing.

It knows no task by name. That a box can be a step follows from what pushing and climbing need and do.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from llm_planner.solver.legged import means
from llm_planner.solver.legged.progress import Effort, OutOfEffort, Progress
from sayso_core import machinery
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import AtPoint, Constraints, Goal, InState, Near, On, Pressed, RobotAt
from sayso_core.legged import marks, places
from sayso_core.legged.terrain import Terrain, same_level
from sayso_core.names import spoken
from sayso_core.plan import Step
from sayso_core.world import FLOOR, Robot, Thing, World
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import FALLEN, HAVE_FALLEN, REARED

MAX_PRESSES = 20


def solve(world: World, robot: Robot, goals: Sequence[Goal], constraints: Constraints) -> list[Step]:
    """Steps after which the goals hold. Raises Infeasible if they can't, and SearchExhausted if it found no way."""
    if robot.posture == FALLEN:
        raise Infeasible(HAVE_FALLEN)
    plan = Progress(Terrain(world, robot.name, frozenset(name for name in constraints.avoid if _exists(world, name))))
    if robot.posture == REARED:
        plan = plan.then("sit_down")
    placed: frozenset[str] = frozenset()
    for goal in sorted(goals, key=lambda goal: isinstance(goal, RobotAt)):
        for lift in _lifts(world) if not goal.holds(plan.world) else ():
            plan = means.wait_for(plan, lift)
        if not goal.holds(plan.world):
            try:
                plan = _achieve(replace(plan, effort=Effort()), goal, placed)
            except OutOfEffort:
                raise SearchExhausted(f"I ran out of search for a plan after which {goal.describe(world)}") from None
            except SearchExhausted as refusal:
                raise SearchExhausted(f"{refusal}; there may be a way that I didn't think of") from refusal
        if isinstance(goal, On | Near | AtPoint):
            placed |= {goal.object}
    return list(plan.steps)


def _achieve(plan: Progress, goal: Goal, keep: frozenset[str]) -> Progress:
    match goal:
        case RobotAt() if goal.robot in (None, plan.terrain.name):
            return _travel(plan, goal, keep)
        case InState():
            return _operate(plan, goal, keep)
        case Pressed():
            return _press(plan, goal, keep)
        case On() | Near() | AtPoint():
            return _deliver(plan, goal, keep)
        case RobotAt():
            raise Infeasible(f"{spoken(plan.terrain.name)} can't go in place of {spoken(goal.robot or '')}")
    raise Infeasible(f"{spoken(plan.terrain.name)} has no hand; it can only push things")


def _travel(plan: Progress, goal: RobotAt, keep: frozenset[str]) -> Progress:
    target = goal.target
    if not isinstance(target, str):
        x, y, z = target
        tops = [thing.top for thing in plan.terrain.surfaces if thing.covers(target) and thing.bottom <= z < thing.top]
        point = (x, y, max([z, *tops]))
        place = places.at_point(plan.terrain, point)
        return means.go(plan, place, keep).then("walk_to_position", target_position=[x, y, round(place.middle, 3)])
    if target in plan.terrain.avoid:
        raise Infeasible(f"I was told to keep away from {spoken(target)}")
    plan = means.board(plan, target, keep)
    stays = {target}.difference(_lifts(plan.world))
    plan = means.go(plan, places.named(plan.terrain, target, on_top=goal.on_top), keep | stays)
    if goal.holds(plan.world):
        return plan
    return (
        plan.then("climb_to_position", target_position=target)
        if goal.on_top
        else plan.then("navigate_to", target=target)
    )


def _operate(plan: Progress, goal: InState, keep: frozenset[str]) -> Progress:
    """Press a button whose effect, at once or after a wait, is the state that is wanted."""
    world, thing = plan.world, plan.world.thing(goal.object)
    if machinery.is_door(thing) and goal.state == machinery.OPEN and not machinery.settings(thing).lift:
        return means.open_door(plan, thing, keep)
    worked = world.thing(machinery.settings(thing).lift or thing.name).name
    buttons = machinery.buttons_of(world, worked)
    useful = [button for button in buttons if _brings_about(world, button, goal)]
    if not useful:
        raise Infeasible(
            f"no button here makes {spoken(thing.name)} {goal.state}"
            if buttons
            else f"nothing here controls {spoken(thing.name)}"
        )
    useful.sort(
        key=lambda button: sum(abs(a - b) for a, b in zip(button.position, plan.terrain.robot.position, strict=True))
    )
    return means.wait_for(means.first_of([partial(means.press, plan, button, keep) for button in useful]), worked)


def _brings_about(world: World, button: Thing, goal: InState) -> bool:
    try:
        return goal.holds(machinery.arrived(machinery.pressed(world, button.name), button.controls))
    except Infeasible:
        return False


def _press(plan: Progress, goal: Pressed, keep: frozenset[str]) -> Progress:
    button = plan.world.thing(goal.object)
    if not machinery.is_button(button):
        raise Infeasible(f"{spoken(button.name)} is no button")
    if goal.count - button.presses > MAX_PRESSES:
        raise Infeasible(f"I press a button at most {MAX_PRESSES} times")
    for _ in range(goal.count - button.presses):
        plan = means.press(plan, button, keep)
    return plan


def _deliver(plan: Progress, goal: On | Near | AtPoint, keep: frozenset[str]) -> Progress:
    terrain, thing = plan.terrain, plan.world.thing(goal.object)
    if cause := terrain.why_not_push(thing):
        raise Infeasible(cause)
    loose = {each.name for each in terrain.pushable}
    spared = {thing.name, goal.anchor if isinstance(goal, Near) else "", *keep}
    for imagined in (terrain, terrain.without(loose - spared)):
        targets = [mark for mark in _marks(imagined, thing, goal) if goal.holds(_with_it_at(imagined, thing, mark))]
        if targets:
            return means.move(plan, thing.name, targets, keep | spared - {""})
    raise Infeasible(f"there is no free place on its level at which {goal.describe(plan.world)}")


def _marks(terrain: Terrain, thing: Thing, goal: On | Near | AtPoint) -> list[Vec2]:
    if isinstance(goal, AtPoint):
        return [goal.point[:2]]
    if isinstance(goal, Near):
        anchor = terrain.world.thing(goal.anchor)
        if goal.gap is None and machinery.is_solid(anchor):
            return marks.for_name(terrain, thing, anchor.name)
        return marks.against(terrain, thing, anchor, goal.gap)
    target = terrain.world.objects.get(goal.target)
    if goal.target in terrain.avoid or (target and machinery.is_keep_out(target)):
        raise Infeasible(f"I must keep out of {spoken(goal.target)}")
    height = 0.0 if target is None else target.bottom if target.shape == "zone" else target.top
    if goal.target == FLOOR or goal.target in terrain.world.robots or not same_level(height, thing.bottom):
        raise Infeasible(
            f"I can push {spoken(thing.name)} along its own level, but not lift it to {spoken(goal.target)}"
        )
    return marks.for_name(terrain, thing, goal.target)


def _with_it_at(terrain: Terrain, thing: Thing, mark: Vec2) -> World:
    return terrain.world.moved(thing.name, (*mark, thing.position[2]), terrain.surface_at(mark, thing.bottom))


def _lifts(world: World) -> list[str]:
    return [thing.name for thing in world.objects.values() if machinery.is_lift(thing)]


def _exists(world: World, name: str) -> bool:
    return name in world.objects or name in world.rooms
