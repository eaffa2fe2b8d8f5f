"""A trained network to ONNX graphs, the encoder in int8.

Activation scales are fixed here, from sample text. Scales taken from each batch at run time would
make a sentence's result depend on its neighbours.
"""

import copy
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgpop.extractors.tagger.model import GRAPHS
from kgpop.extractors.tagger.windows import Window, equal_length_batches
from kgpop.learn.tagger.network import Encoder, TaggerNetwork

_OPSET = 20
_OUTPUTS = {
    "encoder": ("token_states", "anchor_logits"),
    "events": ("classes", "several", "modalities", "tags"),
    "actors": ("roles", "countries", "pointed"),
}


def _to_int8(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as int8, and its scale."""
    scales = weights.abs().amax(1).clamp(min=1e-8) / 127
    return (weights / scales[:, None]).round().to(torch.int8), scales


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        _: Any, values: Tensor, zero: Tensor, weights: Tensor, scales: Tensor, bias: Tensor
    ) -> Tensor:
        steps = (values.round() + zero).clamp(0, 255) - zero
        return steps @ weights.float() * scales + bias

    @staticmethod
    def symbolic(graph: Any, values: Any, zero: Any, weights: Any, scales: Any, bias: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        centred = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        steps = graph.op("QuantizeLinear", values, one, zero)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", steps, weights, one, scales, zero, centred, bias
        )
        return product.setType(values.type().with_sizes([None, None, weights.type().sizes()[1]]))


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, lowest: Tensor, highest: Tensor) -> None:
        super().__init__()
        # A few channels are far louder than the rest; the weights take half of that imbalance.
        loudness = torch.maximum(highest, -lowest)
        balance = loudness.clamp(min=float(loudness.median()) + 1e-8).sqrt()
        low, high = (lowest / balance).min().clamp(max=0), (highest / balance).max().clamp(min=1e-8)
        step = (high - low) / 255
        weights, scales = _to_int8(linear.weight.detach() * balance * step)
        bias = torch.zeros(len(scales)) if linear.bias is None else linear.bias.detach()
        self.to_steps = nn.Buffer(1 / (balance * step))
        self.zero = nn.Buffer((-low / step).round().to(torch.uint8))
        self.weight = nn.Buffer(weights.T.contiguous())
        self.scales, self.bias = nn.Buffer(scales), nn.Buffer(bias)

    def forward(self, values: Tensor) -> Tensor:
        product: Tensor = _IntegerProduct.apply(  # type: ignore[no-untyped-call]
            values * self.to_steps, self.zero, self.weight, self.scales, self.bias
        )
        return product


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weights, scales = _to_int8(embedding.weight.detach())
        self.weight, self.scales = nn.Buffer(weights), nn.Buffer(scales[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float() * functional.embedding(
            ids, self.scales
        )


def _input_ranges(encoder: Encoder, samples: Sequence[Window]) -> dict[str, tuple[Tensor, Tensor]]:
    """The lowest and highest input of each channel of each layer that reads tokens."""
    ranges: dict[str, tuple[Tensor, Tensor]] = {}

    def observe(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].ndim == 3:
            low, high = inputs[0].flatten(0, 1).aminmax(dim=0)
            lowest, highest = ranges.get(name, (low, high))
            ranges[name] = torch.minimum(lowest, low), torch.maximum(highest, high)

    for name, module in encoder.transformer.named_modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(partial(observe, name))
    for batch in equal_length_batches(samples, 1024):
        ids, shapes = np.stack([(samples[n].ids, samples[n].shapes) for n in batch], axis=1)
        encoder(torch.from_numpy(ids), torch.from_numpy(shapes))
    return ranges


@torch.no_grad()
def export_graphs(trained: TaggerNetwork, samples: Sequence[Window], folder: Path) -> None:
    network = copy.deepcopy(trained).cpu().eval()
    transformer = network.encoder.transformer
    ranges = _input_ranges(network.encoder, samples)
    for name, module in list(transformer.named_modules()):
        if isinstance(module, nn.Linear) and name in ranges:
            transformer.set_submodule(name, Int8Linear(module, *ranges[name]))
        elif type(module) is nn.Embedding and module.num_embeddings > 256 and "rel" not in name:
            transformer.set_submodule(name, Int8Embedding(module))

    ids, shapes = (
        torch.tensor(np.stack([row, row])) for row in (samples[0].ids, samples[0].shapes)
    )
    states = network.encoder(ids, shapes)[0]
    ones = torch.ones(2, dtype=torch.long)
    examples = {
        "encoder": (ids, shapes),
        "events": (states, ones, ones * 0),
        "actors": (states, ones, ones + 1),
    }
    for graph, inputs in examples.items():
        axes = {
            name: dict(enumerate(["rows", "tokens"][: example.ndim]))
            for name, example in zip(GRAPHS[graph], inputs, strict=True)
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the tracer warns of every branch in transformers
            torch.onnx.export(
                getattr(network, graph),
                inputs,
                folder / f"{graph}.onnx",
                input_names=GRAPHS[graph],
                output_names=_OUTPUTS[graph],
                dynamic_axes=axes,
                opset_version=_OPSET,
                custom_opsets={"com.microsoft": 1} if graph == "encoder" else None,
                do_constant_folding=False,  # keeps the weights under their own names
                dynamo=False,
            )


def dequantised_weights(folder: Path) -> dict[str, Tensor]:
    """A saved model's weights in float32, named as in a TaggerNetwork."""
    saved = {}
    for part in GRAPHS:
        graph = onnx.load(folder / f"{part}.onnx", load_external_data=False).graph
        for tensor in graph.initializer:
            saved[f"{part}.{tensor.name}"] = torch.tensor(onnx.numpy_helper.to_array(tensor))
        for node in graph.node:  # equal tensors are stored once
            if node.op_type == "Identity" and f"{part}.{node.input[0]}" in saved:
                saved[f"{part}.{node.output[0]}"] = saved[f"{part}.{node.input[0]}"]
    for name in [name for name, weights in saved.items() if weights.dtype == torch.int8]:
        layer = name.removesuffix("weight")
        saved[name] = saved[name] * saved[layer + "scales"]
        if layer + "to_steps" in saved:
            saved[name] = saved[name].T * saved[layer + "to_steps"]
    return saved
