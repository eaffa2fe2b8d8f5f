"""The eval command: who is scored, and against whom."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from kgpop import defaults, evaluate, pipeline
from kgpop.api.arguments import choose_extractor, split_options
from kgpop.dataset_folder import ontologies_beside, part_of
from kgpop.errors import KgpopError
from kgpop.evaluate.gold import ontologies_to_score, spelled_as_in, strays_of
from kgpop.events import Failed, Labelled
from kgpop.extractors import Answerer, Extractor, usage_of
from kgpop.extractors.asking import Asking
from kgpop.extractors.folder import MANIFEST
from kgpop.files import StrPath
from kgpop.ontology import Ontology, OntologySources, load_ontologies
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader, require_all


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
    **options: Any,
) -> evaluate.Evaluation:
    """Score `predicted`, or else an extractor's own reading of the gold texts.

    Each of `against`, a model or more predictions, is compared with it, as are further `runs`.
    The result holds the measures by ontology and name, and has an `analysis()`. `options` takes the
    fields of AskOptions, and of ReadOptions for the gold.
    """
    if runs < 1 or (runs > 1 and predicted is not None):
        raise KgpopError("--runs must be at least 1, and repeats a model; for files, use --against")
    progress, (reading, asking) = progress or Progress(), split_options(options)
    items = evaluate.read_gold(part_of(gold, "test"), reading)
    if asking.dry_run:
        raise KgpopError("for an estimate, give the gold texts to extract with --dry-run")
    if predicted is None:
        chosen = choose_extractor(extractor, model, ontology, asking, progress)
        ontologies, systems = chosen.ontologies, []
        items = spelled_as_in(ontologies, items)
        for _ in range(runs):
            systems.append(_read_by(items, chosen, progress))
            if isinstance(chosen, Asking) and chosen.chat:
                chosen.chat.round += 1  # or the cache would give the same answers again
        systems[1:] = [replace(s, name=f"{s.name}, run {n}") for n, s in enumerate(systems[1:], 2)]
    else:
        asking.check_for(None)
        labels = _read_predictions(predicted)
        ontologies = load_ontologies(ontology) or ontologies_to_score(
            items, labels, ontologies_beside(gold)
        )
        items = spelled_as_in(ontologies, items)
        systems = [_predictions(predicted, labels, items, ontologies, progress)]
    for other in [against] if isinstance(against, str | PathLike) else against:
        if isinstance(other, str | PathLike) and (
            other == defaults.MODEL or Path(other, MANIFEST).is_file()
        ):
            other = choose_extractor(None, other, ontology)
        if isinstance(other, Extractor):
            systems.append(_read_by(items, other, progress))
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


def _read_by(
    gold: Sequence[evaluate.Gold], extractor: Extractor, progress: Progress
) -> evaluate.System:
    documents = [item.labelled.document for item in gold]
    results = list(pipeline.extract_documents(Reader(documents), extractor, progress))
    failed, usage = sum(isinstance(result, Failed) for result in results), usage_of(extractor)
    if failed and (failed == len(results) or (usage and usage.stopped)):
        raise KgpopError(f"no scores: {failed:,} texts are unanswered. Run it again to go on.")
    if failed:
        progress.note(
            f"No answer for {failed:,} of {len(results):,} texts; their events count as missed."
        )
    found = require_all(
        Labelled(document) if isinstance(result, Failed) else result
        for document, result in zip(documents, results, strict=True)
    )
    given = None
    if isinstance(extractor, Answerer) and not any(item.loose for item in gold):
        progress.update(None, "reading again, with the gold classes given")
        given = extractor.answer([d.text for d in documents], [g.labelled.mentions for g in gold])
    return evaluate.System(
        str(extractor.run.get("model", "model")), [text.mentions for text in found], given
    )
