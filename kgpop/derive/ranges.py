"""What kind of value a derived property takes."""

import re
from collections.abc import Collection, Sequence

from kgpop.derive.constraints import INTEGER, Constraint
from kgpop.namespaces import WD
from kgpop.ontology import Property, Range, load_ontologies, shipped_names
from kgpop.ontology.turtle import RANGE_IRIS

_BY_WIKIBASE_TYPE = {
    "Time": Range.DATE,
    "Quantity": Range.NUMBER,
    "String": Range.TEXT,
    "Monolingualtext": Range.TEXT,
}
# geographic location, geographical feature, human settlement, administrative territorial entity
_PLACES = {
    *RANGE_IRIS[Range.PLACE],
    *(WD + q for q in ("Q2221906", "Q618123", "Q486972", "Q56061")),
}
_PLACE_LABEL = re.compile(
    r"^(?:located|location|place|site|took place)\b|\b(?:location|place|city|town|venue)$"
)
_FORMS = {
    Range.COUNT: re.compile(r"0|[1-9]\d*"),
    Range.NUMBER: re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?"),
    Range.DATE: re.compile(r"\d{4}(?:-\d\d){0,2}(?:T[\d:.Z+-]+)?"),
}
_MARKS = {
    "start": re.compile(r"\b(?:start|begin|began|launch|opening|inception)"),
    "end": re.compile(r"\b(?:end(?:s|ed|ing)?\b|finish|landing|closure|closing)"),
    "time": re.compile(r"^(?:(?:event )?(?:date|time|day|year)|(?:held|occurred|happened) \w+)$"),
}


def shipped_property(iri: str) -> Property | None:
    properties = (p for o in load_ontologies(shipped_names()) for p in o.properties.values())
    return next((prop for prop in properties if prop.iri == iri), None)


def range_of(
    label: str,
    datatype: str,
    examples: Sequence[str],
    wikibase_type: str | None,
    classes: Collection[str],
    constraints: Sequence[Constraint],
) -> Range:
    """`datatype` is that of most values, and `classes` the declared ranges with those above."""
    kind = _BY_WIKIBASE_TYPE.get(wikibase_type or "")
    if not kind and datatype:
        # DBpedia gives a quantity its unit as datatype.
        fallback = Range.NUMBER if "dbpedia.org/datatype/" in datatype else Range.TEXT
        kind = next((kind for kind, iris in RANGE_IRIS.items() if datatype in iris), fallback)
    if kind in (Range.TEXT, Range.COUNT) and not wikibase_type and examples:
        kind = _by_looks(label, examples) or kind
    if kind is Range.NUMBER and (
        label.startswith("number of") or any(c.kind == INTEGER for c in constraints)
    ):
        return Range.COUNT
    if kind:
        return kind
    if label.split()[-1] == "country":
        return Range.COUNTRY
    return Range.PLACE if _PLACES & {*classes} or _PLACE_LABEL.search(label) else Range.ENTITY


def _by_looks(label: str, examples: Sequence[str]) -> Range | None:
    """Many graphs, schema.org's above all, write dates and numbers as plain strings."""
    is_year = label.split()[-1] in ("year", "date")
    for kind, form in _FORMS.items():
        if all(form.fullmatch(example) for example in examples):
            return Range.DATE if kind is Range.COUNT and is_year else kind
    return None


def marks_of(label: str) -> str | None:
    return next((mark for mark, words in _MARKS.items() if words.search(label)), None)
