import csv
import inspect
import json
import os
import pty
import subprocess
import sys

import pytest
import typer
from helpers import COMMAND, NEWS, accusation, exported, run, write_lines

import kgpop
from kgpop.cli import app


def test_populate_sums_up_on_standard_error(store):
    result = run("populate", NEWS, "--store", store)
    assert (result.returncode, result.stdout) == (0, "")
    for part in (
        "Stored 7 documents",
        "cameo ",
        "wikidata ",
        "Rejected by validation: nothing",
        f"Next: kgpop query events --store {store}",
    ):
        assert part in result.stderr


def test_a_terminal_gets_a_bar_with_rate_and_time_left(store):
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, "populate", NEWS, "--store", store],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    assert "7 documents" in shown
    assert "a second" in shown
    assert "left" in shown


def test_an_unreadable_record_is_named_and_the_rest_goes_on(store, tmp_path):
    news = tmp_path / "news.jsonl"
    news.write_text(
        '{"text": "Ghana accused Togo."}\n{"text": \n{"text": "Peru condemned Chile."}\n'
    )
    result = run("populate", news, "--store", store)
    assert result.returncode == 1
    assert "news.jsonl, line 2: not valid JSON" in result.stderr
    assert len(kgpop.query("dyads", store)) == 2
    result = run("extract", news)
    assert result.returncode == 1
    assert ["error" in json.loads(line) for line in result.stdout.splitlines()] == [
        False,
        True,
        False,
    ]


def test_extract_pipes_into_load(store):
    extracted = run("extract", "-", "--date", "2025-03-12", input="Ghana accused Togo on Monday.")
    assert run("load", "-", "--store", store, input=extracted.stdout).returncode == 0
    (row,) = json.loads(
        run("query", "dyads", "--store", store, "--format", "json", "-p", "source=GHA").stdout
    )
    assert (row["date"], row["patient"]) == ("2025-03-10", "Togo")


def test_query_formats_agree(news_store):
    table, text, rows = (
        run("query", "deadliest", "--store", news_store, "--format", form).stdout
        for form in ("table", "csv", "json")
    )
    assert [row["deaths"] for row in json.loads(rows)] == [14, 9]
    assert [row["deaths"] for row in csv.DictReader(text.splitlines())] == ["14", "9"]
    assert json.loads(rows)[0]["event"] in table


def test_a_table_says_when_it_shows_only_some_rows(news_store):
    assert "50 of " in run("query", "SELECT * { ?s ?p ?o }", "--store", news_store).stderr


def test_text_is_not_read_as_markup_or_control_codes(store):
    kgpop.load(accusation(title="[bold]x[/bold] \x1b[2J"), store)
    assert (
        "[bold]x[/bold] [2J"
        in run("query", "SELECT ?t { ?d dct:title ?t }", "--store", store).stdout
    )


def test_validate_names_each_failing_node(news_store, tmp_path):
    assert run("validate", "--store", news_store).returncode == 0
    (tmp_path / "bad.nt").write_text(exported(news_store).replace('P1120> "', 'P1120> "-'))
    result = run("validate", tmp_path / "bad.nt")
    assert result.returncode == 1
    assert {line.split(": ")[0] for line in result.stdout.splitlines()} == {
        row["event"] for row in kgpop.query("deadliest", news_store)
    }


def test_eval_prints_classes_and_totals(tmp_path):
    gold = write_lines(tmp_path / "gold.jsonl", [accusation()])
    rows = json.loads(run("eval", gold, "--format", "json").stdout)
    assert {row["class"]: row["f1"] for row in rows if row["measure"] == "dyads"} == {
        "macro": 1.0,
        "overall": 1.0,
        "ACCUSE": 1.0,
    }


def test_a_closed_pipe_is_no_error_message(news_store):
    command = f"{' '.join(COMMAND)} export --store {news_store} | head -1"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (result.stdout.startswith("@prefix"), result.stderr) == (True, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["populate", "missing.txt"], "no such file"),
        (["populate", NEWS, "--ontology", "cameoo"], "one of: cameo, dbpedia, wikidata"),
        (["populate", NEWS, "--model", "nowhere"], "no model at"),
        (["populate", NEWS, "--extractor", "oracle"], "no extractor"),
        (["populate", NEWS, "--date", "soon"], "cannot read the date"),
        (["populate", NEWS, "--base", "not an iri"], "--base"),
        (["populate", NEWS, "--shapes", "missing.ttl"], "cannot read missing.ttl"),
        (["extract", NEWS, "--out", NEWS], "also an input"),
        (["query", "events"], "no store at"),
        (["export", "--format", "xml"], "--format must be"),
        (["export", "--out", "events.xlsx"], "--format must be"),
        (["populate", NEWS, "--encoding", "hex"], "unknown --encoding"),
        (["validate", "missing.ttl"], "cannot read"),
        (["eval", NEWS], "not the labelled format"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_nothing_behind(tmp_path, arguments, message):
    result = run(*arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_help_loads_no_heavy_library():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "populate" in result.stdout
    assert not [
        name
        for name in ("numpy", "onnxruntime", "pyoxigraph", "rdflib", "torch")
        if name in result.stderr
    ]


def test_each_command_is_a_function_with_the_same_defaults():
    for name, command in typer.main.get_command(app).commands.items():
        function = kgpop.ontology.show if name == "ontology" else getattr(kgpop, name)
        defaults = {p.name: p.default for p in inspect.signature(function).parameters.values()}
        for option in command.params:
            assert not option.default or defaults.get(option.name, option.default) == option.default
