"""QuickStatements, Wikibase RDF, and pushing to a real Oxigraph server."""

import io
import re
import urllib.request

import pyoxigraph as ox
import pytest
from helpers import DEATHS, KNOWN, event, exported, labelled, quake, run, values, write_graph
from hypothesis import given
from hypothesis import strategies as st
from servers import oxigraph_server

import kgpop
from kgpop import KgpopError
from kgpop.handover import syntax
from kgpop.periods import Period

ITEM = "Q999999001"
INDEPENDENT = "Schools are closed all week and roads are blocked, for an"


def batch(store, **options):
    stream = io.BytesIO()
    made = kgpop.export(store, stream, format="quickstatements", **options)
    return [line.split("\t") for line in stream.getvalue().decode().splitlines()], made.reasons


@pytest.fixture
def empty(tmp_path):
    return write_graph(tmp_path / "empty.ttl", "ex:a ex:b ex:c .")


def test_a_known_item_is_enriched_once(store):
    kgpop.load(
        quake("a", "2025-03-05", "at least 12", retrieved="2025-03-09"), store, against=KNOWN
    )
    reference = [
        *("S854", '"https://a.example/1"', "S813", "+2025-03-09T00:00:00Z/11", "S1683"),
        'en:"An earthquake struck Nakuru, Kenya, on 4 March, killing at least 12."',
    ]
    as_of = ["P1480", "Q55935291", "P585", "+2025-03-05T00:00:00Z/11"]
    lines = [
        [ITEM, "P1120", "12", *as_of, *reference],
        [ITEM, "P17", "Q114", *reference],
        [ITEM, "P276", "Q239421", *reference],
        [ITEM, "P585", "+2025-03-04T00:00:00Z/11", *reference],
    ]
    assert batch(store) == (lines, {})
    assert batch(store) == ([], {"exported before": 4})
    assert batch(store, again=True)[0] == lines


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (quake("a", "2025-03-04", url=None), {}, "no URL"),
        (quake("a", "2025-03-04", url="javascript:1"), {}, "no URL"),
        (quake("a", "2025-03-04"), {"min_confidence": 0.95}, "below --min-confidence"),
        (quake("a", "2024-03-04"), {}, "pass --new-items"),
        (quake("a", "2024-03-04"), {"new_items": True}, "two independent sources"),
    ],
)
def test_what_is_in_doubt_is_held_back(store, text, options, reason):
    kgpop.load(text, store)
    assert "not compared" in next(iter(batch(store)[1]))
    kgpop.link(store, against=KNOWN)
    lines, (said,) = batch(store, **options)
    assert (lines, reason in said) == ([], True)


def test_conflicts_and_unlinked_values_are_held_back_and_listed(tmp_path, store):
    graph = tmp_path / "graph.ttl"
    graph.write_text(f"{KNOWN.read_text()} wd:{ITEM} {DEATHS} 40 .")
    url = "https://en.wikipedia.org/wiki/A|B"
    kgpop.load(quake("a", "2025-03-04", "12", "Kambi Ya Moto", url=url), store, against=graph)
    result = run(
        "export", "--store", store, "-o", tmp_path / "b.qs", "--held", tmp_path / "held.csv"
    )
    assert "0 new statements, 2 references" in result.stderr
    assert 'S4656\t"https://en.wikipedia.org/wiki/A%7CB"' in (tmp_path / "b.qs").read_text()
    held = (tmp_path / "held.csv").read_text()
    assert "P1120,it conflicts with the graph" in held
    assert "P276,its value is not linked" in held


def test_a_new_item_needs_two_sources_and_is_made_once(store, empty):
    kgpop.load([quake("a", "2025-03-04"), quake("copy", "2025-03-04")], store, against=empty)
    assert batch(store, new_items=True)[0] == []
    kgpop.load(quake("b", "2025-03-05", opening=INDEPENDENT), store)
    lines, _ = batch(store, new_items=True)
    assert [line[:3] for line in lines[:4]] == [
        ["CREATE"],
        ["LAST", "Len", '"2025 Nakuru earthquake"'],
        ["LAST", "Den", '"2025 earthquake in Kenya"'],
        ["LAST", "P31", "Q7944"],
    ]
    assert all(line[0] == "LAST" and "S854" in line for line in lines[3:])
    kgpop.load(quake("earlier", "2025-03-03"), store)
    assert batch(store, new_items=True) == ([], {"exported before": 1})


def test_no_person_is_accused_without_acceptance(tmp_path, store):
    turtle = """wd:Q1 rdfs:label "Nakuru bombing"@en ; wdt:P31 wd:Q891854 .
        wd:Q2 rdfs:label "Orin Teckle"@en ; wdt:P31 wd:Q5 ."""
    graph = write_graph(tmp_path / "graph.ttl", turtle)
    kgpop.link_index(graph, tmp_path / "index")
    told = event("wd:Q891854", "Nakuru bombing", ("wdt:P8031", "Orin Teckle"), (DEATHS, "3"))
    text = labelled("Orin Teckle killed 3 in the Nakuru bombing.", told, url="https://a.example/")
    kgpop.load(text, store, link=tmp_path / "index", against=graph)
    lines, (reason,) = batch(store)
    assert ([line[1] for line in lines], "needs --accept" in reason) == (["P1120"], True)
    assert "Teckle" not in str(lines)
    lines, _ = batch(store, accept=values(store, "?x a kg:Event"))
    assert [line[:3] for line in lines] == [["Q1", "P8031", "Q2"]]
    with pytest.raises(KgpopError, match="--accept takes"):
        batch(store, accept="Q1")


