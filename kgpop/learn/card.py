"""The card that says what a model learned from and how it scored."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from kgpop.evaluate import Scores
from kgpop.events import Labelled
from kgpop.extractors.tagger.model import Model
from kgpop.learn.examples import mentions_of
from kgpop.learn.settings import Settings
from kgpop.resources import VERSION


def _table(header: str, rows: Sequence[Sequence[object]]) -> str:
    columns = header.split(", ")
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def model_card(
    model: Model,
    settings: Settings,
    parts: tuple[Sequence[Labelled], Sequence[Labelled]],
    epochs: Sequence[float],
    scores: Scores,
    about: str | None,
) -> str:
    data = [
        (
            ontology.name,
            f"{len(head.classes)} of {len(ontology.classes)}",
            *(
                f"{sum(ontology.name in t.ontologies for t in part):,} texts, "
                f"{sum(len(mentions_of(t, ontology)) for t in part):,} events"
                for part in parts
            ),
            ", ".join(f"{name} {value}" for name, value in asdict(head.thresholds).items()),
        )
        for ontology, head in zip(model.ontologies, model.labels.heads, strict=True)
    ]
    results = [
        (
            ontology,
            name,
            *(f"{x:.3f}" for x in (total.precision, total.recall, total.f1)),
            total.gold,
        )
        for ontology, measures in scores.items()
        for name, total in ((name, measure.overall) for name, measure in measures.items())
    ]
    shown = asdict(settings)
    del shown["encoder" if settings.start_from else "start_from"]
    # A card is passed around, so it names a folder without the path to it.
    for name in shown.keys() & {"encoder", "start_from"}:
        if Path(shown[name]).is_dir():
            shown[name] = Path(shown[name]).resolve().name
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("torch", "transformers", "onnxruntime")
    )
    sections = [
        "# A kgpop tagger",
        f"Finds the events of {' and '.join(o.name for o in model.ontologies)} in one "
        "int8 encoder pass. "
        "It predicts only classes that its training data shows.",
        "## Data",
        about,
        _table("Ontology, Classes learned, Training, Development, Thresholds", data),
        "## Scores",
        "Of the int8 graphs on the development texts. Those texts also chose the epoch and the "
        "thresholds, so expect a little less on new text.",
        _table("Ontology, Measure, Precision, Recall, F1, Gold items", results),
        "## Training",
        _table(
            "Setting, Value",
            [(name.replace("_", " "), value) for name, value in shown.items()],
        ),
        f"Mean development F1 after each epoch: {', '.join(f'{s:.3f}' for s in epochs)}. "
        "The best was kept.",
        f"Made with kgpop {VERSION}, {libraries}.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
