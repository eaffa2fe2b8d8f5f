"""Labelled data by distant supervision, from linked text and a graph."""

import hashlib
import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from kgpop.derive.rules import head_noun
from kgpop.distant.corpus import Corpus
from kgpop.distant.dump import read_dump
from kgpop.distant.items import Item, Items
from kgpop.distant.labelling import Sentence
from kgpop.distant.linked import EventNames, Link, Page, Redirect, normal_title, read_linked
from kgpop.distant.output import Dataset, Row, write_dataset
from kgpop.errors import KgpopError
from kgpop.events import Labelled, Unreadable
from kgpop.files import StrPath, inner_suffix
from kgpop.namespaces import shorten
from kgpop.ontology import Ontology
from kgpop.progress import Progress
from kgpop.read import Reader, ReadOptions

__all__ = ["Dataset", "Recipe", "build_dataset", "open_texts"]

_WORD = re.compile(r"[^\W\d]{3,}")
_Texts = Sequence[tuple[Iterator[Page | Redirect | Unreadable], bool]]


@dataclass(frozen=True, slots=True)
class Recipe:
    event_free: float
    site: str
    seed: int

    def __post_init__(self) -> None:
        if not 0 <= self.event_free < 1:
            raise KgpopError("--event-free must be a share from 0 to below 1")
        if not re.fullmatch(r"https?://\S+/", self.site):
            raise KgpopError("--site must be what pages' addresses start with, and end in /")


def open_texts(paths: Sequence[StrPath], options: ReadOptions, progress: Progress) -> _Texts:
    """Each input's pages, and whether they were wikitext. A missing file is refused at once."""
    # Wikimedia names a dump's parts like pages-articles1.xml-p1p41242.bz2.
    dumps = [path for path in paths if inner_suffix(Path(path)).startswith(".xml")]
    if missing := [path for path in dumps if not Path(path).exists()]:
        raise KgpopError(f"no such file: {missing[0]}")
    return [
        (read_dump(Path(path)), True)
        if path in dumps
        else (read_linked(Reader(path, options, progress)), False)
        for path in paths
    ]


def build_dataset(
    texts: _Texts, items: Items, ontology: Ontology, out: Path, recipe: Recipe, progress: Progress
) -> Dataset:
    counts, unreadable = Counter[str](), []
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as work:
        corpus = Corpus(Path(work, "corpus.sqlite"), counts)
        with closing(corpus.database) as database:
            for pages, from_wikitext in texts:
                for page in pages:
                    if isinstance(page, Unreadable):
                        unreadable.append(page)
                        progress.note(str(page))
                    else:
                        corpus.add(page, from_wikitext)
                        progress.update(None, f"{counts['documents']:,} documents read")
            rows = _Labeller(corpus, items, ontology, recipe, counts).rows(database, progress)
        return write_dataset(
            rows, ontology, counts, unreadable, Path(work, "dataset"), out, recipe.seed
        )


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?:ed|ing|e?s|e)$", "", word) for word in _WORD.findall(text.lower())}


