"""One event for one occurrence, whatever the order; forgetting, replacing and migrating."""

import csv
import io
import json
import random
import sqlite3
import zlib
from contextlib import closing

import pyoxigraph as ox
import pytest
from helpers import (
    DATE,
    DEATHS,
    EARTHQUAKE,
    LOCATION,
    REPORTS,
    ROOT,
    WAR,
    event,
    exported,
    groups,
    labelled,
    quake,
    run,
    triples,
    values,
)

import kgpop
from kgpop import KgpopError
from kgpop.graph import likenesses, snapshots, upkeep
from kgpop.graph.store import Writer
from kgpop.ontology import BUILT_IN, load_ontologies

AIRSTRIKE = "wd:Q2380335"


def strike(name, date, town=None, day=None, opening="An"):
    text = f"{opening} air strike hit {town or 'a market'} in Syria{f' on {day}' if day else ''}."
    told = [("wdt:P17", "Syria"), *[(LOCATION, town)] * bool(town), *[(DATE, day)] * bool(day)]
    return labelled(text, event(AIRSTRIKE, "air strike", *told), id=name, date=date)


def act(name, agent, verb, patient, code, date="2025-03-04", tail=""):
    told = event(f"cameo:{code}", verb, ("agent", agent), ("patient", patient))
    return labelled(f"{agent} {verb} {patient}{tail}.", told, id=name, date=date)


def test_the_built_in_model_gives_one_earthquake_with_the_latest_toll(store):
    summary = kgpop.populate(REPORTS, store)
    assert groups(store) == ["courier-1 courier-1 herald-1"]
    assert (summary.events, summary.merged) == ({"wikidata": 1}, 2)
    assert values(store, "?e wdt:P1120 ?x") == [31]
    assert values(store, "?claim kg:property wdt:P1120 ; kg:value ?x") == [12, 31]
    assert values(store, "?e kg:documents 2 ; kg:sources ?x") == [2]
    assert [row["deaths"] for row in kgpop.query("deadliest", store)] == [31]
    (row,) = csv.DictReader(io.StringIO(exported(store, "csv")))
    assert (row["number_of_deaths"], row["location"], row["sources"]) == ("31", "Nakuru", "2")
    assert kgpop.validate(store=store).conforms


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        (
            strike("a", "2025-03-04", "Idlib", "Monday"),
            strike("b", "2025-03-05", "Idlib", "3 March"),
            True,
        ),
        (
            strike("a", "2025-03-04", "Idlib"),
            strike("b", "2025-03-04", "Idlib", opening="A deadly"),
            True,
        ),
        (
            strike("a", "2025-03-04", "Idlib", "Monday"),
            strike("b", "2025-03-04", "Idlib", "Tuesday"),
            False,
        ),
        (strike("a", "2025-03-04", "Idlib"), strike("b", "2025-03-05", "Idlib"), False),
        (
            strike("a", "2025-03-04", "Idlib", "Monday"),
            strike("b", "2025-03-04", "Homs", "Monday"),
            False,
        ),
        (
            act("a", "Iran", "attacked", "Iraq", 190),
            act("b", "Iraq", "attacked", "Iran", 190),
            False,
        ),
        (act("a", "Iran", "met", "Iraq", "040"), act("b", "Iraq", "met", "Iran", "040"), True),
        (act("a", "Iran", "met", "Iraq", "040"), act("b", "Iran", "met", "Oman", "040"), False),
        (
            act("a", "Iran", "accused", "Iraq", 112),
            act("b", "Iran", "blamed", "Iraq", 112, tail=" for a leak"),
            True,
        ),
        (
            act("a", "Iran", "accused", "Iraq", 112),
            act("b", "Iran", "accused", "Iraq", 112, "2025-03-05"),
            False,
        ),
        (quake("a", "2025-03-04"), quake("b", "2026-03-04"), False),
    ],
)
def test_what_is_one_occurrence(store, first, second, is_one):
    kgpop.load([first, second], store)
    assert groups(store) == (["a b"] if is_one else ["a", "b"])


