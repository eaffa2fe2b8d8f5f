"""Each statement of an event beside what the target graph has: new, confirmed or conflicting."""

from collections.abc import Sequence

from kgpop.accounts import Known, Told
from kgpop.gazetteer import HOMELANDS
from kgpop.gazetteer.names import fold_name
from kgpop.graph.terms import KG, OWL, Fact, describe, iri, text
from kgpop.merge.reconcile import ONE_ANSWER
from kgpop.namespaces import WDT
from kgpop.ontology import Range
from kgpop.periods import Period

NEW, CONFIRMED, CONFLICTING = "new", "confirmed", "conflicting"


def comparison_triples(event: str, told: Sequence[Told], known: Sequence[Known]) -> str:
    """`known` has what was found for each of the event's mentions, perhaps before they merged."""
    items = {found.item: found for found in known if found.item}
    match = next(iter(items.values())) if len(items) == 1 else None
    maybe = () if match else sorted({*items, *(item for found in known for item in found.maybe)})
    compared = {f"{event[:-1]}-c{n}>": value for n, value in enumerate(told, 1) if value.term}
    facts: list[Fact] = [
        *((KG.checkedAgainst, text(target)) for target in sorted({k.target for k in known})),
        (OWL.sameAs, match and f"<{match.item}>"),
        *((KG.maybeSameAs, f"<{item}>") for item in maybe),
        *((KG.comparison, node) for node in compared),
    ]
    pieces = [describe(event, facts)]
    for node, value in compared.items():
        theirs = match.statements.get(value.property, []) if match else []
        status, relevant = _status(value, theirs)
        facts = [
            (KG.property, f"<{value.property}>"),
            (KG.value, value.term),
            (KG.status, text(status)),
        ]
        pieces.append(
            describe(node, facts + [(KG.knownValue, iri(v) or text(v)) for v in relevant])
        )
    return "".join(pieces)


def _status(ours: Told, theirs: Sequence[Sequence[str]]) -> tuple[str, list[str]]:
    if agreeing := [value for value, label in theirs if _agrees(ours, value, label)]:
        return CONFIRMED, agreeing
    has_one = ours.period or ours.number is not None or ours.property in ONE_ANSWER
    has_one = has_one or (ours.property == WDT + "P17" and len(theirs) == 1)
    return (CONFLICTING, [value for value, _ in theirs]) if theirs and has_one else (NEW, [])


def _agrees(ours: Told, value: str, label: str) -> bool:
    if ours.period:
        period = Period.parse(value)
        return period is not None and ours.period.days[0] <= period.days[0] <= ours.period.days[1]
    if ours.number is not None:
        try:
            return float(value) == ours.number
        except ValueError:
            return False
    if ours.is_linked:
        item = (ours.term or "")[1:-1]
        return value in (item, HOMELANDS.get(item))
    return fold_name(ours.label) == fold_name(value if ours.range == Range.TEXT else label)
