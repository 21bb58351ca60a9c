"""How alike phrases are in meaning, by sentence embeddings. It narrows the embedded model's choice among names."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from llm_planner.config import config
from sayso_core.downloads import download

_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def files() -> list[Path]:
    """Downloaded if need be. Raises SaysoError."""
    return [download(config().embedded.embeddings, name) for name in _FILES]


def likeness(phrase: str, names: Sequence[str]) -> list[float]:
    """The cosine between the phrase and each name. Unrelated household things score about 0.3."""
    import numpy as np

    tokenizer, session = _model()
    encodings = tokenizer.encode_batch([phrase, *names])
    ids, mask = (np.array([getattr(each, field) for each in encodings]) for field in ("ids", "attention_mask"))
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
    vectors = (states * mask[..., None]).sum(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [float(score) for score in vectors[1:] @ vectors[0]]


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    vocabulary, weights = files()
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
