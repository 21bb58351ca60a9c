"""The tunable figures of the rig (config/yam.yaml, which explains each)."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from sayso_kinematics.planar import Mount, Vec3
from sayso_kinematics.resources import load_config

SIDES = ("left", "right")

Span = tuple[float, float]
PerJoint = Annotated[tuple[PositiveFloat, ...], Field(min_length=6, max_length=6)]


@dataclass(frozen=True)
class Workspace:
    x: Span
    left_y: Span
    right_y: Span
    z: Span

    def __post_init__(self) -> None:
        if any(low >= high for low, high in (self.x, self.left_y, self.right_y, self.z)):
            raise ValueError("each range is [lowest, highest]")

    def box(self, side: str) -> tuple[Span, Span, Span]:
        """The x, y and z limits of one arm's grasp point, in its own base frame."""
        return self.x, self.left_y if side == "left" else self.right_y, self.z


@dataclass(frozen=True)
class Fence:
    gap: float
    height: float
    thickness: float


@dataclass(frozen=True)
class Motion:
    travel_speed: PositiveFloat
    approach_speed: PositiveFloat
    guided_speed: PositiveFloat
    guided_step: PositiveFloat
    joint_speed: PositiveFloat
    wrist_speed: PositiveFloat
    gripper_speed: PositiveFloat
    ramp_time: PositiveFloat
    brake_time: PositiveFloat
    corner_radius: NonNegativeFloat
    turn_timeout: PositiveFloat


@dataclass(frozen=True)
class Servo:
    stiffness: PerJoint
    damping: PerJoint
    grip_force: PositiveFloat
    sag_gain: NonNegativeFloat
    sag_limit: NonNegativeFloat
    tolerance: PositiveFloat
    settle_time: NonNegativeFloat
    contact_shortfall: PositiveFloat
    miss_shortfall: PositiveFloat
    crash_shortfall: PositiveFloat


@dataclass(frozen=True)
class Grasping:
    max_width: PositiveFloat
    min_width: NonNegativeFloat
    max_mass: PositiveFloat
    empty_reading: PositiveFloat
    finger_gaps: tuple[float, ...]
    release_gap: NonNegativeFloat
    hand_margin: NonNegativeFloat
    carry_height: PositiveFloat
    carry_margin: NonNegativeFloat
    approach_height: PositiveFloat
    rest_time: NonNegativeFloat
    overtravel: NonNegativeFloat


@dataclass(frozen=True)
class Rig:
    base_separation: PositiveFloat
    arm_clearance: PositiveFloat
    home: Vec3
    free_tilt: bool
    workspace: Workspace
    fence: Fence
    motion: Motion
    servo: Servo
    grasp: Grasping

    def base_y(self, side: str) -> float:
        """Where an arm's base stands in the pair's frame, whose origin is midway between the two."""
        return self.base_separation / 2 if side == "left" else -self.base_separation / 2

    def arm_mount(self, pair: Mount, side: str) -> Mount:
        """One arm's base, given the frame of the pair."""
        return Mount(*pair.to_world((0.0, self.base_y(side), 0.0)), pair.yaw)

    def fence_box(self, side: str) -> tuple[Vec3, Vec3]:
        """The centre and full size of the fence outside one arm, in the pair's frame."""
        low, high = self.workspace.box(side)[1]
        offset = self.fence.gap + self.fence.thickness / 2
        y = self.base_y(side) + (high + offset if side == "left" else low - offset)
        length = self.workspace.x[1]
        return (length / 2, y, self.fence.height / 2), (length, self.fence.thickness, self.fence.height)


def rig() -> Rig:
    return load_config("yam", Rig)


def other_side(side: str) -> str:
    return "right" if side == "left" else "left"
