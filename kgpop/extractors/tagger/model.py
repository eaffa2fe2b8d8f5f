"""A tagger's model: int8 ONNX graphs, a tokenizer, labels and thresholds."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from kgpop.defaults import MODEL, TAGGER
from kgpop.errors import KgpopError
from kgpop.extractors.folder import ModelFolder, damage_in, save_manifest
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.labels import Head, Labels, Thresholds
from kgpop.extractors.tagger.readings import Network
from kgpop.extractors.tagger.tagger import Tagger
from kgpop.extractors.tagger.windows import Floats, Ints, prepare_tokenizer
from kgpop.files import StrPath
from kgpop.ontology import Ontology

GRAPHS = {
    "encoder": ("ids", "shapes"),
    "events": ("states", "anchors", "heads"),
    "actors": ("states", "firsts", "lasts"),
}
_ON_CPU = ["CPUExecutionProvider"]
_WEIGHTS = ("tokenizer.json", *(f"{graph}.onnx" for graph in GRAPHS))


def _products_saturate() -> bool:
    """Whether this CPU clips sums of int8 products, as x86 without VNNI does.

    product.onnx is one MatMulInteger of two 64 by 64 inputs.
    """
    session = onnxruntime.InferenceSession(Path(__file__).with_name("product.onnx"), None, _ON_CPU)
    extremes = {"a": np.full((64, 64), 255, np.uint8), "b": np.full((64, 64), 127, np.int8)}
    return bool((session.run(None, extremes)[0] != 64 * 255 * 127).any())


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # each batch has another shape
    if _products_saturate():  # the remedy halves the speed, so only where it is needed
        options.add_session_config_entry("session.x64quantprecision", "1")
    return options


def open_session(
    graph: Path | bytes, options: onnxruntime.SessionOptions
) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(graph, options, _ON_CPU)


class OnnxNetwork:
    def __init__(self, folder: Path) -> None:
        options = session_options()
        self._sessions = {
            graph: open_session(folder / f"{graph}.onnx", options) for graph in GRAPHS
        }

    def encode(self, ids: Ints, shapes: Ints) -> Sequence[Floats]:
        return self._run("encoder", ids, shapes)

    def read_events(self, states: Floats, anchors: Ints, heads: Ints) -> Sequence[Floats]:
        return self._run("events", states, anchors, heads)

    def read_actors(self, states: Floats, firsts: Ints, lasts: Ints) -> Sequence[Floats]:
        return self._run("actors", states, firsts, lasts)

    def _run(self, graph: str, *inputs: Ints | Floats) -> list[Floats]:
        outputs: list[Floats] = self._sessions[graph].run(
            None, dict(zip(GRAPHS[graph], inputs, strict=True))
        )
        return outputs


@dataclass(frozen=True)
class Model:
    folder: ModelFolder
    labels: Labels
    ontologies: Sequence[Ontology]
    tokenizer: Tokenizer
    network: Network

    def tagger(self, ontologies: Sequence[Ontology] = ()) -> Tagger:
        """An extractor for `ontologies`, by default the model's own."""
        ontologies = ontologies or self.ontologies
        heads = list(zip(self.folder.match(self.ontologies, ontologies), ontologies, strict=True))
        run = self.folder.run({o.name: asdict(self.labels.heads[n].thresholds) for n, o in heads})
        decoder = Decoder(self.network, self.labels, heads)
        return Tagger(self.tokenizer, decoder, ontologies, run, allowed_cores())


def allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def save_labels(path: Path, labels: Labels, ontologies: Sequence[Ontology]) -> None:
    save_manifest(path, TAGGER, _WEIGHTS, ontologies, asdict(labels))


def load_model(source: StrPath | ModelFolder = MODEL) -> Model:
    folder = source if isinstance(source, ModelFolder) else ModelFolder.open(source)
    if folder.extractor != TAGGER:
        raise KgpopError(f"the model at {folder.path} is for {folder.extractor}, not the tagger")
    with damage_in(folder.path):
        heads = [
            Head(**head | {"thresholds": Thresholds(**head["thresholds"])})
            for head in folder.manifest["heads"]
        ]
        labels = Labels(heads, folder.manifest["roles"], folder.manifest["countries"])
    return Model(
        folder,
        labels,
        [folder.ontology(head.ontology) for head in heads],
        prepare_tokenizer(Tokenizer.from_file(str(folder.path / "tokenizer.json"))),
        OnnxNetwork(folder.path),
    )
