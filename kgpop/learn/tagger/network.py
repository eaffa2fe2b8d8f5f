"""The tagger's network: an encoder with an anchor head, an event head and an actor head."""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgpop.events import MODALITIES
from kgpop.extractors.tagger.labels import Labels
from kgpop.extractors.tagger.windows import Floats, Ints
from kgpop.learn.parts import ByteDropout, use_byte_dropout
from kgpop.ontology import Ontology

_WIDTH = 192
_REACH = 24
_SHAPES = 4
_RARE = -4.0


def _rows(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[:, None, None].expand(-1, 1, states.shape[2]))[:, 0]


def _positions(states: Tensor) -> Tensor:
    return torch.arange(states.shape[1], device=states.device)[None]


class Encoder(nn.Module):
    def __init__(self, transformer: nn.Module, labels: Labels) -> None:
        super().__init__()
        self.transformer = transformer
        words: nn.Embedding = transformer.get_input_embeddings()  # type: ignore[operator]
        words.weight.requires_grad_(False)
        self.size: int = transformer.config.hidden_size  # type: ignore[union-attr,assignment]
        self.shapes = nn.Embedding(_SHAPES, words.embedding_dim)
        self.anchors = nn.Linear(self.size, len(labels.heads))
        nn.init.zeros_(self.shapes.weight)
        nn.init.constant_(self.anchors.bias, _RARE)

    def forward(
        self, ids: Tensor, shapes: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        words = self.transformer.get_input_embeddings()(ids)  # type: ignore[operator]
        # Word embeddings are small numbers; so should the steps of the shapes be.
        embedded = words + 0.2 * self.shapes(shapes)
        states = self.transformer(inputs_embeds=embedded, attention_mask=mask)[0]
        return states, self.anchors(states)


class EventHead(nn.Module):
    """Reads a sentence from one anchor's point of view."""

    kinship: Tensor

    def __init__(self, size: int, labels: Labels, ontologies: Sequence[Ontology]) -> None:
        super().__init__()
        self.slots = sum(len(head.slots) for head in labels.heads)
        self.token = nn.Linear(size, _WIDTH)
        self.anchor = nn.Linear(size, 2 * _WIDTH)
        self.distance = nn.Embedding(2 * _REACH + 1, _WIDTH)
        self.ontology = nn.Embedding(len(labels.heads), _WIDTH)
        self.norm = nn.LayerNorm(_WIDTH)
        self.reader = nn.GRU(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.tags = nn.Linear(_WIDTH, self.slots * 3)
        self.register_buffer("kinship", _kinship(labels, ontologies), persistent=False)
        self.classes = nn.Linear(size + _WIDTH, self.kinship.shape[0])
        self.topics = nn.Linear(size, self.kinship.shape[0], bias=False)
        self.manner = nn.Linear(size + _WIDTH, 1 + len(MODALITIES))
        self.dropout = nn.Dropout(0.1)
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.zeros_(self.topics.weight)
        nn.init.normal_(self.ontology.weight, std=0.1)
        nn.init.constant_(self.tags.bias, _RARE / 2)

    def forward(
        self, states: Tensor, anchors: Tensor, heads: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        anchor = _rows(states, anchors)
        shift, gate = self.anchor(anchor)[:, None].split(_WIDTH, -1)
        distance = (_positions(states) - anchors[:, None]).clamp(-_REACH, _REACH) + _REACH
        mixed = self.token(states) * (1 + gate) + (shift + self.ontology(heads)[:, None])
        mixed = self.norm(mixed + self.distance(distance)).float()
        if mask is not None:
            mixed = mixed * mask[..., None]
        with torch.autocast(states.device.type, enabled=False):
            read = self.reader(mixed)[0]
        summary = self.dropout(torch.cat([anchor, _rows(read, anchors)], -1))
        manner = self.manner(summary)
        tags = self.tags(2 * read + 0.25 * mixed).unflatten(-1, (self.slots, 3))
        classes = self.classes(summary) @ self.kinship + self.read_topic(states, mask)
        return classes, manner[:, 0] + _RARE, manner[:, 1:], tags

    def read_topic(self, states: Tensor, mask: Tensor | None) -> Tensor:
        """The whole sentence's evidence for each class: "won in 1908" needs the rest."""
        mean = (
            states.mean(1)
            if mask is None
            else (states * mask[..., None]).sum(1) / mask.sum(1, True)
        )
        logits: Tensor = self.topics(self.dropout(mean)) @ self.kinship
        return logits


class ActorHead(nn.Module):
    """Gives a span's role, and its country: recalled, or told by a word that it points at."""

    def __init__(self, size: int, labels: Labels) -> None:
        super().__init__()
        self.summary = nn.Linear(2 * size, 2 * _WIDTH)
        self.roles = nn.Linear(2 * _WIDTH, max(1, len(labels.roles)))
        self.countries = nn.Linear(2 * _WIDTH, max(1, len(labels.countries)))
        self.query = nn.Linear(2 * _WIDTH, _WIDTH // 2)
        self.key = nn.Linear(size, _WIDTH // 2)
        self.distance = nn.Embedding(2 * _REACH + 1, _WIDTH // 2)
        self.pointer = nn.Linear(_WIDTH // 2, 1)
        self.dropout = nn.Dropout(0.1)
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.constant_(self.pointer.bias, -_RARE)

    def forward(
        self, states: Tensor, firsts: Tensor, lasts: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        before = (_positions(states) - firsts[:, None]).clamp(-_REACH, 0)
        distance = before + (_positions(states) - lasts[:, None]).clamp(0, _REACH)
        inside = (distance == 0).to(states.dtype)[..., None]
        pooled = torch.cat([(states * inside).sum(1) / inside.sum(1), _rows(states, lasts)], -1)
        summary = functional.gelu(self.summary(self.dropout(pooled)))
        keys = self.key(states) + 3 * self.distance(distance + _REACH)
        pointed = self.pointer(functional.gelu(keys + self.query(summary)[:, None]))[..., 0]
        return self.roles(summary), self.countries(summary), pointed


class TaggerNetwork(nn.Module):
    def __init__(
        self, transformer: nn.Module, labels: Labels, ontologies: Sequence[Ontology]
    ) -> None:
        super().__init__()
        self.encoder = Encoder(transformer, labels)
        self.events = EventHead(self.encoder.size, labels, ontologies)
        self.actors = ActorHead(self.encoder.size, labels)
        use_byte_dropout(self)

    def set_dropout(self, rate: float) -> None:
        """Before the heads' outputs, as in T-SEE. The encoder keeps its own."""
        for name in ("events.dropout", "actors.dropout"):
            self.set_submodule(name, ByteDropout(rate))

    def encode(self, ids: Ints, shapes: Ints) -> Sequence[Floats]:
        return self._call(self.encoder, ids, shapes)

    def read_events(self, states: Floats, anchors: Ints, heads: Ints) -> Sequence[Floats]:
        return self._call(self.events, states, anchors, heads)

    def read_actors(self, states: Floats, firsts: Ints, lasts: Ints) -> Sequence[Floats]:
        return self._call(self.actors, states, firsts, lasts)

    @property
    def device(self) -> torch.device:
        return self.encoder.anchors.weight.device

    def _call(self, part: nn.Module, *inputs: Ints | Floats) -> list[Floats]:
        with torch.no_grad():
            outputs = part(*(torch.tensor(array, device=self.device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]


def _kin(labels: Labels, ontologies: Sequence[Ontology]) -> list[list[tuple[str, str]]]:
    """For each class: itself, its ancestors and its category."""
    return [
        [
            (head.ontology, kin)
            for kin in (*ontology.lineage(name), ontology.classes[name].category)
            if kin
        ]
        for head, ontology in zip(labels.heads, ontologies, strict=True)
        for name in head.classes
    ]


def _kinship(labels: Labels, ontologies: Sequence[Ontology]) -> Tensor:
    """A class's logit sums those of its kin, so rare classes borrow from common ones."""
    columns = _kin(labels, ontologies)
    rows = {kin: row for row, kin in enumerate(output_rows(labels, ontologies)["events.classes"])}
    kinship = torch.zeros(len(rows), len(columns))
    for column, kins in enumerate(columns):
        kinship[[rows[kin] for kin in kins], column] = len(kins) ** -0.5
    return kinship


def output_rows(labels: Labels, ontologies: Sequence[Ontology]) -> dict[str, Sequence[Hashable]]:
    """What each row stands for, in the layers whose size depends on the labels."""
    names = [head.ontology for head in labels.heads]
    kin = sorted({one for kins in _kin(labels, ontologies) for one in kins})
    return {
        "encoder.anchors": names,
        "events.ontology": names,
        "events.classes": kin,
        "events.topics": kin,
        "events.tags": [
            (h.ontology, slot, tag) for h in labels.heads for slot in h.slots for tag in range(3)
        ],
        "actors.roles": labels.roles,
        "actors.countries": labels.countries,
    }
