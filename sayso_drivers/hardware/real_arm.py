"""What a real arm does beyond the primitives: it leaves the pose in which it rests unpowered, and returns to it."""

from collections.abc import Generator

from sayso_core.errors import Failed
from sayso_core.names import spoken
from sayso_core.primitives.arm import MoveArm
from sayso_drivers.hardware.i2rt_arm import I2rtArm
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.yam.arm import ArmController
from sayso_kinematics.yam.chain import Joints, home_joints
from sayso_kinematics.yam.rig import rig
from sayso_kinematics.yam.track import Track

Ticks = Generator[float, None, None]


class RealArm(ArmController):
    """Holds the measured pose until it is told otherwise, and moves at the hardware's reduced speed."""

    def __init__(self, body: I2rtArm, period: float) -> None:
        super().__init__(body, period)
        self.body, self._settings = body, hardware_settings().yam
        self.servo.speed_scale = self._settings.speed_scale

    @property
    def resting(self) -> bool:
        return _furthest_turn(self.servo.reading.joints, self._settings.rest) < self._settings.rest_tolerance

    @property
    def stowed(self) -> bool:
        """An arm with a fault can't be moved, so it is as stowed as it can be."""
        return self.resting or bool(self.body.fault)

    @property
    def laden(self) -> bool:
        """Whether something keeps the fingers apart. What `move_to` has closed them on has no name."""
        return bool(self.holding) or self.servo.reading.gripper - self.servo.fingers.goal > rig().grasp.empty_reading

    def unfold(self) -> Ticks:
        """Bring a resting arm to its home. The rest pose is on the joints' limits, where no straight path can start."""
        if self.resting:
            yield from self.turn_joints(home_joints())

    def set_down(self, lowest: float) -> Ticks:
        """Lower any load straight onto whatever is under it, as far as `lowest`. Unfelt, it isn't let go."""
        while self.servo.moving:
            yield 0.0
        yield from self._await_gripper()
        if self.laden:
            if not (yield from self.feel_down_to(lowest)):
                raise Failed(f"I felt no surface to set {spoken(self.holding or 'load')} on")
            yield from self.grip(1.0)
        self.servo.trimming = True

    def way_home(self, name: str) -> MoveArm:
        """Up to carrying height, then across."""
        here = self.servo.commanded
        return MoveArm(name, ((here.x, here.y, max(here.z, rig().grasp.carry_height)), rig().home), (here.yaw, 0.0))

    def fold(self) -> Ticks:
        """From its home to rest."""
        yield from self.turn_joints(self._settings.rest)

    def turn_joints(self, goal: Joints) -> Ticks:
        """Turn every joint evenly to its goal, whatever line the hand then takes."""
        while self.servo.moving:
            yield 0.0
        start = self.servo.setpoint
        seconds = _furthest_turn(start, goal) / self._settings.fold_speed
        for _ in self.travel(Track([0.0, seconds], [start, goal]), rig().servo.crash_shortfall):
            yield 0.0


def _furthest_turn(start: Joints, goal: Joints) -> float:
    return max(abs(b - a) for a, b in zip(start, goal, strict=True))
