"""From a trained network to the ONNX file that queries use."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from ...files import replacing
from .unet import NoduleNet, pool

INPUTS = ("hu", "click_mm")
HEAD = ("embed_weight", "embed_bias", "ratings_weight", "ratings_bias")


class _Exported(torch.nn.Module):
    """Stops before the rating head and hands out its weights, so that one look serves any mask."""

    def __init__(self, network: NoduleNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, hu: torch.Tensor, click_mm: torch.Tensor) -> tuple[torch.Tensor, ...]:
        network = self.network
        maps, click = network.feature_maps(hu, click_mm)
        (at_click,) = pool(maps, click**4)
        head = (*network.embed.parameters(), *network.ratings.parameters())
        return (network.outline(maps[0]), network.presence(at_click), *(weights.clone() for weights in head), *maps)


def export_network(network: NoduleNet, path: Path) -> None:
    """Write the network for one window of any size."""
    buffer, maps = io.BytesIO(), [f"map_{level}" for level in range(len(network.down) + 1)]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _Exported(network).eval(),
            tuple(torch.zeros(1, 1, 16, 16, 16) for _ in INPUTS),
            buffer,
            input_names=INPUTS,
            output_names=("outline", "presence", *HEAD, *maps),
            dynamic_axes={name: {axis: f"{name}_{axis}" for axis in (2, 3, 4)} for name in (*INPUTS, "outline", *maps)},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _halve_weights(model.graph)
    onnx.checker.check_model(model)
    with replacing(path) as partial:
        partial.write_bytes(model.SerializeToString())


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store weights in 16 bits. onnxruntime widens them once, on loading."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name = weights.name
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