class _Labeller:
    def __init__(
        self, corpus: Corpus, items: Items, ontology: Ontology, recipe: Recipe, counts: Counter[str]
    ) -> None:
        self._corpus, self._items, self._ontology = corpus, items, ontology
        self._recipe, self._counts = recipe, counts
        self._nouns, self._names = Counter[str](), EventNames()

    def rows(self, database: sqlite3.Connection, progress: Progress) -> list[Row]:
        database.execute("CREATE TABLE quiet (lot BLOB, words TEXT, record TEXT)")
        rows: list[Row] = []
        for site, pages in self._by_site(progress, "looking up links"):
            for title, items in self._look_up(pages, site).items():
                if len(items) == 1 and items[0].classes:
                    self._names.add(title)
        for site, pages in self._by_site(progress, "labelling"):
            named = [replace(page, links=self._names.unlinked_in(page)) for page in pages]
            known = self._look_up([*pages, *named], site)
            found = (
                self._label(page, more.links, known, database)
                for page, more in zip(pages, named, strict=True)
            )
            rows += filter(None, found)
        if not rows:
            raise KgpopError(self._why_none())
        wanted = round(len(rows) * self._recipe.event_free / (1 - self._recipe.event_free))
        quiet = list(islice(self._event_free(database), wanted))
        if len(quiet) < wanted:
            progress.note(
                f"Found only {len(quiet):,} of the {wanted:,} event-free sentences wanted."
            )
        return rows + quiet

    def _by_site(self, progress: Progress, status: str) -> Iterator[tuple[str, list[Page]]]:
        done, total = 0, len(self._corpus)
        for chunk in self._corpus.chunks():
            progress.update(done / total, status)
            done += len(chunk)
            by_site = defaultdict(list)
            for page in chunk:
                by_site[page.site or self._recipe.site].append(page)
            yield from by_site.items()

    def _look_up(self, pages: Sequence[Page], site: str) -> dict[str, list[Item]]:
        titles = {link.target for page in pages for link in page.links}
        titles |= {normal_title(page.document.title) for page in pages if page.document.title}
        return self._items.of(self._corpus.chains(titles), site)

    def _label(
        self,
        page: Page,
        unlinked: list[Link],
        known: dict[str, list[Item]],
        database: sqlite3.Connection,
    ) -> Row | None:
        self._counts["links"] += len(page.links)
        self._counts["links to items of the graph"] += sum(
            bool(known[k.target]) for k in page.links
        )
        if unlinked and not any(item.classes for link in page.links for item in known[link.target]):
            return None
        sentence = Sentence(
            replace(page, links=sorted(page.links + unlinked)),
            known,
            self._items.names,
            self._ontology,
        )
        if sentence.is_ambiguous:
            self._counts["sentences with an ambiguous link"] += 1
            return None
        events = list(sentence.events())
        labelled = Labelled(page.document, tuple(m for _, m in events), (self._ontology.name,))
        record = labelled.to_json()
        for event, (item, mention) in zip(record["events"], events, strict=True):
            event["item"] = shorten(item.iri)
            self._nouns.update(_stems(head_noun(mention.span.text).rpartition(" ")[2]))
        line = json.dumps(record, ensure_ascii=False)
        if events:
            return Row(
                line,
                [item.iri for item, _ in events],
                [(m.event_class, [v.property for v in m.values]) for _, m in events],
            )
        title = normal_title(page.document.title or "")
        # On an event's own page, a sentence speaks of it without a link.
        if not any(item.classes for item in known.get(title, ())):
            lot = hashlib.sha256(f"{self._recipe.seed} {page.document.text}".encode()).digest()[:8]
            words = " ".join([page.document.text, *(link.target for link in page.links)])
            database.execute("INSERT INTO quiet VALUES (?, ?, ?)", (lot, words, line))
        return None

    def _event_free(self, database: sqlite3.Connection) -> Iterator[Row]:
        """Pages link an event only once, and graphs lack many, so no word may suggest one."""
        classes = self._ontology.classes.values()
        names = (name for c in classes for name in (c.label, *c.keywords))
        cues = {stem for name in names for stem in _stems(head_noun(name).rpartition(" ")[2])}
        cues |= {noun for noun, count in self._nouns.items() if count > 1}
        for words, line in database.execute("SELECT words, record FROM quiet ORDER BY lot"):
            if cues.isdisjoint(_stems(words)):
                yield Row(line, [line], [])

    def _why_none(self) -> str:
        links, mapped = self._counts["links"], self._counts["links to items of the graph"]
        if not self._counts["documents"]:
            return "the text has no document that can be read"
        if not links:
            return 'the text has no "links", each with "start", "end" and "title"'
        if not mapped:
            return f"none of the text's {links:,} links matches a sitelink or label of the graph"
        return (
            f"{mapped:,} of the text's {links:,} links lead to items of the graph, but none to an "
            f"event of {self._ontology.name}"
        )
