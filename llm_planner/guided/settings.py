"""The settings in config/guided.yaml."""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class GuidedConfig:
    max_calls: PositiveInt
    max_steps: PositiveInt
    picture_pixels: PositiveInt
    picture_seconds: PositiveFloat
    lessons_offered: NonNegativeInt
    max_text_characters: PositiveInt
    cameras: dict[str, str]


def config() -> GuidedConfig:
    return load_config("guided", GuidedConfig)
