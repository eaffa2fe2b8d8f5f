"""Precision and recall of linking, given the mentions, and of finding known events by name.

    python benchmarks/linking.py WIKI_FAIR.jsonl ENTITIES.tsv.gz EVENTS.ttl [--errors]

Links are also made for the mentions that have no item, where any link is wrong.
"""

import argparse
import csv
import gzip
import json
import random
import re
import tempfile
import time
from pathlib import Path

import pyoxigraph as ox

import kgpop
from kgpop.namespaces import PREFIXES

SENTENCES = (
    "Historians still write about the {}, officials said.",
    "The {} drew crowds from across the region.",
    "Many remember the {} well.",
)
EVENTS = """SELECT ?item (MIN(?name) AS ?label) {
    ?item wdt:P31 ?class ; rdfs:label ?name FILTER (LANG(?name) = "en")
    FILTER NOT EXISTS { ?item wdt:P279 [] } FILTER NOT EXISTS { [] wdt:P31 ?item }
    FILTER EXISTS { ?class wdt:P279* wd:Q1190554 }
} GROUP BY ?item ORDER BY ?item"""


def entities(gold, table, folder, show):
    started = time.monotonic()
    made = kgpop.link_index(table, folder / "index")
    print(f"indexed {made.names:,} names in {time.monotonic() - started:.1f} s")
    with gzip.open(table, "rt", encoding="utf-8") as lines:
        indexed = {
            row["qid"] for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    right = links = found = findable = 0
    for article in map(json.loads, Path(gold).read_text().splitlines()):
        mentions = sorted(article["mentions"] + article["nil"], key=lambda m: m["start"])
        spans = [(m["start"], m["end"]) for m in mentions]
        items = kgpop.link_names(article["text"], spans, link=folder / "index")
        for mention, (start, end), item in zip(mentions, spans, items, strict=True):
            is_right, is_findable = (
                item == f"wd:{mention.get('qid')}",
                mention.get("qid") in indexed,
            )
            right, links = right + is_right, links + bool(item)
            found, findable = found + (is_right and is_findable), findable + is_findable
            if show and not is_right and (item or is_findable):
                text = article["text"]
                print(
                    item,
                    mention.get("qid"),
                    repr(f"{text[start - 30 : start]}[{text[start:end]}]{text[end : end + 30]}"),
                )
    print(f"precision {right / links:.3f} of {links}; recall {found / findable:.3f} of {findable}")


def known_events(graph_file, folder, show):
    """Each name is also given with another year, which must not find the same item."""
    graph = ox.Store()
    graph.load(path=graph_file)
    events = [
        (row["item"].value, row["label"].value) for row in graph.query(EVENTS, prefixes=PREFIXES)
    ]
    rng, cases = random.Random(0), {}
    for item, name in rng.sample(events, 600):
        cases[f"own {item}"] = item, name
        if re.search(r"\b(?:19|20)\d\d\b", name):
            cases[f"other {item}"] = item, re.sub(r"\b(?:19|20)(?=\d\d\b)", "17", name)
    records = []
    for key, (_, name) in cases.items():
        text = rng.choice(SENTENCES).format(name)
        start = text.index(name)
        mention = {"class": "wd:Q13406554", "mention": {"start": start, "end": start + len(name)}}
        records.append({"id": key, "text": text, "date": "2026-06-01", "events": [mention]})
    pattern = """SELECT * { ?e prov:wasDerivedFrom/prov:wasDerivedFrom/dct:identifier ?id ;
        wdt:P31 [] OPTIONAL { ?e owl:sameAs ?item } }"""
    for way, fill in (("given the mention", kgpop.load), ("by the built-in model", kgpop.populate)):
        started = time.monotonic()
        fill(records, folder / way, against=graph_file)
        rows = kgpop.query(pattern, folder / way)
        seen = {row["id"] for row in rows if row["id"].startswith("own")}
        hits = {row["id"] for row in rows if row["item"] == cases[row["id"]][0]}
        own = {key for key in hits if key.startswith("own")}
        print(
            f"{way}: {len(own)} of 600 found, of which {len(seen)} made an event; "
            f"{len(hits - own)} of {len(cases) - 600} with another year matched; "
            f"{time.monotonic() - started:.1f} s"
        )
        for key in sorted((seen - own) | (hits - own))[: 40 * show]:
            print("  ", key.split()[0], cases[key][1], [r["item"] for r in rows if r["id"] == key])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("gold", "table", "events"):
        parser.add_argument(name)
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        entities(given.gold, given.table, Path(folder), given.errors)
        known_events(given.events, Path(folder), given.errors)


if __name__ == "__main__":
    main()
