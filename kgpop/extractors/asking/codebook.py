"""The classes that an extractor asks about, whichever ontologies they come from."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kgpop.errors import KgpopError
from kgpop.ontology import EventClass, Ontology, Property


class Codebook:
    def __init__(self, ontologies: Sequence[Ontology]) -> None:
        self.classes: dict[str, EventClass] = {}
        self._properties: dict[str, list[Property]] = {}
        for ontology in ontologies:
            for known in ontology.classes.values():
                if self.classes.setdefault(known.id, known).iri != known.iri:
                    raise KgpopError(
                        f"two of the ontologies have a class {known.id}; give them one run each"
                    )
                properties = map(ontology.properties.__getitem__, known.properties)
                self._properties[known.id] = [p for p in properties if not p.identifier]
        self.kinds = [known for known in self.classes.values() if known.kind_of]
        self.sought = [known for known in self.classes.values() if not known.kind_of]
        """Those that the built-in model does not find for us."""

    def properties(self, class_id: str) -> list[Property]:
        return self._properties[class_id]


def names_for(terms: Iterable[EventClass | Property]) -> dict[str, str]:
    """Each term's name in a prompt, by its id: "earthquake" tells a model more than Q7944."""
    labels = {term.id: term.label for term in terms}
    counts = Counter(label.casefold() for label in labels.values())
    return {
        term: label if counts[label.casefold()] == 1 else f"{label} ({term})"
        for term, label in labels.items()
    }
