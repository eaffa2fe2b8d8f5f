"""An event ontology from a graph, by the SPARQL in queries/derive."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgpop.derive import rules
from kgpop.derive.choice import FEW_INSTANCES, KEPT, Verdict, choose_classes, choose_properties
from kgpop.derive.classes import EXCLUDED, NO_EVENT, find_candidates
from kgpop.derive.describe import Chosen, describe
from kgpop.derive.facts import Facts
from kgpop.derive.hierarchy import reached
from kgpop.errors import KgpopError
from kgpop.files import replacing
from kgpop.graph.results import Table, write_csv
from kgpop.graph.shapes import standalone_shapes
from kgpop.namespaces import PREFIXES, shorten
from kgpop.ontology import BUILT_IN, Ontology, from_turtle
from kgpop.progress import Progress
from kgpop.sources.presets import choose_preset, to_iri
from kgpop.sources.source import Source


@dataclass(frozen=True, slots=True)
class Wishes:
    preset: str | None
    roots: Sequence[str]
    type_property: str | None
    subclass_property: str | None
    min_instances: int
    min_uses: int
    include: Sequence[str]
    exclude: Sequence[str]

    def __post_init__(self) -> None:
        if min(self.min_instances, self.min_uses) < 1:
            raise KgpopError("--min-instances and --min-uses must be at least 1")


@dataclass(frozen=True, slots=True)
class Derived:
    ontology: Ontology
    shapes: str
    report: list[Verdict]
    prefixes: dict[str, str]
    """Those of the report."""

    def save(self, out: Path) -> None:
        """The ontology goes last, so that its companions are whole once it is there."""
        with replacing(companion(out, "report.csv")) as stream:
            columns = ["kind", "term", "label", "count", "outcome", "class"]
            write_csv(Table(columns, self.report), stream)
        for path, turtle in (
            (companion(out, "shapes.ttl"), self.shapes),
            (out, self.ontology.turtle),
        ):
            with replacing(path) as stream:
                stream.write(turtle.encode())


def check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() != ".ttl":
        raise KgpopError("--out must end in .ttl, since the ontology is written as Turtle")
    if out.stem.lower() in BUILT_IN:
        raise KgpopError(
            f"{out.stem} is the name of a built-in ontology. Choose another --out, such as "
            f"my-{out.stem}.ttl."
        )
    if out.exists() and not overwrite:
        raise KgpopError(f"{out} exists. Choose another --out, or pass --overwrite.")


def companion(out: Path, suffix: str) -> Path:
    return out.with_name(f"{out.stem}.{suffix}")


def derive_ontology(source: Source, name: str, wishes: Wishes, progress: Progress) -> Derived:
    roots, include, exclude = (
        {to_iri(term, source) for term in terms}
        for terms in (wishes.roots, wishes.include, wishes.exclude)
    )
    if both := include & exclude:
        raise KgpopError(f"{shorten(min(both))} is both included and excluded")
    preset = choose_preset(
        source, wishes.preset, sorted(roots), wishes.type_property, wishes.subclass_property
    )
    usual = () if roots else preset.roots
    roots = roots or (set() if usual else {*source.event_classes})
    if not roots and not usual:
        raise KgpopError(
            f"{source.name} has neither Wikidata's nor DBpedia's event classes. Name the class "
            "above its events with --root."
        )
    facts = Facts(source)
    wanted = roots | include | {*(preset.strays if usual else ())}
    candidates = find_candidates(source, preset, facts, wanted, usual, exclude, progress)
    for root in sorted({*wishes.roots}):
        if to_iri(root, source) not in reached(candidates.sizes, candidates.parents):
            raise KgpopError(
                f"{source.name} has no instance of <{to_iri(root, source)}> by "
                f"{shorten(preset.type_property)}, nor "
                f"of a class under it by {shorten(preset.subclass_property)}. Check --root, "
                "--type-property and --subclass-property."
            )
    counted, report = choose_classes(
        source, preset, candidates, wishes.min_instances, include, progress
    )
    if not counted:
        largest = max((v.number for v in report if v.outcome == FEW_INSTANCES), default=0)
        raise KgpopError(
            f"no event class of {source.name} has {wishes.min_instances:,} instances. "
            + (
                f"The largest has {largest:,}; lower --min-instances."
                if largest
                else "Check --root."
            )
        )
    facts.fetch(rules.described_as(iri) for uses in counted.values() for iri in uses.datatypes)
    chosen = Chosen({term: uses.instances for term, uses in counted.items()})
    chosen.barred = {t for t, why in candidates.left_out.items() if why in (EXCLUDED, NO_EVENT)}
    report += choose_properties(chosen, counted, facts, preset, wishes.min_uses, include, exclude)
    for term in sorted(
        (include | exclude)
        - {v.term for v in report}
        - reached(candidates.sizes, candidates.parents)
    ):
        progress.note(f"{shorten(term)} is neither a class with instances nor a property of one.")
    for term, outcome in sorted({(v.term, v.outcome) for v in report if v.term in include}):
        if outcome in rules.NEVER:
            progress.note(f"{shorten(term)} is {outcome}, which never passes.")

    ontology = from_turtle(name, describe(chosen, candidates.parents, facts, source, preset))
    # Only prefixes that --include and --exclude know, so that a term can be pasted back.
    known = {p: iri for p, iri in (PREFIXES | {**source.prefixes}).items() if p}
    readable = [
        verdict._replace(
            term=shorten(verdict.term, known),
            label=rules.property_label(verdict.term, facts),
            of=shorten(verdict.of, known),
        )
        for verdict in report
    ]
    readable.sort(key=lambda v: (v.kind, v.outcome != KEPT, v.outcome, -v.number, v.term, v.of))
    return Derived(ontology, standalone_shapes(ontology), readable, known)
