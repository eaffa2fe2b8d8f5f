"""What `ontology derive` and `dataset` show."""

import shlex
from collections import defaultdict
from pathlib import Path

from kgpop.cli.display import counted, say, show_table
from kgpop.derive import KEPT, Derived, companion
from kgpop.graph.results import Cell, Table
from kgpop.namespaces import shorten

_EXAMPLES = 3


def show_derived(derived: Derived, out: str) -> None:
    ontology = derived.ontology
    classes = {shorten(c.iri, ontology.prefixes): c for c in ontology.classes.values()}
    rows: list[list[Cell]] = [
        [
            v.term,
            v.label,
            v.number,
            ", ".join(sorted(ontology.properties[p].label for p in c.properties)),
        ]
        for v in derived.report
        if v.kind == "class" and (c := classes.get(v.term))
    ]
    show_table(Table(["class", "label", "instances", "properties"], rows), "table")
    kept = {v.term for v in derived.report if v.outcome == KEPT}
    gone: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for verdict in derived.report:
        if verdict.term not in kept:
            gone[verdict.kind, verdict.outcome][verdict.term] = verdict.label
    say(
        f"Kept {counted(len(ontology.classes), 'class')} and "
        f"{counted(len(ontology.properties), 'property')}.{' Left out:' if gone else ''}"
    )
    for (kind, reason), labels in gone.items():
        examples = ", ".join(list(labels.values())[:_EXAMPLES])
        say(
            f"  {counted(len(labels), kind)}, {reason}: "
            f"{examples}{', ...' * (len(labels) > _EXAMPLES)}"
        )
    if not ontology.properties:
        say("No property has enough uses; lower --min-uses.")
    shapes, report = (companion(Path(out), suffix) for suffix in ("shapes.ttl", "report.csv"))
    say(
        f"Wrote {out}, {shapes} and {report}.\n"
        f"Next: kgpop dataset TEXT --graph SOURCE --ontology {shlex.quote(out)} --out DIR"
    )
