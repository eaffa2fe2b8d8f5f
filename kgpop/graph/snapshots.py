"""Snapshots of the database, since no second process can open a live one.

They are hard links, so they take no room. A reader holds a lease on its snapshot, as an open
SQLite transaction: a shared lock that every system has and that ends with the process.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError

_LEASE = "lease.sqlite"


def _published(folder: Path) -> list[Path]:
    return sorted(lease.parent for lease in folder.glob(f"[0-9]*/{_LEASE}"))


def _open_lease(snapshot: Path, mode: str) -> "closing[sqlite3.Connection]":
    uri = f"{(snapshot / _LEASE).resolve().as_uri()}?mode={mode}"
    return closing(
        sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
    )


def publish(graph: ox.Store, folder: Path) -> None:
    """Only the writer may call this."""
    folder.mkdir(exist_ok=True)
    older = sorted(folder.glob("[0-9]*"))
    partial = folder / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    graph.backup(partial / "graph")
    with _open_lease(partial, "rwc") as lease:
        lease.execute("CREATE TABLE lease (open)")
        lease.execute("INSERT INTO lease VALUES (1)")
    partial.rename(folder / f"{int(older[-1].name) + 1 if older else 1:09d}")
    for snapshot in older:
        with suppress(sqlite3.OperationalError):  # still being read; a later turn removes it
            if (snapshot / _LEASE).exists():
                with _open_lease(snapshot, "rw") as lease:
                    lease.execute("DELETE FROM lease")
            shutil.rmtree(snapshot, ignore_errors=True)


@contextmanager
def latest(folder: Path) -> Iterator[ox.Store]:
    for _ in range(3):  # the writer may retire a snapshot between our look and our lease
        for snapshot in _published(folder)[-1:]:
            leased = False
            try:
                with _open_lease(snapshot, "ro") as lease:
                    lease.execute("BEGIN")
                    if leased := bool(lease.execute("SELECT open FROM lease").fetchall()):
                        yield ox.Store.read_only(str(snapshot / "graph"))
                        return
            except sqlite3.OperationalError:
                if leased:
                    raise
    raise KgpopError(
        f"{folder.parent} has nothing to read yet; try again when its first run has begun"
    )


def exists(folder: Path) -> bool:
    return bool(_published(folder))
