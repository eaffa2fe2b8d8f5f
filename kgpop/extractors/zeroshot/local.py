"""The zero-shot steps on local models: candidates, evidence for each, then the tagger's actors."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from kgpop.events import AGENT, PATIENT, Mention, Span, Value
from kgpop.extractors.asking.codebook import Codebook
from kgpop.extractors.asking.spans import adjoin
from kgpop.extractors.zeroshot.heads import Encoded, Heads, View
from kgpop.extractors.zeroshot.local_judge import LocalJudge, chance
from kgpop.extractors.zeroshot.probes import LEAST_LIKENESS, Probes
from kgpop.ontology import EventClass
from kgpop.triggers import Lexicon

TRIGGER, SYNONYM, ANCHOR = range(3)
"""Where a candidate comes from. An anchor is a word that the tagger takes for some event."""

_LEAST_ANCHOR, _NEARLY_NEAREST = 0.2, 0.03
_USUAL_LIKENESS, _LIKENESS_WEIGHT = 0.5, 7.0
# An answer hardly ever turns a score beyond these, so the slow model is not asked.
_DOUBT = (1.5, 0.75)

_COORDINATED = re.compile(r"[^.;:]{0,80}\b(?:and|or) (?:\w+ly )?")

Views = Callable[[int, int], View]


@dataclass(frozen=True, slots=True)
class Weights:
    """Of a logistic score, chosen on the development parts of WikiEvents and PLV."""

    by_source: tuple[float, float, float]
    both_actors: float
    entailment: float


WITH_ENTAILMENT = Weights((-0.5, -1.5, -1.75), 2.0, 0.25)
WITHOUT_ENTAILMENT = Weights((0.25, -1.75, -1.25), 1.0, 0.0)


@dataclass(frozen=True, slots=True)
class Candidate:
    event_class: EventClass
    span: Span
    anchor: int
    source: int
    likeness: float


class LocalFinder:
    def __init__(
        self, codebook: Codebook, lexicon: Lexicon, heads: Heads, judge: LocalJudge | None
    ) -> None:
        self._codebook, self._lexicon, self._heads, self._judge = codebook, lexicon, heads, judge
        self._weights = WITH_ENTAILMENT if judge else WITHOUT_ENTAILMENT
        self._probes = Probes(codebook.sought, lexicon, heads)
        self._slots = {
            known.id: {
                p.id: slot for p in codebook.properties(known.id) if (slot := heads.slot_for(p))
            }
            for known in codebook.sought
        }

    def __call__(self, sentence: str) -> Iterator[Mention]:
        for encoded in self._heads.encode(sentence):
            views: Views = cache(partial(self._heads.view, encoded))
            kept: list[tuple[Candidate, float]] = []
            for candidate in self.candidates(sentence, encoded):
                view = views(candidate.anchor, self._heads.dyadic)
                if (score := self._score(sentence, candidate, view)) > 0:
                    kept.append((candidate, score))
            mentions = [
                Mention(
                    candidate.event_class.id,
                    candidate.span,
                    tuple(self._values(candidate, encoded, views)),
                    views(candidate.anchor, self._heads.dyadic).modality,
                    round(chance(score), 3),
                )
                for candidate, score in _distinct(kept, sentence)
            ]
            yield from self._sharing_agents(sentence, mentions)

    def _sharing_agents(self, sentence: str, mentions: list[Mention]) -> Iterator[Mention]:
        """ "Troops killed two and wounded nine": the head names the troops only once."""
        earlier = None
        for mention in sorted(mentions, key=lambda m: m.span.start):
            lacks_agent = self._codebook.classes[
                mention.event_class
            ].dyadic and not mention.values_of(AGENT)
            if (
                earlier
                and lacks_agent
                and _COORDINATED.fullmatch(sentence, earlier.span.end, mention.span.start)
            ):
                mention = replace(mention, values=(*earlier.values_of(AGENT), *mention.values))
            yield (earlier := mention)

    def candidates(self, sentence: str, encoded: Encoded) -> list[Candidate]:
        window, found = encoded.window, dict[tuple[str, int], Candidate]()
        likeness = cache(lambda token: self._probes.likeness(encoded.direction(token)))

        def add(name: str, span: Span, anchor: int, source: int) -> None:
            known = self._codebook.classes[name]
            found.setdefault(
                (name, anchor), Candidate(known, span, anchor, source, likeness(anchor)[name])
            )

        claimed: set[int] = set()
        for match in sorted(self._lexicon.matches(sentence), key=lambda match: match.is_synonym):
            tokens = encoded.tokens(match.span)
            if not tokens or (anchor := window.anchor(tokens, True)) not in window.own:
                continue
            if not match.is_synonym:
                claimed.update(tokens)
                add(match.event_class, match.span, anchor, TRIGGER)
            elif anchor not in claimed and likeness(anchor)[match.event_class] > LEAST_LIKENESS:
                add(match.event_class, match.span, anchor, SYNONYM)
        for anchor in _anchors(encoded):
            span, best = window.span(anchor, anchor), max(likeness(anchor).values())
            for name, value in likeness(anchor).items():
                slack = 0 if anchor in claimed else _NEARLY_NEAREST
                near = value >= max(LEAST_LIKENESS, best - slack)
                if near and not self._lexicon.forbids(name, sentence, span):
                    add(name, span, anchor, ANCHOR)
        return list(found.values())

    def _score(self, sentence: str, candidate: Candidate, view: View) -> float:
        weights, known, judge = self._weights, candidate.event_class, self._judge
        score = (
            weights.by_source[candidate.source]
            + _LIKENESS_WEIGHT * (candidate.likeness - _USUAL_LIKENESS)
            + weights.both_actors * (view.both_actors if known.dyadic else 0.5)
        )
        if judge is None:
            return score
        for doubt, ask in zip(_DOUBT, (judge.by_keywords, judge.by_definition), strict=True):
            if abs(score) > doubt:
                break
            score += weights.entailment * ask(sentence, candidate.span, known)
        return -1.0 if score > 0 and judge.excludes(sentence, candidate.span, known) else score

    def _values(self, candidate: Candidate, encoded: Encoded, views: Views) -> list[Value]:
        values = [
            replace(value, property=name)
            for name, (head, slot) in self._slots[candidate.event_class.id].items()
            for value in views(candidate.anchor, head).values
            if value.property == slot and value.span != candidate.span
        ]
        actors = [value for value in values if value.property in (AGENT, PATIENT)]
        others = [value for value in values if value not in actors]
        return [*self._heads.identify(encoded, actors), *others]


def _anchors(encoded: Encoded) -> list[int]:
    window = encoded.window
    likely = np.flatnonzero(encoded.anchor_chances > _LEAST_ANCHOR).tolist()
    return [token for token in likely if token in window.own and window.heads[token] == token]


def _distinct(kept: list[tuple[Candidate, float]], sentence: str) -> list[tuple[Candidate, float]]:
    chosen: list[tuple[Candidate, float]] = []
    for candidate, score in sorted(kept, key=lambda pair: -pair[1]):
        rivals = (other.span for other, _ in chosen if other.event_class is candidate.event_class)
        if not any(adjoin(sentence, candidate.span, rival) for rival in rivals):
            chosen.append((candidate, score))
    return chosen
