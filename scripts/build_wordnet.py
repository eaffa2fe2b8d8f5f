"""Rebuild kgpop/triggers/wordnet.tsv.gz from WordNet 3.0's database files.

    python scripts/build_wordnet.py /usr/share/wordnet    # Debian's wordnet-base

A row is a sense of a verb or of a noun for an event: its part of speech, its words with the rank
of this sense among each word's, and the rows of its narrower, related and derived senses.
"""

import gzip
import re
import sys
from pathlib import Path

TABLE = Path(__file__).parent.parent / "kgpop" / "triggers" / "wordnet.tsv.gz"
EVENT_NOUNS = {"04", "10", "11", "22", "26"}  # acts, communications, events, processes, states
PARTS = {"n": "noun", "v": "verb"}


def rows(name):
    lines = Path(sys.argv[1], name).read_text().splitlines()
    return (line.split(" | ")[0].split() for line in lines if not line.startswith(" "))


order = {(r[0], p): r[-int(r[2]) :] for p, part in PARTS.items() for r in rows(f"index.{part}")}
senses = {
    (row[0], p): row
    for p, part in PARTS.items()
    for row in rows(f"data.{part}")
    if p == "v" or (row[1] in EVENT_NOUNS and row[4].islower())
}
numbers = {sense: number for number, sense in enumerate(senses)}
lines = []
for (offset, p), row in senses.items():
    count = int(row[3], 16)
    words = [re.sub(r"\(.*", "", word).lower() for word in row[4 : 4 + 2 * count : 2]]
    listed = row[5 + 2 * count :][: 4 * int(row[4 + 2 * count])]
    links = [
        (mark, numbers[target, part], ends)
        for mark, target, part, ends in zip(*[iter(listed)] * 4, strict=True)
        if (target, part) in numbers
    ]
    cells = [
        [f"{word}:{order[word, p].index(offset)}" for word in words],
        [str(n) for mark, n, _ in links if mark == "~"],
        [str(n) for mark, n, _ in links if mark in "@$>*"],
        [f"{int(e[:2], 16) - 1}:{n}:{int(e[2:], 16) - 1}" for mark, n, e in links if mark == "+"],
    ]
    lines.append("\t".join([p, *map(" ".join, cells)]) + "\n")
TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
