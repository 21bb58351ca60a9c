"""A carrier's moves, put together one after another, with the world that each should leave."""

import math
from dataclasses import replace

from sayso_core.carrier.floor import Floor
from sayso_core.manipulation import handling
from sayso_core.manipulation.load import load_of
from sayso_core.manipulation.refusals import InTheWay
from sayso_core.manipulation.routes import route
from sayso_core.manipulation.station import Station
from sayso_core.placing import hands_of
from sayso_core.primitives.arm import MoveArm
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.carrier import Drive, Lift, Look
from sayso_core.skill import Resolution
from sayso_core.world import Arm, Robot, Thing, World, is_person
from sayso_kinematics.carrier import ARM, BasePose, carrier, stowed_pose
from sayso_kinematics.planar import Vec3
from sayso_kinematics.yam import hand

STOWED_WITHIN_M = 0.02
DRAWN_BACK_M = 0.2
LIFT_TOLERANCE_M = 0.005
IN_VIEW_RAD = 0.25
"""A point this near to the middle of the picture has been looked at."""


class Course:
    """Starts from a world, and grows by one move at a time."""

    def __init__(self, world: World, robot: str) -> None:
        self.name = robot
        self.world = world.with_robot(as_it_starts(world, world.robots[robot]))
        self.moves: list[Primitive] = []

    @property
    def robot(self) -> Robot:
        return self.world.robots[self.name]

    @property
    def pose(self) -> BasePose:
        return BasePose(*self.robot.position[:2], self.robot.yaw)

    @property
    def station(self) -> Station:
        """The arm where it now is. People's bodies are obstacles to it: see `workplace`."""
        bodies = tuple(replace(person, name=f"{person.name}'s body") for person in self.world.those(is_person))
        return Station(self.name, ARM, self.pose.arm_mount(self.robot.joints["lift"]), fences=bodies)

    @property
    def workplace(self) -> World:
        """The world as the arm works in it, where a person's name stands for their outstretched hands."""
        return self.world.with_thing(*map(hands_of, self.world.those(is_person)))

    @property
    def held(self) -> Thing | None:
        return self.world.objects.get(self.robot.arms[ARM].holding)

    @property
    def stowed(self) -> bool:
        return math.dist(self.station.pose(self.world).point, stowed_pose().point) < STOWED_WITHIN_M

    def has_in_view(self, point: Vec3) -> bool:
        """Whether the camera is turned to a point, with the arm out of its way."""
        joints = self.robot.joints
        lowered = joints["lift"] < carrier().lift.travel + LIFT_TOLERANCE_M
        return (
            self.stowed and lowered and math.dist(self.pose.gaze(point), (joints["pan"], joints["tilt"])) < IN_VIEW_RAD
        )

    def work(self, resolution: Resolution) -> None:
        """Add what the arm does, as resolved in `workplace`."""
        self.moves += resolution.moves
        self.world = resolution.after.with_thing(*self.world.those(is_person))

    def stow(self) -> None:
        if self.stowed:
            return
        world, station = self.workplace, self.station
        load, pose = load_of(world, station), station.pose(world)
        try:
            poses = route(world, station, stowed_pose(), load)
        except InTheWay:  # Drawn straight back first, a dish that is held by its rim turns within the clearance.
            share = min(DRAWN_BACK_M / pose.radius, 1.0)
            back = pose._replace(x=pose.x * share, y=pose.y * share)
            centred = load and replace(load, offset=(0.0, 0.0, load.offset[2]))
            poses = [back, *route(handling.carried(world, station, back, load), station, stowed_pose(), centred)]
        move = MoveArm(ARM, tuple(each.point for each in poses), tuple(each.yaw for each in poses))
        self.work(Resolution([move], handling.carried(world, station, stowed_pose(), load)))

    def lift(self, height: float) -> None:
        """Stow the arm, and raise or lower it as near to a height as the lift goes."""
        height = min(max(height, carrier().lift.lowest), carrier().lift.highest)
        if abs(height - self.robot.joints["lift"]) > LIFT_TOLERANCE_M:
            self.stow()
            self.moves.append(Lift(height))
            self._become(replace(self.robot, joints={**self.robot.joints, "lift": height}))

    def drive(self, floor: Floor, pose: BasePose, place: str) -> None:
        self.stow()
        self.moves.append(Drive(*pose, place, floor.map.numbers))
        self._become(replace(self.robot, position=(pose.x, pose.y, 0.0), yaw=pose.yaw, at=place, joints=_travelling()))

    def look(self, point: Vec3, place: str = "") -> None:
        """Get the arm out of the camera's way, and look."""
        self.stow()
        self.lift(carrier().lift.travel)
        self.moves.append(Look(*point, place))
        robot, (pan, tilt) = self.robot, self.pose.gaze(point)
        looked = {**robot.looked, place: robot.seen_at} if place else robot.looked
        self.world = self.world.with_robot(
            replace(robot, joints={**robot.joints, "pan": pan, "tilt": tilt}, looked=looked)
        )

    def _become(self, robot: Robot) -> None:
        """Move the base or the lift, which takes the arm and its load along."""
        pose, load = self.station.pose(self.world), load_of(self.world, self.station)
        self.world = self.world.with_robot(robot)
        self.world = handling.carried(self.world, self.station, pose, load)


def as_it_starts(world: World, robot: Robot) -> Robot:
    """A carrier that hasn't been observed yet has its arm stowed, with whatever the scene put in its hand."""
    if robot.arms:
        return robot
    mount = BasePose(*robot.position[:2], robot.yaw).arm_mount(carrier().lift.travel)
    arm = Arm(mount.to_world(stowed_pose().point), robot.yaw + stowed_pose().yaw)
    for held in world.resting_on(robot.name):
        arm = replace(arm, gripper=min(*held.size[:2], hand.STROKE) / hand.STROKE, holding=held.name)
    return replace(robot, arms={ARM: arm}, joints=_travelling())


def _travelling() -> dict[str, float]:
    return {"lift": carrier().lift.travel, "pan": 0.0, "tilt": 0.0}
