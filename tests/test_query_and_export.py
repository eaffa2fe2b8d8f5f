import csv
import io
import socket
import tempfile

import pytest
import rdflib
from helpers import DATE, DEATHS, EARTHQUAKE, accusation, event, exported, labelled, values
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

import kgpop
from kgpop import KgpopError


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries") / "store"
    meeting = event("cameo:040", "met", ("agent", "Chile"), ("patient", "Peru"), confidence=0.5)
    records = [
        accusation(),
        labelled("Chile met Peru.", meeting, id="b", date="2025-04-02", title='=HYPERLINK("x")'),
    ]
    for deaths, year in (("9", "1999"), ("120", "4 March 2025")):
        quake = event(EARTHQUAKE, "quake", (DEATHS, deaths), (DATE, year), ("wdt:P17", "Peru"))
        records.append(labelled(f"A quake killed {deaths} in Peru in {year}.", quake, id=deaths))
    kgpop.load(records, folder)
    return folder


def column(store, query, name, **parameters):
    return [row[name] for row in kgpop.query(query, store, parameters=parameters)]


def test_events_come_newest_first(store):
    assert column(store, "events", "date") == [
        "2025-04-02",
        "2025-03-10",
        "2025-03-04",
        "1999-01-01",
    ]


@pytest.mark.parametrize(
    ("parameters", "kinds"),
    [
        ({"from": "2025-03-05", "to": "2025-03"}, ["ACCUSE"]),
        ({"to": 1999}, ["earthquake"]),
        ({"country": "kenya"}, ["ACCUSE"]),
        ({"country": "PER", "from": "2025"}, ["CONSULT", "earthquake"]),
        ({"class": "consult"}, ["CONSULT"]),
        ({"class": "11"}, ["ACCUSE"]),
        ({"class": "cameo:112"}, ["ACCUSE"]),
        ({"class": "Earthquake"}, ["earthquake", "earthquake"]),
        ({"class": '" } } SELECT * { ?s ?p ?o } #'}, []),
        ({"min_confidence": 0.9, "from": "2025-03-05"}, ["ACCUSE"]),
    ],
)
def test_parameters(store, parameters, kinds):
    assert column(store, "events", "kind", **parameters) == kinds


def test_symmetric_dyads_count_both_ways(store):
    assert column(store, "dyads", "agent_country") == ["CHL", "PER", "KEN"]
    assert column(store, "dyads", "goldstein", source="KEN", target="SOM") == [-2.0]
    assert column(store, "dyads", "code", source="SOM") == []


def test_a_timeline_does_not_put_a_year_on_its_first_month(store):
    assert column(store, "timeline", "month") == ["2025-03", "2025-03", "2025-04", None]


def test_deadliest_and_evidence(store):
    assert column(store, "deadliest", "deaths") == [120, 9]
    worst = column(store, "deadliest", "event")[0]
    assert column(store, "evidence", "quote", event=worst) == [
        "A quake killed 120 in Peru in 4 March 2025."
    ]
    assert column(store, "evidence", "trigger", document="9") == ["quake"]


def test_own_sparql_with_parameters_from_a_file(store, tmp_path):
    (tmp_path / "q.rq").write_text(
        "SELECT ?n { VALUES ?least { UNDEF } ?e wdt:P1120 ?n FILTER (?n > ?least) }"
    )
    assert column(store, tmp_path / "q.rq", "n", least=10) == [120]
    assert kgpop.query("ASK { ?e wdt:P1120 9 }", store) == [{"answer": True}]


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("evnets", {}, "saved queries are: conflicts, deadliest"),
        ("events", {"contry": "KEN"}, 'no parameter "contry"'),
        ("events", {"from": "March"}, "not a date"),
        ("events", {"country": "Atlantis"}, "not a known country"),
        ("SELECT nonsense", {}, "not a valid SPARQL"),
        ("DELETE WHERE { ?s ?p ?o }", {}, "not a valid SPARQL"),
    ],
)
def test_a_faulty_query_names_its_fault(store, query, parameters, message):
    with pytest.raises(KgpopError, match=message):
        kgpop.query(query, store, parameters=parameters)


@pytest.mark.parametrize(
    "before", ["SERVICE ", "?s ?p 1service", "SERVICE SILENT ", "\\u0053ERVICE "]
)
def test_a_query_never_reaches_the_network(store, before):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(KgpopError):
            kgpop.query(
                "SELECT * "
                f"{{ {before}<http://127.0.0.1:{server.getsockname()[1]}/> {{ ?a ?b ?c }} }}",
                store,
            )
        with pytest.raises(BlockingIOError):
            server.accept()
    assert values(store, 'BIND ("civil service" AS ?service) BIND (?service AS ?x)') == [
        "civil service"
    ]


@pytest.mark.parametrize(
    ("form", "parser"), [("turtle", "turtle"), ("ntriples", "nt"), ("jsonld", "json-ld")]
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_each_rdf_export_is_the_whole_graph(store, form, parser):
    graph = rdflib.Graph().parse(data=exported(store, form), format=parser)
    assert isomorphic(graph, kgpop.rdflib_graph(store))
    assert len(graph) == kgpop.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", store)[0]["n"]


def test_turtle_uses_prefixes(store):
    assert "wdt:P31 wd:Q7944" in exported(store, "turtle")


def test_a_construct_query_gives_an_rdflib_graph(store):
    assert len(kgpop.rdflib_graph(store, "CONSTRUCT WHERE { ?e wdt:P1120 ?n }")) == 2


def test_csv_has_a_row_an_event_and_no_live_formula(store):
    rows = {row["document"]: row for row in csv.DictReader(io.StringIO(exported(store, "csv")))}
    assert set(rows) == {"a", "b", "9", "120"}
    wanted = {
        "class": "cameo:112",
        "goldstein": "-2.0",
        "agent": "Kenya",
        "patient_country": "SOM",
        "patient_role": "REB",
        "earliest": "2025-03-10",
    }
    assert wanted.items() <= rows["a"].items()
    assert (rows["120"]["number_of_deaths"], rows["120"]["country"]) == ("120", "Peru")
    assert rows["b"]["title"] == '\'=HYPERLINK("x")'


@settings(max_examples=20)
@given(st.text(min_size=1).filter(str.strip), st.text(min_size=1).map(str.strip).filter(bool))
def test_any_text_survives_the_store_and_its_export(words, title):
    text = f"{words} met Peru"
    record = labelled(
        text, event("cameo:040", "met", ("agent", words)), id=title, title=title, url=title
    )
    with tempfile.TemporaryDirectory() as folder:
        assert kgpop.load(record, folder).events == {"cameo": 1}
        assert values(folder, "?d dct:title ?x") == [title]
        graph = rdflib.Graph().parse(data=exported(folder, "turtle"), format="turtle")
    assert rdflib.Literal(words) in set(graph.objects())
