"""What one arm's skills come down to: the moves, their effect, and how to confirm it."""

import math
from collections.abc import Sequence

from sayso_core.errors import Infeasible
from sayso_core.goals import is_on_a_rim
from sayso_core.manipulation import clearance
from sayso_core.manipulation.grasps import Hold, choose_hold
from sayso_core.manipulation.load import Load, hang_of, load_of
from sayso_core.manipulation.placements import choose_placement
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.manipulation.routes import clear_height, parking_pose, route
from sayso_core.manipulation.station import Station
from sayso_core.names import spoken
from sayso_core.primitives.arm import KEEP, Grasp, Grip, MoveArm, Release
from sayso_core.skill import Resolution
from sayso_core.world import Position, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2
from sayso_kinematics.yam import hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig

_MISPLACED_M = 0.03
"""An object that is seen farther than this from where it should be isn't there."""


def picking(world: World, station: Station, thing: Thing, attempt: int = 0, hold: Hold | None = None) -> Resolution:
    """Take hold of a thing, by `hold` or else in the best way, and lift it."""
    if held := station.held(world):
        raise Infeasible(f"{station.title} is already holding {spoken(held.name)}")
    hold = hold or choose_hold(world, station, thing, attempt)
    above = hold.pose.at_height(thing.top - station.base.z + hand.TIP + rig().grasp.approach_height / 2)
    approach = _move(station, route(world, station, above, None), hold.opening / hand.STROKE)
    gripped = station.with_arm(world, hold.pose, hold.width / hand.STROKE, thing.name)
    load = load_of(gripped, station)
    lifted = hold.pose.at_height(clear_height(world, station, hold.pose, load))
    after = carried(gripped, station, lifted, load)

    def confirm(seen: World) -> str | None:
        now = seen.objects.get(thing.name)
        if station.arm(seen).holding != thing.name or now is None:
            return f"{spoken(thing.name)} isn't in the gripper"
        rose = now.position[2] - thing.position[2] > (lifted.z - hold.pose.z) / 2
        return None if rose else f"{spoken(thing.name)} didn't come up with the gripper"

    return Resolution([approach, Grasp(station.side, thing.name, hold.pose.z, lifted.z, hold.width)], after, confirm)


def placing(
    world: World, station: Station, target: Position, offset: Vec2 | None = None, attempt: int = 0
) -> Resolution:
    """Put the load down on what is named, or at a point, and draw back."""
    load = load_of(world, station)
    if load is None:
        raise Infeasible(f"{station.title} isn't holding anything")
    placement = choose_placement(world, station, load, target, offset, attempt)
    pose, thing = placement.pose, placement.thing
    approach = _move(station, route(world, station, pose.at_height(pose.z + rig().grasp.approach_height), load))
    after = world.moved(thing.name, thing.position, thing.at, thing.yaw)
    clear = pose.at_height(clear_height(after, station, pose, None))
    opening = min(station.arm(world).gripper + 2 * rig().grasp.release_gap / hand.STROKE, 1.0)

    def confirm(seen: World) -> str | None:
        now = seen.objects.get(thing.name)
        if now is None:
            return f"I can't see {spoken(thing.name)} where I put it"
        if now.at != thing.at or is_on_a_rim(seen, now):
            return f"{spoken(thing.name)} didn't stay on {spoken(thing.at)}"
        strayed = not isinstance(target, str) and planar.distance(now.position, thing.position) > _MISPLACED_M
        return f"{spoken(thing.name)} didn't stay where I put it" if strayed else None

    moves = [approach, Release(station.side, pose.z, clear.z)]
    return Resolution(moves, station.with_arm(after, clear, opening, ""), confirm, patience=rig().grasp.rest_time)


