"""SigLIP (Zhai et al. 2023), which puts pictures and words in one space. It runs on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions
from PIL import Image

from sayso_core.downloads import download
from sayso_core.storage import cache_dir, write_atomically
from sayso_perception.naming import Embeddings, Namer
from sayso_perception.settings import settings

REPOSITORY = "google/siglip-base-patch16-224"
FORMAT = 1
"""Of the prepared files. Raising it has them made again."""
END_OF_TEXT = 1


class Siglip:
    """Loads each tower when it is first needed. A phrase is embedded once, and then kept on disk."""

    def __init__(self) -> None:
        _prepare_towers()
        self._phrases: dict[str, Embeddings] = {}
        if _phrases_path().is_file():
            with np.load(_phrases_path()) as stored:
                self._phrases = dict(zip(stored["phrases"].tolist(), stored["embeddings"], strict=True))

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Embeddings:
        """One at a time: in a batch, each would change the others' rounding."""
        side = self._image_tower.get_inputs()[0].shape[-1]
        resized = (np.asarray(picture.resize((side, side), Image.Resampling.BICUBIC)) for picture in pictures)
        scaled = (pixels.transpose(2, 0, 1).astype(np.float32) / 127.5 - 1.0 for pixels in resized)
        return np.stack([_embed(self._image_tower, pixels) for pixels in scaled])

    def embed_phrases(self, phrases: Sequence[str]) -> Embeddings:
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._phrases]:
            self._phrases |= dict(zip(new, _embed_text(new), strict=True))
            stored = BytesIO()
            np.savez(stored, phrases=list(self._phrases), embeddings=list(self._phrases.values()))
            write_atomically(_phrases_path(), stored.getvalue())
        return np.stack([self._phrases[phrase] for phrase in phrases])

    @cached_property
    def _image_tower(self) -> InferenceSession:
        return _session(_image_path())


def is_prepared() -> bool:
    return _image_path().is_file() and _text_path().is_file()


def prepare() -> None:
    """Download and convert the model, and embed the vocabulary. After this, nothing needs the network."""
    Namer(Siglip())


def _prepare_towers() -> None:
    if is_prepared():
        return
    from sayso_perception import siglip_export

    download(REPOSITORY, "tokenizer.json")
    weights = download(REPOSITORY, "model.safetensors")
    write_atomically(_text_path(), siglip_export.text_tower(weights))
    write_atomically(_image_path(), siglip_export.image_tower(weights))


def _embed_text(phrases: Sequence[str]) -> list[Embeddings]:
    from tokenizers import Tokenizer

    tower, tokenizer = _session(_text_path()), Tokenizer.from_file(str(download(REPOSITORY, "tokenizer.json")))
    length = tower.get_inputs()[0].shape[1]
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=END_OF_TEXT)
    return [_embed(tower, np.array(tokenizer.encode(phrase.lower()).ids)) for phrase in phrases]


def _embed(tower: InferenceSession, given: NDArray[np.generic]) -> Embeddings:
    vector: Embeddings = tower.run(None, {"input": given[None]})[0][0]
    return vector / np.linalg.norm(vector)


def _session(path: Path) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads = settings().naming.threads
    return InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _folder() -> Path:
    return cache_dir() / f"siglip-{FORMAT}"


def _image_path() -> Path:
    return _folder() / "image.onnx"


def _text_path() -> Path:
    return _folder() / "text.onnx"


def _phrases_path() -> Path:
    return _folder() / "phrases.npz"
