"""Getting somewhere, pressing a button and moving a thing, each of which may need the others first.

If walking and climbing won't get the robot to a place, it works back from what is wanting: a door or a thing that
is in the way, a step or a bridge that isn't there, or a ride. `keep` names what an outer aim is working on, or relies
on: an inner one leaves that alone, which also ends every circle.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from llm_planner.solver.legged.links import Link, links
from llm_planner.solver.legged.progress import Progress
from llm_planner.solver.legged.prospects import Prospects
from llm_planner.solver.legged.survey import Survey, survey
from sayso_core import machinery
from sayso_core.errors import Infeasible, SearchExhausted, first_feasible
from sayso_core.legged import marks, places
from sayso_core.legged.crossings import Crossing
from sayso_core.legged.moves import why_no_way
from sayso_core.legged.places import Place
from sayso_core.legged.pushing import legs_to
from sayso_core.legged.terrain import Terrain, same_level
from sayso_core.names import spoken
from sayso_core.primitives.quadruped import Climb
from sayso_core.world import Thing
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

MAX_REMEDIES = 6
"""One after another, on the way to one place."""
MAX_MARKS = 4
MAX_IN_THE_WAY = 8
PUSH_EFFORT = 2
DOOR_WAIT_S, LIFT_WAIT_S = 30.0, 120.0

Keep = frozenset[str]
Remedy = Callable[[], Progress]
Works = Callable[[Terrain], bool]


def go(plan: Progress, place: Place, keep: Keep = frozenset(), tried: int = 0) -> Progress:
    """Go on until the place can be walked to. That last walk is left to the step that needs it."""
    found = _survey(plan, plan.terrain, place)
    if found.way and Climb.action_name() in plan.terrain.robot.lacks:
        for clear in _clearings(plan, lambda terrain: _survey(plan, terrain, place).way == (), keep):
            with suppress(Infeasible):
                return go(clear(), place, keep, tried + 1)
    if found.way is not None:
        for crossing in found.way:
            plan = _climb(plan, crossing)
        return plan
    prospects = Prospects(plan.terrain, place)
    if cause := prospects.why_hopeless():
        raise Infeasible(cause)
    if tried >= MAX_REMEDIES:
        raise SearchExhausted(f"I found no way to {place.label}")
    refusals = []
    for remedy, laid in _remedies(plan, prospects, found, keep):
        try:
            return go(remedy(), place, keep | laid, tried + 1)
        except Infeasible as refusal:  # That one link fails proves nothing: there may be marks that weren't thought of.
            refusals.append(SearchExhausted(str(refusal)) if laid else refusal)
    raise _verdict(plan.terrain, place, found, refusals)


def press(plan: Progress, button: Thing, keep: Keep = frozenset()) -> Progress:
    """Go to a button, press it and sit down again."""
    plan = board(plan, button.name, keep)
    plan = go(plan, places.before(plan.terrain, plan.world.objects[button.name]), keep)
    plan = plan.then("navigate_to", target=button.name).then("stand_up")
    return plan.then("hand_touch_position", target_position=button.name).then("sit_down")


def wait_for(plan: Progress, name: str) -> Progress:
    """Wait for a door or a lift, if it has been asked to do something."""
    state = machinery.awaited(plan.world, name)
    if state is None:
        return plan
    timeout = LIFT_WAIT_S if machinery.is_lift(plan.world.objects[name]) else DOOR_WAIT_S
    return plan.then("wait_until", condition=f"{name} is {state}", timeout=timeout)


def open_door(plan: Progress, door: Thing, keep: Keep = frozenset()) -> Progress:
    if machinery.awaited(plan.world, door.name):
        return wait_for(plan, door.name)
    bells = machinery.buttons_of(plan.world, door.name)
    if not bells:
        raise Infeasible(f"{spoken(door.name)} is shut; it can't be pushed open, and it has no bell")
    return wait_for(first_of([partial(press, plan, bell, keep | {door.name}) for bell in bells]), door.name)


def move(plan: Progress, name: str, targets: Sequence[Vec2], keep: Keep = frozenset(), note: str = "") -> Progress:
    """Push a thing to one of several marks, first clearing its way if need be."""
    keep, thing = keep | {name}, plan.world.objects[name]
    plan = go(plan, places.behind(plan.terrain, thing), keep)

    def push(start: Progress, mark: Vec2) -> Progress:
        plan.effort.spend(PUSH_EFFORT)
        target = [*mark, round(thing.position[2], 3)]
        return start.then("push_to_position", note or None, object_name=name, target_position=target)

    def attempts() -> Iterator[Remedy]:
        yield from (partial(push, plan, mark) for mark in targets[:MAX_MARKS])
        for mark in targets[:MAX_MARKS]:
            for clear in _clearings(plan, partial(_can_push, plan, name, mark), keep):
                yield partial(lambda clear, mark: move(clear(), name, [mark], keep, note), clear, mark)

    return first_of(attempts())


def board(plan: Progress, name: str, keep: Keep = frozenset()) -> Progress:
    """If something is a lift, or in one, have that lift stand where the robot can get to it."""
    within = (name, *plan.world.supports(name))
    lift = next((thing for thing in plan.terrain.surfaces if machinery.is_lift(thing) and thing.name in within), None)
    return plan if lift is None or lift.name in keep else _call(plan, lift.name, None, keep)


def first_of(attempts: Iterable[Remedy]) -> Progress:
    """The first attempt that works. Otherwise the last refusal, which got furthest, unless a search ran out."""
    return first_feasible(attempts, lambda refusals: _ran_out(refusals) or refusals[-1])


def _ran_out(refusals: Sequence[Infeasible]) -> Infeasible | None:
    return next((refusal for refusal in refusals if isinstance(refusal, SearchExhausted)), None)


def _remedies(plan: Progress, prospects: Prospects, found: Survey, keep: Keep) -> Iterator[tuple[Remedy, Keep]]:
    """Each with the boxes that must then stay where they are."""
    place, nothing = prospects.place, frozenset[str]()
    unreached = {thing.name for thing in plan.terrain.surfaces if thing.fixed} - found.reached

    def gets_there(terrain: Terrain) -> bool:
        return _survey(plan, terrain, place).way is not None

    def gets_further(terrain: Terrain) -> bool:
        return bool(unreached & prospects.climbs_left.keys() & _survey(plan, terrain, place).reached)

    if not prospects.needs_a_ride:
        yield from ((clear, nothing) for clear in _clearings(plan, gets_there, keep))
        for link in links(prospects, found, keep, plan.effort):
            yield partial(_build, plan, link, keep), link.boxes
        yield from ((clear, nothing) for clear in _clearings(plan, gets_further, keep))
    for lift in (lift for lift in prospects.lifts if lift.name not in keep):
        stops = [stop for stop in machinery.stops_of(plan.world, lift) if stop.name not in found.reached]
        for stop in (stop for stop in stops if stop.name in prospects.climbs_left or len(prospects.lifts) > 1):
            yield partial(_ride, plan, lift.name, stop, keep), nothing


def _build(plan: Progress, link: Link, keep: Keep) -> Progress:
    keep |= link.boxes.difference(name for name, _ in link.moves)
    for name, mark in link.moves:
        plan = move(plan, name, [mark], keep, "to climb on")
        keep |= {name}
    return plan


def _clearings(plan: Progress, works: Works, keep: Keep) -> Iterator[Remedy]:
    """Ways to be rid of one of the doors and loose things that keep something from working."""
    terrain = plan.terrain
    loose = [thing for thing in terrain.pushable if thing.name != terrain.robot.at]
    doors = [door for door in terrain.shut_doors if not machinery.settings(door).lift]
    things = [thing for thing in (*loose, *doors) if thing.name not in keep]
    things = sorted(things, key=lambda thing: planar.distance(thing.position, terrain.robot.position))[:MAX_IN_THE_WAY]
    blocking = [thing.name for thing in things]
    if not blocking or not works(terrain.without(blocking)):
        return
    for thing in sorted(things, key=machinery.is_door):
        others = [name for name in blocking if name != thing.name]
        if others and works(terrain.without(others)):
            blocking = others
    for thing in (thing for thing in things if thing.name in blocking):
        if machinery.is_door(thing):
            yield partial(open_door, plan, thing, keep)
        else:
            rest = terrain.without(name for name in blocking if name != thing.name)
            yield partial(_push_aside, plan, thing, rest, works, keep)


def _push_aside(plan: Progress, thing: Thing, rest: Terrain, works: Works, keep: Keep) -> Progress:
    """To the nearest mark that it can be pushed to, and at which it is no longer in the way."""
    start = go(plan, places.behind(plan.terrain, thing), keep | {thing.name})
    level, here = start.terrain.level(start.terrain.here.height), start.terrain.here.stance
    sides = [stance for stance in places.behind(start.terrain, thing).stances if level.links(here, stance)]
    for mark in marks.aside(start.terrain, thing):
        ahead = any(planar.to_local(thing.position, side.heading, mark)[0] > 0.1 for side in sides)
        if ahead and works(rest.of(rest.world.moved(thing.name, (*mark, thing.position[2]), thing.at))):
            try:
                return move(start, thing.name, [mark], keep, "out of the way")
            except Infeasible:
                continue
    raise SearchExhausted(f"{spoken(thing.name)} is in the way, and I found nowhere to push it")


def _ride(plan: Progress, lift: str, stop: Thing, keep: Keep) -> Progress:
    plan = _call(plan, lift, stop, keep)
    world = plan.world
    if machinery.standing_at(world, world.objects[lift]) == stop:
        return plan
    buttons = [button for button in machinery.buttons_of(world, lift) if machinery.settings(button).stop]
    buttons = [button for button in buttons if machinery.stop_of(world, button) == stop]
    if not buttons:
        raise Infeasible(f"{spoken(lift)} has no button for {spoken(stop.name)}")
    return wait_for(first_of([partial(press, plan, button, keep | {lift}) for button in buttons]), lift)


def _call(plan: Progress, name: str, bound_for: Thing | None, keep: Keep) -> Progress:
    """Have a lift stand at the robot's landing, and be willing to go to a stop."""
    world, lift = plan.world, plan.world.objects[name]
    on_foot = Prospects(plan.terrain, places.named(plan.terrain, name)).on_foot
    if name in on_foot and not (bound_for and machinery.contrary_call(world, lift, bound_for)):
        return plan
    calls = []
    for button in machinery.buttons_of(world, name):
        landing = machinery.stop_of(world, button)
        ways = ("any", "up", "down") if bound_for is None else ("any", "up" if bound_for.top > landing.top else "down")
        if machinery.settings(button).call in ways and landing.name in on_foot:
            calls.append(partial(press, plan, button, keep | {name}))
    if not calls:
        raise Infeasible(f"no button that I can get to calls {spoken(name)} for that way")
    return wait_for(first_of(calls), name)


