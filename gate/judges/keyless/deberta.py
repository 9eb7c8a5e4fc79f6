"""Builds the ONNX graph of a DeBERTa classifier (v1, v2 or v3) from its safetensors weights, without torch.

The graph reads one sequence, so it needs no padding and no mask. Its inputs are:

- `tokens`: each token's row of the embedding table. The table is most of the weights, and stays on disk.
- `first`, `last`: the range of the relative positions' rows that this sequence uses.
- `positions`: for each pair of tokens, the row of their distance, counted from `first`.

The weights stay in float32, because 8-bit integers either change verdicts or save no time.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Matrix = NDArray[np.float32]
Linear = tuple[Matrix, Matrix]
"""A layer's weight, with a row for each output, and its bias."""

_PAGE = 4096  # bytes; onnxruntime maps weights into memory when they start on a page
_ACTIVATIONS = {"gelu": "Gelu", "tanh": "Tanh", "relu": "Relu"}


def write_graph(config: Mapping[str, Any], weights: Path, graph: Path) -> None:
    """Writes the graph to a file, and its weights to another beside it."""
    with graph.with_suffix(".weights").open("wb") as data:
        builder = _Builder(config, safe_open(str(weights), "numpy"), data)
        logits = builder.classifier()
    inputs = [
        helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["n", "width"]),
        helper.make_tensor_value_info("positions", TensorProto.INT64, ["n", "n"]),
        *(helper.make_tensor_value_info(name, TensorProto.INT64, [1]) for name in ("first", "last")),
    ]
    output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, None)
    body = helper.make_graph(builder.nodes, "deberta", inputs, [output], builder.constants)
    onnx.save(helper.make_model(body, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), graph)


