"""Turn a Hugging Face Whisper checkpoint into an int8 CTranslate2 model, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[np.float32]]

TIMESTAMP_STEP_S = 0.02


def convert(checkpoint: Path, destination: Path) -> None:
    """Write the model and its tokenizer into the existing folder `destination`."""
    config = json.loads((checkpoint / "config.json").read_text())
    generation = json.loads((checkpoint / "generation_config.json").read_text())
    weights = {
        name.removeprefix("model."): tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(checkpoint / "model.safetensors").items()
    }
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    spec.register_vocabulary(_tokens(checkpoint / "tokenizer.json", config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(destination))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(checkpoint / name, destination / name)


def _tokens(tokenizer_file: Path, count: int) -> list[str]:
    """The vocabulary in id order. Older tokenizer files leave out the timestamps that end it."""
    ids: dict[str, int] = Tokenizer.from_file(str(tokenizer_file)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{step * TIMESTAMP_STEP_S:.2f}|>" for step in range(count - len(tokens))]


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill(encoder.conv1, weights, "encoder.conv1")
    _fill(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        _fill_attention(layer.attention, weights, f"decoder.layers.{index}.encoder_attn", groups=("q", "kv"))


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        prefix = f"{name}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", groups=("qkv",))
        _fill(layer.ffn.linear_0, weights, f"{prefix}.fc1")
        _fill(layer.ffn.linear_1, weights, f"{prefix}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, name: str, groups: tuple[str, ...]) -> None:
    """CTranslate2 fuses each group of projections into one matrix. Whisper's key projection has no bias."""
    no_bias = np.zeros_like(weights[f"{name}.q_proj.bias"])
    for linear, group in zip(attention.linear[:-1], groups, strict=True):
        linear.weight = np.concatenate([weights[f"{name}.{part}_proj.weight"] for part in group])
        linear.bias = np.concatenate([weights.get(f"{name}.{part}_proj.bias", no_bias) for part in group])
    _fill(attention.linear[-1], weights, f"{name}.out_proj")
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill(layer: Any, weights: Weights, name: str) -> None:
    layer.weight, layer.bias = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
