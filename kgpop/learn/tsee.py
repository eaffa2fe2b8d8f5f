"""Training T-SEE's two models, one after the other."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from kgpop.errors import KgpopError
from kgpop.evaluate.measures import strings_match
from kgpop.events import Labelled, Mention, Span
from kgpop.extractors.folder import ModelFolder
from kgpop.extractors.tsee import Network, Outputs, Piece, TSee, load_tsee, question
from kgpop.learn.data import mentions_of, passages
from kgpop.learn.fit import Fit
from kgpop.learn.job import Job, Trained
from kgpop.learn.parts import BUILD, binary_loss, loading, use_byte_dropout
from kgpop.learn.thresholds import best_threshold, class_thresholds
from kgpop.ontology import Ontology

_CLASSIFIER_TIME = 0.35
# Most queries have no answer and mentions are easy, so an epoch takes a sample of both.
_UNANSWERED_PER_ANSWER, _MENTION_SHARE = 1.5, 0.5
_EPOCH_QUERIES = 1500


class _Sentence(NamedTuple):
    span: Span
    events: list[tuple[Ontology, Mention]]
    looked_for: tuple[str, ...]


class _Query(NamedTuple):
    sentence: Span
    question: str
    answers: list[Span]


def _sentences(texts: Sequence[Labelled], ontologies: Sequence[Ontology]) -> list[_Sentence]:
    return [
        _Sentence(
            span,
            [(o, m) for o in ontologies for m in mentions_of(text, o) if span.overlap(m.span)],
            text.ontologies,
        )
        for text in texts
        for span in passages(text)
    ]


def _network(name: str, kind: Any, job: Job, **facts: Any) -> Network:
    with loading(name) as (tokenizer, config):
        for key, value in facts.items():
            setattr(config, key, value)
        model = kind.from_pretrained(name, config=config, ignore_mismatched_sizes=True, **BUILD)
    if tokenizer.pad_token is None or not tokenizer("")["input_ids"]:
        raise KgpopError(f"{name} is not a BERT-like encoder")
    model.get_input_embeddings().weight.requires_grad_(False)
    use_byte_dropout(model)
    return Network(model.to(job.device), tokenizer)


def _f1(guesses: Sequence[tuple[float, bool]], gold: int) -> float:
    """At the best single threshold."""
    threshold = best_threshold(guesses, gold, 0.5)
    kept = [right for chance, right in guesses if chance >= threshold]
    return 2 * sum(kept) / max(1, len(kept) + gold)


class _Classifying:
    def __init__(self, job: Job, training: list[_Sentence], development: list[_Sentence]) -> None:
        events = [event for sentence in training for event in sentence.events]
        self.classes = sorted({(ontology.name, m.event_class) for ontology, m in events})
        self.modalities = sorted({mention.modality for _, mention in events})
        self._settings, self._training, self._development = job.settings, training, development
        self.reader = _network(
            job.settings.encoder,
            transformers.AutoModelForSequenceClassification,
            job,
            num_labels=len(self.classes) + len(self.modalities),
            problem_type="multi_label_classification",
            classifier_dropout=job.settings.dropout,
            seq_classif_dropout=job.settings.dropout,
        )
        self.network, self.pretrained = self.reader.model, self.reader.model.base_model
        # Starting from each class's rarity, as focal loss was meant to, saves an epoch.
        last = [m for m in self.network.modules() if isinstance(m, torch.nn.Linear)][-1]
        torch.nn.init.constant_(last.bias[: len(self.classes)].detach(), -2.0)
        # Sentence encoders never train their pooler, and through it few classes can be told apart.
        if pooler := getattr(getattr(self.pretrained, "pooler", None), "dense", None):
            torch.nn.init.eye_(pooler.weight)
            torch.nn.init.zeros_(pooler.bias)
        self._pieces = self.reader.pieces([sentence.span for sentence in training])

    def examples(self, rng: random.Random) -> list[Piece]:
        return list(self._pieces)

    def length(self, example: Piece) -> int:
        return len(example.offsets)

    def _truth(self, sentence: _Sentence) -> list[float]:
        """For each output 1 or 0, or -1 where the labels say nothing."""
        shown = {(o.name, m.event_class) for o, m in sentence.events}
        modalities = {mention.modality for _, mention in sentence.events}
        return [
            *(float(c in shown) if c[0] in sentence.looked_for else -1.0 for c in self.classes),
            *(float(m in modalities) if modalities else -1.0 for m in self.modalities),
        ]

    def loss(self, batch: list[Piece], rng: random.Random) -> Tensor:
        logits = self.reader(batch).logits
        truth = torch.tensor([self._truth(self._training[p.owner]) for p in batch]).to(
            logits.device
        )
        losses = binary_loss(logits, truth.clamp(min=0), self._settings.focal_gamma)
        return (losses * (truth >= 0)).sum() / len(batch)

    def guesses(self) -> list[list[tuple[float, bool]]]:
        """For each class, on the development sentences."""
        chances = self.reader.classify([sentence.span for sentence in self._development])
        rows = list(zip(chances, map(self._truth, self._development), strict=True))
        return [
            [(row[n], truth[n] == 1) for row, truth in rows if truth[n] >= 0]
            for n in range(len(self.classes))
        ]

    def score(self) -> float:
        guesses = [guess for of_class in self.guesses() for guess in of_class]
        return _f1(guesses, sum(right for _, right in guesses))

    def thresholds(self) -> list[float]:
        classes = [(guesses, sum(right for _, right in guesses)) for guesses in self.guesses()]
        everything = [guess for guesses, _ in classes for guess in guesses]
        usual = best_threshold(everything, sum(gold for _, gold in classes), 0.5)
        if self._settings.class_thresholds:
            return class_thresholds(classes, usual)
        return [usual] * len(classes)


class _Answering:
    def __init__(self, job: Job, training: list[_Sentence], development: list[_Sentence]) -> None:
        name = job.settings.span_encoder or job.settings.encoder
        self.reader = _network(name, transformers.AutoModelForQuestionAnswering, job, num_labels=2)
        self.network, self.pretrained = self.reader.model, self.reader.model.base_model
        # A property with no labelled value is not taught to have none, so that it can be tried.
        self._seen = {v.property for s in training for _, m in s.events for v in m.values}
        self._queries = list(self._of(training))
        self._mentions = [
            _Query(s.span, question(o.classes[m.event_class], None), [m.span])
            for s in training
            for o, m in s.events
        ]
        checked = list(self._of(development))
        self.checked = random.Random(0).sample(checked, len(checked))

    def _of(self, sentences: list[_Sentence]) -> Iterator[_Query]:
        """A sentence's events of one class are one event to T-SEE."""
        for span, events, _ in sentences:
            for class_id, ontology in {m.event_class: o for o, m in events}.items():
                event_class = ontology.classes[class_id]
                for name in sorted(self._seen.intersection(event_class.properties)):
                    values = [
                        v for _, m in events if m.event_class == class_id for v in m.values_of(name)
                    ]
                    asked = question(event_class, ontology.properties[name])
                    yield _Query(span, asked, [value.span for value in values])

    def examples(self, rng: random.Random) -> list[tuple[Piece, int, int]]:
        answered = sum(bool(query.answers) for query in self._queries)
        share = _UNANSWERED_PER_ANSWER * answered / max(1, len(self._queries) - answered)
        queries = [query for query in self._queries if query.answers or rng.random() < share]
        queries += rng.sample(self._mentions, round(_MENTION_SHARE * len(self._mentions)) or 1)
        pieces = self.reader.pieces([q.sentence for q in queries], [q.question for q in queries])
        return [(piece, *_target(piece, queries[piece.owner], rng)) for piece in pieces]

    def length(self, example: tuple[Piece, int, int]) -> int:
        return len(example[0].offsets)

    def loss(self, batch: list[tuple[Piece, int, int]], rng: random.Random) -> Tensor:
        firsts, lasts = self.reader.span_logits([piece for piece, _, _ in batch])
        first, last = torch.tensor([example[1:] for example in batch], device=firsts.device).T
        return functional.cross_entropy(firsts, first) + functional.cross_entropy(lasts, last)

    def guesses(self, most: int | None = None) -> tuple[list[tuple[float, bool]], int]:
        """Answers to the development queries, and how many of those have one."""
        queries = self.checked[:most]
        answers = self.reader.ask([q.sentence for q in queries], [q.question for q in queries])
        guesses = [
            (chance, any(strings_match(span.text, gold.text) for gold in query.answers))
            for query, (span, chance) in zip(queries, answers, strict=True)
        ]
        return guesses, sum(bool(query.answers) for query in queries)

    def score(self) -> float:
        return _f1(*self.guesses(_EPOCH_QUERIES))


