"""T-SEE: a classifier finds a sentence's classes, then a span model is asked each of their queries.

Training and extraction share this code, which needs torch.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from kgpop.defaults import T_SEE
from kgpop.events import Json, Mention, Span, Value
from kgpop.extractors.folder import ModelFolder, damage_in, save_manifest
from kgpop.ontology import EventClass, Ontology, Property
from kgpop.sentences import flatten, split_sentences

_TOKENS, _OVERLAP, _QUESTION_CHARACTERS, _LONGEST_ANSWER = 256, 64, 100, 30
_BATCH = 32
_NEVER = -1e4


class Piece(NamedTuple):
    """As much of one sentence as a network reads at once, after any question."""

    owner: int
    inputs: dict[str, list[int]]
    offsets: list[tuple[int, int] | None]
    """Into the sentence, for the tokens that are part of it."""


@dataclass(frozen=True)
class Network:
    model: Any
    tokenizer: Any

    def pieces(self, sentences: Sequence[Span], questions: Sequence[str] = ()) -> list[Piece]:
        if not sentences:
            return []
        texts = [flatten(sentence.text) for sentence in sentences]
        encoded = self.tokenizer(
            *([list(questions), texts] if questions else [texts]),
            truncation="only_second" if questions else True,
            max_length=_TOKENS,
            stride=_OVERLAP,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        names, side = (
            [n for n in self.tokenizer.model_input_names if n in encoded],
            int(bool(questions)),
        )
        return [
            Piece(
                owner,
                {name: encoded[name][row] for name in names},
                [
                    o if s == side else None
                    for o, s in zip(tokens.offsets, tokens.sequence_ids, strict=True)
                ],
            )
            for row, (owner, tokens) in enumerate(
                zip(encoded["overflow_to_sample_mapping"], encoded.encodings, strict=True)
            )
        ]

    def __call__(self, pieces: Sequence[Piece]) -> Any:
        padded = self.tokenizer.pad([piece.inputs for piece in pieces], return_tensors="pt")
        return self.model(**padded.to(self.model.device))

    def span_logits(self, pieces: Sequence[Piece]) -> tuple[Tensor, Tensor]:
        """Of an answer's first and last token. Token 0 stands for no answer."""
        outputs = self(pieces)
        barred = torch.ones(outputs.start_logits.shape, dtype=torch.bool)
        for row, piece in enumerate(pieces):
            barred[row, : len(piece.offsets)] = torch.tensor([o is None for o in piece.offsets])
        barred[:, 0] = False
        barred = barred.to(self.model.device)
        return (
            outputs.start_logits.float().masked_fill(barred, _NEVER),
            outputs.end_logits.float().masked_fill(barred, _NEVER),
        )

    @torch.inference_mode()
    def classify(self, sentences: Sequence[Span]) -> list[list[float]]:
        chances = torch.zeros(len(sentences), self.model.config.num_labels)
        for batch in _batches(self.pieces(sentences)):
            for piece, row in zip(batch, self(batch).logits.sigmoid().cpu(), strict=True):
                chances[piece.owner] = chances[piece.owner].maximum(row)
        return chances.tolist()

    @torch.inference_mode()
    def ask(self, sentences: Sequence[Span], questions: Sequence[str]) -> list[tuple[Span, float]]:
        """Each question's likeliest answer, and how likely it is that there is one."""
        answers = [(sentence, 0.0) for sentence in sentences]
        for batch in _batches(self.pieces(sentences, questions)):
            firsts, lasts = self.span_logits(batch)
            spans = firsts[:, 1:, None] + lasts[:, None, 1:]
            possible = torch.ones_like(spans[0], dtype=torch.bool).triu().tril(_LONGEST_ANSWER)
            best, places = spans.masked_fill(~possible, 2 * _NEVER).flatten(1).max(1)
            chances = ((best - firsts[:, 0] - lasts[:, 0]) / 2).sigmoid()
            for piece, place, chance in zip(batch, places.tolist(), chances.tolist(), strict=True):
                first, last = (piece.offsets[n + 1] for n in divmod(place, len(possible)))
                if first and last and chance >= answers[piece.owner][1]:
                    answers[piece.owner] = _words(sentences[piece.owner], first[0], last[1]), chance
        return answers


def _batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    pieces.sort(key=lambda piece: len(piece.offsets))
    return (pieces[start : start + _BATCH] for start in range(0, len(pieces), _BATCH))


def _words(sentence: Span, start: int, end: int) -> Span:
    """Widened to whole words, since a token may be part of one."""
    text = sentence.text
    while start < end - 1 and text[start].isspace():
        start += 1
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return Span(text[start:end], sentence.start + start, sentence.start + end)


