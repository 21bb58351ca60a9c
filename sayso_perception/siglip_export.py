"""Writes SigLIP's two towers as 8-bit ONNX graphs, straight from the published weights and without torch."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

WIDTH, HEADS, LAYERS, PATCH = 768, 12, 12, 16
SIDE = 224
TEXT_LENGTH = 64
NORM_EPSILON = 1e-6
WEIGHT_LEVELS = 63
"""Seven bits: with all eight, the products overflow on processors that lack VNNI."""

Weights = NDArray[np.float32]


def image_tower(weights: Path) -> bytes:
    """Pictures (n, 3, SIDE, SIDE), scaled from -1 to 1, to embeddings (n, WIDTH)."""
    graph = _Graph(weights, "vision_model")
    kernel, bias = graph.weight("embeddings.patch_embedding.weight"), graph.weight("embeddings.patch_embedding.bias")
    patches = graph.node("Conv", "input", kernel, bias, strides=[PATCH, PATCH])
    tokens = graph.node("Transpose", graph.node("Reshape", patches, np.array([0, WIDTH, -1])), perm=[0, 2, 1])
    tokens = graph.node("Add", tokens, graph.weight("embeddings.position_embedding.weight"))
    tokens = graph.norm(graph.encoder(tokens), "post_layernorm")

    matrices = np.split(graph.weight("head.attention.in_proj_weight"), 3)
    biases = np.split(graph.weight("head.attention.in_proj_bias"), 3)
    probe = graph.weight("head.probe") @ matrices[0].T + biases[0]
    keys, values = (graph.affine(tokens, matrices[part], biases[part]) for part in (1, 2))
    pooled = graph.linear(graph.attend(graph.node("Identity", probe), keys, values), "head.attention.out_proj")
    pooled = graph.node("Add", pooled, graph.mlp(graph.norm(pooled, "head.layernorm"), "head.mlp"))
    return graph.finish(graph.node("Flatten", pooled), TensorProto.FLOAT, ["n", 3, SIDE, SIDE])


def text_tower(weights: Path) -> bytes:
    """Token ids (n, TEXT_LENGTH) to embeddings (n, WIDTH)."""
    graph = _Graph(weights, "text_model")
    words = graph.node("Gather", graph.weight("embeddings.token_embedding.weight").astype(np.float16), "input")
    words = graph.node("Cast", words, to=TensorProto.FLOAT)
    tokens = graph.encoder(graph.node("Add", words, graph.weight("embeddings.position_embedding.weight")))
    last = graph.node("Gather", graph.norm(tokens, "final_layer_norm"), np.array(TEXT_LENGTH - 1), axis=1)
    return graph.finish(graph.linear(last, "head"), TensorProto.INT64, ["n", TEXT_LENGTH])


class _Graph:
    """One tower under construction. Methods take and give the names of tensors; an array becomes a constant."""

    def __init__(self, weights: Path, tower: str) -> None:
        self._file: Any = safe_open(weights, "numpy")
        self._tower = tower
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def weight(self, name: str) -> Weights:
        values: Weights = self._file.get_tensor(f"{self._tower}.{name}")
        return values

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def affine(self, x: str, matrix: Weights, bias: Weights) -> str:
        scales = np.abs(matrix).max(axis=1) / WEIGHT_LEVELS
        levels = np.rint(matrix.T / scales).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, levels, scales, "", bias, domain="com.microsoft")

    def linear(self, x: str, name: str) -> str:
        return self.affine(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", x, gain, bias, epsilon=NORM_EPSILON)

    def mlp(self, x: str, name: str) -> str:
        return self.linear(self.node("FastGelu", self.linear(x, f"{name}.fc1"), domain="com.microsoft"), f"{name}.fc2")

    def attend(self, *queries_keys_values: str) -> str:
        by_head = (self.node("Reshape", x, np.array([0, 0, HEADS, -1])) for x in queries_keys_values)
        orders = [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]
        queries, keys, values = (self.node("Transpose", x, perm=o) for x, o in zip(by_head, orders, strict=True))
        scores = self.node("Mul", self.node("MatMul", queries, keys), np.array((WIDTH / HEADS) ** -0.5, np.float32))
        mixed = self.node("MatMul", self.node("Softmax", scores), values)
        return self.node("Reshape", self.node("Transpose", mixed, perm=orders[0]), np.array([0, 0, WIDTH]))

    def encoder(self, tokens: str) -> str:
        for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
            normed = self.norm(tokens, f"{layer}.layer_norm1")
            attended = self.attend(*(self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"))
            tokens = self.node("Add", tokens, self.linear(attended, f"{layer}.self_attn.out_proj"))
            tokens = self.node("Add", tokens, self.mlp(self.norm(tokens, f"{layer}.layer_norm2"), f"{layer}.mlp"))
        return tokens

    def finish(self, output: str, input_type: int, input_shape: list[str | int]) -> bytes:
        inputs = [helper.make_tensor_value_info("input", input_type, input_shape)]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["n", WIDTH])]
        graph = helper.make_graph(self._nodes, self._tower, inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model: bytes = helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
        return model

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return self._constants[-1].name
