"""A store into a SPARQL Update or Graph Store endpoint, in batches, safe to repeat."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import parse_qs

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.graph.exports import all_triples
from kgpop.graph.store import Store
from kgpop.graph.terms import iri
from kgpop.handover.memory import Memory
from kgpop.merge.profile import number_for
from kgpop.progress import Progress
from kgpop.remote import Address, user_agent
from kgpop.service import Service

UPDATE, GRAPH_STORE = "update", "graph-store"
_GRAPH_STORE_PATH = re.compile(
    r"(?:/store|/data|rdf-graphs?(?:/service|-store)?|graph-crud(?:-auth)?)/?$"
)
# Nodes that only this store describes. Of a country or an item, the target may know more.
_OWN_KINDS = ("event", "mention", "document", "rejection")
# Another store may have pushed the same, so one of these goes only when nothing there uses it.
_SHARED_KINDS = ("actor", "place", "entity", "organisation")
# Some servers expand \u before they parse, which would let text out of its string.
_BACKSLASH_U = re.compile(r"\\\\([uU])|\\.")
_REMOVED_AT_ONCE = 200


@dataclass
class Pushed:
    triples: int = 0
    requests: int = 0
    outdated: int = 0
    """Nodes from an earlier push that have since changed or gone."""
    removed: bool = True
    """False where the protocol cannot remove what was said of those."""


class Push:
    def __init__(self, url: str, graph: str | None, protocol: str | None) -> None:
        address = Address(url, "the endpoint")
        self._given = parse_qs(address.parts.query, keep_blank_values=True).keys() & {
            "graph",
            "default",
        }
        by_path = (
            GRAPH_STORE if self._given or _GRAPH_STORE_PATH.search(address.parts.path) else UPDATE
        )
        self._protocol, self._graph = protocol or by_path, iri(graph.strip("<>")) if graph else None
        if self._protocol not in (UPDATE, GRAPH_STORE):
            raise KgpopError(f"--protocol must be {UPDATE} or {GRAPH_STORE}")
        if graph and (not self._graph or self._given):
            raise KgpopError("--graph must be an IRI, and the URL must not name a graph as well")
        token = os.environ.get("KGPOP_PUSH_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise KgpopError("KGPOP_PUSH_TOKEN has a character that no token has")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._service = Service(address, user_agent(address, None, False))
        self._target = str(number_for(f"{address.url} {self._graph}"))
        self._shared: tuple[str, ...] = ()
        self.done = Pushed(removed=self._protocol == UPDATE)

    def run(self, store: Store, size: int, progress: Progress) -> Pushed:
        if size < 1:
            raise KgpopError("--batch-size must be at least 1")
        own = tuple(f"<{store.base}{kind}/" for kind in _OWN_KINDS)
        self._shared = tuple(f"<{store.base}{kind}/" for kind in _SHARED_KINDS)
        with store.reading() as graph, closing(Memory(store.path)) as memory:
            kept, total = memory.database, len(graph)
            for batch in _batches(graph, size):
                digests = {s: number_for(lines) for s, lines in batch.items() if s.startswith(own)}
                digests |= {s: 0 for s in batch if s.startswith(self._shared)}
                known = "SELECT digest FROM pushed WHERE target = ? AND subject = ?"
                earlier = {s: kept.execute(known, (self._target, s)).fetchone() for s in digests}
                changed = [s for s, row in earlier.items() if row and row[0] != digests[s]]
                self._remember(memory, {s: digests[s] for s, row in earlier.items() if not row})
                self._send(changed, "".join(batch.values()))
                self._remember(memory, {s: digests[s] for s in changed if self.done.removed})
                progress.update(
                    self.done.triples / total, f"{self.done.triples:,} of {total:,} triples"
                )
            subjects = kept.execute("SELECT subject FROM pushed WHERE target = ?", (self._target,))
            gone = [
                s
                for (s,) in subjects
                if not any(graph.quads_for_pattern(ox.NamedNode(s[1:-1]), None, None))
            ]
            gone.sort(key=lambda subject: subject.startswith(self._shared))
            for start in range(0, len(gone), _REMOVED_AT_ONCE):
                self._send(some := gone[start : start + _REMOVED_AT_ONCE], "")
                with kept:
                    rows = [(self._target, subject) for subject in some if self.done.removed]
                    kept.executemany("DELETE FROM pushed WHERE target = ? AND subject = ?", rows)
        return self.done

    def _remember(self, memory: Memory, digests: dict[str, int]) -> None:
        with memory.database:
            rows = ((self._target, *pair) for pair in digests.items())
            memory.database.executemany("REPLACE INTO pushed VALUES (?, ?, ?)", rows)

    def _send(self, outdated: list[str], triples: str) -> None:
        self.done.outdated += len(outdated)
        if self._protocol == UPDATE:
            safe = _BACKSLASH_U.sub(lambda m: f"\\\\\\u{ord(m[1]):04x}" if m[1] else m[0], triples)
            steps = list(map(self._removal, outdated))
            steps += [f"INSERT DATA {self._within(safe)}"] * bool(triples)
            body, kind, query = ";\n".join(steps), "application/sparql-update", {}
        elif triples:
            body, kind = triples, "application/n-triples"
            query = (
                {"graph": self._graph[1:-1]}
                if self._graph
                else {}
                if self._given
                else {"default": ""}
            )
        else:
            return
        self._service.send(query, body.encode(), self._headers | {"Content-Type": kind})
        self.done.triples += triples.count("\n")
        self.done.requests += 1

    def _removal(self, subject: str) -> str:
        said = f"{subject} ?p ?o"
        unused = f" FILTER NOT EXISTS {{ ?user ?link {subject} }}" * subject.startswith(
            self._shared
        )
        return f"DELETE {self._within(said)} WHERE {self._within(said + unused)}"

    def _within(self, pattern: str) -> str:
        return f"{{ GRAPH {self._graph} {{ {pattern} }} }}" if self._graph else f"{{ {pattern} }}"


def _batches(graph: ox.Store, size: int) -> Iterator[dict[str, str]]:
    """A node's triples stay together. Oxigraph gives them in a run."""
    batch: dict[str, str] = {}
    count = 0
    for subject, triples in groupby(all_triples(graph), lambda triple: triple.subject):
        lines = sorted(f"{triple} .\n" for triple in triples)
        batch[str(subject)], count = "".join(lines), count + len(lines)
        if count >= size:
            yield batch
            batch, count = {}, 0
    if batch:
        yield batch