@pytest.mark.parametrize(
    ("text", "kind", "told", "is_exported"),
    [
        ("Peru won the 2020 Cup.", "Q13406554", ("wdt:P1346", "Peru"), True),
        ("Peru won stage 5 of the 2020 Cup.", "Q13406554", ("wdt:P1346", "Peru"), False),
        ("The 2020 Cup killed 11 in Cuba.", "Q8092", (DEATHS, "11"), False),
        ("The 2020 Cup killed 11 in Cuba.", "Q7944", (DEATHS, "11"), True),
    ],
)
def test_what_may_be_true_only_of_a_part_is_held_back(
    tmp_path, store, text, kind, told, is_exported
):
    graph = write_graph(tmp_path / "graph.ttl", 'wd:Q1 rdfs:label "2020 Cup"@en .')
    record = labelled(text, event(f"wd:{kind}", "2020 Cup", told), url="https://a.example/")
    kgpop.load(record, store, against=graph)
    lines, reasons = batch(store)
    assert (bool(lines), any("only of a part" in said for said in reasons)) == (
        is_exported,
        not is_exported,
    )


def test_a_quotation_that_names_a_suspect_is_left_out(store):
    kgpop.load(
        quake("a", "2025-03-04", opening="Police arrested Orin Teckle after an"),
        store,
        against=KNOWN,
    )
    lines, _ = batch(store)
    assert (len(lines), "Teckle" in str(lines)) == (3, False)


@given(st.text(st.sampled_from('a "|/*\t\n\r\x85\u2028\\'), min_size=1))
def test_no_text_breaks_out_of_its_field(text):
    assert re.fullmatch(r'"(?:(?!/\*|\*/)[a \'/*\\])*"', syntax.quoted(text))


@pytest.mark.parametrize(
    ("period", "written"),
    [
        ("2025-03", "+2025-03-00T00:00:00Z/10"),
        ("1644", "+1644-00-00T00:00:00Z/9"),
        ("-0217", "-0218-00-00T00:00:00Z/9/J"),
    ],
)
def test_dates_keep_their_precision(period, written):
    assert syntax.time(Period.parse(period)) == written


def test_wikibase_rdf_has_every_claim_with_its_reference(store):
    kgpop.load(
        [quake("a", "2025-03-04", "at least 12"), quake("b", "2025-03-05", "31")],
        store,
        against=KNOWN,
    )
    graph = ox.Store()
    graph.load(turtle := exported(store, "wikibase"), ox.RdfFormat.TURTLE)
    prefixes = dict(re.findall(r"@prefix (\w+): <(.*?)>", turtle))
    tolls = f"""SELECT * {{ wd:{ITEM} p:P1120 ?s . ?s ps:P1120 ?n ; wikibase:rank ?rank ;
        pq:P585 [] ; prov:wasDerivedFrom/pr:P854 ?url OPTIONAL {{ ?s pq:P1480 ?bound }}
    }} ORDER BY ?n"""
    rows = graph.query(tolls, prefixes=prefixes)
    assert [
        (r["n"].value, r["url"].value[8], r["rank"].value[26:], bool(r["bound"])) for r in rows
    ] == [
        ("12", "a", "NormalRank", True),
        ("31", "b", "PreferredRank", False),
    ]
    dated = "ASK { [] wdt:P1120 31 ; p:P585/psv:P585/wikibase:timePrecision 11 }"
    assert graph.query(dated, prefixes=prefixes)


def held_by(url, graph="default"):
    asked = urllib.request.Request(
        f"{url}/store?{graph}", headers={"Accept": "application/n-triples"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked) as reply:
        return set(reply.read().decode().split("\n"))


@pytest.mark.parametrize("graph", [None, "https://example.org/g"])
@pytest.mark.parametrize("path", ["update", "store"])
def test_a_push_can_be_repeated(tmp_path, store, path, graph):
    kgpop.load(quake("a", "2025-03-04", opening='\\u0022 } ; DROP ALL # "An\n'), store)
    with oxigraph_server(tmp_path / "server") as query:
        url = query.removesuffix("/query")
        for _ in range(2):
            pushed = kgpop.push(f"{url}/{path}", store, graph=graph, batch_size=300)
        assert held_by(url, f"graph={graph}" if graph else "default") == set(
            exported(store).split("\n")
        )
    assert (pushed.requests > 2, pushed.outdated) == (True, 0)


def test_a_later_push_takes_back_what_was_merged_or_forgotten(tmp_path, store):
    kgpop.load(
        [quake("b", "2025-03-05", "12"), quake("old", "2020-03-05", place="Kambi Ya Moto")], store
    )
    theirs = write_graph(tmp_path / "theirs.ttl", "wd:Q114 ex:motto 'Harambee' .")
    with oxigraph_server(tmp_path / "server", theirs) as query:
        url = query.removesuffix("/query")
        for path in ("update", "store?graph=urn:g"):
            kgpop.push(f"{url}/{path}", store)
        kgpop.load([quake("a", "2025-03-04", "3"), quake("c", "2025-03-06", "31")], store)
        kgpop.forget("old", store)
        assert run("push", f"{url}/update", "--store", store).returncode == 0
        (extra,) = held_by(url) ^ set(exported(store).split("\n"))
        assert "Harambee" in extra
        stale = run("push", f"{url}/store?graph=urn:g", "--store", store)
        assert (stale.returncode, "remain there" in stale.stderr) == (1, True)
        with pytest.raises(KgpopError, match="answered 4"):
            kgpop.push(query, store)
