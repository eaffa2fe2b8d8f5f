"""The folder that `dataset` writes, as `train`, `eval` and `load` read it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from kgpop.errors import KgpopError
from kgpop.files import read_text
from kgpop.ontology import Ontology, load_ontologies

T = TypeVar("T")

MARK = "kgpop-dataset.json"
PARTS = ("train", "dev", "test")


def part_of(inputs: T, *parts: str) -> T | list[Any]:
    """A dataset's folder stands for these parts alone, so that no model learns from its test."""
    if not any(map(_is_dataset, _listed(inputs))):
        return inputs
    return [
        path
        for item in _listed(inputs)
        for path in (
            [Path(str(item), f"{p}.jsonl") for p in parts] if _is_dataset(item) else [item]
        )
    ]


def development_beside(inputs: object) -> list[Path]:
    """The development parts of the datasets whose training parts are among `inputs`."""
    paths = _paths(part_of(inputs, "train"))
    beside = (path.with_name("dev.jsonl") for path in paths if path.name == "train.jsonl")
    return [
        path
        for path in beside
        if _is_dataset(path.parent) and path.is_file() and path.stat().st_size and path not in paths
    ]


def ontologies_beside(inputs: object) -> list[Ontology]:
    """Those of the datasets that `inputs` belong to."""
    sources = []
    for folder in dict.fromkeys(path.parent for path in _paths(part_of(inputs, "train"))):
        if _is_dataset(folder):
            try:
                name = json.loads(read_text(folder / MARK))["ontology"]
            except (ValueError, KeyError, TypeError) as error:
                raise KgpopError(f"{folder / MARK} is damaged: {error}") from error
            sources.append(own if (own := folder / f"{name}.ttl").is_file() else name)
    return load_ontologies(sources)


def _listed(inputs: object) -> Sequence[object]:
    return inputs if isinstance(inputs, list | tuple) else [inputs]


def _paths(inputs: object) -> list[Path]:
    return [Path(item) for item in _listed(inputs) if isinstance(item, str | os.PathLike)]


def _is_dataset(item: object) -> bool:
    return isinstance(item, str | os.PathLike) and os.path.isfile(os.path.join(item, MARK))
