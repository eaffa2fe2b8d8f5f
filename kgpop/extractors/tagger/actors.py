"""The country and role of an actor's span."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kgpop.extractors.tagger.labels import Labels, country_tokens
from kgpop.extractors.tagger.readings import Network, softmax
from kgpop.extractors.tagger.windows import Floats, Ints, Window
from kgpop.gazetteer import find_names

Tokens = tuple[int, int, int]
"""A window's row in its batch, and the first and last token of a span."""
Actor = tuple[str | None, str | None]
"""Country and role."""

_CONTEXT = 400


class ActorReader:
    def __init__(self, network: Network, labels: Labels) -> None:
        self._network = network
        self._labels = labels
        self._countries = {code: number for number, code in enumerate(labels.countries)}

    def read(
        self, windows: Sequence[Window], states: Floats, spans: Mapping[Tokens, float]
    ) -> dict[Tokens, Actor]:
        """Each span comes with the threshold for its country."""
        if not spans or not self._labels.roles:
            return {}
        rows, firsts, lasts = np.array(list(spans)).T.copy()
        roles, direct, pointed = self._network.read_actors(states[rows], firsts, lasts)
        told_by_row = {row: self._told(windows[row]) for row in set(rows.tolist())}
        told = np.stack([told_by_row[row] for row in rows.tolist()])
        # A country is either recalled outright or copied from a word that tells it.
        chances = softmax(np.hstack([direct, np.where(told > 0, pointed, -np.inf)]))
        countries = chances[:, : direct.shape[1]].copy()
        np.add.at(countries, (np.arange(len(rows))[:, None], told), chances[:, direct.shape[1] :])
        best = 1 + countries[:, 1:].argmax(1)
        return {
            span: (
                self._labels.countries[best[n]] if countries[n, best[n]] >= threshold else None,
                self._labels.roles[roles[n].argmax()] or None,
            )
            for n, (span, threshold) in enumerate(spans.items())
        }

    def _told(self, window: Window) -> Ints:
        start = max(0, int(window.starts[1]) - _CONTEXT)
        names = find_names(window.sentence.text[start : int(window.word_ends[-2]) + _CONTEXT])
        if start:
            names = [
                replace(name, start=name.start + start, end=name.end + start) for name in names
            ]
        return country_tokens(window, names, self._countries)
