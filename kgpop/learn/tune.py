"""Scores on the development texts, and the thresholds that make them best."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from kgpop.evaluate import Scores
from kgpop.evaluate.measures import Measure, score_mentions
from kgpop.events import Labelled
from kgpop.extractors import Extractor
from kgpop.extractors.tagger.labels import Labels
from kgpop.extractors.tagger.model import Model
from kgpop.resolve import resolve
from kgpop.resolve.context import Context

_GRID = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def score(extractor: Extractor, texts: Sequence[Labelled]) -> Scores:
    found = extractor.extract([text.document.text for text in texts])
    pairs = [
        (text, resolve(Context(text.document), mentions, extractor.ontologies))
        for text, mentions in zip(texts, found, strict=True)
    ]
    return {
        o.name: score_mentions(
            o, [(text.mentions, m) for text, m in pairs if o.name in text.ontologies]
        )
        for o in extractor.ontologies
    }


def mean_f1(*ontologies: dict[str, Measure]) -> float:
    means = [fmean(m.overall.f1 for m in measures.values()) for measures in ontologies if measures]
    return fmean(means) if means else 0.0


def tune_thresholds(model: Model, texts: Sequence[Labelled]) -> Model:
    """One threshold after another, for all ontologies at once, since they do not interact."""
    for name in ("event", "value", "country") if model.labels.roles else ("event", "value"):
        count = len(model.labels.heads)
        trials = [
            score(replace(model, labels=_with(model.labels, name, [value] * count)).tagger(), texts)
            for value in _GRID
        ]
        best = [
            _best(
                [mean_f1(trial[head.ontology]) for trial in trials], getattr(head.thresholds, name)
            )
            for head in model.labels.heads
        ]
        model = replace(model, labels=_with(model.labels, name, best))
    return model


def _best(scores: list[float], default: float) -> float:
    """A development set is small, so a threshold is judged with its neighbours."""
    padded = [scores[0], *scores, scores[-1]]
    smooth = {
        value: round(padded[n] + 2 * padded[n + 1] + padded[n + 2], 6)
        for n, value in enumerate(_GRID)
    }
    return max(_GRID, key=lambda value: (smooth[value], -abs(value - default)))


def _with(labels: Labels, name: str, values: list[float]) -> Labels:
    heads = [
        replace(head, thresholds=replace(head.thresholds, **{name: value}))
        for head, value in zip(labels.heads, values, strict=True)
    ]
    return replace(labels, heads=heads)
