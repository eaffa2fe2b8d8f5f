"""What a document says around a mention."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property

from kgpop.events import Document, Mention, Span
from kgpop.gazetteer import INTERNATIONAL, Name, find_names
from kgpop.sentences import flatten, split_sentences
from kgpop.sentences.datelines import dateline_place

_REACH = 400


class Context:
    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def text(self) -> str:
        return flatten(self.document.text)

    @cached_property
    def sentences(self) -> list[Span]:
        return split_sentences(self.document.text)

    @cached_property
    def names(self) -> list[Name]:
        return find_names(self.text)

    def names_in(self, span: Span) -> list[Name]:
        first = bisect_left(self.names, span.start, key=lambda name: name.start)
        return self.names[first : bisect_right(self.names, span.end, key=lambda name: name.end)]

    def quote(self, mention: Mention) -> Span:
        """The sentence that holds a mention; of an endless one, the part around it."""
        start, end = mention.extent
        first = bisect_right(self.sentences, start, key=lambda sentence: sentence.end)
        held = self.sentences[first : bisect_left(self.sentences, end, key=lambda s: s.start)]
        if held:
            start = min(start, max(held[0].start, start - _REACH))
            end = max(end, min(held[-1].end, end + _REACH))
        return Span.of(self.document.text, start, end)

    @cached_property
    def countries(self) -> Counter[str]:
        """How often the headline and the sentences name each country."""
        start = self.sentences[0].start if self.sentences else 0
        names = [
            *find_names(self.document.title or ""),
            *(n for n in self.names if n.start >= start),
        ]
        return Counter(name.entry.country for name in names if name.entry.country != INTERNATIONAL)

    @cached_property
    def dateline_country(self) -> str | None:
        names = find_names(dateline_place(self.document.text) or "")
        return names[-1].entry.country if names else None
