"""The client, through `populate`, against a server that plays faults."""

import json
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from itertools import pairwise

import pytest
from chat_servers import ChatServer, Error, Said
from helpers import CODEBOOK, COMMAND, documents, exported, run, values, write_lines
from hypothesis import given
from hypothesis import strategies as st

import kgpop
from kgpop import KgpopError
from kgpop.chat import connection
from kgpop.chat.dialect import Dialect
from kgpop.chat.meter import Prices
from kgpop.chat.question import Answer, chance_of_answer
from kgpop.chat.voting import vote

NOTHING = {"classes": []}
TEXTS = documents(*(f"Report number {n} has no news." for n in range(30)))
KEY = "sk-a1b2c3d4e5f6a7b8"


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_PAUSE", 0.004)


def populate(server, store, texts=TEXTS[:3], **options):
    options = {"ontology": CODEBOOK, "extractor": "llm", "endpoint": server.url} | options
    return kgpop.populate(texts, store, **options)


def arguments(server, tmp_path, texts=TEXTS[:3]):
    inputs = write_lines(tmp_path / "in.jsonl", texts)
    return [inputs, "--ontology", CODEBOOK, "--extractor", "llm", "--endpoint", server.url]


def test_a_rerun_is_free_and_totals_reach_summary_and_graph(tmp_path, store):
    with ChatServer(lambda _: Said(NOTHING, prompt_tokens=1000, cached_tokens=600)) as server:
        spent = populate(server, store, price="2,10,0.5").usage.spent
        again = populate(server, tmp_path / "other", price=(2, 10, 0.5)).usage
    assert len(server.requests) == spent.requests == again.reused.requests == 3
    assert (spent.prompt_tokens, spent.cached_tokens, spent.completion_tokens) == (3000, 1800, 9)
    assert spent.cost == pytest.approx(3 * (400 * 2 + 600 * 0.5 + 3 * 10) / 1e6)
    assert (again.spent.requests, again.spent.cost) == (0, 0)
    assert values(store, "?run kg:promptTokens ?x") == [3000]
    assert [float(x) for x in values(store, "?run kg:cost ?x")] == [pytest.approx(spent.cost)]
    assert values(store, "?model kg:model ?x") == ["scripted"]
    assert all("n" not in request.body for request in server.requests)


def test_another_model_or_prompt_is_not_answered_from_the_cache(tmp_path):
    (tmp_path / "classes.jinja").write_text("Mine: {{ classes | join(', ') }}")
    with ChatServer(lambda _: NOTHING) as server:
        for n, options in enumerate(({}, {"model": "other"}, {"prompts": tmp_path})):
            populate(server, tmp_path / f"store{n}", TEXTS[:1], **options)
    assert [r.body["model"] for r in server.requests] == ["scripted", "other", "scripted"]
    assert server.requests[2].instructions == "Mine: blackout, expel, meet"


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Said(None, refusal="I cannot help."), "refused"),
        (Said("", "content_filter"), "refused"),
        (Error(400, code="content_filter"), "refused"),
        (Said('{"classes": []}', "length"), "cut off"),
        (Said(NOTHING, prompt_tokens=40), "OLLAMA_CONTEXT_LENGTH"),
        (Error(400, "the request exceeds the context size; lower max_tokens"), "context size"),
        ("There are no events.", "not JSON"),
        ({"classes": "none"}, "wrong kind"),
        ({"classes": ["invasion"]}, "invented"),
        ("[]", "not in an object"),
        (Error(500), "HTTP 500"),
        (Error(200), "not a chat completion"),
    ],
)
def test_a_bad_reply_fails_its_document_which_the_next_run_reads(store, fault, said):
    with ChatServer(lambda r: fault if "1" in r.data["sentence"] else NOTHING) as server:
        summary = populate(server, store)
        assert [(type(u), u.id) for u in summary.unreadable] == [(kgpop.Failed, "d2")]
        assert said in summary.unreadable[0].error
        assert values(store, "?d dct:identifier ?x") == ["d1", "d3"]
        server.script = lambda _: NOTHING
        assert populate(server, store).usage.spent.requests == 1
    assert values(store, "?d dct:identifier ?x") == ["d1", "d2", "d3"]


@pytest.mark.parametrize(
    "fault", [Error(429), Error(503), Error(408), "{broken", Said("{", "length")], ids=str
)
def test_a_passing_fault_costs_nothing_but_a_request(store, fault):
    with ChatServer(lambda r: fault if r.number == 1 else NOTHING) as server:
        summary = populate(server, store)
    assert (summary.documents, summary.unreadable, len(server.requests)) == (3, [], 4)


def test_a_time_out_fails_the_document(store):
    release = threading.Event()
    with ChatServer(lambda _: release.wait(20) and NOTHING) as server:
        summary = populate(server, store, TEXTS[:1], timeout=0.2, model="any")
        release.set()
    assert "--timeout" in summary.unreadable[0].error


