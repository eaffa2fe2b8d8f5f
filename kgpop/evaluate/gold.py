"""Labelled files as scoring reads them: with offsets, or with lists of acceptable strings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kgpop.errors import KgpopError
from kgpop.evaluate.coded import events_in_row
from kgpop.events import AGENT, PATIENT, Document, Json, Labelled, Mention, Span, Value
from kgpop.inferred import UNNAMED, ontologies_of
from kgpop.ontology import BUILT_IN, Ontology, load_ontologies
from kgpop.read import Inputs, Reader, ReadOptions, Record, require_all


@dataclass(frozen=True, slots=True)
class Gold:
    labelled: Labelled
    loose: bool = False
    """Its values are acceptable strings, any one of which will do, and its offsets mean nothing."""
    from_rows: bool = False


def read_gold(inputs: Inputs, options: ReadOptions | None = None) -> list[Gold]:
    """Rows of a coded table that share their text are one item."""
    items: dict[object, Gold] = {}
    for number, item in enumerate(require_all(Reader(inputs, options).parse(_gold))):
        key = item.labelled.document.text.strip() if item.from_rows else number
        if earlier := items.get(key):
            mentions = earlier.labelled.mentions + item.labelled.mentions
            item = Gold(replace(earlier.labelled, mentions=mentions), bool(mentions), True)
        items[key] = item
    return list(items.values())


def spelled_as_in(ontologies: Sequence[Ontology], gold: Sequence[Gold]) -> list[Gold]:
    """People type a class in any letter case. One that is in no ontology is a slip."""
    classes = [known for ontology in ontologies for known in ontology.classes.values()]
    names = {c.label.casefold(): c.id for c in classes} | {
        name.casefold(): name for c in classes for name in (c.category, c.id) if name
    }

    def respelled(text: Labelled) -> Labelled:
        if strays := [
            m.event_class for m in text.mentions if m.event_class.casefold() not in names
        ]:
            raise KgpopError(
                f"coded text {text.document.id} has the class {strays[0]!r:.60}, which is none of: "
                f"{', '.join(known.id for known in classes):.200}"
            )
        mentions = (replace(m, event_class=names[m.event_class.casefold()]) for m in text.mentions)
        return replace(text, mentions=tuple(mentions))

    return [replace(g, labelled=respelled(g.labelled)) if g.from_rows else g for g in gold]


def _gold(record: Record, document: Document) -> Gold:
    events = record.fields.get("events")
    if (
        not isinstance(events, list)
        and (coded := events_in_row(record.fields, document.text)) is not None
    ):
        mentions = tuple(_loose(event, document.text) for event in coded)
        return Gold(Labelled(document, mentions), bool(mentions), True)
    if "events" not in record.fields:
        raise KgpopError('no "events" and no column "class": this is not the labelled format')
    if (
        isinstance(events, list)
        and events
        and all(
            isinstance(e, dict) and "mention" not in e and {AGENT, PATIENT} & e.keys()
            for e in events
        )
    ):
        return Gold(Labelled(document, tuple(_loose(e, document.text) for e in events)), True)
    return Gold(Labelled.from_json(dict(record.fields), document))


def _loose(event: Json, text: str) -> Mention:
    def span(words: object) -> Span:
        start = text.find(str(words))
        return Span(str(words), max(start, 0), start + len(str(words)) if start >= 0 else 0)

    sides: Mapping[str, object] = {side: event.get(side, []) for side in (AGENT, PATIENT)}
    values = []
    for side, strings in sides.items():
        if "class" not in event or not isinstance(strings, list):
            raise KgpopError('a pair needs "class", and lists of strings as "agent" and "patient"')
        values += [Value(side, span(words)) for words in strings if str(words).strip()]
    return Mention(str(event["class"]), span(event.get("trigger") or ""), tuple(values))


def align(gold: Sequence[Gold], predicted: Sequence[Labelled]) -> list[Sequence[Mention]]:
    """Each gold text's predicted mentions, found by the text itself, so order does not matter."""
    lines: dict[tuple[str, str | None], dict[tuple[str, ...], Labelled]] = defaultdict(dict)
    for text in predicted:
        # Runs for different ontologies may each have a line.
        for key in (text.document.id, None):
            lines[text.document.text, key].setdefault(text.ontologies, text)
    aligned: list[Sequence[Mention]] = []
    for document in (item.labelled.document for item in gold):
        found = lines[document.text, document.id] or lines[document.text, None]
        if not found:
            same_id = any(text.document.id == document.id for text in predicted)
            raise KgpopError(
                f"the predictions have no line with the text of {document.id}"
                + (". One has that id, but its text differs." if same_id else "")
            )
        aligned.append([mention for text in found.values() for mention in text.mentions])
    return aligned


def ontologies_to_score(
    gold: Sequence[Gold], predicted: Sequence[Labelled], beside: Sequence[Ontology]
) -> list[Ontology]:
    """With no model to say. A class that is only predicted must count against the prediction."""
    built_in = load_ontologies(BUILT_IN)
    loose = {m.event_class for item in gold if item.loose for m in item.labelled.mentions}
    if loose & {c.category for o in built_in for c in o.classes.values()} and any(
        m.event_class in o.classes for text in predicted for m in text.mentions for o in built_in
    ):
        return built_in
    labels = [item.labelled for item in gold]
    found = {ontology.name: ontology for ontology in ontologies_of(labels, beside)}
    known = [*built_in, *beside]
    names = tuple(name for name in found if all(name != o.name for o in known))[:1]
    strays = [
        Labelled(text.document, (mention,), () if names == (UNNAMED,) else names)
        for text in predicted
        for mention in text.mentions
        if names and not any(mention.event_class in o.classes for o in (*found.values(), *known))
    ]
    return ontologies_of([*labels, *strays], beside) or built_in


def strays_of(predicted: Sequence[Labelled], ontologies: Sequence[Ontology]) -> frozenset[str]:
    """Classes that should be of `ontologies`, but are in none that is known."""
    names = {ontology.name for ontology in ontologies}
    known = {
        name
        for o in (*ontologies, *load_ontologies(BUILT_IN))
        for c in o.classes.values()
        for name in (c.id, c.category)
    }
    meant = (text for text in predicted if names.issuperset(text.ontologies))
    return frozenset(
        m.event_class for text in meant for m in text.mentions if m.event_class not in known
    )
