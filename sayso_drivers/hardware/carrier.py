"""A real carrier: any base that takes cmd_vel, with as many of the arm, the lift and the head as it has."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec

from rclpy.node import Node

from sayso_core.errors import BadInput, Failed, SaysoError
from sayso_core.primitives.arm import ArmPrimitive
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.carrier import Lift, Look
from sayso_core.world import Robot
from sayso_drivers.carrier.body import CarrierBody
from sayso_drivers.carrier.driver import CarrierDriver
from sayso_drivers.driver import Motion
from sayso_drivers.hardware.device import unless
from sayso_drivers.hardware.fittings import AbsentArm, AbsentJoint, TopicJoint
from sayso_drivers.hardware.i2rt_arm import connect_arm
from sayso_drivers.hardware.nav2 import Nav2
from sayso_drivers.hardware.real_arm import RealArm
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.hardware.velocity import tracked_odometry
from sayso_drivers.hardware.wheels import Wheels
from sayso_drivers.yam.arm import ARM_PRIMITIVES
from sayso_kinematics import planar
from sayso_kinematics.carrier import ARM, BasePose, carrier, stowed_pose
from sayso_kinematics.driving import Box
from sayso_kinematics.yam.chain import home_joints, reach
from sayso_ros.loop import until

NEEDS: dict[str, tuple[type[Primitive], ...]] = {"arm": ARM_PRIMITIVES, "lift": (Lift,), "head": (Look,)}
"""The primitives that need each fitting."""
FIRST_READING_S = 30.0


class RealCarrier(CarrierDriver):
    def __init__(
        self, robot: Robot, body: CarrierBody, clock: Callable[[], float], arm: RealArm | None, nav2: Nav2 | None
    ) -> None:
        absent = [
            each for part, needed in NEEDS.items() if part not in hardware_settings().base.fitted for each in needed
        ]
        super().__init__(replace(robot, lacks=tuple(each.action_name() for each in absent)), body, clock)
        self.primitives = tuple(each for each in self.primitives if each not in absent)
        self._real_arm, self._nav2 = arm, nav2
        self.arm = arm or self.arm

    @property
    def settled(self) -> bool:
        return super().settled and not (self._nav2 and self._nav2.busy)

    @property
    def stowed(self) -> bool:
        return self._real_arm is None or self._real_arm.stowed

    def begin(self, primitive: Primitive) -> Motion:
        return unless(self._fault, self._begin_when_free(primitive))

    def state(self) -> Robot:
        return replace(super().state(), fault=self._fault())

    def travel(self, goal: BasePose, boxes: tuple[Box, ...]) -> Motion:
        """Nav2 stops within its own tolerance, which is too coarse to work from, so the last of the way is ours."""
        if self._nav2 and self._nav2.available:
            yield from self._nav2.drive(goal)
            if (off := planar.distance(self.body.base.pose(), goal)) > hardware_settings().base.nav2_handover:
                raise Failed(f"Nav2 has arrived, but I am {off:.1f} m from the goal; check the frames in tracker.yaml")
        return (yield from super().travel(goal, boxes))

    def stow(self) -> Motion:
        """A load is set on whatever is in front of the base, or else on the floor."""
        while not self.settled:
            yield 0.0
        if arm := self._real_arm:
            yield from arm.turn_joints(home_joints())
            if arm.laden:
                self._set_goals(lift=carrier().lift.lowest)
                yield from self._await_joints()
            yield from arm.set_down(-self.body.lift.position())
            yield from arm.perform(arm.way_home(ARM))
            yield from arm.fold()
        return None

    def close(self) -> None:
        if self._real_arm:
            self._real_arm.body.close()

    def _begin_when_free(self, primitive: Primitive) -> Motion:
        while self._carriage_moving or (self._nav2 and self._nav2.busy):
            yield 0.0
        if self._real_arm and isinstance(primitive, ArmPrimitive):
            yield from self._real_arm.unfold()
        return (yield from super().begin(primitive))

    def _fault(self) -> str:
        return next(filter(None, (getattr(part, "fault", "") for part in vars(self.body).values())), "")


async def connect(node: Node, robot: Robot) -> RealCarrier:
    """Waits for the lift's and the head's first readings, since their servos start from those."""
    settings = hardware_settings()
    fitted = settings.base.fitted
    if "arm" in fitted and ("lift" not in fitted or "arm" not in settings.yam.channels):
        raise BadInput("hardware.yaml: a carrier's arm needs the lift too, and yam.channels.arm")
    lift = TopicJoint(node, "lift") if "lift" in fitted else AbsentJoint(carrier().lift.travel)
    pan, tilt = (TopicJoint(node, name) if "head" in fitted else AbsentJoint(0.0) for name in ("pan", "tilt"))
    if not await until(lambda: not (lift.fault or pan.fault or tilt.fault), FIRST_READING_S):
        raise SaysoError(lift.fault or pan.fault or tilt.fault)
    wheels = Wheels(node, tracked_odometry(node, robot))
    nav2 = Nav2(node) if settings.base.nav2 and find_spec("nav2_msgs") else None
    arm = RealArm(connect_arm(settings.yam.channels["arm"]), CarrierDriver.period) if "arm" in fitted else None
    body = CarrierBody(wheels, lift, pan, tilt, arm.body if arm else AbsentArm(reach(stowed_pose()) or ()))
    return RealCarrier(robot, body, lambda: node.get_clock().now().nanoseconds / 1e9, arm, nav2)
