"""Work on a store as it stands: linking it again, comparing it with a graph, and forgetting."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.graph import upkeep
from kgpop.graph.loader import Loader
from kgpop.graph.mentions import make_record
from kgpop.graph.merging import Merging
from kgpop.graph.store import Store, Writer
from kgpop.graph.stored import Facts, Stored
from kgpop.graph.terms import DCT, KG, PROV, SCHEMA, iri, node
from kgpop.graph.versions import documents_with
from kgpop.linking import Linker, unlinked
from kgpop.progress import Progress
from kgpop.resolve import resolve
from kgpop.resolve.context import Context
from kgpop.summary import Summary

if TYPE_CHECKING:
    from kgpop.sources import Source

_AT_ONCE = 300


@dataclass(frozen=True, slots=True)
class Forgotten:
    documents: int
    readings: int
    """Of a document for an ontology."""
    events: int
    """How many fewer the store has."""


def relink(store: Store, linker: Linker, progress: Progress) -> Summary:
    """Each batch of documents is one change, and linking again does no harm."""
    summary = Summary()
    with store.writing() as writer:
        loader = Loader(writer, (), summary)
        for batch in _batches(writer, "document", "readings", "linking", progress):
            stored = [writer.stored(term) for term in batch]
            summary.documents += len(stored)
            changed = list(_relinked(stored, linker, writer, summary))
            if changed:
                loader.reload(changed)
    return summary


def _relinked(
    stored: Sequence[Stored], linker: Linker, writer: Writer, summary: Summary
) -> Iterator[Stored]:
    texts = []
    for found in stored:
        context, ontologies = (
            Context(found.document),
            list({r.ontology.name: r.ontology for r in found.records}.values()),
        )
        mentions = tuple(record.mention for record in found.records)
        if linker.is_chosen and any(
            value.label for mention in mentions for value in mention.values
        ):
            mentions = resolve(context, unlinked(mentions), ontologies, predicted=False)
        texts.append((context, mentions, ontologies))
    for found, mentions in zip(stored, linker.link(texts), strict=True):
        summary.linked += sum(bool(value.label) for mention in mentions for value in mention.values)
        records = [
            replace(
                make_record(new, old.ontology, old.quote, writer.store.base, found.term),
                has_date_words=old.has_date_words,
            )
            for old, new in zip(found.records, mentions, strict=True)
        ]
        if records != found.records:
            yield replace(found, records=records)


def compare(store: Store, source: "Source", progress: Progress, again: bool) -> Counter[str]:
    """Events that are not dyadic; unless `again`, only those with a mention not yet compared."""
    from kgpop.linking.known import Comparison
    from kgpop.linking.target import Target

    target, counts = Target(source), Counter[str]()
    with store.writing() as writer:
        ontologies = writer.ontologies
        for batch in _batches(writer, "event", "accounts", "comparing", progress):
            rows = writer.ledger.among("SELECT event, known FROM accounts WHERE event IN ?", batch)
            due = {
                event
                for event, known in rows
                if again or not known or json.loads(known)[0] != target.name
            }
            with writer.changing() as change:
                merging = Merging(writer.ledger, change, ontologies)
                found = {
                    event: Comparison(accounts, ontologies, target).result()
                    for event, accounts in merging.members(due).items()
                    if not ontologies[accounts[0].ontology].classes[accounts[0].class_id].dyadic
                }
                merging.record(found)
            counts.update(
                "known" if k.item else "unsure" if k.maybe else "new" for k in found.values()
            )
    return counts


def forget(store: Store, names: Sequence[str]) -> Forgotten:
    """Nothing goes unless every name is understood."""
    with store.writing() as writer:
        readings: dict[str, set[str]] = defaultdict(set)
        for name in names:
            for document, ontologies in _readings(writer, name).items():
                readings[document] |= ontologies
        whole = sum(writer.ledger.runs_of(d).keys() <= gone for d, gone in readings.items())
        before = _count_events(writer)
        upkeep.list_chores(writer, readings)
        upkeep.do_chores(writer)
        return Forgotten(whole, sum(map(len, readings.values())), before - _count_events(writer))


def _readings(writer: Writer, name: str) -> dict[str, set[str]]:
    term, ledger = iri(name.strip("<>")), writer.ledger
    about = Facts(writer.graph, node(term) if term else None)
    if term and about.is_a(PROV.Activity):
        readings = defaultdict(set)
        for document, ontology in ledger.rows(
            "SELECT document, ontology FROM readings WHERE run = ?", term
        ):
            readings[document].add(ontology)
        return readings
    documents = (
        [term] if term and about.is_a(KG.Document) else documents_with(writer, DCT.identifier, name)
    )
    if len(documents) > 1:
        raise KgpopError(
            f"{len(documents):,} documents have the id {name}. Give their IRIs, "
            f"which `kgpop query documents` lists: {' '.join(d[1:-1] for d in documents[:3])}"
        )
    documents = documents or documents_with(writer, SCHEMA.url, name) or _rejected(writer, name)
    if not documents:
        raise KgpopError(
            f"{writer.store.path} has no document or run {name}, so nothing was forgotten"
        )
    return {document: set(ledger.runs_of(document)) for document in documents}


def _rejected(writer: Writer, name: str) -> list[str]:
    """A document that validation kept out is still quoted in its rejections."""
    quads = writer.graph.quads_for_pattern(None, node(DCT.identifier), ox.Literal(name))
    return sorted(
        {str(Facts(writer.graph, quad.subject).term(PROV.wasDerivedFrom)) for quad in quads}
    )


def _count_events(writer: Writer) -> int:
    return int(writer.ledger.rows("SELECT COUNT(DISTINCT event) FROM accounts")[0][0])


def _batches(
    writer: Writer, column: str, table: str, doing: str, progress: Progress
) -> Iterator[list[str]]:
    ((total,),), last, done = (
        writer.ledger.rows(f"SELECT COUNT(DISTINCT {column}) FROM {table}"),
        "",
        0,
    )
    page = f"SELECT DISTINCT {column} FROM {table} WHERE {column} > ? ORDER BY {column} LIMIT ?"
    while batch := [key for (key,) in writer.ledger.rows(page, last, _AT_ONCE)]:
        yield batch
        last, done = batch[-1], done + len(batch)
        progress.update(done / total, f"{doing}: {done:,} of {total:,} {column}s")
