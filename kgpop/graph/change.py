"""One change to a graph, planned in full before any of it is made."""

from collections.abc import Iterable

import pyoxigraph as ox

from kgpop.graph.terms import KG, PROV, RDF, node

_SHARED = {
    node(kind)
    for kind in (KG.Actor, KG.Place, KG.Entity, KG.Country, KG.Organisation, PROV.SoftwareAgent)
}


class Change:
    def __init__(self, graph: ox.Store) -> None:
        self._graph = graph
        self.added: list[str] = []
        self.runs: set[str] = set()
        """Those that lose readings, and are to go with their last."""
        self._removed: set[ox.Quad] = set()
        self._released: set[ox.NamedNode] = set()

    def remove(self, quads: Iterable[ox.Quad]) -> None:
        self._removed.update(quads)

    def clear(self, subject: str, *parts: str, release: bool = False) -> None:
        """All that is said of it, and of the nodes that it owns by the predicates `parts`.

        With `release`, actors and places go too if nothing else needs them.
        """
        for quad in self._graph.quads_for_pattern(node(subject), None, None):
            self._removed.add(quad)
            if parts and str(quad.predicate) in parts:
                self.clear(str(quad.object), release=release)
            elif release and isinstance(quad.object, ox.NamedNode):
                self._released.add(quad.object)

    def is_unused(self, term: ox.NamedNode) -> bool:
        uses = self._graph.quads_for_pattern(None, None, term)
        return all(quad.subject == term or quad in self._removed for quad in uses)

    def triples(self) -> tuple[str, str]:
        """Those to remove and those to add. One that is in both is left alone."""
        added = "".join(self.added)
        if not self._removed:
            return "", added
        lines = set(added.split("\n"))
        if self._released:
            self._drop_orphans({line.partition(" ")[0] for line in lines})
        removed = {f"{quad.triple} ." for quad in self._removed}
        return "\n".join(removed - lines), "\n".join(lines - removed)

    def _drop_orphans(self, described: set[str]) -> None:
        while self._released:
            term = self._released.pop()
            kinds = self._graph.quads_for_pattern(term, node(RDF.type), None)
            if str(term) in described or all(
                quad.object not in _SHARED or quad in self._removed for quad in kinds
            ):
                continue
            if self.is_unused(term):
                self.clear(str(term), release=True)
