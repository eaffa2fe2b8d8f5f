"""Gold and predicted mentions side by side, for each ontology."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from kgpop.errors import KgpopError
from kgpop.evaluate.gold import Gold
from kgpop.events import AGENT, PATIENT, Document, Mention
from kgpop.ontology import Ontology, load_ontologies, looked_for, shipped_names


@dataclass(frozen=True, slots=True)
class Case:
    document: Document
    gold: Sequence[Mention]
    predicted: Sequence[Mention]
    loose: bool = False


def cases_of(
    gold: Sequence[Gold],
    predicted: Sequence[Sequence[Mention]],
    ontology: Ontology,
    all_scored: Sequence[Ontology],
    strays: Container[str] = (),
) -> list[Case]:
    """The texts that were labelled for `ontology`, with its mentions alone."""
    own = {name for c in ontology.classes.values() for name in (c.id, c.category)}
    # Gold that names no ontology was labelled for those that the whole file uses.
    used = any(m.event_class in own for item in gold for m in item.labelled.mentions)
    if any(item.loose for item in gold):  # which has only agents and patients
        predicted = [list(map(_actors_only, mentions)) for mentions in predicted]
    return [
        Case(
            item.labelled.document,
            [m for m in item.labelled.mentions if item.loose or m.event_class in own],
            [m for m in mentions if m.event_class in own or m.event_class in strays],
            item.loose,
        )
        for item, mentions in zip(gold, predicted, strict=True)
        if (ontology in looked_for(item.labelled, all_scored) if item.labelled.ontologies else used)
    ]


def _actors_only(mention: Mention) -> Mention:
    return replace(
        mention, values=tuple(v for v in mention.values if v.property in (AGENT, PATIENT))
    )


def refuse_unknown_classes(gold: Sequence[Gold], ontologies: Sequence[Ontology]) -> None:
    names = {ontology.name for ontology in ontologies}
    known = {c for o in (*ontologies, *load_ontologies(shipped_names())) for c in o.classes}
    for text in (item.labelled for item in gold if not item.loose):
        unknown = {mention.event_class for mention in text.mentions} - known
        if unknown and set(text.ontologies) <= names:
            raise KgpopError(
                f"gold text {text.document.id} has the class {min(unknown)}, which is in none of "
                "the ontologies. Mend it, or give its --ontology or --model."
            )