def test_retry_after_is_obeyed_and_pauses_grow(store):
    def script(request):
        return Error(429, headers={"Retry-After": "0.3"} if request.number == 1 else {})

    with ChatServer(script) as server, pytest.raises(KgpopError, match="rate limit"):
        populate(server, store, TEXTS[:1])
    pauses = [b.at - a.at for a, b in pairwise(server.requests)]
    assert pauses[0] >= 0.3
    assert pauses[-1] >= 0.75 * 0.004 * 2**7


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Error(429, code="insufficient_quota"), "quota is used up"),
        (Error(401), "key was refused"),
        (Error(404, "no such model"), "check --endpoint and --model"),
        (Error(429, headers={"Retry-After": "7200"}), "120 minutes"),
    ],
)
def test_a_lasting_fault_stops_the_run_and_keeps_what_was_read(store, fault, said):
    with ChatServer(lambda r: NOTHING if r.number < 3 else fault) as server:
        with pytest.raises(KgpopError, match=said):
            populate(server, store, TEXTS, concurrency=1)
        assert len(server.requests) == 3
    assert values(store, "?d dct:identifier ?x") == ["d1", "d2"]


def test_a_server_that_fails_on_everything_or_is_down_is_left_alone(store):
    with (
        ChatServer(lambda _: Error(400)) as server,
        pytest.raises(KgpopError, match="every question"),
    ):
        populate(server, store, TEXTS, concurrency=1)
    assert len(server.requests) == 13
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(KgpopError, match="cannot connect"):
            populate(server, store, endpoint=url, model="any")


def test_texts_that_always_fail_do_not_block_later_ones(store):
    with ChatServer(
        lambda r: Error(400) if "number 1" in r.data["sentence"] else NOTHING
    ) as server:
        summary = populate(
            server,
            store,
            [TEXTS[1], *TEXTS[10:20], *documents("number 100"), TEXTS[2]],
            concurrency=1,
        )
    assert (len(summary.unreadable), summary.documents) == (12, 1)


def test_text_does_not_follow_a_redirect(store):
    with ChatServer(lambda _: NOTHING) as other:
        moved = Error(307, headers={"Location": f"{other.url}/chat/completions"})
        with ChatServer(lambda _: moved) as server, pytest.raises(KgpopError, match="307"):
            populate(server, store)
    assert other.requests == []


def test_concurrency_is_bounded(store):
    with ChatServer(lambda _: time.sleep(0.02) or NOTHING) as server:
        populate(server, store, TEXTS * 1, concurrency=3)
    assert server.most_open == 3


@pytest.mark.parametrize("budget", [{"max_requests": 7}, {"max_cost": 0.004, "price": "1,1"}])
def test_a_budget_is_never_passed_and_runs_add_up(store, budget):
    with ChatServer(lambda _: NOTHING) as server:
        first = populate(server, store, TEXTS, **budget)
        assert len(server.requests) <= budget.get("max_requests", 29)
        assert first.usage.spent.cost <= budget.get("max_cost", 0)
        assert (first.documents, first.unreadable) == (len(server.requests), [])
        assert values(store, "?run kg:stopped ?x") == [first.usage.stopped]
        while populate(server, store, TEXTS, **budget).usage.stopped:
            assert len(server.requests) < 30
    assert len(server.requests) == len(values(store, "?x a kg:Document")) == 30


def test_extract_has_a_line_for_each_document_after_the_budget(tmp_path):
    with ChatServer(lambda _: NOTHING) as server:
        flags = ["--max-requests", 2, "--concurrency", 1]
        result = run("extract", *arguments(server, tmp_path, TEXTS[:4]), *flags)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [("events" in line, "error" in line) for line in lines] == [(1, 0)] * 2 + [(0, 1)] * 2
    assert result.returncode == 1
    assert "2 requests" in result.stderr
    assert "Stopped early: --max-requests 2" in result.stderr


def test_a_dry_run_sends_and_writes_nothing(tmp_path, store, cache):
    with ChatServer(lambda _: NOTHING) as server:
        flags = [*arguments(server, tmp_path, TEXTS), "--dry-run", "--price", "1,4"]
        results = [
            run("populate", *flags, "--store", store),
            run("extract", *flags, "--out", tmp_path / "out.jsonl"),
        ]
        estimate = populate(server, store, TEXTS, dry_run=True).usage.spent
    assert all(r.returncode == 0 and "at a cost of 0.0" in r.stderr for r in results)
    assert 30 < estimate.requests < 60
    assert server.requests == []
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_pays_for_nothing_twice(tmp_path, store, kill):
    reached, release = threading.Event(), threading.Event()

    def script(request):
        if request.number == 6:
            reached.set()
            release.wait(100)
        return NOTHING

    with ChatServer(script) as server:
        flags = [*arguments(server, tmp_path, TEXTS[:9]), "--store", store, "--concurrency", "1"]
        with subprocess.Popen([*COMMAND, "populate", *flags]) as process:
            assert reached.wait(60)
            process.send_signal(kill)
            assert process.wait(60) in (-signal.SIGKILL, 130)
        release.set()
        assert run("populate", *flags).returncode == 0
    assert len(server.requests) == 10


