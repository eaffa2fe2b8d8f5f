"""What `ontology derive` and `dataset` show."""

import shlex
from collections import defaultdict
from pathlib import Path

from kgpop.cli.display import counted, say, show_table
from kgpop.dataset_folder import PARTS
from kgpop.derive import Derived, companion
from kgpop.derive.choice import KEPT
from kgpop.distant import Dataset
from kgpop.graph.results import Cell, Table
from kgpop.namespaces import shorten

_EXAMPLES = 3


def show_derived(derived: Derived, out: str) -> None:
    ontology = derived.ontology
    classes = {shorten(c.iri, derived.prefixes): c for c in ontology.classes.values()}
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


def show_dataset(dataset: Dataset, out: str) -> None:
    ontology = dataset.ontology
    counts = [
        *(("class", ontology.classes[name].label, n) for name, n in dataset.classes.items()),
        *(
            ("property", ontology.properties[name].label, n)
            for name, n in dataset.properties.items()
        ),
        *(("all", name, n) for name, n in dataset.parts.items()),
    ]
    rows: list[list[Cell]] = [
        [kind, name, *numbers, sum(numbers)] for kind, name, numbers in counts
    ]
    show_table(Table(["kind", "name", *PARTS, "total"], rows), "table")
    say("Read:\n" + "\n".join(f"  {name}: {count:,}" for name, count in dataset.read.items()))
    if unseen := [c.label for c in ontology.classes.values() if c.id not in dataset.classes]:
        say(f"No sentence for {counted(len(unseen), 'class')}: {', '.join(unseen):.300}.")
    if unfound := [p.label for p in ontology.properties.values() if p.id not in dataset.properties]:
        say(f"No value for {counted(len(unfound), 'property')}: {', '.join(unfound):.300}.")
    if not all(dataset.parts["mentions"]):
        say("A part has no event, since the text links to so few. Add more text.")
    if dataset.unreadable:
        say(f"Could not read {counted(len(dataset.unreadable), 'record')}, named above.")
    say(f"Wrote {out}.\nNext: kgpop train {shlex.quote(out)} --out MODEL")