class _Builder:
    """Adds nodes to the graph. Its methods take and return the names of tensors, as transformers' layers do arrays."""

    def __init__(self, config: Mapping[str, Any], checkpoint: Any, data: BinaryIO) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._config = config
        self._checkpoint = checkpoint
        self._stored = {name.removeprefix("deberta."): name for name in checkpoint.keys()}  # noqa: SIM118 (no dict)
        self._data = data
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config.get("layer_norm_eps", 1e-7)

    def classifier(self) -> str:
        hidden = embedded = self._norm("tokens", "embeddings.LayerNorm")
        distances = self._distances()
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            hidden = self._layer(hidden, f"encoder.layer.{number}", distances, is_last=number == layers - 1)
            if number == 0 and "encoder.conv.conv.weight" in self._stored:
                hidden = self._norm(self._add("Add", hidden, self._convolution(embedded)), "encoder.conv.LayerNorm")
        pooled = self._activate(self._apply(hidden, self._linear("pooler.dense")), "pooler_hidden_act", "gelu")
        return self._apply(pooled, self._linear("classifier"))

    def _layer(self, hidden: str, name: str, distances: Matrix, *, is_last: bool) -> str:
        """Only the first token is classified, so the last layer computes no other."""
        asking = self._first_row(hidden) if is_last else hidden
        positions = self._first_row("positions") if is_last else "positions"
        attended = self._attention(asking, hidden, positions, f"{name}.attention.self", distances)
        hidden = self._residual(attended, asking, f"{name}.attention.output")
        wide = self._activate(self._apply(hidden, self._linear(f"{name}.intermediate.dense")), "hidden_act", "gelu")
        return self._residual(wide, hidden, f"{name}.output")

    def _attention(self, asking: str, hidden: str, positions: str, name: str, distances: Matrix) -> str:
        """Scores each pair of tokens by both contents, and by each one's content with their distance."""
        query, key, value, distance_query, distance_key = self._projections(name)
        scale = np.float32((3 * len(query[0]) / self._heads) ** -0.5)
        queries = self._by_head(self._apply(asking, (query[0] * scale, query[1] * scale)))
        keys, values = (self._by_head(self._apply(hidden, linear)) for linear in (key, value))
        rows = self._add("Expand", positions, [self._heads, 1, 1])
        to_distance = self._with_distance(queries, _project(distances, distance_key), rows)
        from_distance = self._with_distance(keys, _project(distances, distance_query) * scale, self._flip(rows))
        scores = self._add(
            "Sum", self._add("MatMul", queries, self._flip(keys)), to_distance, self._flip(from_distance)
        )
        mixed = self._add("MatMul", self._add("Softmax", scores, axis=-1), values)
        return self._add("Reshape", self._add("Transpose", mixed, perm=[1, 0, 2]), [0, -1])

    def _projections(self, name: str) -> list[Linear]:
        """Returns the query, key and value of the tokens, and the query and key of their distances."""
        if f"{name}.in_proj.weight" in self._stored:  # v1 keeps the first three in one matrix, head by head
            joined = self._weight(f"{name}.in_proj.weight")
            parts = joined.reshape(self._heads, 3, -1, joined.shape[1]).swapaxes(0, 1).reshape(3, -1, joined.shape[1])
            biases = (
                self._weight(f"{name}.q_bias"),
                np.zeros(parts.shape[1], np.float32),
                self._weight(f"{name}.v_bias"),
            )
            own = [self._linear(f"{name}.pos_q_proj"), self._linear(f"{name}.pos_proj")]
            return [*zip(parts, biases, strict=True), *own]
        prefix = "" if self._config.get("share_att_key") else "pos_"
        parts_named = ("query", "key", "value", f"{prefix}query", f"{prefix}key")
        return [self._linear(f"{name}.{part}_proj") for part in parts_named]

    def _with_distance(self, tokens: str, distances: Matrix, rows: str) -> str:
        table = distances.reshape(len(distances), self._heads, -1).transpose(1, 2, 0)
        products = self._add("MatMul", tokens, self._add("Slice", table, "first", "last", [2]))
        return self._add("GatherElements", products, rows, axis=2)

    def _distances(self) -> Matrix:
        table = self._weight("encoder.rel_embeddings.weight")
        if "encoder.LayerNorm.weight" not in self._stored:
            return table
        standard = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self._epsilon)
        weight, bias = self._linear("encoder.LayerNorm")
        return np.asarray(standard * weight + bias, np.float32)

    def _convolution(self, embedded: str) -> str:
        weight, bias = self._linear("encoder.conv.conv")
        channels = self._flip(self._add("Unsqueeze", embedded, [0]))
        pads, groups = [weight.shape[2] // 2] * 2, self._config.get("conv_groups", 1)
        convolved = self._flip(self._add("Conv", channels, weight, bias, pads=pads, group=groups))
        return self._activate(self._add("Squeeze", convolved, [0]), "conv_act", "tanh")

    def _residual(self, new: str, old: str, name: str) -> str:
        return self._norm(self._add("Add", self._apply(new, self._linear(f"{name}.dense")), old), f"{name}.LayerNorm")

    def _apply(self, tensor: str, linear: Linear) -> str:
        return self._add("Gemm", tensor, *linear, transB=1)

    def _norm(self, tensor: str, name: str) -> str:
        return self._add("LayerNormalization", tensor, *self._linear(name), epsilon=self._epsilon)

    def _activate(self, tensor: str, setting: str, default: str) -> str:
        return self._add(_ACTIVATIONS[self._config.get(setting, default)], tensor)

    def _by_head(self, tensor: str) -> str:
        return self._add("Transpose", self._add("Reshape", tensor, [0, self._heads, -1]), perm=[1, 0, 2])

    def _flip(self, tensor: str) -> str:
        return self._add("Transpose", tensor, perm=[0, 2, 1])

    def _first_row(self, tensor: str) -> str:
        return self._add("Slice", tensor, [0], [1], [0])

    def _linear(self, name: str) -> Linear:
        weight = self._weight(f"{name}.weight")
        has_bias = f"{name}.bias" in self._stored
        return weight, self._weight(f"{name}.bias") if has_bias else np.zeros(len(weight), np.float32)

    def _weight(self, name: str) -> Matrix:
        return np.asarray(self._checkpoint.get_tensor(self._stored[name]), np.float32)

    def _add(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(np.ascontiguousarray(one)) for one in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        """Keeps shapes and axes in the graph, and writes weights to their file one by one, to spare memory."""
        name = f"constant_{len(self.constants)}"
        if array.dtype != np.float32:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._data.seek(-self._data.tell() % _PAGE, 1)
        self._data.write(array.data)
        tensor = TensorProto(name=name, dims=array.shape, data_type=TensorProto.FLOAT)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": Path(self._data.name).name, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return name


def _project(rows: Matrix, linear: Linear) -> Matrix:
    weight, bias = linear
    return rows @ weight.T + bias
