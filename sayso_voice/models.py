"""Fetches the speech models, and keeps what is made from them in the user's cache."""

import tempfile
from collections.abc import Callable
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
# resource/stop_word.npz was trained on the outputs of this encoder's last and third layers.
MOONSHINE = ("onnx-community/moonshine-tiny-ONNX", "onnx/encoder_model.onnx")
MOONSHINE_OUTPUTS = ["last_hidden_state", "/layers.3/input_layernorm/Mul_output_0"]
MOONSHINE_FOLDER = "moonshine-tiny-encoder-v1"


def prepare(settings: VoiceSettings | None = None) -> None:
    """Get every model ready, so that hearing needs no network."""
    settings = settings or voice_settings()
    checkpoint(settings.whisper_size)
    converted(settings.whisper_size)
    stop_word_encoder()


def is_prepared(settings: VoiceSettings | None = None) -> bool:
    return _folder((settings or voice_settings()).whisper_size).is_dir() and (cache_dir() / MOONSHINE_FOLDER).is_dir()


def checkpoint(size: str) -> Path:
    """The folder of openai/whisper-<size>, as published."""
    return [download(f"openai/whisper-{size}", name) for name in CHECKPOINT_FILES][-1].parent


def converted(size: str) -> Path:
    """The folder of the CTranslate2 model."""

    def make(folder: Path) -> None:
        from sayso_voice.convert import convert

        convert(checkpoint(size), folder)

    return _made(_folder(size), make)


def stop_word_encoder() -> Path:
    """An ONNX model, from samples to features."""

    def make(folder: Path) -> None:
        from onnx.utils import extract_model

        extract_model(download(*MOONSHINE).resolve(), folder / "model.onnx", ["input_values"], MOONSHINE_OUTPUTS)

    return _made(cache_dir() / MOONSHINE_FOLDER, make) / "model.onnx"


def _made(folder: Path, make: Callable[[Path], None]) -> Path:
    """The folder appears only once it is complete."""
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="converting-") as scratch:
            partial = Path(scratch) / folder.name
            partial.mkdir()
            make(partial)
            try:
                partial.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another process finished first
                    raise
    return folder


def _folder(size: str) -> Path:
    return cache_dir() / f"whisper-{size}-int8-v{CONVERSION_VERSION}"
