"""Labelled documents into a store: triples, validation, one transaction a batch."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kgpop.errors import KgpopError
from kgpop.events import Document, Labelled, Mention, Span
from kgpop.files import StrPath
from kgpop.graph.admission import Draft, admit
from kgpop.graph.events import makes_event
from kgpop.graph.mentions import Record, document_term, now, run_triples, usage_facts
from kgpop.graph.shapes import all_shapes, schema_of
from kgpop.graph.store import Writer
from kgpop.graph.terms import PROV, describe
from kgpop.graph.validation import make_validator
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
    def __init__(self, writer: Writer, shapes: Sequence[StrPath], summary: Summary) -> None:
        self._writer = writer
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
        schema = schema_of([*self._writer.store.ontologies(), *new])
        self._validate = make_validator(all_shapes(schema, self._shapes))
        # Shapes follow subclass links, and users' shapes any link, only in the data.
        self._schema = "".join(f"{quad.triple} .\n" for quad in schema)

    def is_done(self, document: Document, ontologies: Sequence[Ontology]) -> bool:
        term = document_term(document, self._base)
        return all(self._writer.is_done(term, ontology.name) for ontology in ontologies)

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
                if (term, o.name) in claimed or self._writer.is_done(term, o.name)
            ]
            wanted = [o.name for o in reading.ontologies if o.name not in done]
            claimed.update((term, name) for name in wanted)
            drafts.append(self._draft(reading, term, wanted))
            repeats += [self._draft(reading, term, done)] if done else []
        self._commit(drafts)
        for draft in drafts:
            self._count(draft)
        self._count_differing(repeats)

    def _admit(self, drafts: list[Draft]) -> str:
        runs = {draft.run for draft in drafts}
        background = self._schema + "".join(self._run_triples[run] for run in runs)
        triples, unowned = admit(drafts, background, self._validate)
        if unowned:
            raise KgpopError(f"the shapes reject a node that belongs to no document: {unowned[0]}")
        return triples

    def _commit(self, drafts: list[Draft]) -> None:
        pieces = [self._admit(drafts)]
        runs = {draft.run for draft in drafts if draft.is_new and draft.admitted}
        for draft in drafts:
            for term, rejection in draft.rejection_triples():
                if not self._writer.has(term):
                    pieces.append(rejection)
                    runs.add(draft.run)
        pieces += [self._run_triples[run] for run in runs - self._used_runs]
        texts = [(draft.term, draft.document.text) for draft in drafts if draft.is_new]
        self._writer.commit("".join(pieces), texts)
        self._used_runs |= runs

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
            self._writer.commit("".join(describe(run, facts) for run in self._used_runs))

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
        if draft.records and self._writer.has(term):  # two ontologies may share a class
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
            if makes_event(record):
                summary.events[record.ontology.name] += 1
                summary.kinds[
                    record.ontology.name, record.event_class.category or record.event_class.label
                ] += 1
            else:
                summary.mentions_only[record.mention.modality] += 1
