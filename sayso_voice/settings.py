"""The types of config/voice.yaml, which explains each value."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from sayso_core.errors import BadInput
from sayso_core.wire import adapter
from sayso_kinematics.document import first_mistake
from sayso_kinematics.resources import load_config

Probability = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class GateSettings:
    start_probability: Probability
    hold_probability: Probability
    min_speech_s: PositiveFloat
    lead_in_s: PositiveFloat
    draft_pause_s: PositiveFloat
    end_pause_s: PositiveFloat
    end_silence_s: PositiveFloat
    silence_db: PositiveFloat
    max_phrase_s: PositiveFloat


@dataclass(frozen=True)
class HearingSettings:
    max_audio_s: PositiveFloat
    max_names: int
    sure_probability: Probability
    wake_window_s: PositiveFloat
    answer_window_s: PositiveFloat
    max_answer_words: PositiveInt
    answer_after_talk_s: PositiveFloat
    max_answer_semitones: PositiveFloat
    max_answer_drop_db: PositiveFloat
    max_lag_s: PositiveFloat
    echo_s: PositiveFloat
    stop_phrases: tuple[str, ...]
    stop_fillers: tuple[str, ...]


@dataclass(frozen=True)
class SpotterSettings:
    threshold: Probability
    step_s: PositiveFloat


@dataclass(frozen=True)
class SpeechSettings:
    words_per_minute: PositiveInt
    max_characters: PositiveInt
    max_queued: PositiveInt
    max_hold_s: PositiveFloat


@dataclass(frozen=True)
class VoiceSettings:
    microphone: str
    speaker: str
    listen: Literal["wake_word", "push_to_talk", "always"]
    wake_word: Annotated[str, Field(pattern=r"\w")]
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
    whisper_size: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]*$")]
    backend: Literal["ctranslate2", "openai-whisper"]
    threads: PositiveInt
    record_to: str
    gate: GateSettings
    hearing: HearingSettings
    spotter: SpotterSettings
    speech: SpeechSettings


def voice_settings(**overrides: object) -> VoiceSettings:
    """The configuration, with top-level keys replaced by those `overrides` that aren't None."""
    values = asdict(load_config("voice", VoiceSettings)) | {k: v for k, v in overrides.items() if v is not None}
    try:
        settings: VoiceSettings = adapter(VoiceSettings).validate_python(values)
    except ValidationError as error:
        raise BadInput(first_mistake(error)) from error
    return settings
