"""Rebuild kgpop/ontology/wikidata-properties.tsv.gz from a listing of Wikidata's properties.

    python scripts/build_properties.py PROPERTIES.tsv.gz

The listing has the columns pid, label and datatype, the local name of wikibase:propertyType.
"""

import csv
import gzip
import sys
from pathlib import Path

TABLE = Path(__file__).parent.parent / "kgpop" / "ontology" / "wikidata-properties.tsv.gz"

with gzip.open(sys.argv[1], "rt", encoding="utf-8") as listing:
    rows = list(csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE))
lines = [
    f"{row['pid']}\t{row['datatype']}\t{'' if row['datatype'] == 'ExternalId' else row['label']}\n"
    for row in sorted(rows, key=lambda row: int(row["pid"][1:]))
]
TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
