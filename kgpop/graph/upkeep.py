"""Taking readings out of a store, and chores too large for one change.

A chore is listed whole before it starts, and no snapshot is published until it is done. So readers
see all of it or none, and whoever opens the store next finishes one that was cut short.
"""

import json
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kgpop.accounts import Account
from kgpop.graph.accounts import accounts_of
from kgpop.graph.change import Change
from kgpop.graph.mentions import Record
from kgpop.graph.merging import Merging
from kgpop.graph.stored import Facts, derived_from
from kgpop.graph.terms import KG, PROV, RDF, node
from kgpop.merge.sources import origin_of

if TYPE_CHECKING:
    from kgpop.graph.store import Writer

_AT_ONCE = 500


def withdraw(
    writer: "Writer", change: Change, document: str, ontologies: Collection[str]
) -> list[Record]:
    """Remove these readings of a document; with its last, the document. Returns what is left."""
    ledger, graph, runs = writer.ledger, writer.graph, writer.ledger.runs_of(document)
    gone = {runs[name] for name in runs.keys() & ontologies}
    is_last = runs.keys() <= set(ontologies)
    for facts in derived_from(graph, document):
        is_theirs = (
            facts.text(KG.ontology) in ontologies
            if facts.is_a(KG.Mention)
            else str(facts.term(PROV.wasGeneratedBy)) in gone
        )
        if is_last or is_theirs:
            change.clear(str(facts.subject), KG.claim, release=True)
            gone.add(str(facts.term(PROV.wasGeneratedBy)))
    ledger.each(
        "DELETE FROM readings WHERE document = ? AND ontology = ?",
        ((document, o) for o in ontologies),
    )
    change.runs.update(filter(None, gone))
    if is_last:
        change.clear(document)
        ledger.rows("DELETE FROM texts WHERE document = ?", document[1:-1])
        return []
    change.remove(
        ox.Quad(node(document), node(KG.readFor), ox.Literal(name)) for name in ontologies
    )
    return [r for r in writer.stored(document).records if r.ontology.name not in ontologies]


def list_chores(writer: "Writer", forgotten: Mapping[str, Collection[str]]) -> None:
    """Each document is to lose those readings."""
    writer.store.unpublished.touch()
    with writer.ledger.database:
        rows = ((document, json.dumps(list(names))) for document, names in forgotten.items())
        writer.ledger.each("INSERT INTO chores VALUES (?, ?)", rows)


def list_migration(writer: "Writer") -> None:
    """Format 1 had an event for each mention, and kept nothing but texts beside the graph."""
    documents = writer.graph.quads_for_pattern(None, node(RDF.type), node(KG.Document))
    writer.store.unpublished.touch()
    with writer.ledger.database:
        writer.ledger.rows("DELETE FROM chores")
        writer.ledger.each(
            "INSERT INTO chores VALUES (?, NULL)", ((str(q.subject),) for q in documents)
        )


def do_chores(writer: "Writer") -> None:
    while chores := writer.ledger.rows("SELECT rowid, * FROM chores LIMIT ?", _AT_ONCE):
        with writer.changing() as change:
            accounts: dict[str, list[Account]] = {}
            for _, term, forgotten in chores:
                stored = writer.stored(term) if writer.ledger.has_text(term) else None
                if forgotten is not None:
                    records = withdraw(writer, change, term, json.loads(forgotten))
                elif stored:
                    records = stored.records
                    for record in records:
                        change.clear(record.event, KG.statement)
                    runs = {record.ontology.name: stored.runs[record.node] for record in records}
                    names = (name.value for name in Facts(writer.graph, node(term)).all(KG.readFor))
                    writer.ledger.add_readings((term, name, runs.get(name)) for name in names)
                if stored:
                    origin = origin_of(stored.document, term)
                    accounts[term] = accounts_of(records, origin, stored.document.date)
            Merging(writer.ledger, change, writer.ontologies).update(accounts)
            writer.ledger.among("DELETE FROM chores WHERE rowid IN ?", (row[0] for row in chores))