@pytest.mark.parametrize(
    "second", ["Separately, a fire in Manila killed 2.", "A fire in Manila killed 2."]
)
def test_two_fires_in_one_article_stay_two(store, second):
    text = f"A blaze in Manila killed 9. {second}"
    fires = (event("wd:Q168983", word, (DEATHS, n)) for word, n in (("blaze", "9"), ("fire", "2")))
    record = labelled(text, *fires, date="2025-03-04")
    for told, start in zip(
        record["events"], (text.index("Manila"), text.rindex("Manila")), strict=True
    ):
        told["properties"].append({"property": LOCATION, "start": start, "end": start + 6})
    kgpop.load(record, store)
    assert values(store, f"?e {DEATHS} ?x") == [2, 9]


def test_a_number_takes_in_a_scale_that_its_span_left_out(store):
    kgpop.load(labelled("The war killed 27 million.", event(WAR, "war", (DEATHS, "27"))), store)
    assert values(store, f"?e {DEATHS} ?x") == [27_000_000]


def test_a_vague_report_does_not_chain_two_events(store):
    towns = [strike(town, "2025-03-04", town, "Monday") for town in ("Idlib", "Homs")]
    vague = strike("vague", "2025-03-04", None, "Monday", "Idlib and Homs mourn: the")
    kgpop.load([*towns, vague], store)
    assert len(groups(store)) == 2
    assert not any("Homs" in group and "Idlib" in group for group in groups(store))


def test_a_named_war_is_one_over_the_years(store):
    told = event(WAR, "Syrian civil war")
    texts = (
        labelled(f"The Syrian civil war went on in {y}.", told, date=str(y)) for y in (2012, 2016)
    )
    kgpop.load(list(texts), store)
    assert values(store, "?e a kg:Event ; rdfs:label ?x") == ["Syrian civil war"]


@pytest.mark.parametrize(
    ("kind", "words", "texts"),
    [
        ("Q3241045", "2020 Orm pandemic", ["The {} in Peru.", "The {} in Chile."]),
        ("Q4504495", "Lakeside Film Awards", ["The {} 2007 are loved.", "The {} 2008 are loved."]),
    ],
)
def test_a_name_that_the_next_words_complete_is_not_one_event(store, kind, words, texts):
    told = event(f"wd:{kind}", words)
    kgpop.load([labelled(text.format(words), told, date="2025-03-04") for text in texts], store)
    assert len(groups(store)) == 2


def test_a_falling_toll_is_a_conflict_to_review(store):
    tolls = {"a": ("04", "40"), "b": ("05", "31"), "c": ("06", "31")}
    kgpop.load([quake(n, f"2025-03-{day}", deaths) for n, (day, deaths) in tolls.items()], store)
    assert values(store, f"?e kg:conflict {DEATHS} ; {DEATHS} ?x") == [31]
    assert [row["words"] for row in kgpop.query("conflicts", store)] == ["40", "31", "31"]


def test_copies_and_one_outlet_are_one_source(store):
    own = "Residents fled their homes at dawn as a strong"
    kgpop.load(
        [
            *(quake(name, "2025-03-04", "12") for name in ("wire", "copy", "reprint")),
            quake(
                "own", "2025-03-04", opening=f"{own} rolling and very frightening", outlet="Herald"
            ),
            quake(
                "more", "2025-03-05", opening="Schools are closed all week, for an", outlet="herald"
            ),
        ],
        store,
    )
    assert values(store, "?e kg:documents 5 ; kg:sources ?x") == [2]


def test_events_of_both_kinds_from_the_same_words_are_linked(store):
    text = "Israel bombed Tyre on Monday."
    dyadic = event("cameo:195", "bombed", ("agent", "Israel"), ("patient", "Tyre"))
    kgpop.load(labelled(text, dyadic, date="2025-03-04"), store)
    kgpop.load(labelled(text, event(AIRSTRIKE, "bombed"), date="2025-03-04"), store)
    pattern = "?e kg:alsoCodedAs ?other . ?other kg:alsoCodedAs ?e ; kg:class ?x"
    assert len(values(store, pattern)) == 2


def test_stored_mentions_are_read_back_as_they_were(store):
    text = "The Lakes Forum accused UN troops, Hamas and the police."
    patients = (("patient", words) for words in ("UN troops", "Hamas", "the police"))
    told = event("cameo:112", "accused", ("agent", "Lakes Forum", {"country": "INT"}), *patients)
    kgpop.load(labelled(text, told), store)
    before = triples(store)
    kgpop.load(labelled(text, ontologies=["wikidata"]), store)
    assert before < triples(store)