def reaching(world: World, station: Station, target: Position) -> Resolution:
    """Bring the grasp point to a point, or to just above what is named."""
    load, arm = load_of(world, station), station.arm(world)
    point = world.point(target)
    if isinstance(target, str):
        ignored = [load.thing.name] if load else []
        top = max(world.surface_under(point, ignore=ignored)[1], getattr(world.find(target), "top", point[2]))
        point = (*point[:2], top + rig().grasp.carry_margin + hang_of(load))
    what = spoken(target) if isinstance(target, str) else "the point ({:.2f}, {:.2f}, {:.2f})".format(*point)
    pose = station.pose_at(point, arm.yaw)
    if not station.allows(pose):
        raise station.out_of_reach(what, point, 0.0)
    if point[2] - hang_of(load) < -rig().servo.tolerance:
        raise Infeasible(f"{what} is too low: it would have to be {hang_of(load) * 100:.0f} cm above the surface")
    return going(world, station, pose, load)


def homing(world: World, station: Station) -> Resolution:
    """Park the arm, with whatever it holds."""
    load = load_of(world, station)
    home = parking_pose(world, station, load)
    if math.dist(station.pose(world)[:4], home[:4]) < rig().servo.miss_shortfall / 2:
        return Resolution([], world, needs_objects=False)
    return going(world, station, home, load)


def gripping(world: World, station: Station, setting: float) -> Resolution:
    """Open or close the gripper where it is."""
    after = with_gripper(world, station, setting)
    caught = station.arm(after).holding

    def confirm(seen: World) -> str | None:
        if caught and station.arm(seen).holding != caught:
            return f"{spoken(caught)} isn't in the gripper"
        jammed = station.arm(seen).gripper < setting - 0.1
        return "something kept the gripper from opening" if jammed else None

    return Resolution([Grip(station.side, setting, caught)], after, confirm, needs_objects=False)


def with_gripper(world: World, station: Station, setting: float) -> World:
    """The world once the fingers have moved: they catch what is between them, or drop what they held."""
    arm, pose = station.arm(world), station.pose(world)
    if held := station.held(world):
        if setting <= arm.gripper:
            return world
        ignored = [held.name, *(thing.name for thing in world.resting_on(held.name))]
        support, height = world.surface_under(held.position, held.position[2], ignored)
        world = world.moved(held.name, (*held.position[:2], height + held.size[2] / 2), support)
        return station.with_arm(world, pose, setting, "")
    for thing in clearance.obstacles(world, station, arm.position, hand.STROKE / 2):
        width = 2 * clearance.outline(thing).extent(arm.yaw + math.pi / 2) / hand.STROKE
        between_fingers = (
            thing.covers(arm.position, -hand.TIP) and thing.bottom < arm.position[2] < thing.top + hand.TIP
        )
        if between_fingers and not thing.fixed and setting < width <= arm.gripper:
            return station.with_arm(world.moved(thing.name, thing.position, station.robot), pose, width, thing.name)
    return station.with_arm(world, pose, setting, "")


def carried(world: World, station: Station, pose: Pose, load: Load | None) -> World:
    """The world with the hand, and its load, at another pose."""
    arm = station.arm(world)
    if load:
        thing = load.carried_to(station, pose)
        world = world.moved(thing.name, thing.position, station.robot, thing.yaw)
    return station.with_arm(world, pose, arm.gripper, arm.holding)


def going(world: World, station: Station, pose: Pose, load: Load | None) -> Resolution:
    """Take the hand, and its load, to a pose in reach."""
    point, gap = station.base.to_world(pose.point), station.arm(world).gripper * hand.STROKE
    radius = max(hand.RADIUS, load.radius if load else 0.0)
    near = clearance.obstacles(world, station, point, radius, load.thing.name if load else "")
    hit = clearance.hand_hits(station, pose, gap, gap, near)
    if load and not hit:
        thing = load.carried_to(station, pose)
        hit = clearance.lowered_onto(clearance.outline(thing), thing.bottom + rig().servo.tolerance, near, 0.0)
    if hit:
        raise InTheWay(f"{station.title} would hit {spoken(hit.name)} there", [hit.name])
    move = _move(station, route(world, station, pose, load))
    return Resolution([move], carried(world, station, pose, load), needs_objects=False)


def _move(station: Station, poses: Sequence[Pose], gripper: float = KEEP) -> MoveArm:
    return MoveArm(station.side, tuple(pose.point for pose in poses), tuple(pose.yaw for pose in poses), gripper)
