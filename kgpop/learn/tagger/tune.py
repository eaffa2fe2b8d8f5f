"""The tagger's thresholds, chosen on the development texts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kgpop.evaluate.measures import spans_match
from kgpop.events import Labelled
from kgpop.extractors.tagger.labels import Labels
from kgpop.extractors.tagger.model import Model
from kgpop.extractors.tagger.readings import Network
from kgpop.extractors.tagger.windows import Floats, Ints
from kgpop.learn.scoring import mean_f1, score
from kgpop.learn.thresholds import GRID, best_of, class_thresholds

_FURTHER = (0.0, 0.75, 1.1)
_REMEMBERED_BYTES = 500_000_000


class _Remembering:
    """Every trial encodes the same batches."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._encoded: dict[tuple[bytes, bytes, int], Sequence[Floats]] = {}
        self._bytes = 0
        self.read_events, self.read_actors = network.read_events, network.read_actors

    def encode(self, ids: Ints, shapes: Ints) -> Sequence[Floats]:
        key = ids.tobytes(), shapes.tobytes(), len(ids)
        outputs = self._encoded.get(key) or self._network.encode(ids, shapes)
        if key not in self._encoded and self._bytes < _REMEMBERED_BYTES:
            self._encoded[key] = outputs
            self._bytes += outputs[0].nbytes
        return outputs


def tune_thresholds(model: Model, texts: Sequence[Labelled], by_class: bool) -> Labels:
    """One threshold after another, for all ontologies at once, since they do not interact."""
    model = replace(model, network=_Remembering(model.network))
    heads = model.labels.heads
    for name in ("event", "value", "further", *["country"] * bool(model.labels.roles)):
        values = _FURTHER if name == "further" else GRID
        trials = [
            score(with_threshold(model, name, [value] * len(heads)).tagger(), texts)
            for value in values
        ]
        best = []
        for head in heads:
            scores = [mean_f1(trial.get(head.ontology, {})) for trial in trials]
            if name == "further":  # the first is the plain reading, and wins a tie
                best.append(values[scores.index(max(scores))])
            else:
                best.append(best_of(values, scores, getattr(head.thresholds, name)))
        model = with_threshold(model, name, best)
    return _by_class(model, texts) if by_class else model.labels


def _by_class(model: Model, texts: Sequence[Labelled]) -> Labels:
    eager = with_threshold(model, "event", [GRID[0]] * len(model.labels.heads)).tagger()
    found = eager.extract([text.document.text for text in texts])
    heads = []
    for head in model.labels.heads:
        guesses, gold = defaultdict(list), Counter[str]()
        for text, mentions in zip(texts, found, strict=True):
            if head.ontology in text.ontologies:
                gold.update(mention.event_class for mention in text.mentions)
                for guess in mentions:
                    right = any(
                        m.event_class == guess.event_class and spans_match(m.span, guess.span)
                        for m in text.mentions
                    )
                    guesses[guess.event_class].append((guess.confidence or 0.0, right))
        usual = head.thresholds.event
        best = class_thresholds([(guesses[name], gold[name]) for name in head.classes], usual)
        tuned = dict(zip(head.classes, best, strict=True))
        heads.append(replace(head, class_thresholds={n: t for n, t in tuned.items() if t != usual}))
    return replace(model.labels, heads=heads)


def with_threshold(model: Model, name: str, values: Sequence[float]) -> Model:
    heads = [
        replace(head, thresholds=replace(head.thresholds, **{name: value}))
        for head, value in zip(model.labels.heads, values, strict=True)
    ]
    return replace(model, labels=replace(model.labels, heads=heads))