def test_an_event_iri_keeps_resolving_after_a_merge(store):
    kgpop.load(quake("late", "2025-03-06", "31"), store)
    (seen,) = values(store, "?x a kg:Event")
    kgpop.load(quake("early", "2025-03-04", "12"), store)
    (now,) = values(store, "?x a kg:Event")
    assert values(store, f"<{seen}> kg:mergedInto ?x") == [now] != [seen]
    rows = kgpop.query("evidence", store, parameters={"event": seen})
    assert [(row["document"], row["event"]) for row in rows] == [("early", now), ("late", now)]


def corpus(rng):
    texts = []
    for n in range(24):
        date, town = f"2025-03-0{rng.randint(3, 7)}", rng.choice(["Idlib", "Homs", None])
        day, opening = (
            rng.choice(["Monday", "4 March", None]),
            rng.choice(["An", "The", f"No. {n}: an"]),
        )
        both = strike(f"s{n}", date, town, day, opening) | {"outlet": f"paper {n}"}
        both["events"].append(both["events"][0] | {"class": "cameo:195", "properties": []})
        texts += [both, quake(f"q{n}", date, str(rng.randint(1, 4)), rng.choice(["Nakuru", "Voi"]))]
        pair = rng.sample(["Iran", "Iraq", "Omani rebels"], 2)
        texts.append(act(f"m{n}", pair[0], "met", pair[1], "040", date) | {"title": str(n)})
    return texts


@pytest.mark.parametrize("seed", range(6))
def test_order_batching_and_forgotten_documents_leave_no_trace(tmp_path, monkeypatch, seed):
    if seed > 1:  # as in a crowded block
        monkeypatch.setattr(likenesses, "_LANDMARKS", seed // 2)
    rng = random.Random(seed)
    texts = corpus(rng)
    rng.shuffle(texts)
    kept, strays = texts[:45], texts[45:]
    kgpop.load(kept, tmp_path / "once")
    rng.shuffle(texts)
    for start in range(0, len(texts), 15):
        kgpop.load(texts[start : start + 15], tmp_path / "piecemeal")
    kgpop.forget([text["id"] for text in strays], tmp_path / "piecemeal")
    assert triples(tmp_path / "piecemeal") == triples(tmp_path / "once")
    assert 5 < len(groups(tmp_path / "once")) < 55
    assert kgpop.validate(store=tmp_path / "piecemeal").conforms


def test_forgetting_a_run_takes_only_its_readings(store):
    kgpop.populate(REPORTS, store, ontology="cameo")
    before = set(exported(store).split("\n"))
    kgpop.populate([REPORTS, {"text": "A flood hit Lima."}], store, ontology="wikidata")
    result = run("forget", kgpop.query("runs", store)[0]["run"], "--store", store)
    assert "Forgot 1 document and 3 readings; 2 events" in result.stderr
    assert {
        line
        for line in exported(store).split("\n")
        if "kgpop:data:" in line and "data:ontology" not in line
    } <= before
    assert len(kgpop.query("runs", store)) == 1
    assert kgpop.populate(REPORTS, store).events == {"wikidata": 1}


def test_nothing_is_forgotten_unless_every_name_is_clear(store):
    kgpop.load(
        [quake("1", "2025-03-04"), quake("1", "2025-03-05"), quake("b", "2025-03-05")], store
    )
    for names, said in (
        (["b", "c"], "no document or run c"),
        (["b", "1"], "2 documents have the id"),
    ):
        with pytest.raises(KgpopError, match=said):
            kgpop.forget(names, store)
    assert kgpop.forget("https://b.example/1", store).documents == 1
    assert groups(store) == ["1 1"]


@pytest.mark.parametrize("step", ["_apply_journal", "changing"])
def test_a_forget_that_is_cut_short_is_finished_by_the_next_reader(store, monkeypatch, step):
    kgpop.load([quake(name, "2025-03-04") for name in "abc"], store)
    real, calls = getattr(Writer, step), []

    def failing(writer):
        calls.append(writer)
        if len(calls) > 1:
            raise OSError("the disk is full")
        return real(writer)

    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "_AT_ONCE", 1)
        patch.setattr(Writer, step, failing)
        with pytest.raises(OSError, match="full"):
            kgpop.forget(["a", "b"], store)
    calls.clear()
    assert groups(store) == ["c"]


