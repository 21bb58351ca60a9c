"""Turn a SmolLM2 checkpoint (safetensors) into a GGUF file for llama.cpp, without torch."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def export(checkpoint: Mapping[str, Path], destination: Path) -> None:
    """Write the checkpoint's files as a 4-bit GGUF. The file appears whole or not at all."""
    config = json.loads(checkpoint["config.json"].read_text())
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    _add_architecture(writer, config)
    _add_tokenizer(writer, checkpoint, config)
    _add_weights(writer, checkpoint["model.safetensors"], config)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Mapping[str, Path], config: dict[str, Any]) -> None:
    tokenizer = json.loads(checkpoint["tokenizer.json"].read_text(encoding="utf-8"))
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(checkpoint["tokenizer_config.json"].read_text())["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, path: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for source, weights in _read_bfloat16(path):
        layer = source.split(".")[-2]
        if layer in heads:
            weights = _interleave_rotary_halves(weights, heads[layer])
        precision = gguf.GGMLQuantizationType.Q4_0
        if weights.ndim == 1:
            precision = gguf.GGMLQuantizationType.F32
        elif layer == "embed_tokens":  # It is also the output layer, where rounding costs most.
            precision = gguf.GGMLQuantizationType.Q8_0
        name = names.get_name(source, try_suffixes=(".weight",))
        writer.add_tensor(str(name), gguf.quantize(weights, precision), raw_dtype=precision)


def _read_bfloat16(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield each tensor as float32. NumPy has no bfloat16, which is the upper half of a float32."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
        header.pop("__metadata__", None)
        for name, entry in header.items():
            begin, end = entry["data_offsets"]
            file.seek(start + begin)
            halves = np.frombuffer(file.read(end - begin), dtype="<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Reorder each head's rows: llama.cpp rotates neighbouring pairs, the checkpoint a head's two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