def _climb(plan: Progress, crossing: Crossing) -> Progress:
    """By the surface's name, unless that would end on another part of it."""
    (x, y, _), height = crossing.end
    by_name = plan.then("climb_to_position", target_position=crossing.onto)
    if by_name.terrain.level(height).links(by_name.terrain.here.stance, crossing.end.stance):
        return by_name
    point = [round(value, 3) for value in (x, y, height + plan.terrain.body.stand_height)]
    return plan.then("climb_to_position", target_position=point)


def _survey(plan: Progress, terrain: Terrain, place: Place) -> Survey:
    plan.effort.spend()
    return survey(terrain, place)


def _can_push(plan: Progress, name: str, mark: Vec2, terrain: Terrain) -> bool:
    plan.effort.spend(PUSH_EFFORT)
    try:
        legs_to(terrain, terrain.world.objects[name], mark)
    except Infeasible:
        return False
    return True


def _verdict(terrain: Terrain, place: Place, found: Survey, refusals: list[Infeasible]) -> Infeasible:
    """It can't be done only if every remedy was ruled out, and there is no box that might yet have served."""
    if refusals:
        return _ran_out(refusals) or refusals[0]
    level = [spot for spot in found.spots if place.suits(spot.height)]
    if level:
        cause = why_no_way(terrain.at(level[0]), place)
    else:
        cause = f"there is no edge on the way to {place.label} that I can get to and have room to climb"
    heights = [spot.height for spot in found.spots]
    boxes = [box for box in terrain.pushable if box in terrain.surfaces]
    if any(same_level(box.bottom, height) for box in boxes for height in heights) and not level:
        return SearchExhausted(f"I found no place for a box that gets me to {place.label}")
    return Infeasible(cause)
