"""A graph's names in SQLite. Neither building nor using it holds them in memory."""

import os
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path

from kgpop.errors import KgpopError
from kgpop.gazetteer.names import fold_name
from kgpop.linking.facts import Fact
from kgpop.linking.items import Candidate, Item, make_item
from kgpop.namespaces import WD
from kgpop.progress import Progress

FORMAT, _MARK = 1, 0x6B67706C
_MOST_CANDIDATES, _BATCH = 50, 20_000
_TABLES = f"""
PRAGMA application_id = {_MARK}; PRAGMA user_version = {FORMAT};
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -64000;
CREATE TABLE items (id INTEGER PRIMARY KEY, {", ".join(Item._fields)});
CREATE TABLE names (key TEXT, popularity REAL, item INTEGER, name TEXT);
CREATE TABLE about (is_wikidata);
"""


class Index:
    def __init__(self, path: Path) -> None:
        if not is_index(path):
            raise KgpopError(f"{path} is not an index. Make one with `kgpop link index SOURCE`.")
        self._database, self._turn = _read_only(path), threading.Lock()
        if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise KgpopError(f"{path} was made by a later kgpop. Upgrade, or make it again.")
        self.is_wikidata = bool(self._database.execute("SELECT * FROM about").fetchone()[0])

    def find(self, names: Collection[str]) -> dict[str, list[Candidate]]:
        statement = (
            "SELECT name, items.* FROM names JOIN items ON id = item WHERE key = ? "
            "ORDER BY names.popularity DESC LIMIT ?"
        )
        found = defaultdict(list)
        with self._turn:
            for name in names:
                rows = self._database.execute(statement, (fold_name(name), _MOST_CANDIDATES))
                found[name] = [Candidate(written, Item(*item)) for written, _, *item in rows]
        return found


def is_index(path: Path) -> bool:
    try:
        with closing(_read_only(path)) as database:
            return bool(database.execute("PRAGMA application_id").fetchone()[0] == _MARK)
    except sqlite3.Error:
        return False


def build_index(facts: Iterable[Fact], out: Path, progress: Progress) -> tuple[int, int]:
    """The counts of items and of names. `out` appears only when it is whole."""
    out.parent.mkdir(parents=True, exist_ok=True)
    partial, scratch = (
        out.with_name(f".{out.name}.{os.getpid()}.{end}") for end in ("partial", "facts")
    )
    try:
        with (
            closing(sqlite3.connect(partial)) as database,
            closing(sqlite3.connect(scratch)) as staged,
        ):
            database.executescript(_TABLES)
            items = names = from_wikidata = 0
            for items, (item, own) in enumerate(_items(iter(facts), staged, progress), 1):
                database.execute(f"INSERT INTO items VALUES (?{', ?' * len(item)})", (items, *item))
                rows = [
                    (key, item.popularity, items, name) for name in own if (key := fold_name(name))
                ]
                database.executemany("INSERT INTO names VALUES (?, ?, ?, ?)", rows)
                names, from_wikidata = names + len(rows), from_wikidata + item.iri.startswith(WD)
                if items % _BATCH == 0:
                    progress.update(None, f"indexed {items:,} items")
            if not items:
                raise KgpopError("the source has no item with an English or untagged label")
            progress.update(None, f"sorting {names:,} names")
            database.execute("CREATE INDEX names_by_key ON names (key, popularity)")
            database.execute("INSERT INTO about VALUES (?)", (2 * from_wikidata > items,))
            database.commit()
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
        scratch.unlink(missing_ok=True)
    return items, names


def _items(
    facts: Iterator[Fact], staged: sqlite3.Connection, progress: Progress
) -> Iterator[tuple[Item, list[str]]]:
    """A dump need not keep an item's facts together, so SQLite sorts them on disk."""
    staged.executescript("PRAGMA journal_mode = OFF; CREATE TABLE facts (subject, field, value)")
    count = 0
    while batch := list(islice(facts, _BATCH)):
        staged.executemany("INSERT INTO facts VALUES (?, ?, ?)", batch)
        progress.update(None, f"read {(count := count + len(batch)):,} facts")
    rows = staged.execute("SELECT * FROM facts ORDER BY subject")
    for subject, group in groupby(rows, lambda row: row[0]):
        if made := make_item(subject, (row[1:] for row in group)):
            yield made


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False)
