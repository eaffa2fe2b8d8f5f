"""The zero-shot steps on an endpoint: confirm each match, then ask who did it to whom."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from kgpop.chat.question import TEXT, Question, part, record
from kgpop.events import AGENT, MODALITIES, PATIENT, Mention, Span, Value
from kgpop.extractors.asking.codebook import Codebook
from kgpop.extractors.asking.spans import adjoin, marked
from kgpop.extractors.asking.voters import Voters
from kgpop.extractors.zeroshot.heads import Heads
from kgpop.extractors.zeroshot.probes import LEAST_LIKENESS, Probes
from kgpop.gazetteer import Kind, find_names
from kgpop.ontology import EventClass, Range
from kgpop.triggers import Lexicon, Match
from kgpop.triggers.words import actor_questions

_UNREAL = ("possible", "negated")
_JOIN = re.compile(r",? and (?:the )?|, (?:the )?")


class MonteCarlo:
    def __init__(self, codebook: Codebook, lexicon: Lexicon, voters: Voters, heads: Heads) -> None:
        self.codebook, self.lexicon, self.voters, self.heads = codebook, lexicon, voters, heads
        self._probes = Probes(codebook.sought, lexicon, heads)

    def __call__(self, sentence: str) -> Iterator[Mention]:
        found: list[Mention] = []
        for match in self._plausible(sentence):
            known = self.codebook.classes[match.event_class]
            if any(
                m.event_class == known.id and adjoin(sentence, m.span, match.span) for m in found
            ):
                continue
            data = {"class": known.label, "sentence": marked(sentence, match.span)}
            if (share := self.voters.agree("confirm", data, event=known)) > 0.5:
                modality = self.voters.choose("modality", MODALITIES, data)[0]
                found.append(Mention(known.id, match.span, (), modality, round(share, 3)))
        instances = Counter(mention.event_class for mention in found)
        for mention in found:
            known, passage = (
                self.codebook.classes[mention.event_class],
                marked(sentence, mention.span),
            )
            if instances[known.id] > 1:
                passage = self._rewritten("split", passage, known)
            if mention.modality in _UNREAL:
                passage = self._rewritten("past", passage, known)
            yield replace(
                mention, values=tuple(self._values(sentence, passage, mention.span, known))
            )

    def _plausible(self, sentence: str) -> Iterator[Match]:
        encoded = cache(lambda: list(self.heads.encode(sentence)))
        for match in self.lexicon.matches(sentence):
            if not match.is_synonym or any(
                self._probes.likeness(window.direction(tokens[0]))[match.event_class]
                > LEAST_LIKENESS
                for window in encoded()
                if (tokens := window.tokens(match.span))
            ):
                yield match

    def _rewritten(self, step: str, passage: str, known: EventClass) -> str:
        chat, data = self.voters.chat, {"class": known.label, "sentence": passage}
        question = Question(
            step,
            chat.prompts.render(step),
            data,
            record({"sentence": TEXT}),
            lambda reply, dropped: part(reply, "sentence", str).strip(),
            {"sentence": passage},
            40 + len(passage) // 2,
        )
        return chat.ask(question).value or passage

    def _values(
        self, sentence: str, passage: str, trigger: Span, known: EventClass
    ) -> Iterator[Value]:
        verb = self.lexicon.entries[known.id].verb
        questions = dict(zip((AGENT, PATIENT), actor_questions(verb), strict=True))
        for wanted in self.codebook.properties(known.id):
            data = {"class": known.label, "property": wanted.label, "sentence": passage}
            if wanted.id in questions:
                step, facts = "actor", {"question": questions[wanted.id]}
            else:
                step, facts = "value", {}
            span = self.voters.quote(
                step, sentence, trigger, data, event=known, property=wanted, **facts
            )
            if span and wanted.range is Range.ACTOR:
                actors = [Value(wanted.id, each) for each in _each_country(sentence, span)]
                for encoded in self.heads.encode(sentence):
                    actors = self.heads.identify(encoded, actors)
                # Countries are for the resolver and the votes; the tagger only adds the role.
                yield from (replace(actor, country=None) for actor in actors)
            elif span:
                yield Value(wanted.id, span)


def _each_country(sentence: str, span: Span) -> list[Span]:
    """ "Kenya and Somalia" is two actors; "Trinidad and Tobago" and "Paris, France" are one."""
    names = [name for name in find_names(span.text) if name.entry.kind is not Kind.PLACE]
    joins = [
        j for j in _JOIN.finditer(span.text) if not any(n.start < j.start() < n.end for n in names)
    ]
    edges = list(
        zip(
            [0, *(j.end() for j in joins)],
            [*(j.start() for j in joins), len(span.text)],
            strict=True,
        )
    )
    is_list = joins and "and" in joins[-1][0]
    if is_list and all(
        any(start <= name.start and name.end == end for name in names) for start, end in edges
    ):
        return [Span.of(sentence, span.start + start, span.start + end) for start, end in edges]
    return [span]
