"""From labelled texts to a model folder."""

import hashlib
import json
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from kgpop.errors import KgpopError
from kgpop.evaluate import Scores
from kgpop.events import Labelled
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.labels import Labels
from kgpop.extractors.tagger.model import MANIFEST, load_model, save_manifest
from kgpop.extractors.tagger.tagger import Tagger
from kgpop.files import StrPath, read_text
from kgpop.inferred import ontologies_of
from kgpop.learn.card import model_card
from kgpop.learn.data import assign, count_foreign_values, hold_back, require_events
from kgpop.learn.examples import Examples, choose_labels
from kgpop.learn.fit import Fit
from kgpop.learn.network import output_rows
from kgpop.learn.pretrained import from_encoder, from_model, save_encoder
from kgpop.learn.quantise import export_graphs
from kgpop.learn.settings import Settings
from kgpop.learn.tune import mean_f1, score, tune_thresholds
from kgpop.ontology import Ontology
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader, require_all

_CALIBRATION_TEXTS = 600
_USELESS = 0.1


def train_tagger(
    labelled: Inputs,
    out: Path,
    *,
    dev: Inputs,
    ontologies: Sequence[Ontology],
    settings: Settings,
    device: str,
    about: StrPath | None,
    overwrite: bool,
    progress: Progress,
) -> Scores:
    out = out.resolve()
    _check_target(out, overwrite)
    description = read_text(about).strip() if about else None
    data = require_all(Reader(labelled).labelled())
    ontologies = ontologies or ontologies_of(data)
    names = {ontology.name for ontology in ontologies}
    if others := sum(bool(text.ontologies) and names.isdisjoint(text.ontologies) for text in data):
        progress.note(f"Left out {others:,} texts that were labelled for other ontologies.")
    data = assign(data, ontologies)
    if dev:
        training, development = data, assign(require_all(Reader(dev).labelled()), ontologies)
    else:
        training, development = hold_back(data, settings.seed)
    require_events(training, ontologies)
    if not any(text.mentions for text in development):
        raise KgpopError(
            "too few labelled events to hold any back for development; label more, or give --dev"
        )

    torch.manual_seed(settings.seed)
    labels = choose_labels(training, ontologies)
    if settings.start_from:
        start = from_model(settings.start_from, labels, ontologies)
    else:
        start = from_encoder(settings.encoder, labels, ontologies)
    network, tokenizer = start.network.to(_device(device)), start.tokenizer
    tagger = Tagger(
        tokenizer, Decoder(network, labels, list(enumerate(ontologies))), ontologies, {}
    )
    work = out.with_name(f"{out.name}.training")
    checkpoint = (
        work / f"{_fingerprint(settings, labels, ontologies, training + development)}.checkpoint"
    )
    progress.note(
        f"Training on {len(training):,} texts, with {len(development):,} for development, "
        f"on {network.device}."
    )
    if foreign := count_foreign_values(training, ontologies):
        progress.note(f"Left out {foreign:,} values of properties that their class does not take.")
    fit = Fit(network, tokenizer, start.mask_id, labels, ontologies, training, settings)
    try:
        epochs = fit.run(
            lambda: mean_f1(*score(tagger, development).values()), checkpoint, progress
        )
    except torch.OutOfMemoryError as error:
        raise KgpopError("the GPU's memory is full; try a smaller --batch-size") from error
    if max(epochs) < _USELESS:
        progress.note(
            "The model learned next to nothing. It needs more labelled texts or --epochs."
        )

    progress.update(1.0, "quantising and tuning thresholds")
    folder = work / "model"
    folder.mkdir(exist_ok=True)
    sample = random.Random(settings.seed).sample(training, min(len(training), _CALIBRATION_TEXTS))
    examples = Examples(tokenizer, labels, ontologies)
    windows = [example.window for text in sample for example in examples.of(text)]
    export_graphs(network, windows[: 2 * _CALIBRATION_TEXTS], folder)
    save_encoder(start, folder)
    save_manifest(folder, labels, ontologies)
    model = tune_thresholds(load_model(folder), development)
    save_manifest(folder, model.labels, ontologies)
    scores = score(model.tagger(), development)
    card = model_card(model, settings, (training, development), epochs, scores, description)
    (folder / "README.md").write_text(card, encoding="utf-8")

    if out.exists():
        shutil.rmtree(work / "replaced", ignore_errors=True)
        out.rename(work / "replaced")
    folder.rename(out)
    shutil.rmtree(work)
    return scores


def _check_target(out: Path, overwrite: bool) -> None:
    if (out / MANIFEST).is_file():
        if not overwrite:
            raise KgpopError(
                f"{out} already holds a model. Choose another --out, or pass --overwrite."
            )
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise KgpopError(f"{out} exists and is not a model. Choose another --out.")


def _device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise KgpopError("--device must be auto, cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise KgpopError("torch finds no CUDA device here. Use --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def _fingerprint(
    settings: Settings, labels: Labels, ontologies: Sequence[Ontology], data: Sequence[Labelled]
) -> str:
    """A checkpoint resumes only the run that made it."""
    described = [asdict(settings), output_rows(labels, ontologies), [t.to_json() for t in data]]
    return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()[:16]
