"""The settings in config/guided.yaml."""

from dataclasses import dataclass

from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class GuidedConfig:
    max_calls: int
    max_steps: int
    picture_pixels: int
    picture_seconds: float
    lessons_offered: int
    max_text_characters: int
    cameras: dict[str, str]


def config() -> GuidedConfig:
    return load_config("guided", GuidedConfig)
