"""From a trained network to the ONNX file that queries use."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from ...files import replacing
from .unet import NoduleNet

INPUTS = ("hu", "click_mm", "region")
OUTPUTS = ("outline", "presence", "ratings", "embedding")


def export_network(network: NoduleNet, path: Path) -> None:
    """Write the network for one window of any size."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network.eval(),
            tuple(torch.zeros(1, 1, 16, 16, 16) for _ in INPUTS),
            buffer,
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes={name: {2: "s", 3: "p", 4: "l"} for name in (*INPUTS, "outline")},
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
