"""The rules of buttons, lights, doors and lifts. The checker predicts with them, and the simulator acts them out.

A press has effects at once (`pressed`): a light toggles, or the button lights up. A lit button stands for something
that is on its way (`awaited`): a door will be opened, or a lift will arrive. `arrived` is the world once it has.
"""

from collections.abc import Iterator
from dataclasses import replace

from sayso_core.errors import Infeasible, unknown
from sayso_core.mechanism import Mechanism
from sayso_core.names import fold, spoken
from sayso_core.world import Thing, World

LIT, OPEN, CLOSED, MOVING = "lit", "open", "closed", "moving"
WAITING = "waiting"
"""A call button whose lift has come, and will go only in the button's direction."""
LEVEL_M = 0.012
"""Surfaces that differ in height by no more than this are one level."""
OPPOSITES = {"on": "off", "off": "on", "": "on", OPEN: CLOSED, CLOSED: OPEN}
PLAIN = Mechanism()


def sort_of(thing: Thing) -> str:
    """The noun of its kind: a "front door" is a "door"."""
    return fold(thing.kind).rpartition("_")[2]


def settings(thing: Thing) -> Mechanism:
    return thing.mechanism or PLAIN


def is_button(thing: Thing) -> bool:
    return bool(thing.controls) or sort_of(thing) in ("button", "switch", "doorbell", "bell")


def is_door(thing: Thing) -> bool:
    return sort_of(thing) in ("door", "gate")


def is_lift(thing: Thing) -> bool:
    return bool(settings(thing).stops)


def is_solid(thing: Thing) -> bool:
    """Whether it takes up its place. An open door keeps its position, but has slid out of the way."""
    return thing.shape != "zone" and not (is_door(thing) and thing.state == OPEN)


def is_keep_out(thing: Thing) -> bool:
    """Whether it is a zone that no robot may enter, of a kind such as "keep-out zone"."""
    return thing.shape == "zone" and fold(thing.kind).startswith(("keep_out", "keepout", "no_go"))


def buttons_of(world: World, name: str) -> list[Thing]:
    return [thing for thing in world.objects.values() if thing.controls == name]


def stops_of(world: World, lift: Thing) -> list[Thing]:
    return [world.thing(name) for name in settings(lift).stops]


def standing_at(world: World, lift: Thing) -> Thing | None:
    """The landing at which a lift stands, or None while it travels."""
    level = (stop for stop in stops_of(world, lift) if abs(stop.top - lift.top) <= LEVEL_M)
    return None if lift.state == MOVING else next(level, None)


def state_at(stop: Thing) -> str:
    """A lift's state while it stands at a landing."""
    return f"at {stop.name.replace('_', ' ')}"


def stop_of(world: World, button: Thing) -> Thing:
    """Where a lift's button brings it: the landing that it names, or else the one below it."""
    if settings(button).stop:
        return world.thing(settings(button).stop)
    stops = stops_of(world, world.objects[button.controls])
    return min(stops, key=lambda stop: (stop.top > button.position[2], abs(button.position[2] - stop.top)))


def contrary_call(world: World, lift: Thing, stop: Thing) -> Thing | None:
    """The call button that holds a lift to the other direction than that of `stop`."""
    other_way = "down" if stop.top > lift.top + LEVEL_M else "up" if stop.top < lift.top - LEVEL_M else ""
    calls = (button for button in buttons_of(world, lift.name) if button.state == WAITING)
    return next((button for button in calls if settings(button).call == other_way), None)


def pressed(world: World, name: str) -> World:
    """The world just after a button is pressed. Raises Infeasible if the press would be ignored."""
    button = world.objects[name]
    button = replace(button, presses=button.presses + 1)
    world, target = world.with_thing(button), world.objects.get(button.controls)
    if target is None:
        return world
    if is_lift(target):
        return _lift_asked(world, target, button)
    if is_door(target):
        return world if target.state == OPEN else world.with_thing(replace(button, state=LIT))
    return world.with_thing(replace(target, state=OPPOSITES.get(target.state, target.state)))


def awaited(world: World, name: str) -> str | None:
    """The state that a door or a lift has been asked into, and isn't in yet."""
    lit = next((button for button in buttons_of(world, name) if button.state == LIT), None)
    if lit is None:
        return None
    return state_at(stop_of(world, lit)) if is_lift(world.objects[name]) else OPEN


