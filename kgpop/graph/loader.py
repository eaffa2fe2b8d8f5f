"""Labelled documents into a store: triples, validation, one transaction a batch."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from kgpop.accounts import Account
from kgpop.errors import KgpopError
from kgpop.events import Document, Json, Labelled, Mention, Span
from kgpop.files import StrPath
from kgpop.graph.accounts import accounts_of, makes_event
from kgpop.graph.admission import Draft, admit
from kgpop.graph.change import Change
from kgpop.graph.mentions import (
    Record,
    document_term,
    is_same_reader,
    now,
    run_triples,
    usage_facts,
)
from kgpop.graph.merging import Merging
from kgpop.graph.shapes import all_shapes, schema_of
from kgpop.graph.store import Writer
from kgpop.graph.stored import Facts, Stored
from kgpop.graph.terms import DCT, KG, PROV, describe, node
from kgpop.graph.upkeep import withdraw
from kgpop.graph.validation import make_validator
from kgpop.graph.versions import earlier_versions
from kgpop.merge.sources import origin_of
from kgpop.ontology import Ontology
from kgpop.summary import Summary
from kgpop.usage import Usage


@dataclass(frozen=True, slots=True)
class Reading:
    """A document, the ontologies that it was read for, and where to quote each mention from."""

    labelled: Labelled
    ontologies: Sequence[Ontology]
    quote: Callable[[Mention], Span]


class Loader:
    def __init__(
        self, writer: Writer, shapes: Sequence[StrPath], summary: Summary, replace: bool = False
    ) -> None:
        self._writer, self._replace = writer, replace
        self._gained: Counter[tuple[str, str]] = Counter()
        self._reports = 0
        self._base = writer.store.base
        self._shapes = shapes
        self._summary = summary
        self._started = now()
        self._runs: dict[str, str] = {}
        self._run_triples: dict[str, str] = {}
        self._used_runs: set[str] = set()
        self._registered: dict[str, Ontology] = {}
        self._compile([])

    def use(self, ontologies: Sequence[Ontology]) -> None:
        """Register ontologies before their first batch."""
        if new := [ontology for ontology in ontologies if ontology.name not in self._registered]:
            self._compile(new)
            self._writer.register(new)
            self._registered |= {ontology.name: ontology for ontology in new}

    def _compile(self, new: Sequence[Ontology]) -> None:
        schema = schema_of([*self._writer.ontologies.values(), *new])
        self._validate = make_validator(all_shapes(schema, self._shapes))
        # Shapes follow subclass links, and users' shapes any link, only in the data.
        self._schema = "".join(f"{quad.triple} .\n" for quad in schema)

    def is_done(self, document: Document, ontologies: Sequence[Ontology], run: Json) -> bool:
        """When replacing, only this model's own reading counts, so that a stopped run resumes."""
        term = document_term(document, self._base)
        if not all(self._writer.is_done(term, ontology.name) for ontology in ontologies):
            return False
        if not self._replace:
            return True
        runs, graph = self._writer.ledger.runs_of(term), self._writer.graph
        earlier = (runs.get(ontology.name) for ontology in ontologies)
        made = (Facts(graph, node(other) if other else None) for other in earlier)
        return all(
            is_same_reader(
                facts.text(KG.settings), facts.term(PROV.wasAssociatedWith), run, self._base
            )
            for facts in made
        )

    def load(self, readings: Sequence[Reading]) -> None:
        if not readings:
            return
        self.use(list({o.name: o for reading in readings for o in reading.ontologies}.values()))
        claimed: set[tuple[str, str]] = set()
        drafts, repeats = [], []
        for reading in readings:
            term = document_term(reading.labelled.document, self._base)
            done = [
                o.name
                for o in reading.ontologies
                if (term, o.name) in claimed
                or (self._writer.is_done(term, o.name) and not self._may_replace(term, o.name))
            ]
            wanted = [o.name for o in reading.ontologies if o.name not in done]
            claimed.update((term, name) for name in wanted)
            drafts.append(self._draft(reading, term, wanted))
            repeats += [self._draft(reading, term, done)] if done else []
        self._commit(drafts)
        for draft in drafts:
            self._count(draft)
        self._count_differing(repeats)

    def reload(self, stored: Sequence[Stored]) -> None:
        """Stored mentions whose values were linked again. They keep their IRIs and their runs."""
        drafts = []
        for found in stored:
            for run in dict.fromkeys(found.runs.values()):
                records = [record for record in found.records if found.runs[record.node] == run]
                drafts.append(Draft(found.document, found.term, self._base, run, [], records))
                made = Facts(self._writer.graph, node(run))
                self._run_triples[run] = made.triples() + made.of(PROV.wasAssociatedWith).triples()
        self._admit(drafts)
        with self._writer.changing() as change:
            for found in stored:
                for record in found.records:
                    change.clear(record.node, KG.claim, release=True)
            change.added += [d.record_triples + self._rejections(d) for d in drafts]
            self._merge(change, drafts, {})
        self._summary.rejected.update(r.reason for draft in drafts for r in draft.rejections)

    def _may_replace(self, term: str, ontology: str) -> bool:
        return (
            self._replace and self._writer.ledger.runs_of(term).get(ontology) not in self._used_runs
        )

    def _admit(self, drafts: list[Draft]) -> None:
        runs = {draft.run for draft in drafts}
        background = self._schema + "".join(self._run_triples[run] for run in runs)
        if unowned := admit(drafts, background, self._validate):
            raise KgpopError(f"the shapes reject a node that belongs to no document: {unowned[0]}")

    def _rejections(self, draft: Draft) -> str:
        is_anew = self._replace and draft.admitted and draft.read_for
        return "".join(
            triples
            for term, triples in draft.rejection_triples()
            if is_anew or not self._writer.has(term)
        )

    def _commit(self, drafts: list[Draft]) -> None:
        self._admit(drafts)
        writer, new = self._writer, [draft for draft in drafts if draft.is_new and draft.admitted]
        runs = {draft.run for draft in new}
        with writer.changing() as change:
            kept = self._make_room(change, new)
            for draft in drafts:
                change.added += draft.record_triples, (rejections := self._rejections(draft))
                runs.update([draft.run] if rejections else [])
            change.added += [self._run_triples[run] for run in runs - self._used_runs]
            writer.ledger.add_texts((draft.term, draft.document.text) for draft in new)
            writer.ledger.add_readings((d.term, name, d.run) for d in new for name in d.read_for)
            self._merge(change, new, kept)
        self._used_runs |= runs

    def _make_room(self, change: Change, drafts: Sequence[Draft]) -> dict[str, list[Record]]:
        """Withdraw what `drafts` replace. Returns the stored mentions that stay, by document."""
        writer, read_for = self._writer, defaultdict[str, list[str]](list)
        for draft in drafts:
            read_for[draft.term] += draft.read_for
        kept: dict[str, list[Record]] = {}
        for term, names in read_for.items():
            if replaced := writer.ledger.runs_of(term).keys() & names:
                ids = list(writer.graph.quads_for_pattern(node(term), node(DCT.identifier), None))
                kept[term] = withdraw(writer, change, term, replaced)
                change.added += [f"{quad.triple} .\n" for quad in ids]
                self._summary.replaced += 1
            elif writer.has(term):
                kept[term] = writer.stored(term).records
        for draft in drafts if self._replace else ():
            for term in earlier_versions(writer, draft.document) if draft.term not in kept else ():
                runs = writer.ledger.runs_of(term)
                is_taken = term in read_for or term in kept
                if not is_taken and self._used_runs.isdisjoint(runs.values()):
                    kept[term] = withdraw(writer, change, term, list(runs))
                    self._summary.replaced += 1
        return kept

    def _merge(
        self, change: Change, drafts: Sequence[Draft], kept: dict[str, list[Record]]
    ) -> None:
        by_document = defaultdict(list)
        for draft in drafts:
            by_document[draft.term].append(draft)
        accounts: dict[str, list[Account]] = {term: [] for term in kept}
        lone: dict[str, str] = {}
        for term, (draft, *others) in by_document.items():
            if others or kept.get(term):  # mentions of one sentence bear on each other
                records = chain(
                    kept.get(term, ()), draft.records, *(other.records for other in others)
                )
                distinct = list({record.node: record for record in records}.values())
                accounts[term] = accounts_of(
                    distinct, origin_of(draft.document, term), draft.document.date
                )
            else:
                accounts[term] = draft.accounts
                lone |= draft.lone_events
        merging = Merging(self._writer.ledger, change, self._writer.ontologies, lone)
        merging.update(accounts)
        self._gained.update(merging.gained)

    def _count_differing(self, repeats: list[Draft]) -> None:
        """A stored reading is never replaced unasked, so say when another one was passed over."""
        if suspects := [draft for draft in repeats if self._unstored(draft)]:
            self._admit(suspects)  # what validation took out the first time is no difference
            self._summary.differing += [d.document.id for d in suspects if self._unstored(d)]

    def _unstored(self, draft: Draft) -> list[Record]:
        return [record for record in draft.records if not self._writer.has(record.node)]

    def finish(self, usage: Usage | None = None) -> None:
        """A run with no end time was killed."""
        if self._used_runs:
            facts = [(PROV.endedAtTime, now()), *(usage_facts(usage) if usage else ())]
            with self._writer.changing() as change:
                change.added += [describe(run, facts) for run in self._used_runs]
        summary = self._summary
        for (name, class_id), count in self._gained.items():
            known = self._writer.ontologies[name].classes[class_id]
            summary.events[name] += count
            summary.kinds[name, known.category or known.label] += count
        summary.events, summary.kinds = +summary.events, +summary.kinds
        summary.merged = 0 if summary.replaced else max(0, self._reports - self._gained.total())

    def _draft(self, reading: Reading, term: str, ontologies: list[str]) -> Draft:
        labelled = reading.labelled
        key = json.dumps(labelled.run, sort_keys=True)
        if key not in self._runs:
            self._runs[key], triples = run_triples(labelled.run, self._started, self._base)
            self._run_triples[self._runs[key]] = triples
        draft = Draft(labelled.document, term, self._base, self._runs[key], ontologies)
        draft.is_new = bool(ontologies) or not (reading.ontologies or self._writer.has(term))
        for mention in labelled.mentions if ontologies or not reading.ontologies else ():
            ontology = next(
                (o for o in reading.ontologies if mention.event_class in o.classes), None
            )
            if ontology is None or ontology.name in ontologies:
                draft.add(mention, ontology, reading.quote(mention))
        if (
            draft.records and not self._replace and self._writer.has(term)
        ):  # two ontologies may share a class
            draft.records = self._unstored(draft)
        return draft

    def _count(self, draft: Draft) -> None:
        summary = self._summary
        summary.documents += draft.is_new and draft.admitted
        summary.already_stored += not draft.is_new
        summary.undated += draft.is_new and draft.document.date is None
        summary.identifiers += draft.identifiers
        summary.rejected.update(rejection.reason for rejection in draft.rejections)
        for record in draft.records:
            summary.linked += sum(bool(claim.value.label) for claim in record.claims)
            if makes_event(record):
                self._reports += 1
            else:
                summary.mentions_only[record.mention.modality] += 1
