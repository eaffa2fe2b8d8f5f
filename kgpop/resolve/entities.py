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
_SIDING = re.compile(r"(?i)\b(?:pro|anti|non)-|-(?:backed|linked|allied|made|born|bound|held)\b")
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
    whole = _whole(value, names, context)
    if (
        whole
        and whole.entry.wikidata
        and (whole.entry.organisation or _means_the_state(whole, value))
    ):
        return replace(value, value=f"wd:{whole.entry.wikidata}")
    if kind is Range.COUNTRY and whole and whole.entry.country in countries_by_code():
        return replace(value, value=f"wd:{countries_by_code()[whole.entry.country].wikidata}")
    if kind is Range.PLACE and names and not value.country:
        # Towns share names, so one needs a second sign of its country in the document.
        entry = names[-1].entry
        told = entry.kind is not Kind.PLACE or context.countries[entry.country] > 1
        if (
            told
            and entry.country != INTERNATIONAL
            and entry.kind is not Kind.DEMONYM
            and names[-1].end == value.span.end
        ):
            return replace(value, country=entry.country)
    return value


def resolve_actor(value: Value, mention: Mention, context: Context, predicted: bool) -> Value:
    """Names decide where they leave no doubt. Given labels are filled in but never overruled."""
    names = context.names_in(value.span)
    whole = _whole(value, names, context)
    bodies = [name.entry.organisation for name in names if name.entry.organisation]
    country = value.country
    if whole and whole.entry.kind in (Kind.COUNTRY, Kind.DEMONYM, Kind.ORGANISATION):
        country = whole.entry.country if predicted else country or whole.entry.country
    elif predicted and _needs_the_document(value, mention, context):
        country = _document_country(context)
    elif not country and len({name.entry.country for name in names}) == 1:
        is_own = names[0].entry.kind is not Kind.PLACE and not _SIDING.search(value.span.text)
        country = names[0].entry.country if is_own else None
    body = next((body for body in bodies if body.country == country), None)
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