def arrived(world: World, name: str) -> World:
    """The world once a door or a lift has done what its lit button asks."""
    thing = world.objects[name]
    lit = [button for button in buttons_of(world, name) if button.state == LIT]
    if not lit:
        return world
    if not is_lift(thing):
        return silenced(world, name).with_thing(replace(thing, state=OPEN))
    stop = stop_of(world, lit[0])
    world = world.with_thing(replace(lit[0], state=WAITING if settings(lit[0]).call else ""))
    return _with_doors(_raised(world.with_thing(replace(thing, state=state_at(stop))), name, stop.top - thing.top))


def silenced(world: World, name: str) -> World:
    """The world once the buttons of a door or a lift have gone dark."""
    return world.with_thing(*(replace(button, state="") for button in buttons_of(world, name)))


def expected_soon(world: World, name: str, state: str) -> World:
    """The world once an object has come into a state that a robot waits for. Raises Infeasible if it never will."""
    thing = world.objects[name]
    mover = world.thing(settings(thing).lift).name if settings(thing).lift else name
    if not is_lift(world.objects[mover]) and awaited(world, name) != fold(state):
        return world.with_thing(replace(thing, state=state))
    after = arrived(world, mover)
    if fold(after.objects[name].state) != fold(state):
        raise Infeasible(f"no button has been pressed after which {spoken(name)} is {state.replace('_', ' ')}")
    return after


def why_not(world: World, name: str) -> str | None:
    """Why a wait for a door came to nothing."""
    door = world.objects.get(name)
    rung = any(button.presses for button in buttons_of(world, name))
    shut = door is not None and is_door(door) and door.state != OPEN
    return f"I rang, but nobody came to open {spoken(name)}" if shut and rung else None


def at_rest(world: World) -> World:
    """A scene in which each door and lift has the state that its file leaves unsaid."""
    for thing in world.objects.values():
        if is_lift(thing) and (stop := standing_at(world, thing)):
            world = world.with_thing(replace(thing, state=state_at(stop)))
        elif is_door(thing) and thing.state != OPEN:
            world = world.with_thing(replace(thing, state=CLOSED))
    return _with_doors(world)


def mistakes(world: World) -> Iterator[tuple[str, str]]:
    """The name of each object whose mechanism can't work, and why."""
    for thing in world.objects.values():
        try:
            _verify(world, thing)
        except Infeasible as mistake:
            yield thing.name, str(mistake)


def _verify(world: World, thing: Thing) -> None:
    given, target = settings(thing), world.objects.get(thing.controls)
    if thing.mechanism and not thing.fixed:
        raise Infeasible("a thing with a mechanism needs `fixed: true`")
    if is_lift(thing) and standing_at(world, thing) is None:
        tops = ", ".join(f"{stop.name} {stop.top:g}" for stop in stops_of(world, thing))
        raise Infeasible(f"its top, at {thing.top:g}, must start level with one of its stops ({tops})")
    if given.lift and not is_lift(world.thing(given.lift)):
        raise Infeasible(f"{given.lift!r} is no lift: it has no `stops`")
    if bool(given.call or given.stop) != bool(target and is_lift(target)):
        raise Infeasible("a lift's button needs `controls: <a lift with stops>`, and `call` or `stop` in `mechanism`")
    if target and given.stop and world.thing(given.stop) not in stops_of(world, target):
        raise Infeasible(unknown("stop", given.stop, settings(target).stops))


def _lift_asked(world: World, lift: Thing, button: Thing) -> World:
    """A lift remembers only the last thing that it was asked, and shuts its doors to go there."""
    stop = stop_of(world, button)
    if settings(button).stop and (call := contrary_call(world, lift, stop)):
        raise Infeasible(f"{spoken(lift.name)} was called to go {settings(call).call}, and {spoken(stop.name)} isn't")
    world = silenced(world, lift.name).with_thing(replace(button, state=LIT))
    if standing_at(world, lift) == stop:
        return arrived(world, lift.name)
    return _with_doors(world.with_thing(replace(lift, state=MOVING)))


def _with_doors(world: World) -> World:
    """Each landing door is open where its lift stands, and closed elsewhere."""
    for door in world.objects.values():
        if settings(door).lift:
            stop = standing_at(world, world.thing(settings(door).lift))
            is_open = stop is not None and door.bottom - LEVEL_M <= stop.top < door.top
            world = world.with_thing(replace(door, state=OPEN if is_open else CLOSED))
    return world


def _raised(world: World, name: str, rise: float) -> World:
    """A lift, and everything and everyone in it, higher by `rise`."""
    lift = world.objects[name]
    for robot in world.robots.values():
        x, y, z = robot.position
        if name in (robot.at, *world.supports(robot.at)):
            world = world.with_robot(replace(robot, position=(x, y, z + rise)))
    return world.moved(name, (*lift.position[:2], lift.position[2] + rise), lift.at)
