"""Which classes and properties pass, with the reason for each that does not."""

from collections import Counter
from typing import NamedTuple

from kgpop.derive import rules
from kgpop.derive.classes import EXCLUDED, FOLDED, Candidates
from kgpop.derive.describe import Chosen
from kgpop.derive.facts import Facts
from kgpop.derive.hierarchy import reached
from kgpop.derive.uses import Uses, count_uses
from kgpop.progress import Progress
from kgpop.sources.presets import Preset
from kgpop.sources.source import BATCH, Source

KEPT, FEW_INSTANCES, FEW_USES = "kept", "too few instances", "too few uses"


class Verdict(NamedTuple):
    kind: str
    """Either "class" or "property"."""
    term: str
    label: str
    number: int
    """A class's instances, or a property's uses on the instances of `of`."""
    outcome: str
    of: str = ""
    """The class that a property was used on, or that a class was folded into."""


def choose_classes(
    source: Source,
    preset: Preset,
    candidates: Candidates,
    fewest: int,
    include: set[str],
    progress: Progress,
) -> tuple[dict[str, Uses], list[Verdict]]:
    sizes, counted = candidates.sizes, {}
    report = [
        Verdict(
            "class",
            term,
            "",
            size,
            candidates.left_out.get(term, FOLDED),
            candidates.folded.get(term, ""),
        )
        for term, size in sizes.items()
        if term not in candidates.members
    ]
    narrower: dict[str, list[str]] = {}
    for done, (term, members) in enumerate(candidates.members.items()):
        members = [member for member in members if member in sizes]
        size, needed = sum(sizes[member] for member in members), 1 if term in include else fewest
        if size >= needed:
            progress.update(done / len(candidates.members), "counting the uses of properties")
            # The largest keep the query small, and leave few instances to be counted twice.
            below = sorted(narrower.get(term, ()), key=lambda c: (-sizes[c], c))[:BATCH]
            uses = count_uses(source, preset, members, below)
            if (size := uses.instances) >= needed:
                counted[term] = uses
                for above in reached(candidates.parents[term], candidates.parents):
                    narrower.setdefault(above, []).extend(members)
        if members:
            report.append(
                Verdict("class", term, "", size, KEPT if term in counted else FEW_INSTANCES)
            )
    return counted, report


def choose_properties(
    chosen: Chosen,
    counted: dict[str, Uses],
    facts: Facts,
    preset: Preset,
    fewest: int,
    include: set[str],
    exclude: set[str],
) -> list[Verdict]:
    datatypes: dict[str, Counter[str]] = {}
    for uses in counted.values():
        for iri, counts in uses.datatypes.items():
            examples = sorted({*chosen.examples.get(iri, ()), *uses.examples[iri]})
            chosen.examples[iri] = examples[:1] + examples[-1:]
            datatypes.setdefault(iri, Counter()).update(counts)
    chosen.datatypes = {
        iri: max(sorted(counts), key=counts.__getitem__) for iri, counts in datatypes.items()
    }
    faults = {
        iri: rules.property_fault(iri, datatype, chosen.examples[iri], facts, preset)
        for iri, datatype in chosen.datatypes.items()
    }
    report = []
    for term, uses in counted.items():
        chosen.uses[term] = {}
        for iri, counts in uses.datatypes.items():
            outcome = faults[iri] or (KEPT if counts.total() >= fewest else FEW_USES)
            if outcome not in rules.NEVER:
                outcome = KEPT if iri in include else EXCLUDED if iri in exclude else outcome
            report.append(Verdict("property", iri, "", counts.total(), outcome, term))
            if outcome == KEPT:
                chosen.uses[term][iri] = counts.total()
    return report
