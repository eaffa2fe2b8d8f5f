"""Strings to dates, numbers, countries and entities. What cannot be told stays unknown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kgpop.events import Mention, Value
from kgpop.ontology import Ontology, Range
from kgpop.resolve.context import Context
from kgpop.resolve.entities import resolve_actor, resolve_entity
from kgpop.resolve.numbers import bound_ranges, resolve_number
from kgpop.resolve.times import resolve_time

_NEARBY = 40
_SCALE = re.compile(r" (?:hundred|thousand|million|billion)\b")


def resolve(
    context: Context,
    mentions: Iterable[Mention],
    ontologies: Sequence[Ontology],
    *,
    predicted: bool = True,
) -> tuple[Mention, ...]:
    """Fill in each value. With `predicted`, a model's guesses may also be corrected."""
    resolved = []
    for mention in mentions:
        ontology = next((o for o in ontologies if mention.event_class in o.classes), None)
        if ontology:
            values = tuple(
                _resolve(value, mention, ontology, context, predicted) for value in mention.values
            )
            mention = replace(mention, values=bound_ranges(values, context.text))
        resolved.append(mention)
    return tuple(resolved)


def _resolve(
    value: Value, mention: Mention, ontology: Ontology, context: Context, predicted: bool
) -> Value:
    known = ontology.properties.get(value.property)
    if known and known.range is Range.ACTOR:
        return resolve_actor(value, mention, context, predicted)
    if not known or value.value is not None or known.range is Range.TEXT:
        return value
    if known.range is Range.DATE:
        period = resolve_time(value, mention, ontology, context)
        return replace(value, value=str(period) if period else None)
    if known.range in (Range.COUNT, Range.NUMBER):
        start, end = value.span.start, value.span.end
        if scale := _SCALE.match(context.text, end):  # a model may mark only the 27 of "27 million"
            end = scale.end()
        before, after = (
            context.text[max(0, start - _NEARBY) : start],
            context.text[end : end + _NEARBY],
        )
        number, bound = resolve_number(context.text[start:end], before, after) or (None, None)
        return replace(value, value=number, bound=value.bound or bound)
    return resolve_entity(value, known.range, context)
