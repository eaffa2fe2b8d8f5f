"""What is known of Wikidata's and DBpedia's properties without asking them."""

import gzip
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kgpop.namespaces import PREFIXES, WDT

EXTERNAL_ID = "ExternalId"
_DBPEDIA_ID = re.compile(re.escape(PREFIXES["dbo"]) + r"(?:\w+I[dD]|id|is[bs]n|\w*[iI]dentifier)")


class WikidataProperty(NamedTuple):
    datatype: str
    """The local name of its wikibase:propertyType."""
    label: str


def wikidata_property(iri: str) -> WikidataProperty | None:
    return _table().get(iri.removeprefix(WDT)) if iri.startswith(WDT) else None


def is_identifier(iri: str) -> bool:
    known = wikidata_property(iri)
    return known.datatype == EXTERNAL_ID if known else bool(_DBPEDIA_ID.fullmatch(iri))


@cache
def _table() -> dict[str, WikidataProperty]:
    packed = Path(__file__).with_name("wikidata-properties.tsv.gz").read_bytes()
    rows = (line.split("\t") for line in gzip.decompress(packed).decode().splitlines())
    return {pid: WikidataProperty(datatype, label) for pid, datatype, label in rows}