def question(event_class: EventClass, prop: Property | None) -> str:
    """A class-property query, worded so that a question-answering checkpoint understands it."""
    kind = event_class.label[: _QUESTION_CHARACTERS // 2]
    if prop is None:
        return f"Which {kind} is mentioned?"
    return f"What is the {prop.label[: _QUESTION_CHARACTERS // 2]} of the {kind}?"


@dataclass(frozen=True)
class Outputs:
    """What the classifier's outputs stand for: the classes, then the modalities."""

    classes: list[tuple[str, str]]
    """Each an ontology's name and a class."""
    modalities: list[str]
    class_thresholds: list[float]
    value_threshold: float = 0.5


@dataclass(frozen=True)
class TSee:
    classifier: Network
    answerer: Network
    outputs: Outputs
    asked: dict[str, Ontology]
    """The ontologies to look for, by the name of the model's own that answers each."""
    run: Json
    _lock: threading.Lock = field(default_factory=threading.Lock)
    """A tokenizer cannot be shared between threads."""

    @property
    def ontologies(self) -> Sequence[Ontology]:
        return list(self.asked.values())

    def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        sentences = [(n, s) for n, text in enumerate(texts) for s in split_sentences(text)]
        with self._lock:
            chances = self.classifier.classify([sentence for _, sentence in sentences])
        found: list[list[Mention]] = [[] for _ in texts]
        for (owner, sentence), row in zip(sentences, chances, strict=True):
            _, modality = max(
                zip(row[len(self.outputs.classes) :], self.outputs.modalities, strict=True)
            )
            found[owner] += [
                Mention(class_id, sentence, (), modality, round(chance, 3))
                for (name, class_id), chance, threshold in zip(
                    self.outputs.classes, row, self.outputs.class_thresholds, strict=False
                )
                if chance >= threshold
                and name in self.asked
                and class_id in self.asked[name].classes
            ]
        return self._fill(found)

    def answer(
        self, texts: Sequence[str], events: Sequence[Sequence[Mention]]
    ) -> list[list[Mention]]:
        given = []
        for text, mentions in zip(texts, events, strict=True):
            sentences = split_sentences(text)
            given.append(
                [
                    replace(mention, span=sentence, values=())
                    for mention in mentions
                    for sentence in [s for s in sentences if s.overlap(mention.span)][:1]
                ]
            )
        return self._fill(given)

    def _fill(self, found: list[list[Mention]]) -> list[list[Mention]]:
        """Each of `found` has its sentence as its span, and gets its own words and its values."""
        queries = [
            (owner, n, ontology.classes[mention.event_class], prop)
            for owner, mentions in enumerate(found)
            for n, mention in enumerate(mentions)
            for ontology in [o for o in self.ontologies if mention.event_class in o.classes][:1]
            for prop in (
                None,
                *(ontology.properties[p] for p in ontology.classes[mention.event_class].properties),
            )
        ]
        with self._lock:
            answers = self.answerer.ask(
                [found[owner][n].span for owner, n, _, _ in queries],
                [question(event_class, prop) for _, _, event_class, prop in queries],
            )
        for (owner, n, _, prop), (span, chance) in zip(queries, answers, strict=True):
            mention = found[owner][n]
            if prop is None:
                found[owner][n] = replace(mention, span=span)
            elif chance >= self.outputs.value_threshold:
                found[owner][n] = replace(mention, values=(*mention.values, Value(prop.id, span)))
        return [sorted(mentions, key=lambda m: (m.span.start, m.event_class)) for mentions in found]

    def save(self, path: Path) -> None:
        for name, network in (("classifier", self.classifier), ("answerer", self.answerer)):
            network.model.save_pretrained(path / name)
            network.tokenizer.save_pretrained(path / name)
        files = sorted(file.relative_to(path).as_posix() for file in path.glob("*/*"))
        facts = {"ontologies": list(self.asked), "outputs": asdict(self.outputs)}
        save_manifest(path, T_SEE, files, self.ontologies, facts)


def load_tsee(folder: ModelFolder, ontologies: Sequence[Ontology] = ()) -> TSee:
    """`ontologies` may give the model's classes properties that it was never trained on."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]

    def network(name: str, kind: Any) -> Network:
        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        model = kind.from_pretrained(folder.path / name, use_safetensors=True, **safely)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder.path / name, **safely)
        return Network(model.to("cuda" if torch.cuda.is_available() else "cpu").eval(), tokenizer)

    with damage_in(folder.path):
        own = [folder.ontology(name) for name in folder.manifest["ontologies"]]
        outputs = Outputs(**folder.manifest["outputs"])
        wanted = ontologies or own
        return TSee(
            network("classifier", transformers.AutoModelForSequenceClassification),
            network("answerer", transformers.AutoModelForQuestionAnswering),
            outputs,
            {own[n].name: o for n, o in zip(folder.match(own, wanted), wanted, strict=True)},
            folder.run({"value": outputs.value_threshold}),
        )
