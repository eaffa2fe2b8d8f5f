"""The sentences and redirects of a corpus, on disk, since a redirect may follow its links."""

import hashlib
import json
import re
import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from pathlib import Path

from kgpop.distant.linked import HOLE, Link, Page, Redirect
from kgpop.events import Document
from kgpop.sentences import split_sentences

_FEWEST_WORDS, _LONGEST = 3, 2000
_LONGEST_CHAIN = 10
_CHUNK = 5_000
_ENDED = re.compile(r"[.!?][\"'”’)\]]*$")
_MARKUP = re.compile(rf"{HOLE}|\[\[|\]\]|\{{\{{|\}}\}}|^[|!]|<\w+[ >]")


class Corpus:
    def __init__(self, path: Path, counts: Counter[str]) -> None:
        self._counts = counts
        self.database = sqlite3.connect(path)
        self.database.executescript(
            """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE sentences (words BLOB UNIQUE, page TEXT);
            CREATE TABLE redirects (title TEXT PRIMARY KEY, target TEXT);"""
        )

    def add(self, item: Page | Redirect, from_wikitext: bool) -> None:
        if isinstance(item, Redirect):
            self._counts["redirects"] += 1
            self.database.execute("REPLACE INTO redirects VALUES (?, ?)", item)
            return
        self._counts["documents"] += 1
        if not item.is_linked:
            self._counts['documents with no "links"'] += 1
            return
        for number, span in enumerate(split_sentences(item.document.text), 1):
            self._counts["sentences"] += 1
            words = re.findall(r"\w+", span.text.casefold())
            # List entries, captions and what a template cut into are not sentences.
            broken = from_wikitext and (_MARKUP.search(span.text) or not _ENDED.search(span.text))
            if broken or len(words) < _FEWEST_WORDS or len(span.text) > _LONGEST:
                self._counts["sentences that are not whole prose"] += 1
                continue
            first, stop = (bisect_left(item.links, (edge,)) for edge in (span.start, span.end))
            links = [
                Link(link.start - span.start, min(link.end, span.end) - span.start, link.target)
                for link in item.links[first:stop]
            ]
            sentence = replace(item.document, id=f"{item.document.id}#{number}", text=span.text)
            self._keep(" ".join(words), Page(sentence, links, item.site))

    def _keep(self, words: str, sentence: Page) -> None:
        """Of copies, the one with the most links."""
        key = hashlib.sha256(words.encode()).digest()[:16]
        packed = json.dumps([astuple(sentence.document), sentence.links, sentence.site])
        known = self.database.execute(
            "SELECT page FROM sentences WHERE words = ?", (key,)
        ).fetchone()
        self._counts["repeated sentences"] += bool(known)
        if not known or len(json.loads(known[0])[1]) < len(sentence.links):
            self.database.execute("REPLACE INTO sentences VALUES (?, ?)", (key, packed))

    def __len__(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM sentences").fetchone()[0])

    def chunks(self) -> Iterator[list[Page]]:
        rows = self.database.execute("SELECT page FROM sentences ORDER BY rowid")
        while chunk := rows.fetchmany(_CHUNK):
            yield [
                Page(Document(*document), [Link(*link) for link in links], site)
                for document, links, site in (json.loads(row[0]) for row in chunk)
            ]

    def chains(self, titles: Iterable[str]) -> dict[str, list[str]]:
        """Each title and those that it redirects to, the last first."""
        chains = {title: [title] for title in titles}
        for chain in chains.values():
            while len(chain) < _LONGEST_CHAIN:
                found = self.database.execute(
                    "SELECT target FROM redirects WHERE title = ?", chain[:1]
                ).fetchone()
                if not found or found[0] in chain:
                    break
                chain.insert(0, found[0])
        return chains
