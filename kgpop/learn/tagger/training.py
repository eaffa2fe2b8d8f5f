"""Training a tagger, and saving it as int8."""

import random
from collections import Counter
from dataclasses import asdict

from torch import Tensor

from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.model import load_model, save_labels
from kgpop.extractors.tagger.tagger import Tagger
from kgpop.learn.fit import Fit
from kgpop.learn.job import Job, Trained
from kgpop.learn.scoring import mean_f1, score
from kgpop.learn.tagger.augment import swap_countries
from kgpop.learn.tagger.examples import Example, Examples, choose_labels, collate
from kgpop.learn.tagger.loss import batch_loss
from kgpop.learn.tagger.pretrained import from_encoder, from_model, save_encoder
from kgpop.learn.tagger.quantise import export_graphs
from kgpop.learn.tagger.tune import tune_thresholds

_SWAPPED = 0.3
_CALIBRATION_TEXTS = 600


class Tagging:
    def __init__(self, job: Job) -> None:
        self._job, settings = job, job.settings
        self.labels = choose_labels(job.training, job.ontologies)
        if settings.start_from:
            self.start = from_model(settings.start_from, self.labels, job.ontologies)
        else:
            self.start = from_encoder(settings.encoder, self.labels, job.ontologies)
        self.network = self.start.network.to(job.device)
        self.network.set_dropout(settings.dropout)
        self.pretrained = self.network.encoder.transformer
        self.encoding = Examples(self.start.tokenizer, self.labels, job.ontologies)

    def examples(self, rng: random.Random) -> list[Example]:
        sizes = Counter(name for text in self._job.training for name in text.ontologies)
        # Where no actor has a country, the names of events are worth learning as they are.
        swapped = _SWAPPED if self.labels.countries else 0.0
        chosen: list[Example] = []
        for text in self._job.training:
            # Texts of an ontology with less data come round more often.
            rarest = min(sizes[name] for name in text.ontologies)
            times = min(2, (max(sizes.values()) / rarest) ** 0.25)
            for _ in range(int(times + rng.random())):
                chosen += self.encoding.of(
                    swap_countries(text, rng) if rng.random() < swapped else text
                )
        return chosen

    def length(self, example: Example) -> int:
        return len(example.window)

    def loss(self, batch: list[Example], rng: random.Random) -> Tensor:
        tensors = collate(batch, self.labels, self.start.mask_id, rng)
        on_device = {name: tensor.to(self._job.device) for name, tensor in tensors.items()}
        return batch_loss(self.network, self.labels, on_device, self._job.settings.focal_gamma)

    def score(self) -> float:
        ontologies = self._job.ontologies
        decoder = Decoder(self.network, self.labels, list(enumerate(ontologies)))
        tagger = Tagger(self.start.tokenizer, decoder, ontologies, {})
        return mean_f1(*score(tagger, self._job.development).values())


def train_tagger(job: Job) -> Trained:
    task = Tagging(job)
    fit = Fit(task, job.settings, job.seconds_for_epochs(task.network.encoder.size))
    epochs = fit.run(job.checkpoints / "tagger", job.progress)

    job.progress.update(1.0, "quantising and tuning thresholds")
    count = min(len(job.training), _CALIBRATION_TEXTS)
    sample = random.Random(job.settings.seed).sample(job.training, count)
    windows = [example.window for text in sample for example in task.encoding.of(text)]
    job.folder.mkdir()
    export_graphs(task.network, windows[: 2 * _CALIBRATION_TEXTS], job.folder)
    save_encoder(task.start, job.folder)
    save_labels(job.folder, task.labels, job.ontologies)
    labels = tune_thresholds(load_model(job.folder), job.development, job.settings.class_thresholds)
    save_labels(job.folder, labels, job.ontologies)
    thresholds = [
        ", ".join(
            f"{name} {value}"
            for name, value in (asdict(head.thresholds) | head.class_thresholds).items()
        )
        for head in labels.heads
    ]
    tagger = load_model(job.folder).tagger()
    return Trained(tagger, "in one int8 encoder pass", thresholds, {"tagger": epochs})
