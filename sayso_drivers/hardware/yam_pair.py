"""A real pair of YAM arms: the simulated pair's controllers and guards, slowed, with faults and parking."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

from rclpy.node import Node

from sayso_core.errors import BadInput
from sayso_core.primitives.base import Primitive
from sayso_core.world import Robot
from sayso_drivers.driver import Motion
from sayso_drivers.hardware.device import unless
from sayso_drivers.hardware.i2rt_arm import I2rtArm, connect_arm
from sayso_drivers.hardware.real_arm import RealArm
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.yam.pair import PairDriver
from sayso_kinematics.yam.rig import SIDES, rig


class RealPair(PairDriver):
    """A fault in either arm stops both."""

    def __init__(self, robot: Robot, bodies: Mapping[str, I2rtArm]) -> None:
        super().__init__(robot, bodies)
        self._real = {side: RealArm(body, self.period) for side, body in bodies.items()}
        self.arms.update(self._real)

    @property
    def stowed(self) -> bool:
        return all(arm.stowed for arm in self._real.values())

    def begin(self, primitive: Primitive) -> Motion:
        return unless(self._fault, self._unfold_and_begin(primitive))

    def state(self) -> Robot:
        return replace(super().state(), fault=self._fault())

    def stow(self) -> Motion:
        for side, arm in self._real.items():
            if not arm.stowed:
                yield from arm.set_down(rig().workspace.z[0])
                yield from super().begin(arm.way_home(side))
                yield from arm.fold()
        return None

    def close(self) -> None:
        for arm in self._real.values():
            arm.body.close()

    def _fault(self) -> str:
        return next((arm.body.fault for arm in self._real.values() if arm.body.fault), "")

    def _unfold_and_begin(self, primitive: Primitive) -> Motion:
        for side, arm in self._real.items():
            if primitive.part in ("", side):
                yield from arm.unfold()
        return (yield from super().begin(primitive))


def connect(_node: Node, robot: Robot) -> RealPair:
    channels = {side: channel for side, channel in hardware_settings().yam.channels.items() if side in SIDES}
    if len(set(channels.values())) < len(SIDES):
        raise BadInput("hardware.yaml: yam.channels: left and right each need a CAN channel of their own")
    with ExitStack() as connected:
        bodies: dict[str, I2rtArm] = {}
        for side, channel in channels.items():
            bodies[side] = connect_arm(channel)
            connected.callback(bodies[side].close)
        pair = RealPair(robot, bodies)
        connected.pop_all()
    return pair