def test_replace_takes_a_correction_or_another_reading(tmp_path, store):
    other = quake("1", "2025-03-04", place="Voi") | {"url": None}
    unrelated = labelled("Nothing at all happened.", id="1", ontologies=["wikidata"])
    corrected = quake("a", "2025-03-04", "21")
    kgpop.load([quake("a", "2025-03-04", "12"), other], store)
    assert kgpop.load([corrected, unrelated], store, replace=True).replaced == 1
    assert values(store, "?claim kg:property wdt:P1120 ; kg:value ?x") == [21]
    namesake = labelled("Quite another story.", id="a", url="https://elsewhere.example/")
    assert kgpop.load(namesake, store, replace=True).replaced == 0
    kgpop.forget("https://elsewhere.example/", store)
    reread = corrected | {"events": [corrected["events"][0] | {"properties": []}]}
    assert kgpop.load(reread, store).differing == ["a"]
    kgpop.load(reread, store, replace=True)
    kgpop.load([reread, other, unrelated], tmp_path / "fresh")
    assert triples(store) == triples(tmp_path / "fresh")


def test_replace_reads_again_only_what_another_model_read(store):
    texts = [json.loads(line) for line in REPORTS.read_text().splitlines()]
    kgpop.load([t | {"ontologies": list(BUILT_IN), "events": []} for t in texts], store)
    assert kgpop.populate(texts, store, replace=True).replaced == 2
    assert kgpop.populate(texts, store, replace=True).already_stored == 2
    assert (len(groups(store)), len(kgpop.query("runs", store))) == (1, 1)


def test_a_store_of_format_1_is_read_as_it_is_and_migrated_by_a_writer(tmp_path, store):
    fixture = ROOT / "tests" / "fixtures" / "store-format-1"
    texts = json.loads(fixture.with_suffix(".json").read_text())
    (store / "ontologies").mkdir(parents=True)
    (store / "kgpop-store.json").write_text('{"format": 1, "base": "urn:kgpop:data:"}')
    graph = ox.Store(store / "graph")
    graph.load(path=fixture.with_suffix(".ttl"))
    for ontology in load_ontologies(BUILT_IN):
        (store / "ontologies" / f"{ontology.name}.ttl").write_text(ontology.turtle)
        graph.load(ontology.turtle, ox.RdfFormat.TURTLE)
    snapshots.publish(graph, store / "snapshots")
    del graph
    with closing(sqlite3.connect(store / "texts.sqlite")) as kept, kept:
        kept.execute("CREATE TABLE texts (document TEXT PRIMARY KEY, text BLOB NOT NULL)")
        kept.executemany(
            "INSERT INTO texts VALUES (?, ?)",
            [(d, zlib.compress(t.encode())) for d, t in texts.items()],
        )
    record = {
        line for line in exported(store).split("\n") if not line.startswith("<urn:kgpop:data:event")
    }
    events, dyads = values(store, "?x a kg:Event"), kgpop.query("dyads", store)
    assert len(values(store, f"?x a {EARTHQUAKE}")) == 2
    assert (
        len(kgpop.query("events", store))
        == len(exported(store, "csv").splitlines()) - 1
        == len(events)
    )

    kgpop.load([], store)
    assert json.loads((store / "kgpop-store.json").read_text())["format"] == 2
    assert record <= set(exported(store).split("\n"))
    assert values(store, "{ ?x a kg:Event } UNION { ?x kg:mergedInto [] }") == events
    assert values(store, f"?e a {EARTHQUAKE} ; {DEATHS} ?x") == [31]
    assert kgpop.query("dyads", store) == dyads != []
    assert kgpop.link(store).linked == 2
    assert kgpop.forget(["b", "c"], store).documents == 2
    assert values(store, f"?e {DEATHS} ?x") == [12]
    assert kgpop.validate(store=store).conforms
