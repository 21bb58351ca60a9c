"""The carrier's figures (config/carrier.yaml, which explains each), and where its arm and its camera are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import NonNegativeFloat, PositiveFloat

from sayso_kinematics import planar
from sayso_kinematics.planar import Mount, Vec2, Vec3
from sayso_kinematics.resources import load_config
from sayso_kinematics.yam.chain import Pose

ARM = "arm"
"""The name of its one arm."""


@dataclass(frozen=True)
class BodyFigures:
    radius: PositiveFloat
    height: PositiveFloat
    mass: PositiveFloat
    wheel_radius: PositiveFloat
    wheel_separation: PositiveFloat
    clearance: PositiveFloat


@dataclass(frozen=True)
class LiftFigures:
    forward: float
    lowest: float
    highest: float
    travel: float
    speed: PositiveFloat
    acceleration: PositiveFloat


@dataclass(frozen=True)
class ArmFigures:
    stowed: Vec3
    reach: Vec2
    reach_margin: float
    swing: float
    base_above_work: float
    longest_load: float


@dataclass(frozen=True)
class HeadFigures:
    position: Vec3
    tilt: Vec2
    pan: Vec2
    speed: PositiveFloat
    acceleration: PositiveFloat
    field_of_view: float
    image: tuple[int, int]
    dwell: float
    viewing_distance: float
    view_angles: tuple[float, ...]
    crowd_angles: tuple[float, ...]
    view_width: float
    memory: float


@dataclass(frozen=True)
class DriveFigures:
    speed: PositiveFloat
    acceleration: PositiveFloat
    braking: PositiveFloat
    turn_speed: PositiveFloat
    turn_acceleration: PositiveFloat
    lookahead: PositiveFloat
    comfortable_clearance: PositiveFloat
    position_tolerance: PositiveFloat
    heading_tolerance: PositiveFloat
    watch_distance: PositiveFloat
    patience: NonNegativeFloat


@dataclass(frozen=True)
class Carrier:
    body: BodyFigures
    lift: LiftFigures
    arm: ArmFigures
    head: HeadFigures
    drive: DriveFigures


def carrier() -> Carrier:
    return load_config("carrier", Carrier)


class BasePose(NamedTuple):
    """Where the base stands on the floor (m), and its heading (rad)."""

    x: float
    y: float
    yaw: float

    def arm_mount(self, lift: float) -> Mount:
        """The arm's base frame, with the lift at this height."""
        return Mount(*planar.to_world(self, self.yaw, (carrier().lift.forward, 0.0)), lift, self.yaw)

    def reaches(self, point: Sequence[float], margin: float = 0.0) -> bool:
        """Whether a point is, seen from above, where the arm works."""
        figures = carrier().arm
        x, y = planar.to_local(self.arm_mount(0.0), self.yaw, point)
        nearest, farthest = figures.reach
        return nearest + margin <= math.hypot(x, y) <= farthest - margin and abs(math.atan2(y, x)) <= figures.swing

    def gaze(self, point: Vec3) -> Vec2:
        """The pan and tilt, within the head's limits, that put a point in the middle of the picture."""
        head = carrier().head
        x, y = planar.to_local(planar.to_world(self, self.yaw, head.position), self.yaw, point)
        pan, tilt = math.atan2(y, x), math.atan2(head.position[2] - point[2], math.hypot(x, y))
        return min(max(pan, head.pan[0]), head.pan[1]), min(max(tilt, head.tilt[0]), head.tilt[1])


def facing(position: Sequence[float], point: Sequence[float]) -> BasePose:
    """The base at a position, turned towards a point."""
    return BasePose(position[0], position[1], math.atan2(point[1] - position[1], point[0] - position[0]))


def stowed_pose() -> Pose:
    """The hand while driving, in the arm's frame. Its +y points backwards, so a dish held by its rim trails inboard."""
    return Pose(*carrier().arm.stowed, yaw=math.pi / 2)
