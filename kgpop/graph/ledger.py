"""A store's SQLite side: texts, who read what, what merging works from, and the journal."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

FILE = "texts.sqlite"
_TABLES = """
PRAGMA secure_delete = FAST;
PRAGMA cache_size = -16000;
CREATE TABLE IF NOT EXISTS texts (document TEXT PRIMARY KEY, text BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS readings (
    document TEXT, ontology TEXT, run TEXT, PRIMARY KEY (document, ontology)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS readings_by_run ON readings (run);
CREATE TABLE IF NOT EXISTS accounts (
    mention TEXT UNIQUE, document TEXT, report INTEGER, event TEXT, account TEXT, known TEXT);
CREATE INDEX IF NOT EXISTS accounts_by_document ON accounts (document);
CREATE INDEX IF NOT EXISTS accounts_by_report ON accounts (report);
CREATE INDEX IF NOT EXISTS accounts_by_event ON accounts (event);
CREATE TABLE IF NOT EXISTS reports (report INTEGER PRIMARY KEY, identity TEXT, profile TEXT);
CREATE INDEX IF NOT EXISTS reports_by_identity ON reports (identity) WHERE identity IS NOT NULL;
CREATE TABLE IF NOT EXISTS blocks (
    block INTEGER, day INTEGER, report INTEGER, PRIMARY KEY (block, day, report)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS likenesses (
    report INTEGER, other INTEGER, score REAL, PRIMARY KEY (report, other)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journal (removed TEXT, added TEXT);
CREATE TABLE IF NOT EXISTS chores (document TEXT, forgotten TEXT);
"""
_ANY_OF = "IN (SELECT value FROM json_each(?))"


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.database = sqlite3.connect(folder / FILE, check_same_thread=False)
        self.database.executescript(_TABLES)

    def rows(self, statement: str, *values: Any) -> list[Any]:
        return self.database.execute(statement, values).fetchall()

    def among(self, statement: str, keys: Iterable[Any]) -> list[Any]:
        """`statement` has "IN ?", for any number of keys."""
        return self.rows(statement.replace("IN ?", _ANY_OF), json.dumps(list(keys)))

    def each(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        self.database.executemany(statement, rows)

    def add_texts(self, texts: Iterable[tuple[str, str]]) -> None:
        packed = ((term[1:-1], zlib.compress(text.encode())) for term, text in texts)
        self.each("INSERT OR IGNORE INTO texts VALUES (?, ?)", packed)

    def add_readings(self, rows: Iterable[tuple[str, str, str | None]]) -> None:
        self.each("REPLACE INTO readings VALUES (?, ?, ?)", rows)

    def has_text(self, term: str) -> bool:
        return bool(self.rows("SELECT 1 FROM texts WHERE document = ?", term[1:-1]))

    def text(self, term: str) -> str:
        ((packed,),) = self.rows("SELECT text FROM texts WHERE document = ?", term[1:-1])
        return zlib.decompress(packed).decode()

    def runs_of(self, document: str) -> dict[str, str | None]:
        """By ontology. The run of a reading without mentions is unknown for format 1."""
        return dict(self.rows("SELECT ontology, run FROM readings WHERE document = ?", document))
