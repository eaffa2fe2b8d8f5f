"""Yes or no without an endpoint: does the sentence entail a statement about the class?"""

import math
import re
from collections.abc import Sequence

from kgpop.events import Span
from kgpop.extractors.asking.spans import proper_names
from kgpop.extractors.zeroshot.entailment import Entailment
from kgpop.gazetteer import find_names
from kgpop.ontology import EventClass
from kgpop.triggers.entries import seeds_of
from kgpop.triggers.words import lemma

_WIDE, _NARROW = 40, 12
"""Words to each side of a trigger."""
_ACTOR = re.compile(r"(?i)\b(?:the|an?) (?:agent|patient)\b(?:, [^,]+,)?")
_KEYWORDS = 3
_NO_KIND, _NO_MEMBER = 0.5, -1.0


def chance(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


class LocalJudge:
    def __init__(self, entailment: Entailment) -> None:
        self._logit = entailment.logit

    def by_keywords(self, sentence: str, trigger: Span, known: EventClass) -> float:
        words = ", ".join(seeds_of(known)[:_KEYWORDS])
        statement = f"This text mentions an event of this kind: {words}."
        return self._logit(_around(sentence, trigger, _WIDE), statement)

    def by_definition(self, sentence: str, trigger: Span, known: EventClass) -> float:
        first = re.split(r"(?<=\.)\s", known.definition or known.label)[0]
        return self._logit(_around(sentence, trigger, _NARROW), _as_statement(first))

    def excludes(self, sentence: str, trigger: Span, known: EventClass) -> bool:
        """Whether an exclusion fits the sentence, and better than the definition."""
        premise = _around(sentence, trigger, _WIDE)
        statements = (
            f"This text is about {_as_statement(e).rstrip('.')}." for e in known.exclusions
        )
        best = max((self._logit(premise, statement) for statement in statements), default=-1.0)
        return best > 0 and best > self.by_definition(sentence, trigger, known)

    def kind(
        self, sentence: str, trigger: Span, kinds: Sequence[EventClass]
    ) -> tuple[EventClass, float] | None:
        scores = [
            (self.by_keywords(sentence, trigger, k) + self.by_definition(sentence, trigger, k)) / 2
            for k in kinds
        ]
        total = sum(map(math.exp, [*scores, _NO_KIND]))
        for score, kind in sorted(zip(scores, kinds, strict=True), key=lambda pair: -pair[0]):
            if score > _NO_KIND and not self.excludes(sentence, trigger, kind):
                return kind, math.exp(score) / total
        return None

    def members(self, sentence: str, category: str) -> list[Span]:
        singular = re.sub(r"\w+$", lambda word: lemma(word[0].lower()), category)
        places = {
            (name.start, name.end) for name in find_names(sentence) if not name.entry.organisation
        }
        return [
            name
            for name in proper_names(sentence)
            if (name.start, name.end) not in places
            and (name.start > 0 or lemma(name.text.lower()) == name.text.lower())  # "Guards said"
            and self._logit(sentence, f"{name.text} is a {singular}.") > _NO_MEMBER
        ]

    def belongs(self, sentence: str, actor: Span, group: str) -> float:
        return chance(self._logit(sentence, f"{actor.text} works for {group}."))


def _as_statement(definition: str) -> str:
    plain = _ACTOR.sub("someone", definition)
    return plain[:1].upper() + plain[1:]


def _around(sentence: str, trigger: Span, reach: int) -> str:
    words = list(re.finditer(r"\S+", sentence))
    at = sum(word.end() <= trigger.start for word in words)
    return " ".join(word[0] for word in words[max(0, at - reach) : at + reach + 1])
