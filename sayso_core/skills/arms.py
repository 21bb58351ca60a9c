"""The skills of a pair of YAM arms. Each picks its arm unless told, and first parks the other if it's in the way."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal

from sayso_core.errors import Infeasible, unknown
from sayso_core.manipulation import handling
from sayso_core.manipulation.load import load_of
from sayso_core.manipulation.pairing import partner, partner_in_the_way, sweep_of
from sayso_core.manipulation.refusals import OutOfReach
from sayso_core.manipulation.station import Station, pair_station
from sayso_core.names import fold, spoken
from sayso_core.primitives.arm import Steer
from sayso_core.primitives.base import Primitive
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import Position, World
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.yam.rig import SIDES
from sayso_kinematics.yam.steering import TARGET_NAMES, steer

Side = Literal["left", "right"]
Action = Callable[[World, Station], Resolution]


@skill("yam_pair")
def pick_up_object(context: Context, object_name: str, arm: Side | None = None) -> Resolution:
    """Grasp an object from above and lift it. The hand must be empty, and nothing may be on the object."""
    if context.attempt and fold(object_name) not in map(fold, context.world.objects):
        raise Infeasible("it is no longer on the table")
    thing = context.world.thing(object_name)
    stations = _nearest_first(context, arm, thing.position)
    return _first_able(context, stations, lambda world, one: handling.picking(world, one, thing, context.attempt))


@skill("yam_pair")
def place_object(
    context: Context, object_name: str, target: Position, arm: Side | None = None, offset: Vec2 | None = None
) -> Resolution:
    """Put a held object down at a point, or on or in what is named, at the free spot nearest to its middle.

    `offset` moves that middle by [forward, left] metres.
    """
    world, name = context.world, context.world.thing(object_name).name
    holders = [station for station in _stations(context, arm) if station.arm(world).holding == name]
    if not holders:
        raise Infeasible(f"{f'the {arm} arm is not' if arm else 'neither arm is'} holding {spoken(name)}")
    return _first_able(context, holders, lambda now, one: handling.placing(now, one, target, offset, context.attempt))


@skill("yam_pair")
def move_to_point(context: Context, target: Position, arm: Side | None = None) -> Resolution:
    """Move the grasp point to a point, or to just above what is named. An arm that holds something is preferred."""
    stations = _nearest_first(context, arm, context.world.point(target))
    stations.sort(key=lambda station: station.held(context.world) is None)
    return _first_able(context, stations, lambda world, station: handling.reaching(world, station, target))


@skill("yam_pair")
def open_gripper(context: Context, arm: Side | None = None) -> Resolution:
    """Open the gripper, which drops what it holds. With no arm given: the arms in use, or else both."""
    return _each(context.world, _in_use(context, arm), lambda world, station: handling.gripping(world, station, 1.0))


@skill("yam_pair")
def close_gripper(context: Context, arm: Side | None = None) -> Resolution:
    """Close the gripper on whatever is between its fingers. With no arm given: the arms in use, or else both."""
    return _each(context.world, _in_use(context, arm), lambda world, station: handling.gripping(world, station, 0.0))


@skill("yam_pair")
def go_home(context: Context, arm: Side | None = None) -> Resolution:
    """Park an arm, or both. A held object stays held."""
    return _each(context.world, _stations(context, arm), handling.homing)


@skill("yam_pair")
def move_to(context: Context, targets: dict[str, float], note: str = "") -> Resolution:
    """Move slowly and straight to absolute targets named {left,right}_{x,y,z,yaw,pitch,roll,gripper}.

    Each is in that arm's own base frame, in metres, radians, or 0 (closed) to 1 (open). Those not named hold. Targets
    are clamped to what is safe, and the result says so. `note` says what the move is for.
    """
    for name in targets.keys() - set(TARGET_NAMES):
        raise Infeasible(unknown("target", name, TARGET_NAMES))
    if not targets:
        raise Infeasible(f"give at least one target, such as {TARGET_NAMES[0]}")
    world, stations = context.world, {station.side: station for station in _stations(context, None)}
    steering = steer({side: station.pose(world) for side, station in stations.items()}, targets)
    for side, pose in steering.poses.items():
        world = handling.carried(world, stations[side], pose, load_of(world, stations[side]))
    for side, setting in steering.grippers.items():
        world = handling.with_gripper(world, stations[side], setting)
    return Resolution([Steer(tuple(targets), tuple(targets.values()))], world, needs_objects=False)


def _stations(context: Context, arm: Side | None) -> list[Station]:
    return [pair_station(context.robot, side) for side in SIDES if arm in (None, side)]


def _nearest_first(context: Context, arm: Side | None, point: Vec3) -> list[Station]:
    return sorted(_stations(context, arm), key=lambda station: math.dist(station.base[:3], point))


def _in_use(context: Context, arm: Side | None) -> list[Station]:
    stations, world = _stations(context, arm), context.world
    holding = [station for station in stations if station.held(world)]
    return holding or [station for station in stations if not station.parked(world)] or stations


def _first_able(context: Context, stations: list[Station], action: Action) -> Resolution:
    """The action by the first arm that can do it. If none can, a cause other than reach says the most."""
    world, refusals = context.world, []
    for station in stations:
        try:
            resolution = action(world, station)
        except Infeasible as refusal:
            refusals.append(refusal)
            continue
        if not partner_in_the_way(world, station, sweep_of(world, station, resolution)):
            return resolution
        making_way = handling.homing(world, partner(world, station))
        resolution = action(making_way.after, station)
        return replace(resolution, moves=[*making_way.moves, *resolution.moves])
    raise min(refusals, key=lambda refusal: isinstance(refusal, OutOfReach))


def _each(world: World, stations: Iterable[Station], action: Action) -> Resolution:
    """The action by each arm in turn."""
    parts: list[Resolution] = []
    for station in stations:
        parts.append(action(world, station))
        world = parts[-1].after
    moves: list[Primitive] = [move for part in parts for move in part.moves]

    def confirm(seen: World) -> str | None:
        return next((cause for part in parts if (cause := part.confirm(seen))), None)

    return Resolution(moves, world, confirm, needs_objects=False)
