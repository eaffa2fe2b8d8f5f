"""Scores on the development texts."""

from collections.abc import Sequence
from statistics import fmean

from kgpop.evaluate import Evaluation, Gold, System
from kgpop.evaluate.measures import Measure
from kgpop.events import Labelled
from kgpop.extractors import Extractor
from kgpop.resolve import resolve
from kgpop.resolve.context import Context

_SENTENCE_LEVEL = ("see-classes", "see-relations")
_SPAN_LEVEL = ("events", "codes", "values", "dyads", "country-dyads")


def score(extractor: Extractor, texts: Sequence[Labelled]) -> Evaluation:
    found = extractor.extract([text.document.text for text in texts])
    resolved = [
        resolve(Context(text.document), mentions, extractor.ontologies)
        for text, mentions in zip(texts, found, strict=True)
    ]
    return Evaluation([Gold(text) for text in texts], [System("", resolved)], extractor.ontologies)


def mean_f1(*ontologies: dict[str, Measure]) -> float:
    """Dyads are judged by their spans alone, since a sentence often has several of one class."""
    means = [
        fmean(
            measure.overall.f1
            for name, measure in measures.items()
            if name in _SPAN_LEVEL or (name in _SENTENCE_LEVEL and "dyads" not in measures)
        )
        for measures in ontologies
        if measures
    ]
    return fmean(means) if means else 0.0
