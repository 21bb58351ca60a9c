"""The shape of config/quadruped.yaml, which explains each number."""

from dataclasses import dataclass

from pydantic import NonNegativeFloat, PositiveFloat

from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class Gains:
    stiffness: float
    damping: float


@dataclass(frozen=True)
class BalanceSettings:
    position_gain: Vec3
    velocity_gain: Vec3
    attitude_gain: Vec3
    spin_gain: Vec3
    force_weight: Vec3
    moment_weight: float
    effort_weight: float
    friction: float
    min_load: float
    max_load: float
    stance: Gains
    swing: Gains
    hold: Gains
    limp: Gains


@dataclass(frozen=True)
class GuardSettings:
    fall_roll: float
    fall_pitch: float
    fall_height: float
    collapse_time: float
    shove_speed: float
    calm_speed: float
    max_stray: float
    blocked_time: float
    floor_acceleration: float
    still_floor_speed: float


@dataclass(frozen=True)
class TrotSettings:
    step_time: float
    lift: float
    capture_time: float
    max_stride: float
    homing_gain: float
    max_homing_speed: float
    settle_time: float
    square_within: float
    crouch_time: float


@dataclass(frozen=True)
class WalkSettings:
    forward_speed: PositiveFloat
    backward_speed: PositiveFloat
    sideways_speed: PositiveFloat
    turn_rate: PositiveFloat
    ramp_time: PositiveFloat
    corner_cut: NonNegativeFloat
    leash: PositiveFloat


@dataclass(frozen=True)
class ClimbSettings:
    shift_time: float
    shift_speed: float
    swing_time: float
    swing_speed: float
    margin: float
    clearance: float
    max_leg: float
    footholds: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class PushSettings:
    speed: float
    creep_speed: float
    braking: float
    chin_height: float
    chin_fraction: float
    tip_fraction: float
    pitch_per_metre: float
    lookahead: float
    drift_tolerance: float
    skew_tolerance: float
    easy_curvature: float
    s_bend_share: float
    steering_lag: float
    max_offset: float
    sidestep_speed: float
    sidestep_time: float
    sidestep_acceleration: float
    last_stretch: float
    lead: float
    max_force: float
    force_time: float
    release_time: float
    press_time: float


@dataclass(frozen=True)
class Kneel:
    pitch: float
    lean: float


@dataclass(frozen=True)
class RearSettings:
    hind_feet: float
    gather_weight: tuple[Vec2, Vec2]
    kneeling: Kneel
    seated: Kneel
    upright: Kneel
    reaching: Kneel
    tucked: Vec3
    kneel_time: float
    sit_time: float
    rise_time: float
    reach_time: float
    press_time: float
    dwell_time: float
    approach: float
    press_depth: float
    paw: Gains


@dataclass(frozen=True)
class Settings:
    period: float
    balance: BalanceSettings
    guard: GuardSettings
    trot: TrotSettings
    walk: WalkSettings
    climb: ClimbSettings
    push: PushSettings
    rear: RearSettings


def load_settings() -> Settings:
    return load_config("quadruped", Settings)
