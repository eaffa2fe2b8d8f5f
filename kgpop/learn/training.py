"""From labelled texts to a model folder."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from kgpop.dataset_folder import ontologies_beside
from kgpop.defaults import T_SEE
from kgpop.errors import KgpopError
from kgpop.evaluate import Evaluation
from kgpop.events import Labelled
from kgpop.extractors.folder import MANIFEST
from kgpop.files import check_out_folder, replace_folder
from kgpop.inferred import ontologies_of
from kgpop.learn.card import model_card
from kgpop.learn.data import assign, count_foreign_values, hold_back, require_events
from kgpop.learn.job import Job
from kgpop.learn.scoring import mean_f1, score
from kgpop.learn.settings import Settings
from kgpop.learn.tagger.training import train_tagger
from kgpop.learn.tsee import train_tsee
from kgpop.ontology import Ontology
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader, require_all

_USELESS = 0.1


def train_model(
    labelled: Inputs,
    out: Path,
    *,
    dev: Inputs,
    ontologies: Sequence[Ontology],
    settings: Settings,
    device: str,
    description: str | None,
    overwrite: bool,
    started: float,
    progress: Progress,
) -> Evaluation:
    out = out.resolve()
    check_out_folder(out, MANIFEST, "model", overwrite)
    data = require_all(Reader(labelled).labelled())
    given = require_all(Reader(dev).labelled()) if dev else []
    if not ontologies:  # the development texts may have a class that is too rare to be learned
        beside = ontologies_beside(labelled)
        learned = {ontology.name for ontology in ontologies_of(data, beside)}
        ontologies = [o for o in ontologies_of([*data, *given], beside) if o.name in learned]
    names = {ontology.name for ontology in ontologies}
    if others := sum(bool(text.ontologies) and names.isdisjoint(text.ontologies) for text in data):
        progress.note(f"Left out {others:,} texts that were labelled for other ontologies.")
    data = assign(data, ontologies)
    if dev:
        training, development = data, assign(given, ontologies)
    else:
        training, development = hold_back(data, settings.seed)
    require_events(training, ontologies)
    if not any(text.mentions for text in development):
        raise KgpopError(
            "too few labelled events to hold any back for development; label more, or give --dev"
        )

    work = out.with_name(f"{out.name}.training")
    folder = work / "model"
    checkpoints = work / _fingerprint(settings, ontologies, training + development)
    job = Job(
        training,
        development,
        ontologies,
        settings,
        choose_device(device),
        checkpoints,
        folder,
        started,
        progress,
    )
    progress.note(
        f"Training on {len(training):,} texts, with {len(development):,} for development, "
        f"on {job.device}."
    )
    if foreign := count_foreign_values(training, ontologies):
        progress.note(f"Left out {foreign:,} values of properties that their class does not take.")
    torch.manual_seed(settings.seed)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        trained = train_tsee(job) if settings.extractor == T_SEE else train_tagger(job)
    except torch.OutOfMemoryError as error:
        raise KgpopError("the GPU's memory is full; try a smaller --batch-size") from error
    scores = score(trained.extractor, development)
    if mean_f1(*scores.values()) < _USELESS:
        progress.note(
            "The model learned next to nothing. It needs more labelled texts, or more time."
        )
    card = model_card(job, trained, scores, description)
    (folder / "README.md").write_text(card, encoding="utf-8")

    replace_folder(out, folder, work)
    return scores


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise KgpopError("--device must be auto, cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise KgpopError("torch finds no CUDA device here. Use --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def _fingerprint(
    settings: Settings, ontologies: Sequence[Ontology], data: Sequence[Labelled]
) -> str:
    """A checkpoint resumes only the run that made it."""
    described = [asdict(settings), [o.turtle for o in ontologies], [t.to_json() for t in data]]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]
