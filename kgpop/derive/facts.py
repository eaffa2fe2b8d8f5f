"""What a graph says of its classes and properties."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from kgpop.sources.source import Source, iris

_LONGEST_LABEL = 60


class Facts:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._asked: set[str] = set()
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)

    def fetch(self, terms: Iterable[str]) -> None:
        new = set(terms) - self._asked
        self._asked |= new
        rows = self._source.for_each("derive/facts", "term", iris(new), {})
        for row in sorted(rows, key=lambda row: (row["value"].language != "en", row["value"])):
            self._values[row["term"].value, row["fact"].value].append(row["value"].value)

    def get(self, term: str, fact: str) -> list[str]:
        """English comes first."""
        return self._values.get((term, fact), [])

    def label(self, term: str) -> str:
        """Some graphs put a whole definition there, and some have none."""
        labels = (label for label in self.get(term, "label") if label and not _is_prose(label))
        return " ".join(next(labels, "").split()) or name_in(term)


def _is_prose(label: str) -> bool:
    return len(label) > _LONGEST_LABEL and label.endswith(".")


def local_name(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#"))[-1])


def name_in(iri: str) -> str:
    """The words of an IRI's last part, as in "start date" for dbo:startDate."""
    name = local_name(iri)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower().strip()
    words = re.sub(r"^[ep]\d+[a-z]? ", "", words)  # CIDOC numbers its terms
    return name if re.fullmatch(r"[A-Z]\d+", name) else words or iri
