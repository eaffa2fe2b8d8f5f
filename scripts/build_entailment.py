"""Writes the entailment model's ONNX graph without its weights, which users download.

python scripts/build_entailment.py
"""

import io

import onnx
import torch
import transformers
from torch import nn

from kgpop.defaults import ENTAILMENT
from kgpop.extractors.zeroshot.entailment import GRAPH, prepared


class Product(torch.autograd.Function):
    @staticmethod
    def forward(context, values, weights, scales, bias):
        return values @ (weights.float() * scales) + bias

    @staticmethod
    def symbolic(graph, values, weights, scales, bias):
        none = graph.op("prim::Constant")
        none.setType(torch._C.OptionalType.ofTensor())
        product = graph.op(
            "com.microsoft::DynamicQuantizeMatMul", values, weights, scales, none, bias
        )
        return product.setType(values.type().with_sizes([None] * values.type().dim()))


class Linear(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.bias = layer.bias
        for name, array in prepared("weight", layer.weight.detach().numpy()).items():
            self.register_buffer(name, torch.tensor(array))

    def forward(self, values):
        return Product.apply(values, self.weight, self.weight_scales, self.bias)

    def exact(self, values):
        return values @ (self.weight.float() * self.weight_scales) + self.bias


class Attention(nn.Module):
    """DeBERTa's, for one unpadded text, with only the distances that occur in it."""

    def __init__(self, own, heads):
        super().__init__()
        self.query_proj, self.key_proj = Linear(own.query_proj), Linear(own.key_proj)
        self.value_proj, self.heads = Linear(own.value_proj), heads

    def split(self, values):
        return values.view(-1, self.heads, 64).transpose(0, 1)

    def forward(self, states, distances, first, stop, offsets):
        query, key, value = (
            self.split(layer(states)) for layer in (self.query_proj, self.key_proj, self.value_proj)
        )
        far_query, far_key = (
            self.split(layer.exact(distances)).transpose(1, 2)[..., first:stop]
            for layer in (self.query_proj, self.key_proj)
        )
        scores = (
            query @ key.transpose(1, 2)
            + (query @ far_key).gather(2, offsets)
            + (key @ far_query).gather(2, offsets.transpose(1, 2)).transpose(1, 2)
        )
        mixed = (scores * (3 * 64) ** -0.5).softmax(-1) @ value
        return mixed.transpose(0, 1).reshape(-1, self.heads * 64)


class Network(nn.Module):
    """Keeps the checkpoint's names, by which the weights are supplied."""

    def __init__(self, model):
        super().__init__()
        self.deberta, self.pooler, self.classifier = model.deberta, model.pooler, model.classifier
        self.heads = model.config.num_attention_heads
        for layer in self.deberta.encoder.layer:
            layer.attention.self = Attention(layer.attention.self, self.heads)
        for name, module in list(self.named_modules()):
            if isinstance(module, nn.Linear):
                self.set_submodule(name, Linear(module))
        self.deberta.embeddings.word_embeddings.half()

    def forward(self, ids):
        embeddings, encoder = self.deberta.embeddings, self.deberta.encoder
        states = embeddings.LayerNorm(embeddings.word_embeddings(ids).float())
        distances = encoder.LayerNorm(encoder.rel_embeddings.weight)
        # Exact up to 128 tokens apart; beyond that DeBERTa pools distances, and we clip them.
        count = ids.shape[0]
        places = torch.arange(count)
        apart = (places[:, None] - places).clamp(-128, 128)
        offsets = (apart + count - 1).expand(self.heads, -1, -1)
        for layer in encoder.layer:
            mixed = layer.attention.self(states, distances, 257 - count, 256 + count, offsets)
            if layer is encoder.layer[-1]:  # only the first token is classified
                mixed, states = mixed[:1], states[:1]
            states = layer.attention.output(mixed, states)
            states = layer.output(layer.intermediate(states), states)
        logits = self.classifier(self.pooler(states[None]))[0]
        return logits[0] - logits[1]


def main():
    model = transformers.AutoModelForSequenceClassification.from_pretrained(ENTAILMENT).float()
    stream = io.BytesIO()
    torch.onnx.export(
        Network(model).eval(),
        (torch.arange(20),),
        stream,
        input_names=["ids"],
        dynamic_axes={"ids": {0: "tokens"}},
        do_constant_folding=False,
        opset_version=18,
        dynamo=False,
    )
    graph = onnx.load_from_string(stream.getvalue())
    for weights in graph.graph.initializer:
        onnx.external_data_helper.set_external_data(weights, "model.safetensors")
        weights.ClearField("raw_data")
    for node in graph.graph.node:
        node.ClearField("name")
        node.ClearField("doc_string")
    GRAPH.write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    main()