def _target(piece: Piece, query: _Query, rng: random.Random) -> tuple[int, int]:
    """An answer's first and last token; token 0 where the piece holds none."""
    if not query.answers:
        return 0, 0
    answer = rng.choice(query.answers)
    start, end = answer.start - query.sentence.start, answer.end - query.sentence.start
    tokens = [n for n, at in enumerate(piece.offsets) if at and at[0] < end and start < at[1]]
    return (tokens[0], tokens[-1]) if tokens else (0, 0)


def train_tsee(job: Job) -> Trained:
    parts = _sentences(job.training, job.ontologies), _sentences(job.development, job.ontologies)
    classifying, answering = _Classifying(job, *parts), _Answering(job, *parts)
    # The last epoch's score and the tuning ask some queries, and the card's scores ask them all.
    asks = 2 * min(_EPOCH_QUERIES, len(answering.checked)) + len(answering.checked)
    closing = answering.pretrained.config.hidden_size, 3 + 1.3 * asks / len(parts[1])
    seconds = job.seconds_for_epochs(*closing)
    fit = Fit(classifying, job.settings, seconds and _CLASSIFIER_TIME * seconds, "Classifier: ")
    epochs = {"classifier": fit.run(job.checkpoints / "classifier", job.progress)}
    thresholds = classifying.thresholds()
    asking = Fit(answering, job.settings, job.seconds_for_epochs(*closing), "Span model: ")
    epochs["span model"] = asking.run(job.checkpoints / "answerer", job.progress)

    job.progress.update(1.0, "tuning thresholds")
    outputs = Outputs(classifying.classes, classifying.modalities, thresholds)
    outputs = replace(
        outputs, value_threshold=best_threshold(*answering.guesses(_EPOCH_QUERIES), 0.5)
    )
    asked = {ontology.name: ontology for ontology in job.ontologies}
    TSee(classifying.reader, answering.reader, outputs, asked, {}).save(job.folder)
    described = f"classes {min(thresholds)} to {max(thresholds)}, value {outputs.value_threshold}"
    return Trained(
        load_tsee(ModelFolder.open(job.folder)),
        "with a sentence classifier, then a span model for each class-property query",
        [described] * len(asked),
        epochs,
    )
