"""Print the labels in labels/ as labelled JSON Lines, with their text filled in from the news.

    python scripts/join_labels.py NEWS... > labelled.jsonl

Labels on others' text are kept without it: a line's id is a news record's id and the offsets of
one sentence in it.
"""

import json
import sys
from pathlib import Path

from kgpop.read import Reader, require_all

LABELS = Path(__file__).parent.parent / "labels"


def main(news):
    documents = {document.id: document for document in require_all(Reader(news).documents())}
    for path in sorted(LABELS.glob("*.jsonl")):
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if "text" not in record:
                source, _, offsets = record["id"].rpartition(":")
                start, end = map(int, offsets.split("-"))
                record |= {
                    "text": documents[source].text[start:end],
                    "date": documents[source].date,
                }
            print(json.dumps(record))


if __name__ == "__main__":
    main(sys.argv[1:])
