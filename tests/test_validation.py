import socket

import pytest
from helpers import (
    ATTACK,
    BATTLE,
    CODEBOOK,
    DATE,
    DEATHS,
    EARTHQUAKE,
    END,
    LOCATION,
    START,
    accusation,
    event,
    exported,
    labelled,
    triples,
    values,
)

import kgpop
from kgpop.graph import validation
from kgpop.graph.shapes import all_shapes, schema_of
from kgpop.graph.store import Store

QUAKE = "A quake in Talca killed nine on 3 May 2019, and its fires ended in 2018."
PREFIXES = """@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix kg: <urn:kgpop:term:> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
"""


@pytest.fixture(params=["shacl", "pyshacl"])
def engine(request, monkeypatch):
    pytest.importorskip(request.param)
    if request.param == "pyshacl":
        monkeypatch.setattr(validation, "find_spec", lambda name: None)


def shapes(tmp_path, turtle):
    (tmp_path / "mine.ttl").write_text(PREFIXES + turtle)
    return tmp_path / "mine.ttl"


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ([(DEATHS, "nine", {"value": -9})], "number of deaths must be a whole number"),
        ([(DEATHS, "nine", {"value": 9.5})], "number of deaths must be a whole number"),
        ([(DEATHS, "nine", {"value": "many"})], "number of deaths must be a whole number"),
        ([(DEATHS, "nine", {"bound": "roughly"})], "a bound is one of"),
        ([(DATE, "3 May 2019", {"value": "2019-02-30"})], "a date must be real"),
        ([(START, "3 May 2019"), (END, "2018")], "cannot end before it starts"),
        ([("wdt:P1346", "nine")], "earthquake does not take the property wdt:P1346"),
    ],
)
def test_a_bad_value_does_not_cost_the_event_its_good_ones(store, bad, reason):
    summary = kgpop.load(
        labelled(QUAKE, event(EARTHQUAKE, "quake", (LOCATION, "Talca"), *bad)), store
    )
    assert (summary.events, summary.rejected.total()) == ({"wikidata": 1}, len(bad))
    assert values(
        store,
        "?e a kg:Event ; ?p ?v FILTER STRSTARTS(STR(?p), STR(wdt:)) BIND "
        "(STRAFTER(STR(?p), STR(wdt:)) AS ?x)",
    ) == ["P276", "P31"]
    rejected = kgpop.query("rejected", store)
    assert {row["words"] for row in rejected} == {value[1] for value in bad}
    assert all(reason in row["reason"] and row["quote"] == QUAKE for row in rejected)
    assert kgpop.validate(store=store).conforms


def test_of_two_values_only_the_bad_one_goes(store):
    kgpop.load(
        labelled(QUAKE, event(EARTHQUAKE, "quake", (DEATHS, "nine"), (DEATHS, "3", {"value": -3}))),
        store,
    )
    assert values(store, "?e wdt:P1120 ?x") == [9]


def test_an_unknown_country_code_costs_that_actor(store):
    record = accusation()
    record["events"][0]["properties"][1]["country"] = "XYZ"
    assert list(kgpop.load(record, store).rejected) == [
        "a country is a known ISO 3166 alpha-3 code"
    ]
    assert values(store, "?e kg:agent|kg:patient ?a . ?a rdfs:label ?x") == ["Kenya"]


@pytest.mark.parametrize("fault", [{"class": "cameo:999"}, {"confidence": 7}])
def test_a_bad_mention_is_set_aside_once(store, fault):
    record = accusation()
    record["events"][0] |= fault
    assert kgpop.load(record, store).rejected.total() == 1
    before = exported(store)
    kgpop.load(record, store)
    assert exported(store) == before
    assert values(store, "{ ?x a kg:Event } UNION { ?x a kg:Mention }") == []


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(
    ("shape", "events", "rejected"),
    [
        (
            "sh:targetClass kg:Event ; sh:property [ sh:path wdt:P1120 ; sh:maxInclusive 5 ]",
            1,
            ["nine"],
        ),
        (
            f"sh:targetClass {ATTACK} ; sh:property [ sh:path wdt:P17 ; sh:minCount 1 ]",
            0,
            ["bombing"],
        ),
        (
            "sh:targetClass kg:Document ; sh:property [ sh:path dct:issued ; sh:minCount 1 ]",
            0,
            [None, "bombing"],
        ),
        (
            "sh:targetClass kg:Event ; sh:property [ sh:path wdt:P17 ; sh:minCount 1 ; "
            "sh:severity sh:Warning ]",
            1,
            [],
        ),
    ],
)
def test_the_users_own_shapes(store, tmp_path, shape, events, rejected):
    mine = shapes(tmp_path, f"[] a sh:NodeShape ; {shape} .")
    record = labelled("A bombing killed nine.", event("wd:Q891854", "bombing", (DEATHS, "nine")))
    assert kgpop.load(record, store, shapes=mine).events.total() == events
    assert [row["words"] for row in kgpop.query("rejected", store)] == rejected
    assert kgpop.validate(store=store, shapes=mine).conforms


