"""What public endpoints do, played by a scripted server."""

import json
import re
import time
from email.utils import formatdate

import pytest
from helpers import ISLANDS, Notes
from servers import Scripted

import kgpop
from kgpop import KgpopError
from kgpop.sources import endpoint

GRAPH = ISLANDS / "graph.ttl"
OPTIONS = {"root": "https://example.org/islands/Happening", "min_instances": 10, "min_uses": 5}


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "_PAUSES", (0.0, 0.0))


@pytest.fixture
def derive(tmp_path):
    def derive(source, **options):
        derived = kgpop.ontology.derive(
            source, tmp_path / "o.ttl", overwrite=True, **OPTIONS | options
        )
        return [(v.kind, v.label, v.number, v.outcome) for v in derived.report]

    return derive


def first_rows(answer, count):
    results = json.loads(answer)
    del results["results"]["bindings"][count:]
    return json.dumps(results).encode()


FAULTS = {
    "cut": lambda answer: (200, {}, answer[:-9]),
    "timed out": lambda answer: (200, {}, answer[:40] + b"java.util.concurrent.TimeoutException"),
    "anytime": lambda answer: (200, {"X-SQL-State": "S1TAT"}, first_rows(answer, 1)),
    "partial": lambda answer: (206, {}, first_rows(answer, 1)),
    "broken off": lambda answer: (200, {"Content-Length": "999999"}, answer),
    "gateway": lambda answer: (504, {}, b""),
    "error": lambda answer: (500, {}, b"TimeoutException"),
    "down": lambda answer: (503, {}, b""),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_passing_fault_changes_nothing(derive, name):
    with Scripted(GRAPH, lambda n, _, answer: n % 2 and FAULTS[name](answer)) as server:
        assert derive(server.url) == derive(GRAPH)


@pytest.mark.parametrize("name", FAULTS)
def test_a_lasting_fault_is_an_error_and_is_not_cached(derive, tmp_path, name):
    with Scripted(GRAPH, lambda n, _, answer: n > 5 and FAULTS[name](answer)) as server:
        with pytest.raises(KgpopError, match="Run the same command again"):
            derive(server.url)
        assert not (tmp_path / "o.ttl").exists()
        assert len(server.requests) < 30
        answered = {query for _, query, _ in server.requests[:5]}
        server.fault, server.requests = lambda *_: None, []
        assert derive(server.url) == derive(GRAPH)
        assert answered.isdisjoint(query for _, query, _ in server.requests)


@pytest.mark.parametrize("headers", [{"X-SPARQL-MaxRows": "3"}, {}])
def test_a_cap_on_rows_is_paged_through_announced_or_not(derive, headers):
    with Scripted(GRAPH, lambda n, _, answer: (200, headers, first_rows(answer, 3))) as server:
        assert derive(server.url) == derive(GRAPH)


def test_queries_that_are_too_heavy_are_split(derive):
    def fault(_, query, answer):
        many = re.search(r"VALUES \?\w+ \{ \S+ \S+ \S+ [^}]", query)
        return (many or 'FILTER ("" = ""' in query) and FAULTS["timed out"](answer)

    with Scripted(GRAPH, fault) as server:
        assert derive(server.url) == derive(GRAPH)


def test_a_hanging_server_times_out(derive):
    with Scripted(GRAPH, lambda n, *_: time.sleep(1.5 * (n == 1))) as server:
        notes = Notes()
        assert derive(server.url, timeout=1, progress=notes) == derive(GRAPH)
        assert "gave no answer in 1 s" in notes.notes[0]


@pytest.mark.parametrize("wait", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_obeyed(derive, wait):
    with Scripted(GRAPH, lambda n, *_: n == 1 and (429, {"Retry-After": wait()}, b"")) as server:
        derive(server.url)
        assert server.requests[1][0] - server.requests[0][0] >= 0.95


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, {"Retry-After": "86400"}, b""), "Wait 86,400 seconds"),
        ((403, {}, b""), "403"),
        ((404, {}, b""), "404"),
        ((400, {}, b"no such function"), "no such function"),
        ((200, {}, b"<html>Welcome</html>"), "answers with a page"),
    ],
)
def test_a_refusal_is_not_asked_again(derive, reply, message):
    with Scripted(GRAPH, lambda *_: reply) as server:
        with pytest.raises(KgpopError, match=message):
            derive(server.url)
        assert len(server.requests) == 1


def test_a_second_run_asks_nothing_and_says_so(derive):
    with Scripted(GRAPH, lambda *_: None) as server:
        first, asked, notes = derive(server.url), len(server.requests), Notes()
        assert derive(server.url, progress=notes) == first
        assert len(server.requests) == asked
        assert "--refresh" in notes.notes[0]
        derive(server.url, refresh=True)
        assert len(server.requests) == 2 * asked


def test_the_contact_is_sent_and_a_password_is_kept_out_of_files(derive, tmp_path):
    with Scripted(GRAPH, lambda *_: None) as server:
        derive(server.url.replace("//", "//me:s3cret@"), contact="me@example.org")
        headers = server.requests[0][2]
        assert headers["User-Agent"] == f"kgpop/{kgpop.__version__} (me@example.org)"
        assert headers["Authorization"].startswith("Basic ")
        assert [file for file in tmp_path.iterdir() if b"s3cret" in file.read_bytes()] == []
        with pytest.raises(KgpopError, match="one line"):
            derive(server.url, contact="me\r\nX-Other: 1")


def test_public_endpoints_need_a_contact(tmp_path, monkeypatch):
    monkeypatch.delenv("KGPOP_CONTACT", raising=False)
    access = endpoint.Access(tmp_path / "cache", None, 1, False)
    with pytest.raises(KgpopError, match="--contact"):
        endpoint.Endpoint("https://query.wikidata.org/sparql", access, Notes())
