import os

import pytest
from helpers import NEWS
from hypothesis import settings

import kgpop

# The tests' networks are tiny, and threads that wait for each other make them crawl under load.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def news_store(tmp_path_factory):
    """The example news, read by the built-in model. Tests must not write to it."""
    store = tmp_path_factory.mktemp("news") / "store"
    kgpop.populate(NEWS, store)
    return store


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """No test sees another's replies, or the user's cache and keys."""
    monkeypatch.setenv("KGPOP_CACHE", str(tmp_path / "cache"))
    for name in ("KGPOP_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cache"
