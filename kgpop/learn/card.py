"""The card that says what a model learned from and how it scored."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from kgpop.evaluate import Scores
from kgpop.learn.data import mentions_of
from kgpop.learn.job import Job, Trained
from kgpop.resources import VERSION


def _table(header: str, rows: Sequence[Sequence[object]]) -> str:
    columns = header.split(", ")
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def model_card(job: Job, trained: Trained, scores: Scores, about: str | None) -> str:
    learned = {mention.event_class for text in job.training for mention in text.mentions}
    data = [
        (
            ontology.name,
            f"{len(learned & ontology.classes.keys())} of {len(ontology.classes)}",
            *(
                f"{sum(ontology.name in t.ontologies for t in part):,} texts, "
                f"{sum(len(mentions_of(t, ontology)) for t in part):,} events"
                for part in (job.training, job.development)
            ),
            thresholds,
        )
        for ontology, thresholds in zip(job.ontologies, trained.thresholds, strict=True)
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
    shown = {name: value for name, value in asdict(job.settings).items() if value is not None}
    if job.settings.start_from:
        del shown["encoder"]
    # A card is passed around, so it names a folder without the path to it.
    for name in shown.keys() & {"encoder", "span_encoder", "start_from"}:
        if Path(shown[name]).is_dir():
            shown[name] = Path(shown[name]).resolve().name
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("torch", "transformers", "onnxruntime")
    )
    sections = [
        f"# A kgpop {job.settings.extractor} model",
        f"Finds the events of {' and '.join(o.name for o in job.ontologies)} {trained.summary}. "
        "It predicts only classes that its training data shows.",
        "## Data",
        about,
        _table("Ontology, Classes learned, Training, Development, Thresholds", data),
        "## Scores",
        "Of the saved model on the development texts. Those texts also chose the epoch and the "
        "thresholds, so expect a little less on new text.",
        _table("Ontology, Measure, Precision, Recall, F1, Gold items", results),
        "## Training",
        _table(
            "Setting, Value",
            [(name.replace("_", " "), value) for name, value in shown.items()],
        ),
        *(
            f"The {network}'s development F1 after each epoch: "
            f"{', '.join(f'{s:.3f}' for s in epochs)}. The best was kept."
            for network, epochs in trained.epochs.items()
        ),
        f"Made with kgpop {VERSION}, {libraries}.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
