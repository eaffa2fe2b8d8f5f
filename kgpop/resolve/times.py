"""A date value read in its sentence: which way it looks, and what its neighbours lend it."""

import re

from kgpop.events import Mention, Value
from kgpop.ontology import Ontology, Range
from kgpop.periods import Period
from kgpop.resolve.context import Context
from kgpop.resolve.dates import MONTH, resolve_date

_FUTURE = re.compile(
    r"\b(?:will|shall|upcoming|(?:is|are) to|scheduled|slated|"
    r"(?:due|set|expected|going|plans?|planning|intends?) to|(?:planned|set) for)\b",
    re.IGNORECASE,
)
_INFINITIVE = re.compile(r"\bto [a-z]")
_SAID = re.compile(
    r"\b(?:said|says|announced|told \w+|reported|confirmed|warned)\s+(?:on |late |early )*$"
)
_CLAUSE_END = re.compile(
    r"[,;:]|\b(?:after|since|following|because|but|when|over|that|who|which)\b"
)
_DEADLINE = re.compile(r"\b(?:by|until|till|through|starting|effective)(?: on)? $")
_LOOKING_AHEAD = ("AGREE", "THREATEN")
_YEAR_AFTER = re.compile(r",? (\d{4})\b")
_MONTH = re.compile(rf"\b{MONTH}\b", re.IGNORECASE)
_JOINED = re.compile(r"\s*(?:[-–—]|to|and|until|through)\s*")


def resolve_time(
    value: Value, mention: Mention, ontology: Ontology, context: Context
) -> Period | None:
    published, ahead = context.document.date, _looks_ahead(value, mention, ontology, context)
    text, span = context.text, value.span
    others = [
        other.span
        for other in mention.values
        if other.span != span
        and getattr(ontology.properties.get(other.property), "range", None) is Range.DATE
    ]
    # In "from 3 to 5 May 2019" each end needs the other.
    for other in others:
        first, last = sorted((span, other), key=lambda end: end.start)
        joined = first.end <= last.start and _JOINED.fullmatch(text, first.end, last.start)
        if joined and (whole := resolve_date(text[first.start : last.end], published, ahead)):
            ends = str(whole).split("/")
            day = whole.earliest if span is first else whole.latest
            has_day = re.search(r"(?<!\d)\d{1,2}(?!\d)", span.text) and _MONTH.search(
                text, first.start, last.end
            )
            return Period.of(*day) if has_day else Period.parse(ends[0 if span is first else -1])
    years = [
        _YEAR_AFTER.match(text, span.end),
        *(re.search(r"\b(\d{4})\b", s.text) for s in [*others, mention.span]),
    ]
    year = next((int(found[1]) for found in years if found), None)
    words = text[span.start : span.end]
    if re.fullmatch(r"\d{3,4}", words) and (
        era := re.match(r" B\.?C\b", text[span.end : span.end + 6])
    ):
        words += era[0]
    return resolve_date(words, published, ahead, year)


def _looks_ahead(
    value: Value, mention: Mention, ontology: Ontology, context: Context
) -> bool | None:
    quote = context.quote(mention)
    before = context.text[quote.start : value.span.start]
    if _SAID.search(before[-40:]):
        return False
    if mention.modality == "possible":
        return True
    # "agreed on Monday to meet" is past; "agreed to meet on Monday" is not.
    promising = ontology.classes[mention.event_class].category in _LOOKING_AHEAD
    if promising and _INFINITIVE.search(context.text, mention.span.start, value.span.start):
        return True
    if _FUTURE.search(_CLAUSE_END.split(before)[-1]):
        return True
    open_ended = ontology.properties[value.property].marks == "end" or _DEADLINE.search(
        before[-20:]
    )
    return None if open_ended or mention.modality == "negated" else False
