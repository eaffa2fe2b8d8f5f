"""Precision and recall of merging on labelled pairs, and the cost of loading as a store grows.

    python benchmarks/merging.py NEWS... [--part dev|test] [--growth LABELLED.jsonl]

NEWS holds the documents that event-pairs.jsonl names by id. With --growth, that output of
`extract` is loaded in five parts into one store, and each part is timed.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import kgpop
from kgpop.read import Reader

PAIRS = Path(__file__).with_name("event-pairs.jsonl")
MENTIONS = """SELECT ?event ?id ?start ?end ?ontology {
    ?event a kg:Event ; prov:wasDerivedFrom ?mention .
    ?mention kg:start ?start ; kg:end ?end ; kg:ontology ?ontology ;
        prov:wasDerivedFrom/dct:identifier ?id }"""


def accuracy(news, part, store):
    pairs = [p for p in map(json.loads, PAIRS.read_text().splitlines()) if p["part"] == part]
    ids = {pair[side]["id"] for pair in pairs for side in ("first", "second")}
    kgpop.populate([d for d in Reader(news).documents() if d.id in ids], store)
    events = {
        (row["id"], row["start"], row["end"], row["ontology"] == "cameo"): row["event"]
        for row in kgpop.query(MENTIONS, store)
    }
    counts = Counter()
    for pair in pairs:
        first, second = (events.get(tuple(pair[side].values())) for side in ("first", "second"))
        kind = "dyadic" if pair["first"]["dyadic"] else "Wikidata-style"
        within = pair["first"]["id"] == pair["second"]["id"]
        for group in ("within an article",) if within else (kind, "across documents"):
            counts[group, pair["same"], first is not None and first == second] += 1
    for group in ("across documents", "Wikidata-style", "dyadic", "within an article"):
        right, wrong, missed, apart = (counts[group, *k] for k in ((1, 1), (0, 1), (1, 0), (0, 0)))
        print(
            f"{group}: precision {right / (right + wrong):.2f}, "
            f"recall {right / (right + missed):.2f}"
            f" ({right + missed} same and {wrong + apart} different pairs)"
        )


def growth(labelled, store):
    records = list(map(json.loads, Path(labelled).read_text().splitlines()))
    size = len(records) // 5
    for start in range(0, 5 * size, size):
        started = time.process_time()
        summary = kgpop.load(records[start : start + size], store)
        each = 1000 * (time.process_time() - started) / size
        print(f"after {start:,} documents: {each:.2f} ms a document, {summary.merged:,} merged")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", nargs="*")
    parser.add_argument("--part", default="dev")
    parser.add_argument("--growth")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.news:
            accuracy(given.news, given.part, Path(folder, "pairs"))
        if given.growth:
            growth(given.growth, Path(folder, "growth"))


if __name__ == "__main__":
    main()
