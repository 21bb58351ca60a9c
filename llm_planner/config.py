"""The settings in config/language.yaml."""

from dataclasses import dataclass

from sayso_kinematics.resources import load_config


@dataclass(frozen=True)
class ModelConfig:
    timeout_seconds: float
    retries: int
    repairs: int
    max_reply_tokens: int
    max_things_in_prompt: int


@dataclass(frozen=True)
class EmbeddedConfig:
    repository: str
    embeddings: str
    threads: int
    context_tokens: int
    max_reply_tokens: int


@dataclass(frozen=True)
class LanguageConfig:
    max_command_characters: int
    max_queued_commands: int
    max_jobs: int
    question_seconds: float
    wait_seconds: float
    a_little_m: float
    a_lot_m: float
    model: ModelConfig
    embedded: EmbeddedConfig


def config() -> LanguageConfig:
    return load_config("language", LanguageConfig)
