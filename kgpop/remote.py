"""What all clients of web services share: an address without secrets, a cache, and manners."""

import hashlib
import json
import os
import sqlite3
import threading
import time
import zlib
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from kgpop.errors import KgpopError
from kgpop.resources import VERSION


class Address:
    """A password or key in a URL must reach no message, cache or graph: those get `name`."""

    def __init__(self, url: str, option: str) -> None:
        try:
            self.parts = parts = urlsplit(url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise KgpopError(f"{option} is not a valid URL that starts with http:// or https://")
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="")
        self.url, self.name = bare.geturl(), bare._replace(query="").geturl()
        self.host = parts.hostname or ""

    @property
    def is_local(self) -> bool:
        """Such a service is reached directly, whatever proxy the environment names."""
        return self.host in ("localhost", "::1") or self.host.startswith("127.")


def cache_folder() -> Path:
    return Path(os.environ.get("KGPOP_CACHE") or platformdirs.user_cache_dir("kgpop"))


def user_agent(address: Address, contact: str | None, required: bool) -> str:
    contact = (contact or os.environ.get("KGPOP_CONTACT", "")).strip()
    if not (contact.isascii() and contact.isprintable()):
        raise KgpopError("--contact must be one line of ASCII: an email address or a URL")
    if required and not contact:
        raise KgpopError(
            f"{address.host} asks its users to say who they are. Give your email address or "
            "web page with --contact, or in KGPOP_CONTACT."
        )
    return f"kgpop/{VERSION} ({contact})" if contact else f"kgpop/{VERSION}"


def retry_seconds(retry_after: str) -> float | None:
    if retry_after.strip().replace(".", "", 1).isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    return max(0.0, mktime_tz(moment) - time.time()) if moment else None


class Cache:
    """JSON answers in SQLite, by a hash of their question. Threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, question: str, oldest: float = 0.0) -> Any:
        if self._database is None and not self.path.exists():
            return None
        rows = self._run(
            "SELECT answer FROM answers WHERE query = ? AND asked >= ?", question, oldest
        )
        return json.loads(zlib.decompress(rows[0][0])) if rows else None

    def put(self, question: str, answer: Any) -> None:
        packed = zlib.compress(json.dumps(answer).encode())
        self._run("REPLACE INTO answers VALUES (?, ?, ?)", question, time.time(), packed)

    def prepare(self) -> None:
        """Find out that it cannot be written before an answer is paid for."""
        self._run("DELETE FROM answers WHERE query = ?", "")

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _run(self, statement: str, question: str, *values: Any) -> list[Any]:
        key = hashlib.sha256(question.encode()).hexdigest()
        with self._lock:
            try:
                self._database = self._database or self._open()
                return self._database.execute(statement, (key, *values)).fetchall()
            except (OSError, sqlite3.Error) as error:
                raise KgpopError(f"cannot use the cache {self.path}: {error}") from error

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch(0o600)  # answers quote the user's text
        database = sqlite3.connect(self.path, 60, isolation_level=None, check_same_thread=False)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS answers (query TEXT PRIMARY KEY, asked REAL, answer BLOB)"
        )
        return database
