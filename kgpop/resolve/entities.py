"""Actors' countries and roles, and the values that are a country or an international body."""

import re
from dataclasses import replace

from kgpop.events import Mention, Value
from kgpop.gazetteer import INTERNATIONAL, Kind, Name, countries_by_code
from kgpop.ontology import Range
from kgpop.resolve.context import Context
from kgpop.resolve.date_forms import MONTH

_STATE_ROLES = (None, "GOV", "MIL")
_LOCAL_ROLES = ("COP", "JUD", "LEG", "GOV", "MIL", "SPY", "OPP", "CVL", "LAB", "EDU", "PTY")
_CAPITALISED = re.compile(rf"(?<=\s)\W?(?!\w+day\b|(?i:{MONTH})\b)[A-ZÀ-Þ]")
# Words that open a sentence with a capital and yet are no name.
_INSTITUTION = re.compile(
    r"[a-z\d].*|\S+ [a-z].*|Police|Army|Parliament|Government|Authorities|"
    r"[A-Z][a-z]+(?:[eo]r|[ai]l|[ens]t|op)s",
    re.DOTALL,
)
# "Anti-Taliban fighters" and "Iran-backed rebels" belong to neither.
_SIDE_BEFORE = re.compile(r"(?i)\b(?:pro|anti|non)[- ]$")
_SIDE_AFTER = re.compile(r"-(?:backed|linked|allied|aligned|made|born|bound|held)\b")
_AROUND_A_NAME = re.compile(r"(?:the )?\W*(?:s\b)?\W*", re.IGNORECASE)


def _whole(value: Value, names: list[Name], context: Context) -> Name | None:
    """The name that makes up the whole value, but for an article or a possessive."""
    if len(names) != 1:
        return None
    edges = ((value.span.start, names[0].start), (names[0].end, value.span.end))
    return (
        names[0] if all(_AROUND_A_NAME.fullmatch(context.text, *edge) for edge in edges) else None
    )


def _means_the_state(name: Name, value: Value) -> bool:
    """The word in "Israeli air strike" does; "Israelis" and "an Israeli" do not."""
    if name.entry.kind is Kind.DEMONYM:
        plural = value.span.text.lower().endswith("s") and name.entry.country not in ("CHE", "SYC")
        return not plural and value.role in _STATE_ROLES
    return name.entry.kind is Kind.COUNTRY


def resolve_entity(value: Value, kind: Range, context: Context) -> Value:
    names = context.names_in(value.span)
    if whole := _whole(value, names, context):
        entry = whole.entry
        if entry.wikidata and (entry.organisation or _means_the_state(whole, value)):
            return replace(value, value=f"wd:{entry.wikidata}")
        if entry.organisation and kind is Range.ENTITY:
            return replace(value, country=entry.country, affiliation=entry.organisation.name)
        if kind is Range.COUNTRY and entry.country in countries_by_code():
            return replace(value, value=f"wd:{countries_by_code()[entry.country].wikidata}")
    if kind is Range.PLACE and not value.country and names and names[-1].end == value.span.end:
        entry = names[-1].entry
        # Towns share names, so one needs a second sign of its country in the document.
        confirmed = entry.kind is Kind.PLACE and context.countries[entry.country] > 1
        if confirmed or entry.is_state or entry.kind in (Kind.COUNTRY, Kind.LANDMARK):
            return replace(value, country=entry.country)
    return value


def resolve_actor(value: Value, mention: Mention, context: Context, predicted: bool) -> Value:
    """Names decide where they leave no doubt. Given labels are filled in but never overruled."""
    names = [
        name
        for name in context.names_in(value.span)
        if not _SIDE_BEFORE.search(context.text, max(0, name.start - 5), name.start)
        and not _SIDE_AFTER.match(context.text, name.end)
    ]
    whole = _whole(value, names, context)
    country = value.country
    if whole and whole.entry.kind in (Kind.COUNTRY, Kind.DEMONYM, Kind.ORGANISATION):
        country = whole.entry.country if predicted else country or whole.entry.country
    elif predicted and _needs_the_document(value, mention, context):
        country = _document_country(context)
    elif not country and len({name.entry.country for name in names}) == 1:
        country = None if names[0].entry.kind is Kind.PLACE else names[0].entry.country
    bodies = (name.entry.organisation for name in names)
    body = next((body for body in bodies if body and body.country == country), None)
    if body and (predicted or not value.affiliation):
        role = body.role if country == INTERNATIONAL and predicted else value.role or body.role
        value = replace(value, affiliation=body.name, role=role)
    value = replace(value, country=country)
    if value.value is None and whole and whole.entry.country == country:
        return resolve_entity(value, Range.ACTOR, context)
    return value


def _needs_the_document(value: Value, mention: Mention, context: Context) -> bool:
    """For "police" in a sentence that names nothing, the model's country is only a guess."""
    quote = context.quote(mention)
    if value.role not in _LOCAL_ROLES or context.names_in(quote):
        return False
    if value.country is None:
        return not _CAPITALISED.search(value.span.text)
    return bool(_INSTITUTION.fullmatch(value.span.text)) and not _CAPITALISED.search(quote.text)


def _document_country(context: Context) -> str | None:
    """A correspondent often files from next door, so a dateline alone must not outvote the text."""
    if len(context.countries) == 1:
        return next(iter(context.countries))
    if not context.countries or context.dateline_country in context.countries:
        return context.dateline_country
    return None