def test_keys_reach_only_their_server(tmp_path, store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    with ChatServer(lambda _: NOTHING) as server:
        populate(server, store, TEXTS[:1])
        assert "alone" not in str(server.requests[0].headers)
        assert "private" not in str(server.requests[0].headers)
        monkeypatch.setenv("MY_KEY", KEY)
        server.script = lambda r: Error(401, f"bad {KEY}") if r.number > 2 else NOTHING | {KEY: 1}
        flags = [*arguments(server, tmp_path), "--api-key-env", "MY_KEY", "--concurrency", 1]
        result = run("populate", *flags, "--endpoint", f"{server.url}?key={KEY}", "--store", store)
    assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
    assert server.requests[-1].path == f"/v1/chat/completions?key={KEY}"
    assert result.returncode == 2
    assert KEY not in result.stderr + exported(store)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_options_that_a_model_refuses_are_changed(store):
    def script(request):
        body = request.body
        if "max_tokens" in body:
            return Error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "reasoning_effort" in body:
            return Error(400, "Unsupported value: 'reasoning_effort' cannot be 'none'.")
        if "temperature" in body:
            return Error(400, "Unsupported value: 'temperature' must be 1.")
        if "response_format" in body:
            return Error(400, "response_format is unavailable")
        return '<think>Is it {expel}?</think> Here:\n```json\n{"classes": []}\n```'

    with ChatServer(script) as server:
        assert populate(server, store, TEXTS[:8]).documents == 8
    assert "max_completion_tokens" in server.requests[-1].body


def test_only_openai_is_told_where_the_fixed_part_ends():
    openai, other = (Dialect(flag).body("fixed", "text", 9, {}) for flag in (True, False))
    assert openai["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert {"max_completion_tokens", "prompt_cache_key", "prompt_cache_options"} < openai.keys()
    assert other.keys() == {"messages", "max_tokens"}
    assert Prices(1e6).cost(100, 0, written=100) == 125


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"endpoint": None}, "needs an --endpoint"),
        ({"endpoint": "localhost:8080"}, "not a valid URL"),
        ({"endpoint": "http://me:secret@127.0.0.1:1"}, "cannot hold a password"),
        ({"extractor": None}, "--endpoint is for --extractor llm"),
        ({"extractor": "zero-shot", "endpoint": None, "dry_run": True}, "is for an --endpoint"),
        ({"extractor": "zero-shot", "endpoint": None, "model": "gpt"}, "needs an --endpoint"),
        ({"ontology": ()}, "--ontology"),
        ({"max_cost": 5}, "needs --price"),
        ({"price": "cheap"}, "--price is"),
        ({"concurrency": 0}, "from 1 to"),
        ({"api_key_env": KEY}, "variable that is set"),
        ({"prompts": "nowhere"}, "--prompts must be"),
        ({"model": "built-in"}, "choose a --model of .*: a, b"),
    ],
)
def test_mistakes_are_named_before_anything_is_sent(store, options, said):
    with ChatServer(lambda _: NOTHING, ("a", "b")) as server, pytest.raises(KgpopError, match=said):
        populate(server, store, **{"model": "a"} | options)
    assert (server.requests, store.exists()) == ([], False)


@given(st.lists(st.sampled_from("aab c"), min_size=9, max_size=9))
def test_a_vote_that_stops_early_has_the_winner_of_all_nine(samples):
    drawn = []
    winner, share = vote(lambda n: drawn.append(samples[n]) or Answer(samples[n]), 9)
    assert winner == Counter(samples).most_common(1)[0][0]
    assert share == drawn.count(winner) / len(drawn)
    assert len(set(samples[:5])) > 1 or len(drawn) == 5


def test_a_likely_answer_ends_a_vote():
    answers = [Answer("no", 0.1), Answer("yes", 0.9)]
    assert vote(answers.__getitem__, 9) == ("yes", 0.9)
    answers = [Answer("a", 0.3), Answer("b", 0.1), Answer("c", 0.4)]
    assert vote(answers.__getitem__, 9) == ("c", pytest.approx(0.5))
    tokens = [('{"answer":', -3.0), (' "Ken', -0.1), ("ya", -0.2), ('"}', -3.0)]
    assert chance_of_answer(tokens) == pytest.approx(0.7408, abs=1e-4)
