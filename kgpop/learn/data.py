"""The labelled texts of a training run."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgpop.errors import KgpopError
from kgpop.events import Labelled, Mention, Span
from kgpop.ontology import Ontology, looked_for
from kgpop.sentences import split_sentences

_HELD_BACK = 0.08


def assign(data: Sequence[Labelled], ontologies: Sequence[Ontology]) -> list[Labelled]:
    """The texts labelled for any of `ontologies`, each naming just those."""
    assigned = []
    for text in data:
        names = tuple(ontology.name for ontology in looked_for(text, ontologies))
        others = set(text.ontologies) - set(names)
        known = {class_id for o in ontologies if o.name in names for class_id in o.classes}
        for mention in () if others else text.mentions:
            if mention.event_class not in known:
                raise KgpopError(
                    f"text {text.document.id} has the class {mention.event_class}, "
                    f"which is not in {' or '.join(names or [o.name for o in ontologies])}"
                )
        if names:
            assigned.append(replace(text, ontologies=names))
    return _joined(assigned)


def _joined(data: Sequence[Labelled]) -> list[Labelled]:
    """A text that was labelled for each ontology apart teaches them all in one pass."""
    versions: dict[str, list[Labelled]] = defaultdict(list)
    for text in data:
        known = versions[text.document.text]
        if known and set(known[0].ontologies).isdisjoint(text.ontologies):
            names = (*known[0].ontologies, *text.ontologies)
            known[0] = Labelled(known[0].document, known[0].mentions + text.mentions, names)
        else:
            known.append(text)
    return [text for known in versions.values() for text in known]


def require_events(data: Sequence[Labelled], ontologies: Sequence[Ontology]) -> None:
    if not ontologies:
        raise KgpopError("the labelled data holds no event to learn from")
    for ontology in ontologies:
        if not any(mentions_of(text, ontology) for text in data):
            raise KgpopError(f"the labelled data holds no event of the ontology {ontology.name}")


def count_foreign_values(data: Sequence[Labelled], ontologies: Sequence[Ontology]) -> int:
    return sum(
        value.property not in ontology.classes[mention.event_class].properties
        for text in data
        for ontology in ontologies
        for mention in mentions_of(text, ontology)
        for value in mention.values
    )


def hold_back(data: Sequence[Labelled], seed: int) -> tuple[list[Labelled], list[Labelled]]:
    """Training and development parts; copies of one text stay together."""

    def order(text: str) -> bytes:
        return hashlib.sha256(f"{seed} {text}".encode()).digest()

    groups = defaultdict(set)
    for text in data:
        groups[text.ontologies, bool(text.mentions)].add(text.document.text)
    held = {
        text
        for texts in groups.values()
        for text in sorted(texts, key=order)[
            : min(len(texts) - 1, 500, round(_HELD_BACK * len(texts)) or 1)
        ]
    }
    # A class's only examples must be learned from.
    learned = {m.event_class for t in data if t.document.text not in held for m in t.mentions}
    held -= {t.document.text for t in data if any(m.event_class not in learned for m in t.mentions)}
    training = [text for text in data if text.document.text not in held]
    return training, [text for text in data if text.document.text in held]


def mentions_of(text: Labelled, ontology: Ontology) -> list[Mention]:
    if ontology.name not in text.ontologies:
        return []
    return [mention for mention in text.mentions if mention.event_class in ontology.classes]


def passages(text: Labelled) -> Iterator[Span]:
    """Sentences, joined where the labels of one event cross from one to the next."""
    extents = [mention.extent for mention in text.mentions]
    start = None
    for sentence in (sentences := split_sentences(text.document.text)):
        start = sentence.start if start is None else start
        if sentence is sentences[-1] or not any(a < sentence.end < b for a, b in extents):
            yield Span.of(text.document.text, start, sentence.end)
            start = None
