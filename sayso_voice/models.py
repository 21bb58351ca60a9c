"""Fetches Whisper, and keeps its CTranslate2 conversion in the user's cache."""

import tempfile
from pathlib import Path

from sayso_core.downloads import download
from sayso_core.storage import cache_dir
from sayso_voice.settings import VoiceSettings, voice_settings

CHECKPOINT_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "model.safetensors",
)
CONVERSION_VERSION = 1
STOP_WORD_ENCODER = ("base", 4)  # the size and the layers on whose output resource/stop_word.npz was trained


def prepare(settings: VoiceSettings | None = None) -> None:
    """Get every model ready, so that hearing needs no network."""
    settings = settings or voice_settings()
    checkpoint(settings.whisper_size)
    converted(settings.whisper_size)
    converted(*STOP_WORD_ENCODER)


def is_prepared(settings: VoiceSettings | None = None) -> bool:
    return _folder((settings or voice_settings()).whisper_size).is_dir() and _folder(*STOP_WORD_ENCODER).is_dir()


def checkpoint(size: str) -> Path:
    """The folder of openai/whisper-<size>, as published."""
    return [download(f"openai/whisper-{size}", name) for name in CHECKPOINT_FILES][-1].parent


def converted(size: str, encoder_layers: int | None = None) -> Path:
    """The folder of the CTranslate2 model, which appears only once it is complete."""
    folder = _folder(size, encoder_layers)
    if not folder.is_dir():
        from sayso_voice.convert import convert

        source = checkpoint(size)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="converting-") as scratch:
            partial = Path(scratch) / folder.name
            partial.mkdir()
            convert(source, partial, encoder_layers)
            try:
                partial.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another process finished first
                    raise
    return folder


def _folder(size: str, encoder_layers: int | None = None) -> Path:
    part = f"-encoder{encoder_layers}" if encoder_layers else ""
    return cache_dir() / f"whisper-{size}{part}-int8-v{CONVERSION_VERSION}"
