"""Scoring predictions against gold labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kgpop.errors import KgpopError
from kgpop.evaluate.measures import GoldPair, Measure, score_mentions, score_pairs
from kgpop.events import AGENT, PATIENT, Document, Labelled, Mention
from kgpop.ontology import Ontology, load_ontologies, looked_for, shipped_names
from kgpop.read import Inputs, Reader, Record, require_all

Scores = dict[str, dict[str, Measure]]
"""By ontology, then by measure."""


@dataclass(frozen=True, slots=True)
class Gold:
    labelled: Labelled
    pairs: Sequence[GoldPair] | None = None
    """For gold that lists acceptable strings for agent and patient, and no offsets."""


def read_gold(inputs: Inputs) -> list[Gold]:
    return require_all(Reader(inputs).parse(_gold))


def _gold(record: Record, document: Document) -> Gold:
    events = record.fields.get("events")
    if not (
        isinstance(events, list)
        and events
        and all(isinstance(e, dict) and AGENT in e for e in events)
    ):
        return Gold(Labelled.from_json(dict(record.fields), document))
    pairs = []
    for event in events:
        sides = [event.get(side) for side in (AGENT, PATIENT)]
        if "class" not in event or not all(isinstance(side, list) for side in sides):
            raise KgpopError('a pair needs "class", and lists of strings as "agent" and "patient"')
        if all(sides):
            pairs.append(GoldPair(str(event["class"]), *(tuple(map(str, side)) for side in sides)))
    return Gold(Labelled(document), pairs)


def align(gold: Sequence[Gold], predicted: Sequence[Labelled]) -> list[Sequence[Mention]]:
    """Each gold text's predicted mentions, found by the text itself, so order does not matter."""
    by_text: dict[str, list[Labelled]] = defaultdict(list)
    for text in predicted:
        by_text[text.document.text].append(text)
    aligned: list[Sequence[Mention]] = []
    for document in (item.labelled.document for item in gold):
        candidates = by_text[document.text]
        if not candidates:
            raise KgpopError(f"the predictions have no line with the text of {document.id}")
        # Runs for different ontologies may each have a line.
        same_id = [text for text in candidates if text.document.id == document.id]
        lines = {text.ontologies: text for text in reversed(same_id or candidates)}
        aligned.append([mention for text in lines.values() for mention in text.mentions])
    return aligned


def score(
    gold: Sequence[Gold], predicted: Sequence[Sequence[Mention]], ontologies: Sequence[Ontology]
) -> Scores:
    known = {c for o in (*ontologies, *load_ontologies(shipped_names())) for c in o.classes}
    for text in (item.labelled for item in gold):
        unknown = {mention.event_class for mention in text.mentions} - known
        if unknown and set(text.ontologies) <= {ontology.name for ontology in ontologies}:
            raise KgpopError(
                f"gold text {text.document.id} has the class {min(unknown)}, which is in none of "
                "the ontologies. Mend it, or give its --ontology or --model."
            )
    # Gold that names no ontology was labelled for those that the whole file uses.
    classes = {mention.event_class for item in gold for mention in item.labelled.mentions}
    used = [o for o in ontologies if classes & o.classes.keys()]
    labels = {pair.label for item in gold for pair in item.pairs or ()}
    scores = {}
    for ontology in ontologies:
        texts = [
            (item.labelled.mentions, mentions)
            for item, mentions in zip(gold, predicted, strict=True)
            if item.pairs is None
            and (
                ontology in looked_for(item.labelled, ontologies)
                if item.labelled.ontologies
                else ontology in used
            )
        ]
        measures = score_mentions(ontology, texts)
        if labels & {name for c in ontology.classes.values() for name in (c.id, c.category)}:
            measures |= score_pairs(
                ontology, [(g.pairs, m) for g, m in zip(gold, predicted, strict=True) if g.pairs]
            )
        if measures:
            scores[ontology.name] = measures
    if not scores:
        names = " or ".join(ontology.name for ontology in ontologies)
        raise KgpopError(
            f"the gold labels hold no event of {names}. Give their ontology with "
            "--ontology, or its --model."
        )
    return scores
