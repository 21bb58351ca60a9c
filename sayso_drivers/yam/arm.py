"""The primitives of one arm, on whatever it is mounted. Everything here is in the arm's own base frame."""

import math
from collections.abc import Generator, Sequence

from sayso_core.errors import Failed
from sayso_core.names import spoken
from sayso_core.primitives.arm import KEEP, ArmPrimitive, Grasp, Grip, MoveArm, Release
from sayso_core.world import Arm
from sayso_drivers.driver import Motion
from sayso_drivers.yam.body import ArmBody
from sayso_drivers.yam.servo import ArmServo
from sayso_kinematics.planar import Mount
from sayso_kinematics.yam import hand
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import rig
from sayso_kinematics.yam.track import Track, plan_track

ARM_PRIMITIVES = (MoveArm, Grasp, Release, Grip)

_EARLY_CONTACT = 0.01  # m above the expected height: something else is in the way
_WIDTH_TOLERANCE = 0.025  # m wider than expected: it has caught something else, or two things
_GRIPPER_TIMEOUT = 3.0  # s


class ArmController:
    """One arm's motions. `holding` names its load for as long as the gripper's reading says that there is one."""

    def __init__(self, body: ArmBody, period: float) -> None:
        self._body, self._period = body, period
        self.servo = ArmServo(body, period)
        self.holding = ""

    @property
    def settled(self) -> bool:
        return not self.servo.moving and self.servo.fingers.settled

    def tick(self) -> None:
        self.servo.tick()
        if self.servo.reading.gripper < rig().grasp.empty_reading:
            self.holding = ""

    def halt(self) -> None:
        """Brake the arm and the fingers. A load stays held."""
        self.servo.brake()
        self.servo.trimming = True
        if self.servo.fingers.halt():
            self.holding = ""

    def state(self, base: Mount) -> Arm:
        """The arm as measured, in the world frame."""
        pose, (joints, gripper) = self.servo.measured, self.servo.reading
        return Arm(base.to_world(pose.point), base.yaw + pose.yaw, gripper, self.holding, joints, self._body.efforts())

    def perform(self, primitive: ArmPrimitive) -> Motion:
        while self.servo.moving:
            yield 0.0
        match primitive:
            case MoveArm():
                yield from self._move(primitive)
            case Grasp():
                yield from self._grasp(primitive)
            case Release():
                yield from self._release(primitive)
            case Grip():
                yield from self.grip(primitive.gripper, primitive.object_name)
        return None

    def plan(self, waypoints: Sequence[Pose], speed: float) -> Track:
        track = plan_track(self.servo.setpoint, waypoints, speed)
        if track is None:
            raise Failed("the path leaves the arm's reach")
        return track

    def travel(self, track: Track, tolerated_lag: float) -> Generator[float, None, None]:
        """Follow a track and come to rest on its end. Fails on a collision, a dropped load or a miss."""
        servo, load, limits = self.servo, self.holding, rig().servo
        servo.follow(track)
        patience = limits.settle_time
        while servo.moving or (servo.shortfall > limits.tolerance and patience > 0):
            yield servo.progress
            if load and not self.holding:
                yield from self._let_it_fall()
                raise Failed(f"{spoken(load)} slipped out of the gripper")
            if servo.shortfall > tolerated_lag:
                servo.give_way()
                raise Failed("the arm ran into something", retry=True)
            patience -= 0.0 if servo.moving else self._period
        if (shortfall := servo.shortfall) > limits.tolerance:
            servo.give_way()
        if shortfall > limits.miss_shortfall:
            raise Failed(f"something stopped the arm {shortfall * 100:.1f} cm short of its target", retry=True)

    def grip(self, setting: float, object_name: str = "") -> Generator[float, None, None]:
        """Set the gripper and wait for its reading to settle. Its effort spikes on every close, so it is no guide."""
        _check_gripper(setting)
        if setting > self.servo.reading.gripper:
            self.holding = ""
        elif object_name:
            self.holding = object_name  # Named already, in case of a stop: an empty reading clears it.
        self.servo.fingers.move_to(setting)
        yield from self._await_gripper()

    def _move(self, move: MoveArm) -> Generator[float, None, None]:
        if not move.waypoints or len(move.waypoints) != len(move.yaws):
            raise Failed("a move needs waypoints, and a yaw for each")
        poses = [Pose(*point, yaw) for point, yaw in zip(move.waypoints, move.yaws, strict=True)]
        track = self.plan(poses, rig().motion.travel_speed)
        if move.gripper != KEEP:
            _check_gripper(move.gripper)
            if self.holding:
                raise Failed(f"the gripper is still holding {spoken(self.holding)}")
            self.servo.fingers.move_to(move.gripper)
        yield from self.travel(track, rig().servo.crash_shortfall)
        yield from self._await_gripper()

    def _grasp(self, grasp: Grasp) -> Generator[float, None, None]:
        opening = self.servo.fingers.goal
        yield from _part(self.feel_down_to(grasp.height), 0.0, 0.4)
        if self.servo.measured.z > grasp.height + _EARLY_CONTACT:
            yield from self.rise_to(grasp.rise_to)
            raise Failed(f"something blocked the fingers on their way down to {spoken(grasp.object_name)}", retry=True)
        yield from _part(self.grip(0.0, grasp.object_name), 0.4, 0.6)
        too_wide = 0 < grasp.width < self.servo.reading.gripper * hand.STROKE - _WIDTH_TOLERANCE
        if too_wide or not self.holding:
            yield from _part(self.grip(opening), 0.6, 0.6)
            yield from self.rise_to(grasp.rise_to)
            caught = "something too wide" if too_wide else "nothing"
            raise Failed(f"the gripper closed on {caught} where {spoken(grasp.object_name)} should be", retry=True)
        yield from self.rise_to(grasp.rise_to)

    def _release(self, release: Release) -> Generator[float, None, None]:
        load, lowest = self.holding, release.height - rig().grasp.overtravel
        touched = yield from _part(self.feel_down_to(lowest), 0.0, 0.4)
        if load and not self.holding:
            yield from self.rise_to(release.rise_to)
            raise Failed(f"{spoken(load)} slipped out of the gripper")
        if not touched or self.servo.measured.z > release.height + _EARLY_CONTACT:
            yield from self.rise_to(release.rise_to)
            raise Failed("something blocked the way down" if touched else "I felt no surface there", retry=True)
        yield from _part(self.grip(self.servo.fingers.just_clear), 0.4, 0.6)
        yield from self.rise_to(release.rise_to)

    def feel_down_to(self, height: float) -> Generator[float, None, bool]:
        """Descend slowly, and stop early if the hand falls behind. Says whether it touched something."""
        servo = self.servo
        track = self.plan([servo.commanded._replace(z=height, pitch=0.0)], rig().motion.approach_speed)
        servo.follow(track)
        servo.trimming = False
        touched = False
        while servo.moving:
            yield servo.progress
            if touched := servo.held_up > rig().servo.contact_shortfall:
                servo.give_way()
        return touched

    def rise_to(self, height: float) -> Generator[float, None, None]:
        """Go straight up to a height."""
        track = self.plan([self.servo.commanded._replace(z=height, pitch=0.0)], rig().motion.travel_speed)
        self.servo.trimming = True
        yield from _part(self.travel(track, rig().servo.crash_shortfall), 0.6, 1.0)

    def _let_it_fall(self) -> Generator[float, None, None]:
        """Brake and wait, so that the next plan is made for where a dropped load comes to rest."""
        self.servo.brake()
        for _ in range(math.ceil(rig().grasp.rest_time / self._period)):
            yield self.servo.progress

    def _await_gripper(self) -> Generator[float, None, None]:
        for _ in range(math.ceil(_GRIPPER_TIMEOUT / self._period)):
            if self.servo.fingers.settled:
                return
            yield 1.0
        raise Failed("the gripper's reading didn't settle")


def _check_gripper(setting: float) -> None:
    if not 0.0 <= setting <= 1.0:
        raise Failed(f"a gripper setting is from 0 to 1, not {setting}")


def _part[Outcome](
    motion: Generator[float, None, Outcome], start: float, end: float
) -> Generator[float, None, Outcome]:
    """Run one part of a primitive, with its progress scaled into a share of the whole."""
    while True:
        try:
            yield start + (end - start) * next(motion)
        except StopIteration as finished:
            outcome: Outcome = finished.value
            return outcome
