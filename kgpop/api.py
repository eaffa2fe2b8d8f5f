"""Each command as a function, with the same name and defaults."""

import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import pyoxigraph as ox

from kgpop import defaults, evaluate, pipeline
from kgpop.dataset_folder import PARTS, development_beside, ontologies_beside, part_of
from kgpop.errors import KgpopError
from kgpop.evaluate.gold import ontologies_to_score, strays_of
from kgpop.events import Labelled, Unreadable
from kgpop.extractors import Extractor
from kgpop.extractors.folder import MANIFEST, ModelFolder
from kgpop.files import StrPath, read_text, refuse_overwriting, replacing
from kgpop.graph import check, exports, queries, results
from kgpop.graph.shapes import read_shapes
from kgpop.graph.store import Store
from kgpop.learn.settings import Settings
from kgpop.ontology import Ontology, OntologySource, OntologySources, load_ontologies, load_ontology
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader, ReadOptions
from kgpop.summary import Summary

if TYPE_CHECKING:
    import rdflib

    from kgpop.derive import Derived
    from kgpop.distant import Dataset


Paths = StrPath | Sequence[StrPath]
Terms = str | Sequence[str]


def populate(
    inputs: Inputs,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    shapes: Paths = (),
    base: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Summary:
    """Read `inputs`, extract their events, validate them and add them to `store`.

    `inputs` are paths, globs, Documents or dicts; `reading` takes the fields of ReadOptions, such
    as `text_column`. A document goes in whole or not at all, and one that is already there is
    skipped, so a stopped run can simply be run again. Records that cannot be read do not raise:
    they are in the summary's `unreadable`.
    """
    progress = progress or Progress()
    reader = Reader(inputs, ReadOptions(**reading), progress)
    chosen = _extractor(extractor, model, ontology)
    return pipeline.populate_store(
        reader, chosen, _writable(store, base, shapes), _paths(shapes), progress
    )


def extract(
    inputs: Inputs,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    progress: Progress | None = None,
    **reading: Any,
) -> Iterator[Labelled | Unreadable]:
    """Yield one resolved result for each record of `inputs`, lazily and in order."""
    progress = progress or Progress()
    reader = Reader(inputs, ReadOptions(**reading), progress)
    return pipeline.extract_documents(reader, _extractor(extractor, model, ontology), progress)


def load(
    labelled: Inputs,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    shapes: Paths = (),
    base: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Validate labelled documents and add them to `store`, with the guarantees of `populate`."""
    progress = progress or Progress()
    reader, ontologies = (
        Reader(part_of(labelled, *PARTS), None, progress),
        load_ontologies(ontology) or ontologies_beside(labelled),
    )
    return pipeline.load_store(
        reader, ontologies, _writable(store, base, shapes), _paths(shapes), progress
    )


@contextmanager
def query_table(
    query: StrPath, store: StrPath, parameters: Mapping[str, object], limit: int | None
) -> Iterator[results.Table]:
    """The rows of `query` as they come, without holding them all."""
    sparql = queries.prepare(query, parameters)
    with Store(store).reading() as graph:
        table = results.to_table(queries.run(graph, sparql))
        yield results.Table(table.columns, islice(table.rows, limit))


def query(
    query: StrPath,
    store: StrPath = defaults.STORE,
    *,
    parameters: Mapping[str, object] | None = None,
    limit: int | None = None,
) -> list[dict[str, Any]]:
    """Run a saved query by name, a file of SPARQL, or SPARQL itself. Each row is a dict."""
    with query_table(query, store, parameters or {}, limit) as table:
        return list(results.to_dicts(table))


def rdflib_graph(
    store: StrPath = defaults.STORE,
    query: StrPath | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
) -> "rdflib.Graph":
    """The whole graph, or the answer to a CONSTRUCT or DESCRIBE query, in memory."""
    with Store(store).reading() as graph:
        if query is None:
            return results.to_rdflib(exports.all_triples(graph))
        answer = queries.run(graph, queries.prepare(query, parameters or {}))
        if not isinstance(answer, ox.QueryTriples):
            raise KgpopError("only a CONSTRUCT or DESCRIBE query gives a graph")
        return results.to_rdflib(answer)


def export(
    store: StrPath = defaults.STORE,
    out: StrPath | IO[bytes] | None = None,
    *,
    format: str | None = None,
) -> None:
    """Stream the graph to a file, which appears only when whole, or else to standard output.

    `format` follows the file's suffix, and is otherwise Turtle.
    """
    suffix = Path(out).suffix.lower() if isinstance(out, str | PathLike) else ""
    form = (format or exports.SUFFIXES.get(suffix or ".ttl", "")).lower()
    if form not in exports.FORMATS:
        raise KgpopError(f"--format must be one of: {', '.join(exports.FORMATS)}")
    source = Store(store)
    if isinstance(out, str | PathLike):
        with replacing(out) as stream:
            exports.write_export(source, form, stream)
    else:
        exports.write_export(source, form, out or sys.stdout.buffer)


def validate(
    file: StrPath | None = None,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    shapes: Paths = (),
) -> check.Report:
    """Check an RDF file, or else a store, against the shapes."""
    if file is None or Path(file).is_dir():
        return check.check_store(Store(file or store), load_ontologies(ontology), _paths(shapes))
    return check.check_file(Path(file), load_ontologies(ontology), _paths(shapes))


def derive(
    source: Paths,
    out: StrPath,
    *,
    preset: str | None = None,
    root: Terms = (),
    type_property: str | None = None,
    subclass_property: str | None = None,
    min_instances: int = defaults.MIN_INSTANCES,
    min_uses: int = defaults.MIN_USES,
    include: Terms = (),
    exclude: Terms = (),
    contact: str | None = None,
    timeout: int = defaults.TIMEOUT,
    refresh: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Derived":
    """Find a graph's event classes and their properties, and write them to `out` as Turtle.

    `source` is an endpoint's URL, RDF files or a store. Shapes and a report go beside `out`.
    """
    from kgpop.derive import Wishes, check_target, companion, derive_ontology
    from kgpop.sources import Access, open_source

    progress, out = progress or Progress(), Path(out)
    wishes = Wishes(
        preset,
        _terms(root),
        type_property,
        subclass_property,
        min_instances,
        min_uses,
        _terms(include),
        _terms(exclude),
    )
    refuse_overwriting(out, _paths(source))
    check_target(out, overwrite)
    access = Access(companion(out, "cache.sqlite"), contact, timeout, refresh)
    with open_source(_paths(source), access, progress) as graph:
        derived = derive_ontology(graph, out.stem, wishes, progress)
    derived.save(out)
    return derived


def dataset(
    inputs: Paths,
    out: StrPath,
    *,
    graph: Paths,
    ontology: OntologySource,
    event_free: float = defaults.EVENT_FREE,
    seed: int = 0,
    site: str = defaults.SITE,
    preset: str | None = None,
    type_property: str | None = None,
    subclass_property: str | None = None,
    contact: str | None = None,
    timeout: int = defaults.TIMEOUT,
    refresh: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Dataset":
    """Label the sentences of `inputs` that link to events of `graph`, and split them into `out`.

    `inputs` are MediaWiki XML dumps, or JSON Lines with links.
    """
    from kgpop.distant import Recipe, build_dataset, open_texts
    from kgpop.distant.items import Items
    from kgpop.distant.output import check_target
    from kgpop.sources import Access, open_source

    progress, out = progress or Progress(), Path(out).resolve()
    recipe, chosen = Recipe(event_free, site, seed), load_ontology(ontology)
    check_target(out, overwrite)
    texts = open_texts(_paths(inputs), progress)
    access = Access(out.with_name(f"{out.name}.cache.sqlite"), contact, timeout, refresh)
    with open_source(_paths(graph), access, progress) as source:
        items = Items(source, chosen, preset, type_property, subclass_property)
        return build_dataset(texts, items, chosen, out, recipe, progress)


def train(
    labelled: Inputs,
    out: StrPath,
    *,
    dev: Inputs = (),
    ontology: OntologySources = (),
    device: str = "auto",
    about: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> evaluate.Evaluation:
    """Train a model into the folder `out`, and return its development scores.

    `settings` takes the fields of Settings, such as `extractor` and `epochs`. The same call again
    resumes a run that was stopped.
    """
    started = time.monotonic()
    _need_torch("training")
    chosen, ontologies = Settings.of(**settings), load_ontologies(ontology)
    from kgpop.learn.training import train_model

    return train_model(
        part_of(labelled, "train"),
        Path(out),
        dev=part_of(dev, "dev") if dev else development_beside(labelled),
        ontologies=ontologies,
        settings=chosen,
        device=device,
        about=about,
        overwrite=overwrite,
        started=started,
        progress=progress or Progress(),
    )


def eval(
    gold: Inputs,
    predicted: Inputs | None = None,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    against: StrPath | Sequence[Inputs | Extractor] = (),
    runs: int = 1,
    progress: Progress | None = None,
) -> evaluate.Evaluation:
    """Score `predicted`, or else an extractor's own reading of the gold texts.

    Each of `against`, a model or more predictions, is compared with it, as are further `runs`.
    The result holds the measures by ontology and name, and has an `analysis()`.
    """
    if runs < 1 or (runs > 1 and predicted is not None):
        raise KgpopError("--runs must be at least 1, and repeats a model; for files, use --against")
    items = evaluate.read_gold(part_of(gold, "test"))
    progress = progress or Progress()
    if predicted is None:
        chosen = _extractor(extractor, model, ontology)
        ontologies = chosen.ontologies
        systems = [pipeline.read_gold_texts(items, chosen, progress) for _ in range(runs)]
        systems[1:] = [replace(s, name=f"{s.name}, run {n}") for n, s in enumerate(systems[1:], 2)]
    else:
        labels = _read_predictions(predicted)
        ontologies = load_ontologies(ontology) or ontologies_to_score(
            items, labels, ontologies_beside(gold)
        )
        systems = [_predictions(predicted, labels, items, ontologies, progress)]
    for other in [against] if isinstance(against, str | PathLike) else against:
        if isinstance(other, str | PathLike) and (
            other == defaults.MODEL or Path(other, MANIFEST).is_file()
        ):
            other = _extractor(None, other, ontology)
        if isinstance(other, Extractor):
            systems.append(pipeline.read_gold_texts(items, other, progress))
        else:
            systems.append(
                _predictions(other, _read_predictions(other), items, ontologies, progress)
            )
    return evaluate.Evaluation(items, systems, ontologies)


def _read_predictions(inputs: Inputs) -> list[Labelled]:
    return [item.labelled for item in evaluate.read_gold(part_of(inputs, "test"))]


def _predictions(
    source: Inputs,
    labels: Sequence[Labelled],
    gold: Sequence[evaluate.Gold],
    ontologies: Sequence[Ontology],
    progress: Progress,
) -> evaluate.System:
    name = Path(source).name if isinstance(source, str | PathLike) else "predictions"
    if strays := strays_of(labels, ontologies):
        progress.note(
            f"{name}: these classes are in no ontology, and count as wrong: "
            f"{', '.join(sorted(strays)):.200}"
        )
    return evaluate.System(name, evaluate.align(gold, labels), strays=strays)


def _extractor(
    extractor: str | Extractor | None, model: StrPath, ontology: OntologySources
) -> Extractor:
    if not isinstance(extractor, str | None):
        return extractor
    if extractor not in (None, defaults.TAGGER, defaults.T_SEE):
        raise KgpopError(
            f'no extractor "{extractor}"; there are {defaults.TAGGER} and {defaults.T_SEE}'
        )
    ontologies, folder = load_ontologies(ontology), ModelFolder.open(model)
    if extractor not in (None, folder.extractor):
        raise KgpopError(
            f"the {folder.name} model is for --extractor {folder.extractor}. For "
            f"{extractor}, pass a "
            f"--model from `kgpop train --extractor {extractor}`."
        )
    if folder.extractor == defaults.T_SEE:
        _need_torch(defaults.T_SEE)
        from kgpop.extractors.tsee import load_tsee

        return load_tsee(folder, ontologies)
    from kgpop.extractors.tagger.model import load_model

    return load_model(folder).tagger(ontologies)


def _need_torch(what: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        raise KgpopError(
            f'{what} needs the "train" extra. In kgpop\'s folder, run: pip install ".[train]"'
        )


def _writable(store: StrPath, base: str | None, shapes: Paths) -> Store:
    """Faulty shapes are refused first, so that a mistake leaves no empty store behind."""
    for path in _paths(shapes):
        read_shapes(Path(path))
    return Store.create_or_open(store, base)


def _terms(terms: Terms) -> list[str]:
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


def _paths(paths: Paths) -> Sequence[StrPath]:
    return [paths] if isinstance(paths, str | PathLike) else paths
