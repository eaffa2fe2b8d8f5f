"""A date value read in its sentence: which way it looks, and what its neighbours lend it."""

import re
from datetime import date

from kgpop.events import Mention, Span, Value
from kgpop.ontology import Ontology, Range
from kgpop.periods import Period
from kgpop.resolve.context import Context
from kgpop.resolve.date_forms import MONTH
from kgpop.resolve.dates import resolve_date

_FUTURE = re.compile(
    r"\b(?:will|shall|upcoming|(?:is|are) (?:due |set |expected |going )?to [a-z]+|"
    r"(?:is|are) (?:scheduled|slated|planned|set for)|(?:plans|intends) to)\b"
)
_INFINITIVE = re.compile(r"\bto [a-z]")
_SAID = re.compile(
    r"\b(?:said|says|announced|told \w+|reported|confirmed|warned)\s+(?:on |late |early )*$"
)
_CLAUSE_END = re.compile(
    r"[,;:]|\b(?:after|since|following|because|but|when|over|that|who|which|hit by|caused by)\b"
)
_DEADLINE = re.compile(r"\b(?:by|until|till|through|starting|effective)(?: on)? $")
_LOOKING_AHEAD = ("AGREE", "THREATEN")
# Words that complete a date. "On March 3, 1500 people fled" gives no year.
_COMPLETION = re.compile(
    r"(?:,| of)? [12]\d{3}(?=$|[^\w\s]| +(?:[A-Z(]|(?:the|an?|and|in|at|to|by|after|when|was)\b))"
    r"|(?: of)? (?:last|this|next) (?:year|week)\b| B\.?C\b"
)
_CLOCK_AFTER = re.compile(r" ?(?:GMT|UTC|hours|hrs|local time)\b")
_YEAR = re.compile(r"\b[12]\d{3}\b")
_FROM_THE_STORY = re.compile(r"\b(?:previous|prior|before|earlier)$|\bprevious\b")
_MONTH = re.compile(rf"\b{MONTH}\b", re.IGNORECASE)
_BARE_DAY = re.compile(rf"(?:\d\d? )?{MONTH}\.?(?: \d\d?)?", re.IGNORECASE)
_STORY_YEAR = re.compile(rf"\b[Ii]n (?:(?i:{MONTH}) )?([12]\d{{3}})\b")
_THAT_YEAR = re.compile(r"(?: of)? (?:that|the same) year\b")
_STORY_REACH, _RECENT_DAYS = 400, 60
_DAY = re.compile(r"(?<!\d)\d{1,2}(?!\d)")
_JOINED = re.compile(r"\s*(?:[-–—]|to|and|until|through)\s*")


def resolve_time(
    value: Value, mention: Mention, ontology: Ontology, context: Context
) -> Period | None:
    text, span, quote = context.text, value.span, context.quote(mention)
    words = text[span.start : span.end]
    before = text[quote.start : span.start]
    if words.isdigit() and _CLOCK_AFTER.match(text, span.end):
        return None
    if _FROM_THE_STORY.search(words) and _YEAR.search(before):  # "In 1990 ... the previous year"
        return None
    published, ahead = context.document.date, _looks_ahead(value, mention, ontology, before, text)
    dates = {p.id for p in ontology.properties.values() if p.range is Range.DATE}
    others = [v.span for v in mention.values if v.property in dates and v.span != span]
    for other in others:
        if period := _end_of_range(span, other, text, published, ahead):
            return period
    completion = _COMPLETION.match(text, span.end)
    if completion and (period := resolve_date(words + completion[0], published, ahead)):
        return period
    told = _STORY_YEAR.findall(text, max(0, span.start - _STORY_REACH), span.start)
    lenders = [*(other.text for other in others), mention.span.text]
    if _THAT_YEAR.match(text, span.end) or _STORY_YEAR.match(before):
        lenders += told[-1:]
    year = next((int(found[0]) for found in map(_YEAR.search, lenders) if found), None)
    period = resolve_date(words, published, ahead, year)
    if year is None and period and published and _BARE_DAY.fullmatch(words):
        # After "In 2008 ...", a day that is not recent may be that year's or the last one's.
        long_ago = (date.fromisoformat(published) - date(*period.latest)).days > _RECENT_DAYS
        if _THAT_YEAR.match(text, span.end) or (long_ago and told):
            return None
    return period


def _end_of_range(
    span: Span, other: Span, text: str, published: str | None, ahead: bool | None
) -> Period | None:
    """In "from 3 to 5 May 2019" each end needs the other."""
    first, last = sorted((span, other), key=lambda end: end.start)
    joined = first.end <= last.start and _JOINED.fullmatch(text, first.end, last.start)
    whole = resolve_date(text[first.start : last.end], published, ahead) if joined else None
    if whole is None:
        return None
    if _DAY.search(span.text) and _MONTH.search(text, first.start, last.end):
        return Period.of(*(whole.earliest if span is first else whole.latest))
    return Period.parse(str(whole).split("/")[0 if span is first else -1])


def _looks_ahead(
    value: Value, mention: Mention, ontology: Ontology, before: str, text: str
) -> bool | None:
    if _SAID.search(before[-40:]):
        return False
    if mention.modality == "possible" or _FUTURE.search(_CLAUSE_END.split(before)[-1]):
        return True
    # "agreed on Monday to meet" is past; "agreed to meet on Monday" is not.
    promising = ontology.classes[mention.event_class].category in _LOOKING_AHEAD
    if promising and _INFINITIVE.search(text, mention.span.start, value.span.start):
        return True
    is_end = ontology.properties[value.property].marks == "end" or _DEADLINE.search(before[-20:])
    return None if is_end or mention.modality == "negated" else False
