"""What a store has handed over. It is kept apart, so that exporting needs no writer's lock."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

_TABLES = """
CREATE TABLE IF NOT EXISTS exported (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS pushed (
    target TEXT, subject TEXT, digest INTEGER, PRIMARY KEY (target, subject)) WITHOUT ROWID;
"""


class Memory:
    def __init__(self, store: Path) -> None:
        self.database = sqlite3.connect(store / "handed-over.sqlite", 60)
        self.database.executescript(_TABLES)

    def __contains__(self, key: object) -> bool:
        return bool(
            self.database.execute("SELECT 1 FROM exported WHERE key = ?", (key,)).fetchall()
        )

    def remember(self, keys: Iterable[str]) -> None:
        with self.database:
            self.database.executemany(
                "INSERT OR IGNORE INTO exported VALUES (?)", ((key,) for key in keys)
            )

    def close(self) -> None:
        self.database.close()
