"""From a graph and text to a model: derive, dataset and train."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgpop import defaults, evaluate
from kgpop.api.arguments import Paths, Terms, as_paths, as_terms, need_torch
from kgpop.dataset_folder import MARK, development_beside, part_of
from kgpop.files import StrPath, check_out_folder, read_text, refuse_overwriting
from kgpop.learn.settings import Settings
from kgpop.ontology import OntologySource, OntologySources, load_ontologies, load_ontology
from kgpop.progress import Progress
from kgpop.read import Inputs, ReadOptions

if TYPE_CHECKING:
    from kgpop.derive import Derived
    from kgpop.distant import Dataset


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
        as_terms(root),
        type_property,
        subclass_property,
        min_instances,
        min_uses,
        as_terms(include),
        as_terms(exclude),
    )
    refuse_overwriting(out, as_paths(source))
    check_target(out, overwrite)
    access = Access(companion(out, "cache.sqlite"), contact, timeout, refresh)
    with open_source(as_paths(source), access, progress) as graph:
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
    text_column: str | None = None,
    date_order: str | None = None,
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
    from kgpop.sources import Access, open_source

    progress, out = progress or Progress(), Path(out).resolve()
    recipe, chosen = Recipe(event_free, site, seed), load_ontology(ontology)
    check_out_folder(out, MARK, "dataset", overwrite)
    texts = open_texts(
        as_paths(inputs), ReadOptions(text_column=text_column, date_order=date_order), progress
    )
    access = Access(out.with_name(f"{out.name}.cache.sqlite"), contact, timeout, refresh)
    with open_source(as_paths(graph), access, progress) as source:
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
    need_torch("training")
    chosen, ontologies = Settings.of(**settings), load_ontologies(ontology)
    from kgpop.learn.training import train_model

    return train_model(
        part_of(labelled, "train"),
        Path(out),
        dev=part_of(dev, "dev") if dev else development_beside(labelled),
        ontologies=ontologies,
        settings=chosen,
        device=device,
        description=read_text(about).strip() if about else None,
        overwrite=overwrite,
        started=started,
        progress=progress or Progress(),
    )
