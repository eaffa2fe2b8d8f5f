"""A model folder: int8 ONNX graphs, tokenizer, labels, thresholds and ontologies. No pickles."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from kgpop.defaults import MODEL
from kgpop.errors import KgpopError
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.labels import Head, Labels, Thresholds
from kgpop.extractors.tagger.tagger import Tagger
from kgpop.extractors.tagger.windows import Floats, Ints, prepare_tokenizer
from kgpop.files import StrPath, read_text
from kgpop.ontology import BUILT_IN, Ontology, load_ontology
from kgpop.resources import BUILT_IN_MODEL

FORMAT = 1
MANIFEST = "model.json"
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


class OnnxNetwork:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # each batch has another shape
        if _products_saturate():  # the remedy halves the speed, so only where it is needed
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._sessions = {
            graph: onnxruntime.InferenceSession(folder / f"{graph}.onnx", options, _ON_CPU)
            for graph in GRAPHS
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
    folder: Path
    name: str
    fingerprint: str
    labels: Labels
    ontologies: Sequence[Ontology]
    tokenizer: Tokenizer
    network: OnnxNetwork

    def tagger(self, ontologies: Sequence[Ontology] = ()) -> Tagger:
        """An extractor for `ontologies`, by default the model's own."""
        ontologies = ontologies or self.ontologies
        heads = [self._head_for(ontology) for ontology in ontologies]
        if len(set(heads)) < len(heads):
            raise KgpopError(
                "two of the ontologies cover the same part of the model; give them one run each"
            )
        run = {
            "extractor": "tagger",
            "model": self.name,
            "fingerprint": self.fingerprint,
            "settings": {
                o.name: asdict(self.labels.heads[h].thresholds)
                for h, o in zip(heads, ontologies, strict=True)
            },
        }
        decoder = Decoder(self.network, self.labels, list(zip(heads, ontologies, strict=True)))
        return Tagger(self.tokenizer, decoder, ontologies, run, _allowed_cores())

    def _head_for(self, ontology: Ontology) -> int:
        """An ontology may be one of the model's own, or keep only some of its classes."""
        names = [own.name for own in self.ontologies]
        fitting = [
            n
            for n, own in enumerate(self.ontologies)
            if ontology.classes.keys() <= own.classes.keys()
        ]
        if fitting:
            return max(fitting, key=lambda n: names[n] == ontology.name)
        unknown = [
            c for c in ontology.classes if all(c not in own.classes for own in self.ontologies)
        ]
        if not unknown:
            raise KgpopError(
                f"ontology {ontology.name} mixes classes of {' and '.join(names)}; split it in two"
            )
        raise KgpopError(
            f"the {self.name} model knows {' and '.join(names)}, but not these classes of "
            f"{ontology.name}: {', '.join(unknown):.200}. Train one on labelled examples with "
            "`kgpop train LABELLED --ontology FILE --out DIR`, then pass --model DIR."
        )


def _allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _digests(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in _WEIGHTS}


def save_manifest(folder: Path, labels: Labels, ontologies: Sequence[Ontology]) -> None:
    for ontology in ontologies:
        if ontology.name not in BUILT_IN:
            (folder / f"{ontology.name}.ttl").write_text(ontology.turtle, encoding="utf-8")
    manifest = {
        "format": FORMAT,
        "extractor": "tagger",
        "files": _digests(folder),
        **asdict(labels),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def load_model(source: StrPath = MODEL) -> Model:
    folder = BUILT_IN_MODEL if source == MODEL else Path(source)
    if not (folder / MANIFEST).is_file():
        raise KgpopError(
            f'no model at {folder}. Give "{MODEL}" or a folder that `kgpop train` wrote.'
        )
    try:
        manifest: dict[str, Any] = json.loads(read_text(folder / MANIFEST))
        if manifest["format"] > FORMAT:
            raise KgpopError(
                f"{folder} has model format {manifest['format']}; this kgpop reads "
                f"{FORMAT}. Upgrade kgpop."
            )
        if changed := [
            name for name, digest in _digests(folder).items() if manifest["files"][name] != digest
        ]:
            raise KgpopError(
                f"the model at {folder} is damaged: {changed[0]} is not the file it was saved with"
            )
        heads = [
            Head(**head | {"thresholds": Thresholds(**head["thresholds"])})
            for head in manifest["heads"]
        ]
        labels = Labels(heads, manifest["roles"], manifest["countries"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise KgpopError(f"the model at {folder} is damaged: {error}") from error
    own = {head.ontology: folder / f"{head.ontology}.ttl" for head in heads}
    return Model(
        folder,
        MODEL if source == MODEL else folder.resolve().name,
        hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()[:16],
        labels,
        [load_ontology(path if path.exists() else name) for name, path in own.items()],
        prepare_tokenizer(Tokenizer.from_file(str(folder / "tokenizer.json"))),
        OnnxNetwork(folder),
    )
