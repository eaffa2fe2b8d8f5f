"""Speed and memory of `ontology derive`, `dataset` and `eval`, on a made-up graph and wiki.

    python benchmarks/grow.py [--events 10000 100000]

Each event has four statements, and a page with an infobox, notes and six sentences.
"""

import argparse
import random
import tempfile
from pathlib import Path

from speed import run_command

PREFIXES = """@prefix : <https://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
CLASSES, TOWNS = 10, 5000


def write_inputs(folder, events):
    rng = random.Random(0)
    with (folder / "graph.ttl").open("w") as graph, (folder / "wiki.xml").open("w") as wiki:
        graph.write(PREFIXES)
        graph.writelines(f":Kind{n} rdfs:subClassOf :Event .\n" for n in range(CLASSES))
        graph.writelines(f':town{n} rdfs:label "Town{n}" .\n' for n in range(TOWNS))
        wiki.write("<mediawiki>")
        for n in range(events):
            town, year, dead = rng.randrange(TOWNS), rng.randint(1800, 2020), rng.randint(2, 900)
            graph.write(
                f':e{n} a :Kind{n % CLASSES} ; rdfs:label "Great Flood {n}" ; :place :town{town} ; '
                f':date "{year}-03-09"^^xsd:date ; :deaths {dead} ; :archiveId "A{n}" .\n'
            )
            wiki.write(
                f"<page><title>Valley {n}</title><ns>0</ns><revision><text>"
                f"{{{{Infobox valley\n| town = [[Town{town}]]\n| size = {dead}\n}}}}\n"
                f"'''Valley {n}''' lies {{{{convert|{dead}|km}}}} north of [[Town{town}]]. "
                f"Farms in valley {n} grow "
                f"barley.&lt;ref&gt;{{{{cite book|title=Farms}}}}&lt;/ref&gt;"
                f"\n== History ==\nOn 9 March {year}, the [[Great Flood {n}]] reached Town{town}. "
                f"The [[Great Flood {n}|high water]] killed {dead} people. Dam {n} was "
                "built later. "
                f"A road from [[Town{town}]] crosses it at mile {n}.</text></revision></page>\n"
            )
        wiki.write("</mediawiki>")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, 100_000])
    print("| Events | Command | Seconds | Peak MB |\n|---|---|---|---|")
    for events in parser.parse_args().events:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_inputs(folder, events)
            graph, ontology, data = (folder / name for name in ("graph.ttl", "made.ttl", "data"))
            commands = [
                ("ontology", "derive", graph, "--root", ":Event", "--out", ontology),
                (
                    "dataset",
                    folder / "wiki.xml",
                    "--graph",
                    graph,
                    "--ontology",
                    ontology,
                    "--out",
                    data,
                ),
                ("eval", data, data, "--report", folder / "report.html"),
            ]
            for command in commands:
                seconds, peak = run_command(*command)
                print(f"| {events:,} | {command[0]} | {seconds:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
