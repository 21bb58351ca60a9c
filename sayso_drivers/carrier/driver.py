"""The carrier's driver: its base, lift, head and arm behind one set of primitives."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from itertools import repeat

from sayso_core.errors import Failed
from sayso_core.names import spoken
from sayso_core.primitives.arm import ArmPrimitive
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.carrier import BOX_FIELDS, Drive, Lift, Look
from sayso_core.world import FLOOR, Robot
from sayso_drivers.carrier.body import CarrierBody
from sayso_drivers.carrier.joint import JointServo
from sayso_drivers.carrier.navigator import Navigator
from sayso_drivers.driver import Motion
from sayso_drivers.yam.arm import ARM_PRIMITIVES, ArmController
from sayso_kinematics.carrier import ARM, BasePose, carrier, stowed_pose
from sayso_kinematics.driving import Box

PERIOD_S = 0.02
STOWED_WITHIN_M = 0.04
JOINT_TOLERANCE = 0.002
"""Metres for the lift, and radians for the head."""
JOINT_LAG_LIMIT = 0.2
SETTLE_S = 1.0


class CarrierDriver:
    """Does one thing at a time: the base and the lift move only while the arm is stowed, and the arm only at rest."""

    period = PERIOD_S
    primitives: tuple[type[Primitive], ...] = (Drive, Lift, Look, *ARM_PRIMITIVES)

    def __init__(self, robot: Robot, body: CarrierBody, clock: Callable[[], float], holding: str = "") -> None:
        """`clock` gives ROS time. `holding` names what is between the fingers at the start."""
        self._robot, self.body, self._clock = robot, body, clock
        lift, head = carrier().lift, carrier().head
        self.navigator = Navigator(body.base, PERIOD_S)
        self.arm = ArmController(body.arm, PERIOD_S)
        self.joints = {
            "lift": JointServo(body.lift, PERIOD_S, lift.speed, lift.acceleration),
            "pan": JointServo(body.pan, PERIOD_S, head.speed, head.acceleration),
            "tilt": JointServo(body.tilt, PERIOD_S, head.speed, head.acceleration),
        }
        if holding:
            self.arm.holding = holding
            self.arm.servo.fingers.move_to(0.0)

    @property
    def settled(self) -> bool:
        return self.arm.settled and not self._carriage_moving

    def begin(self, primitive: Primitive) -> Motion:
        while self._carriage_moving or self.arm.servo.moving:
            yield 0.0
        match primitive:
            case Drive():
                return (yield from self._drive(primitive))
            case Lift():
                yield from self._lift(primitive.height)
            case Look():
                yield from self._look(primitive)
            case ArmPrimitive() if primitive.arm == ARM:
                yield from self.arm.perform(primitive)
            case _:
                raise Failed(f"a carrier has one arm, called {ARM!r}")
        return None

    def tick(self) -> None:
        self.navigator.tick()
        self.arm.tick()
        for joint in self.joints.values():
            joint.tick()

    def halt(self, part: str) -> None:
        self.navigator.brake()
        self.arm.halt()
        for joint in self.joints.values():
            joint.brake()

    def state(self) -> Robot:
        pose = self.body.base.pose()
        joints = {name: joint.body.position() for name, joint in self.joints.items()}
        arms = {ARM: self.arm.state(pose.arm_mount(joints["lift"]))}
        return replace(self._robot, position=(pose.x, pose.y, 0.0), yaw=pose.yaw, joints=joints, arms=arms)

    def travel(self, goal: BasePose, boxes: tuple[Box, ...]) -> Motion:
        """Bring the base to a pose. A base with navigation of its own overrides this."""
        detours = yield from self.navigator.drive(goal, boxes)
        return "something was in the way, so I went round it" if detours else None

    @property
    def _carriage_moving(self) -> bool:
        return self.navigator.moving or any(joint.moving for joint in self.joints.values())

    def _drive(self, drive: Drive) -> Motion:
        numbers, goal = drive.obstacles, BasePose(drive.x, drive.y, drive.yaw)
        if len(numbers) % BOX_FIELDS or not all(map(math.isfinite, (*goal, *numbers))):
            raise Failed(f"a drive needs a finite pose, and {BOX_FIELDS} finite numbers for each obstacle")
        self._check_stowed()
        load = self.arm.holding
        self._robot = replace(self._robot, at=FLOOR)
        self._set_goals(lift=carrier().lift.travel, pan=0.0, tilt=0.0)
        detail = yield from self.travel(goal, tuple(zip(*[iter(numbers)] * BOX_FIELDS, strict=True)))
        yield from self._await_joints()
        self._robot = replace(self._robot, at=drive.place)
        if load and not self.arm.holding:
            raise Failed(f"{spoken(load)} slipped out of the gripper on the way")
        return detail

    def _lift(self, height: float) -> Generator[float, None, None]:
        lift = carrier().lift
        if not lift.lowest <= height <= lift.highest:
            raise Failed(f"the lift goes from {lift.lowest:g} to {lift.highest:g} m, not to {height:g}")
        self._check_stowed()
        self._set_goals(lift=height)
        yield from self._await_joints()

    def _look(self, look: Look) -> Generator[float, None, None]:
        if not all(map(math.isfinite, look.point)):
            raise Failed("a look needs a finite point")
        pan, tilt = self.body.base.pose().gaze(look.point)
        self._set_goals(pan=pan, tilt=tilt)
        yield from self._await_joints()
        yield from repeat(0.9, round(carrier().head.dwell / PERIOD_S))
        if look.place:
            self._robot = replace(self._robot, looked={**self._robot.looked, look.place: self._clock()})

    def _check_stowed(self) -> None:
        if math.dist(self.arm.servo.measured.point, stowed_pose().point) > STOWED_WITHIN_M:
            raise Failed("the arm isn't stowed", retry=True)

    def _set_goals(self, **goals: float) -> None:
        for name, goal in goals.items():
            self.joints[name].goal = goal

    def _await_joints(self) -> Generator[float, None, None]:
        patience = SETTLE_S
        while True:
            name, worst = max(self.joints.items(), key=lambda item: item[1].shortfall)
            moving = any(joint.moving for joint in self.joints.values())
            if not moving and worst.shortfall <= JOINT_TOLERANCE:
                return
            patience -= 0.0 if moving else PERIOD_S
            if patience < 0 or worst.shortfall > JOINT_LAG_LIMIT:
                raise Failed(f"something is holding back the {'lift' if name == 'lift' else 'camera'}")
            yield 0.5
