"""What the commands' arguments stand for."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from importlib.util import find_spec
from os import PathLike
from typing import Any

from kgpop import defaults
from kgpop.errors import KgpopError
from kgpop.extractors import Extractor
from kgpop.extractors.asking.options import AskOptions
from kgpop.extractors.folder import ModelFolder
from kgpop.files import StrPath, read_text
from kgpop.ontology import OntologySources, load_ontologies
from kgpop.progress import Progress
from kgpop.read import ReadOptions

Paths = StrPath | Sequence[StrPath]
Terms = str | Sequence[str]


_EXTRACTORS = (defaults.TAGGER, defaults.ZERO_SHOT, defaults.LLM, defaults.T_SEE)


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, AskOptions]:
    asking = {field.name for field in fields(AskOptions)} & options.keys()
    reading = {name: value for name, value in options.items() if name not in asking}
    if unknown := reading.keys() - {field.name for field in fields(ReadOptions)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return ReadOptions(**reading), AskOptions(**{name: options[name] for name in asking})


def choose_extractor(
    extractor: str | Extractor | None,
    model: StrPath,
    ontology: OntologySources,
    asking: AskOptions | None = None,
    progress: Progress | None = None,
) -> Extractor:
    asking = asking or AskOptions()
    if not isinstance(extractor, str | None):
        asking.check_for(None)
        return extractor
    if extractor not in (None, *_EXTRACTORS):
        raise KgpopError(f'no extractor "{extractor}"; there are {", ".join(_EXTRACTORS)}')
    asking.check_for(extractor)
    if extractor and extractor in (defaults.LLM, defaults.ZERO_SHOT):
        from kgpop.extractors.assembly import Assembly

        assembly = Assembly(load_ontologies(ontology), model, asking, progress or Progress())
        return assembly.extractor(extractor)
    ontologies, folder = load_ontologies(ontology), ModelFolder.open(model)
    if extractor not in (None, folder.extractor):
        raise KgpopError(
            f"the {folder.name} model is for --extractor {folder.extractor}. For "
            f"{extractor}, pass a "
            f"--model from `kgpop train --extractor {extractor}`."
        )
    if folder.extractor == defaults.T_SEE:
        need_torch(defaults.T_SEE)
        from kgpop.extractors.tsee import load_tsee

        return load_tsee(folder, ontologies)
    from kgpop.extractors.tagger.model import load_model

    return load_model(folder).tagger(ontologies)


def need_torch(what: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        raise KgpopError(
            f'{what} needs the "train" extra. In kgpop\'s folder, run: pip install ".[train]"'
        )


def as_terms(terms: Terms) -> list[str]:
    """Each may be several with commas between, or a file with one a line and # for comments."""
    lines = [
        line
        for given in ([terms] if isinstance(terms, str) else terms)
        for line in (read_text(given).splitlines() if os.path.isfile(given) else [given])
    ]
    return [
        term
        for line in lines
        for term in re.split(r"[,;\s]+", re.sub(r"(^|\s)#.*", "", line))
        if term
    ]


def as_paths(paths: Paths) -> Sequence[StrPath]:
    return [paths] if isinstance(paths, str | PathLike) else paths
