"""The driver of two YAM arms side by side. It keeps each in its workspace, and the two apart."""

import math
from collections.abc import Generator, Mapping
from dataclasses import replace

from sayso_core.errors import Failed, unknown
from sayso_core.primitives.arm import ArmPrimitive, Grasp, MoveArm, Release, Steer
from sayso_core.primitives.base import Primitive
from sayso_core.world import Robot
from sayso_drivers.driver import Motion
from sayso_drivers.yam.arm import ARM_PRIMITIVES, ArmController
from sayso_drivers.yam.body import ArmBody
from sayso_kinematics.planar import Mount, Vec3
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import SIDES, other_side, rig
from sayso_kinematics.yam.separation import Sweep
from sayso_kinematics.yam.steering import TARGET_NAMES, steer

PERIOD = 0.02
_SLACK = 0.01  # m by which the guards give way to a plan made from measured, not commanded, poses


class PairDriver:
    """Serves the arm primitives for "left" and "right", and Steer for both."""

    primitives = (*ARM_PRIMITIVES, Steer)

    def __init__(self, robot: Robot, bodies: Mapping[str, ArmBody], period: float = PERIOD) -> None:
        self.robot, self.period = robot, period
        self.arms = {side: ArmController(bodies[side], period) for side in SIDES}
        self._claims: dict[str, Sweep] = {}
        """The ground that each arm has taken for the move that it is making."""

    @property
    def settled(self) -> bool:
        return all(arm.settled for arm in self.arms.values())

    def begin(self, primitive: Primitive) -> Motion:
        if isinstance(primitive, Steer):
            return (yield from self._steer(primitive))
        if not isinstance(primitive, ArmPrimitive) or primitive.arm not in SIDES:
            raise Failed(unknown("arm", primitive.part, SIDES))
        arm = self.arms[primitive.arm]
        while arm.servo.moving:
            yield 0.0
        self._claims.pop(primitive.arm, None)
        path = _path(primitive, arm.servo.commanded)
        _check_workspace(primitive.arm, path)
        if isinstance(primitive, MoveArm):
            yield from self._take_turn(primitive.arm, Sweep(primitive.arm, [arm.servo.commanded, *path]))
        yield from arm.perform(primitive)
        self._claims.pop(primitive.arm, None)
        return None

    def tick(self) -> None:
        for arm in self.arms.values():
            arm.tick()

    def halt(self, part: str) -> None:
        for side, arm in self.arms.items():
            if part in ("", side):
                arm.halt()

    def state(self) -> Robot:
        pair = Mount(*self.robot.position, self.robot.yaw)
        arms = {side: arm.state(rig().arm_mount(pair, side)) for side, arm in self.arms.items()}
        return replace(self.robot, arms=arms)

    def _take_turn(self, side: str, sweep: Sweep) -> Generator[float, None, None]:
        """Wait while the other arm is moving across this one's path. If it stands there, fail."""
        other, patience = other_side(side), rig().motion.turn_timeout
        servo = self.arms[other].servo
        while servo.moving and other in self._claims and sweep.meets(self._claims[other], -_SLACK):
            while servo.moving:
                if (patience := patience - self.period) < 0:
                    raise Failed(f"the {other} arm didn't leave the way")
                yield 0.0
        if sweep.closes_in_on(Sweep(other, [servo.commanded]), -_SLACK):
            raise Failed(f"the {other} arm is in the way", retry=True)
        self._claims[side] = sweep

    def _steer(self, primitive: Steer) -> Motion:
        targets = _targets(primitive)
        while not self.settled:
            yield 0.0
        steering = steer({side: arm.servo.commanded for side, arm in self.arms.items()}, targets)
        stages = [[self._glide(side, pose) for side, pose in leg.items()] for leg in steering.legs]
        stages.append([self.arms[side].grip(setting) for side, setting in steering.grippers.items()])
        ticks, stall = 0, ""
        try:
            for number, motions in enumerate(stages):
                for progress in _together(motions):
                    ticks += 1
                    yield (number + progress) / len(stages)
        except Failed as failure:
            stall = str(failure)
        steps = math.ceil(ticks * self.period / rig().motion.guided_step)
        report = "; ".join(filter(None, [stall, f"{steps} steps", *steering.notes, self._readback(targets)]))
        if stall:
            raise Failed(report)
        return report

    def _glide(self, side: str, goal: Pose) -> Generator[float, None, None]:
        arm = self.arms[side]
        yield from arm.travel(arm.plan([goal], rig().motion.guided_speed), rig().servo.miss_shortfall)

    def _readback(self, targets: Mapping[str, float]) -> str:
        measured = [value for arm in self.arms.values() for value in (*arm.servo.measured, arm.servo.reading.gripper)]
        now = dict(zip(TARGET_NAMES, measured, strict=True))
        return ", ".join(f"{name} is {now[name]:.3f} (target {target:.3f})" for name, target in targets.items())


def _path(primitive: ArmPrimitive, start: Pose) -> list[Vec3]:
    if isinstance(primitive, Grasp | Release):
        return [(start.x, start.y, height) for height in (primitive.height, primitive.rise_to)]
    return list(primitive.waypoints) if isinstance(primitive, MoveArm) else []


def _check_workspace(side: str, points: list[Vec3]) -> None:
    for point in points:
        for axis, value, (low, high) in zip("xyz", point, rig().workspace.box(side), strict=True):
            if not low - _SLACK <= value <= high + _SLACK:
                raise Failed(f"{axis} = {value:.3f} is outside the {side} arm's workspace, {low} to {high}")


def _targets(primitive: Steer) -> dict[str, float]:
    if len(primitive.names) != len(primitive.values) or not all(map(math.isfinite, primitive.values)):
        raise Failed("each target needs one finite value")
    for name in set(primitive.names).difference(TARGET_NAMES):
        raise Failed(unknown("target", name, TARGET_NAMES))
    return dict(zip(primitive.names, primitive.values, strict=True))


def _together(motions: list[Generator[float, None, None]]) -> Generator[float, None, None]:
    """Advance several motions each tick until all have ended, and yield the least progress."""
    while progress := [part for motion in motions if (part := next(motion, None)) is not None]:
        yield min(progress)
