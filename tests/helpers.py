"""Builders and probes that the tests share."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import kgpop
from kgpop.namespaces import PREFIXES
from kgpop.progress import Progress

ROOT = Path(__file__).parent.parent
NEWS = ROOT / "examples" / "news.jsonl"
CODEBOOK = ROOT / "examples" / "codebook.yaml"
SANCTIONS = ROOT / "examples" / "sanctions.yaml"
REPORTS, KNOWN = ROOT / "examples" / "reports.jsonl", ROOT / "examples" / "known.ttl"
ISLANDS = ROOT / "examples" / "islands"
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the evaluation data is not here")
COMMAND = [sys.executable, "-m", "kgpop"]

EARTHQUAKE, BATTLE, WAR, ATTACK = "wd:Q7944", "wd:Q178561", "wd:Q198", "wd:Q1174599"
DATE, START, END, DEATHS, LOCATION = "wdt:P585", "wdt:P580", "wdt:P582", "wdt:P1120", "wdt:P276"


def span(text, words):
    start = text.index(words)
    return {"text": words, "start": start, "end": start + len(words)}


def event(event_class, trigger, *values, **facts):
    """Each value is (property, words) or (property, words, facts); `labelled` finds the offsets."""
    return event_class, trigger, values, facts


def labelled(text, *events, **facts):
    return {
        "id": "a",
        "text": text,
        **facts,
        "events": [
            {
                "class": event_class,
                "mention": span(text, trigger),
                **about,
                "properties": [
                    {"property": name, **span(text, words), **(more[0] if more else {})}
                    for name, words, *more in values
                ],
            }
            for event_class, trigger, values, about in events
        ],
    }


def accusation(**facts):
    return labelled(
        "Kenya accused Somali rebels on Monday.",
        event(
            "cameo:112",
            "accused",
            ("agent", "Kenya", {"country": "KEN"}),
            ("patient", "Somali rebels", {"country": "SOM", "role": "REB"}),
            ("time", "Monday"),
            confidence=0.97,
        ),
        **{"date": "2025-03-12", "ontologies": ["cameo"]} | facts,
    )


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr
    return result


def exported(store, form="ntriples"):
    stream = io.BytesIO()
    kgpop.export(store, stream, format=form)
    return stream.getvalue().decode()


def triples(store):
    """Every triple but those of runs, which have their own times."""
    return {line for line in exported(store).split("\n") if ":run/" not in line}


def values(store, pattern):
    """The values of ?x that match a graph pattern."""
    return sorted(row["x"] for row in kgpop.query(f"SELECT ?x WHERE {{ {pattern} }}", store))


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def write_graph(path, turtle):
    """Turtle that may use kgpop's prefixes, Wikibase's, and ex:."""
    prefixes = PREFIXES | {
        "ex": "https://example.org/",
        "foaf": "http://xmlns.com/foaf/0.1/",
        "p": "http://www.wikidata.org/prop/",
        "pq": "http://www.wikidata.org/prop/qualifier/",
        "ps": "http://www.wikidata.org/prop/statement/",
        "wikibase": "http://wikiba.se/ontology#",
    }
    path.write_text("".join(f"@prefix {p}: <{iri}> .\n" for p, iri in prefixes.items()) + turtle)
    return path


def documents(*texts):
    return [{"id": f"d{n}", "text": text} for n, text in enumerate(texts, 1)]


def told(result):
    """Each mention as its class, its words, and its values' words by property."""
    return [
        (m.event_class, m.span.text, *((v.property, v.span.text) for v in m.values))
        for m in result.mentions
    ]


def quake(name, date, deaths=None, place="Nakuru", opening="An", **facts):
    toll = f", killing {deaths}" if deaths else ""
    told = [(LOCATION, place), ("wdt:P17", "Kenya"), (DATE, "4 March")]
    told += [(DEATHS, deaths.split()[-1])] if deaths else []
    text = f"{opening} earthquake struck {place}, Kenya, on 4 March{toll}."
    about = {"id": name, "date": date, "url": f"https://{name}.example/1"} | facts
    return labelled(text, event(EARTHQUAKE, "earthquake", *told, confidence=0.9), **about)


def groups(store):
    """Each event as the ids of its mentions' documents."""
    pattern = (
        "SELECT * { ?e a kg:Event ; prov:wasDerivedFrom/prov:wasDerivedFrom/dct:identifier ?id }"
    )
    events = {}
    for row in kgpop.query(pattern, store):
        events.setdefault(row["e"], []).append(row["id"])
    return sorted(" ".join(sorted(ids)) for ids in events.values())
