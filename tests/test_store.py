import json
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest
from helpers import (
    CODEBOOK,
    COMMAND,
    NEWS,
    accusation,
    event,
    exported,
    labelled,
    run,
    triples,
    values,
    write_lines,
)

import kgpop
from kgpop import KgpopError
from kgpop.graph.store import Store


def test_running_again_adds_nothing(store):
    assert kgpop.populate(NEWS, store).documents == 7
    before = exported(store)
    again = kgpop.populate(NEWS, store)
    assert (again.documents, again.already_stored, again.events) == (0, 7, {})
    assert exported(store) == before


def test_a_second_ontology_adds_its_events(store, news_store):
    assert set(kgpop.populate(NEWS, store, ontology="cameo").events) == {"cameo"}
    assert set(kgpop.populate(NEWS, store).events) == {"wikidata"}
    assert triples(store) == triples(news_store)


def test_populate_is_extract_then_load(store, news_store):
    kgpop.load(kgpop.extract(NEWS), store)
    assert triples(store) == triples(news_store)


def test_labels_that_name_no_ontology_do_not_mark_a_document_as_read(store):
    record = labelled("Ghana accused Togo.", event("blame", "accused"))
    summary = kgpop.load(record, store)
    assert (summary.documents, summary.rejected.total()) == (1, 1)
    assert kgpop.populate(record, store).events == {"cameo": 1}


def test_files_that_share_ids_lose_nothing(store):
    kgpop.load([accusation(id="1"), accusation(id="1", date="2025-04-01")], store)
    assert len(values(store, "?x a kg:Event")) == 2


def test_one_document_under_two_ids_is_stored_once_with_both(store):
    summary = kgpop.load([accusation(id="a"), accusation(id="b")], store)
    assert (summary.documents, summary.already_stored) == (1, 1)
    assert values(store, "?d a kg:Document ; dct:identifier ?x") == ["a", "b"]
    assert exported(store, "csv").count("\n") == 2


def test_other_labels_for_a_stored_document_are_reported(store):
    first, second = accusation(), accusation()
    first["events"][0]["properties"][1]["role"] = "no role"
    second["events"][0]["class"] = "cameo:111"
    kgpop.load(first, store)
    assert kgpop.load(first, store).differing == []
    assert kgpop.load(second, store).differing == ["a"]
    assert values(store, "?e a kg:Event ; kg:class/skos:notation ?x") == ["112"]


def test_whole_texts_are_kept_beside_the_graph_and_out_of_exports(store):
    record = accusation()
    record["text"] += " The weather was mild."
    kgpop.load(record, store)
    assert Store(store).text(*values(store, "?x a kg:Document")) == record["text"]
    assert "weather" not in exported(store)


def test_another_ontology_under_a_used_name_is_refused(store, tmp_path):
    record = labelled("Chile met Peru.", event("meet", "met"), ontologies=["codebook"])
    kgpop.load(record, store, ontology=CODEBOOK)
    other = tmp_path / "codebook.yaml"
    other.write_text(CODEBOOK.read_text().replace("face to face", "in person"))
    assert kgpop.load(record, store, ontology=other).already_stored == 1
    other.write_text("- {name: meet, definition: Another one.}")
    with pytest.raises(KgpopError, match="already has an ontology named codebook"):
        kgpop.load(record, store, ontology=other)


def test_a_folder_of_other_files_is_not_made_a_store(tmp_path):
    (tmp_path / "thesis.txt").write_text("Mine.")
    with pytest.raises(KgpopError, match="not a kgpop store"):
        kgpop.load(accusation(), tmp_path)


def test_a_store_that_lost_its_database_is_not_started_afresh(store):
    kgpop.load(accusation(), store)
    shutil.rmtree(store / "graph")
    with pytest.raises(KgpopError, match="lost its database"):
        kgpop.load(accusation(date="2025-04-01"), store)
    assert len(kgpop.query("dyads", store)) == 1


def test_a_codebook_of_built_in_classes_gives_their_very_events(store, tmp_path):
    (tmp_path / "few.yaml").write_text("- {name: 'cameo:112', definition: Blames.}")
    text = {"text": "Ghana accused Togo on Monday.", "date": "2025-03-12"}
    for ontology in (tmp_path / "few.yaml", "cameo"):
        kgpop.populate(text, store, ontology=ontology)
        (row,) = kgpop.query("dyads", store)
        assert (row["date"], row["code"], row["goldstein"]) == ("2025-03-10", "112", -2.0)


def test_a_newer_format_and_another_base_are_refused(store):
    kgpop.load(accusation(), store)
    with pytest.raises(KgpopError, match="cannot change"):
        kgpop.load(accusation(), store, base="https://example.org/")
    (store / "kgpop-store.json").write_text(json.dumps({"format": 99, "base": "urn:x:"}))
    with pytest.raises(KgpopError, match="store format 99"):
        kgpop.query("events", store)


def test_readers_work_beside_a_writer_and_a_second_writer_is_refused(store, tmp_path):
    kgpop.load(accusation(), store)
    with Store(store).writing():
        assert "Kenya" in run("query", "dyads", "--store", store).stdout
        second = run("load", write_lines(tmp_path / "a.jsonl", [accusation()]), "--store", store)
    assert second.returncode == 2
    assert "another run is writing" in second.stderr


def test_a_reader_keeps_its_view_while_the_store_grows(store):
    kgpop.load(accusation(), store)
    with Store(store).reading() as graph:
        size = len(graph)
        kgpop.load(accusation(date="2025-04-01"), store)
        assert len(list((store / "snapshots").iterdir())) == 2
        assert len(graph) == size
    kgpop.load(accusation(date="2025-04-09"), store)
    assert len(list((store / "snapshots").iterdir())) == 1
    assert len(values(store, "?x a kg:Event")) == 3


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    texts = [json.loads(line)["text"] for line in NEWS.read_text().splitlines()]
    news = write_lines(
        folder / "news.jsonl", [{"text": f"{texts[n % 7]} Copy {n}."} for n in range(5600)]
    )
    kgpop.populate(news, folder / "store")
    return news, triples(folder / "store")


def has_texts(store):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{store}/texts.sqlite?mode=ro", uri=True)) as ledger,
    ):
        return ledger.execute("SELECT 1 FROM texts").fetchone()
    return False


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_graph(store, long_run, stop):
    news, undisturbed = long_run
    command = [*COMMAND, "populate", news, "--store", store]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not has_texts(store):
            time.sleep(0.01)
        process.send_signal(stop)
        said = process.communicate()[1]
    assert stop == signal.SIGKILL or (process.returncode, "run the same command" in said) == (
        130,
        True,
    )
    kept = len(values(store, "?x a kg:Document"))
    assert 0 < kept < 5600
    assert kgpop.populate(news, store).already_stored == kept
    assert triples(store) == undisturbed