@pytest.mark.parametrize(
    ("constraint", "events"),
    [
        ("sh:path ( kg:class kg:goldstein ) ; sh:minCount 1", 1),
        ("sh:path ( kg:class kg:goldstein ) ; sh:minInclusive 0", 0),
        ('sh:path kg:earliest ; sh:pattern "2025-03-12"', 0),
    ],
)
def test_shapes_reach_the_ontology_and_the_period(store, tmp_path, constraint, events):
    mine = shapes(tmp_path, f"[] sh:targetClass kg:Event ; sh:property [ {constraint} ] .")
    assert kgpop.load(accusation(), store, shapes=mine).events.total() == events


@pytest.mark.usefixtures("engine")
def test_a_shape_never_reaches_the_network(store, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        select = f"SELECT $this WHERE {{ SERVICE <{url}> {{ $this ?p ?o }} }}"
        shape = f'[] sh:targetClass kg:Event ; sh:sparql [ sh:select "{select}" ] .'
        mine = shapes(tmp_path, f"<> <http://www.w3.org/2002/07/owl#imports> <{url}> . {shape}")
        with pytest.raises(kgpop.KgpopError, match="the shapes"):
            kgpop.load(accusation(), store, shapes=mine)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_rejected_document_can_be_admitted_later(store, tmp_path):
    mine = shapes(
        tmp_path,
        "[] sh:targetClass kg:Document ; sh:property [ sh:path dct:title ; sh:minCount 1 ] .",
    )
    assert kgpop.load(accusation(), store, shapes=mine).documents == 0
    assert kgpop.load(accusation(), store).events == {"cameo": 1}
    assert kgpop.query("rejected", store) == []


def test_a_shape_on_statements_costs_the_actor_at_fault(store, tmp_path):
    mine = shapes(
        tmp_path,
        "[] sh:targetClass rdf:Statement ; sh:property [ sh:path rdf:object ; sh:class "
        "kg:Country ] .",
    )
    kgpop.load(accusation(), store, shapes=mine)
    assert [row["words"] for row in kgpop.query("rejected", store)] == ["Somali rebels"]


@pytest.mark.parametrize(
    ("turtle", "message"), [("", "would check nothing"), ("[] sh:", "not valid Turtle")]
)
def test_useless_shapes_are_refused(store, tmp_path, turtle, message):
    with pytest.raises(kgpop.KgpopError, match=message):
        kgpop.load(accusation(), store, shapes=shapes(tmp_path, turtle))


CORRUPTIONS = [
    ('"9"^^', '"-9"^^'),
    ('"actual"', '"maybe"'),
    ('"2025-03-10"^^', '"soon"^^'),
    ('"2025-03-10"^^', '"2025-02-30"^^'),
    ('earliest> "2025-03-10"', 'earliest> "2026-03-10"'),
    ('"0.97"', '"1.97"'),
    ('"REB"', '"rebel"'),
    ("term:class> <urn:kgpop:cameo:112>", "term:class> <http://www.wikidata.org/entity/Q7944>"),
    ("#wasGeneratedBy>", "#other>"),
    ("syntax-ns#object>", "syntax-ns#other>"),
    ("term:Actor>", "term:Other>"),
    ('start> "6"', 'start> "60"'),
]


@pytest.fixture(scope="module")
def graph_and_engines(tmp_path_factory):
    pytest.importorskip("shacl")
    store = tmp_path_factory.mktemp("engines") / "store"
    text = "A battle from 3 BC to 2 AD killed nine."
    kgpop.load(
        [
            accusation(),
            labelled(
                text, event(BATTLE, "battle", (START, "3 BC"), (END, "2 AD"), (DEATHS, "nine"))
            ),
        ],
        store,
    )
    compiled = all_shapes(schema_of(Store(store).ontologies()))
    return exported(store), [
        validation.make_validator(compiled, name) for name in ("shacl", "pyshacl")
    ]


@pytest.mark.parametrize(("good", "bad"), [("", ""), *CORRUPTIONS])
def test_both_engines_give_the_same_verdicts(graph_and_engines, good, bad):
    graph, engines = graph_and_engines
    fast, portable = (
        {(v.node, v.path, v.message) for v in check(graph.replace(good, bad))} for check in engines
    )
    assert fast == portable
    assert bool(fast) == (good != bad)


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".jsonld"])
def test_an_export_validates_by_the_ontologies_that_it_carries(store, tmp_path, suffix):
    record = labelled(
        "Chile met Peru.", event("meet", "met", ("agent", "Chile")), ontologies=["codebook"]
    )
    kgpop.load([record, accusation()], store, ontology=CODEBOOK)
    kgpop.export(store, tmp_path / f"graph{suffix}")
    report = kgpop.validate(tmp_path / f"graph{suffix}")
    assert (report.violations, report.events) == ([], 2)
    assert report.triples >= len(triples(store))
