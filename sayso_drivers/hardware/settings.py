"""The shape of config/hardware.yaml, which explains each number."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from sayso_drivers.quadruped.settings import WalkSettings
from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class YamSettings:
    channels: dict[Literal["left", "right", "arm"], str]
    gripper: Literal["linear_4310", "linear_3507", "crank_4310", "flexible_4310"]
    simulate: bool
    speed_scale: Annotated[float, Field(gt=0, le=1)]
    frozen_after: PositiveFloat
    rest: tuple[float, float, float, float, float, float]
    rest_tolerance: PositiveFloat
    fold_speed: PositiveFloat


@dataclass(frozen=True)
class VelocitySettings:
    command_timeout: PositiveFloat
    state_timeout: PositiveFloat
    still_speed: PositiveFloat


@dataclass(frozen=True)
class Go2Settings:
    supplied: tuple[Literal["climb", "push", "posture", "touch"], ...]
    walk: WalkSettings
    gain: PositiveFloat
    tolerance: PositiveFloat
    heading_tolerance: PositiveFloat
    start_patience: PositiveFloat
    blocked_patience: PositiveFloat
    max_stray: PositiveFloat


@dataclass(frozen=True)
class BaseSettings:
    fitted: tuple[Literal["arm", "lift", "head"], ...]
    stamped: bool
    scanner: tuple[float, float, float]
    nav2: bool
    nav2_handover: PositiveFloat


@dataclass(frozen=True)
class HardwareSettings:
    yam: YamSettings
    velocity: VelocitySettings
    go2: Go2Settings
    base: BaseSettings


def hardware_settings() -> HardwareSettings:
    return load_config("hardware", HardwareSettings)
