"""The figures in config/perception.yaml, which explains each."""

from dataclasses import dataclass

from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class Foreground:
    map_margin: float
    noise_margin: float
    level_within: float
    base_margin: float
    robot_margin: float
    range: float
    floor_range: float


@dataclass(frozen=True)
class Segmentation:
    link: float
    join: float
    least_pixels: int
    smallest: float
    largest: float
    standing: float


@dataclass(frozen=True)
class Naming:
    threads: int
    prompts: tuple[str, ...]
    sharpness: float
    size_tolerance: float
    unsized_misfit: float
    worst_misfit: float
    sure: float
    unsure: float
    convincing: float
    plausible: float
    alias_margin: float
    colors: tuple[str, ...]
    vocabulary: dict[str, float]


@dataclass(frozen=True)
class Tracking:
    margin: float
    strayed: float
    second_looks: int


@dataclass(frozen=True)
class Settings:
    foreground: Foreground
    segmentation: Segmentation
    naming: Naming
    tracking: Tracking


def settings() -> Settings:
    return load_config("perception", Settings)
