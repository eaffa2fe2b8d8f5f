"""A dataset's folder and its statistics."""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kgpop.dataset_folder import MARK, PARTS
from kgpop.distant.split import Member, split
from kgpop.events import Unreadable
from kgpop.ontology import BUILT_IN, Ontology


class Row(NamedTuple):
    line: str
    keys: Sequence[str]
    mentions: Sequence[tuple[str, Sequence[str]]]
    """Each one's class, and the properties of its values."""


@dataclass(frozen=True, slots=True)
class Dataset:
    ontology: Ontology
    read: dict[str, int]
    """What the text held, and what was left out of it."""
    parts: dict[str, list[int]]
    """Like `classes` and `properties`: counts in the training, development and test parts."""
    classes: dict[str, list[int]]
    properties: dict[str, list[int]]
    unreadable: list[Unreadable]


def write_dataset(
    rows: Sequence[Row],
    ontology: Ontology,
    read: Counter[str],
    unreadable: list[Unreadable],
    work: Path,
    out: Path,
    seed: int,
) -> Dataset:
    """Written in `work`, and moved when whole."""
    members = [Member(row.keys, row.mentions[0][0] if row.mentions else "") for row in rows]
    lines: list[list[str]] = [[] for _ in PARTS]
    events: list[set[str]] = [set() for _ in PARTS]
    parts, classes, properties = (
        defaultdict[str, list[int]](lambda: [0] * len(PARTS)) for _ in range(3)
    )
    for row, part in zip(rows, split(members, seed), strict=True):
        if part is None:
            read["sentences whose events are in different parts"] += 1
            continue
        lines[part].append(row.line + "\n")
        events[part].update(row.keys if row.mentions else ())
        parts["sentences"][part] += 1
        parts["event-free sentences"][part] += not row.mentions
        parts["distinct events"][part] = len(events[part])
        for class_id, values in row.mentions:
            parts["mentions"][part] += 1
            parts["values"][part] += len(values)
            classes[class_id][part] += 1
            for property_id in values:
                properties[property_id][part] += 1
    tables = [
        dict(parts),
        *(dict(sorted(t.items(), key=lambda i: (-sum(i[1]), i[0]))) for t in (classes, properties)),
    ]
    dataset = Dataset(ontology, dict(+read), tables[0], tables[1], tables[2], unreadable)

    work.mkdir()
    for name, part_lines in zip(PARTS, lines, strict=True):
        (work / f"{name}.jsonl").write_text("".join(part_lines), "utf-8", "replace")
    if ontology.name not in BUILT_IN:
        (work / f"{ontology.name}.ttl").write_text(ontology.turtle, encoding="utf-8")
    facts = {"ontology": ontology.name, "seed": seed, "read": dataset.read}
    facts |= dict(zip(("parts", "classes", "properties"), tables, strict=True))
    (work / MARK).write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")
    if out.exists():  # whatever else the user keeps there stays
        for file in work.iterdir():
            shutil.move(file, out / file.name)
    else:
        work.rename(out)
    return dataset
