import bz2
import csv
import re

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from helpers import (
    ISLANDS,
    SHARED,
    Notes,
    event,
    exported,
    labelled,
    needs_shared,
    run,
    values,
    write_graph,
)
from hypothesis import given
from hypothesis import strategies as st
from servers import oxigraph_server

import kgpop
from kgpop import KgpopError
from kgpop.derive.hierarchy import reached, walk_down
from kgpop.ontology import Range, load_ontology
from kgpop.progress import Progress
from kgpop.sources.presets import Preset
from kgpop.sources.source import LocalSource

CLASSES = {
    "Q1": ("election", "Q1190554"),
    "Q2": ("by-election", "Q1"),
    "Q3": ("Kenyan by-election", "Q2"),
    "Q4": ("Landtag vote", "Q1"),
    "Q5": ("spaceflight", "Q1190554"),
    "Q6": ("weather satellite", "Q5"),
    "Q7": ("CubeSat", "Q6"),
    "Q8": ("satellite launch", "Q6"),
    "Q9": ("American football game", "Q1190554"),
}
WIKIDATA = (
    "".join(
        f'wd:{q} rdfs:label "{label}"@en, "x"@de ; wdt:P279 wd:{parent} .\n'
        + "".join(
            f"""wd:{q}0{n} wdt:P31 wd:{q} ; rdfs:label "n"@en ; wdt:P17 wd:Q114 ; wdt:P1831 {n}.0 ;
            wdt:P585 "2020-01-01T00:00:00Z"^^xsd:dateTime ; wdt:P2002 "name" ; wdt:P99999 "k" ;
            wdt:P18 <https://example.org/a.jpg> ; wdt:P910 wd:Q77 ; wdt:P373 "c" ; p:P17 [] .\n"""
            for n in range(3)
        )
        for q, (label, parent) in CLASSES.items()
    )
    + """
    wd:Q4 wdt:P17 wd:Q183 . wd:Q1 wdt:P279 wd:Q2, wd:Q1 . wd:Q100 wdt:P991 wd:Q42 .
    wd:P99999 rdfs:label "new register"@en ; wikibase:propertyType wikibase:ExternalId .
    wd:P1831 p:P2302 [ ps:P2302 wd:Q52848401 ], [ ps:P2302 wd:Q19474404 ],
        [ ps:P2302 wd:Q21510860 ; pq:P2313 "+10"^^xsd:decimal ; pq:P2312 9000 ],
        [ ps:P2302 wd:Q21510860 ; pq:P2312 20 ; wikibase:rank wikibase:DeprecatedRank ],
        [ ps:P2302 wd:Q21510860 ; pq:P2312 30 ; pq:P2316 wd:Q62026391 ] .
    wd:P17 p:P2302 [ ps:P2302 wd:Q52558054 ; pq:P2305 wd:Q1036 ],
        [ ps:P2302 wd:Q21510865 ; pq:P2308 wd:Q6256 ; pq:P2309 wd:Q21503252 ] .
"""
)
FEW = {"min_instances": 3, "min_uses": 3}


@pytest.fixture
def derive(tmp_path):
    def derive(turtle=WIKIDATA, **options):
        source = write_graph(tmp_path / "graph.ttl", turtle)
        return kgpop.ontology.derive(source, tmp_path / "mine.ttl", overwrite=True, **FEW | options)

    return derive


def outcomes(derived, kind):
    return {v.term: v.outcome for v in derived.report if v.kind == kind}


def sizes(derived):
    return {v.label: v.number for v in derived.report if (v.kind, v.outcome) == ("class", "kept")}


def test_national_classes_fold_things_go_and_cycles_do_no_harm(derive):
    derived = derive()
    assert sizes(derived) == {
        "election": 6,
        "by-election": 6,
        "spaceflight": 3,
        "satellite launch": 3,
        "American football game": 3,
    }
    assert {v.term: v.of for v in derived.report if "folded" in v.outcome} == {
        "wd:Q3": "wd:Q2",
        "wd:Q4": "wd:Q1",
    }
    assert [outcomes(derived, "class")[q] for q in ("wd:Q6", "wd:Q7")] == [
        "not a kind of event"
    ] * 2
    classes = derived.ontology.classes
    assert (classes["wd:Q2"].parents, classes["wd:Q1"].parents) == (("wd:Q1",), ())


def test_identifiers_media_and_housekeeping_never_pass(derive):
    notes = Notes()
    derived = derive(include=["P2002", "wdt:P18"], progress=notes)
    assert {p.id: (p.label, p.range) for p in derived.ontology.properties.values()} == {
        "wdt:P17": ("country", Range.COUNTRY),
        "wdt:P585": ("point in time", Range.DATE),
        "wdt:P1831": ("electorate", Range.COUNT),
    }
    found = outcomes(derived, "property")
    assert found["wdt:P2002"] == found["wdt:P99999"] == "an identifier"
    assert found["wdt:P910"] == found["wdt:P373"] == "housekeeping"
    assert (found["wdt:P18"], found["wdt:P991"]) == ("media or a web address", "too few uses")
    assert "wdt:P2002 is an identifier, which never passes." in notes.notes


def test_include_and_exclude_lists(derive, tmp_path):
    (tmp_path / "keep.txt").write_text("# mine\nwd:Q3  # Kenya\n\nQ6, wdt:P991\nQ404\n")
    notes = Notes()
    derived = derive(include=str(tmp_path / "keep.txt"), exclude=["wd:Q2", "P17"], progress=notes)
    assert {"wd:Q3", "wd:Q6", "wd:Q1"} <= derived.ontology.classes.keys()
    assert outcomes(derived, "class")["wd:Q2"] == "excluded"
    assert derived.ontology.classes["wd:Q1"].properties == ("wdt:P1831", "wdt:P585", "wdt:P991")
    assert "wdt:P991" not in derived.ontology.classes["wd:Q3"].properties
    assert notes.notes == ["wd:Q404 is neither a class with instances nor a property of one."]


def test_a_class_whose_properties_are_all_rare_stays_a_class(derive, store):
    ontology = derive(min_uses=4).ontology
    assert ontology.classes["wd:Q5"].properties == ()
    assert kgpop.load(
        labelled("A flight.", event("wd:Q5", "flight")), store, ontology=ontology
    ).events == {"mine": 1}


@pytest.mark.parametrize(
    ("found", "reason"),
    [
        ([("wdt:P1831", "500")], None),
        ([("wdt:P1831", "7")], "electorate is at least 10"),
        ([("wdt:P1831", "500"), ("wdt:P1831", "600")], "electorate takes one value"),
        ([("wdt:P17", "Kenya")], None),
        ([("wdt:P17", "Uganda")], "country cannot take this item"),
    ],
)
def test_wikidatas_constraints_guard_the_store(derive, tmp_path, store, found, reason):
    derive()
    text = labelled(
        "A vote of 7, 600, then 500 in Kenya or Uganda.", event("wd:Q1", "vote", *found)
    )
    summary = kgpop.load(text, store, ontology=tmp_path / "mine.ttl")
    assert list(summary.rejected) == [f"{reason}, by Wikidata's constraint"] * bool(reason)
    assert summary.events == {"mine": 1}
    assert kgpop.validate(store=store, shapes=tmp_path / "mine.shapes.ttl").conforms


@pytest.mark.parametrize(
    ("statements", "conforms"),
    [
        ("wdt:P1831 50 ; wdt:P17 wd:Q114 . wd:Q114 wdt:P31 [ wdt:P279 wd:Q6256 ]", True),
        ("wdt:P17 wd:Q42 . wd:Q42 wdt:P31 wd:Q5", False),
        ("wdt:P1831 9001", False),
        ('wdt:P585 "soon"', False),
    ],
)
def test_the_shapes_file_stands_alone(derive, tmp_path, statements, conforms):
    derive()
    data = write_graph(tmp_path / "data.ttl", f"ex:e a wd:Q1 ; {statements} .")
    assert pyshacl.validate(str(data), shacl_graph=str(tmp_path / "mine.shapes.ttl"))[0] is conforms


def test_any_graph_by_its_type_and_subclass_properties(derive):
    turtle = (
        "ex:Flood ex:under ex:Incident . "
        + """
        [] ex:kind ex:Flood ; ex:startDate "2020"^^xsd:gYear ; ex:depth 1.5 ; ex:homes 3 ;
           ex:town ex:a ; ex:mood "wet" ;
           ex:reported "2024-05-02" ; ex:year 2024 ; ex:hurt "4" ;
           ex:recordId 7 ; dct:modified "x" ; ex:checked true ;
           ex:scan <https://example.org/a.PNG> ; ex:more "https://example.org/more" .
    """
        * 3
    )
    ontology = derive(
        turtle, root="ex:Incident", type_property="ex:kind", subclass_property="ex:under"
    ).ontology
    assert ontology.classes["ex:Flood"].iri == "https://example.org/Flood"
    assert {p.label: p.range for p in ontology.properties.values()} == {
        "start date": "date",
        "depth": "number",
        "homes": "count",
        "town": "place",
        "mood": "text",
        "reported": "date",
        "year": "date",
        "hurt": "count",
    }
    assert ontology.properties["ex:startDate"].marks == "start"


def test_a_file_a_packed_one_a_database_and_a_real_server_agree(tmp_path):
    file = write_graph(tmp_path / "graph.ttl", WIKIDATA)
    packed = tmp_path / "graph.TTL.bz2"
    packed.write_bytes(bz2.compress(file.read_text().encode("utf-8-sig")))

    def derived(source):
        found = kgpop.ontology.derive(source, tmp_path / "mine.ttl", overwrite=True, **FEW)
        return found.report, re.sub("dct:source .*", "", found.ontology.turtle)

    with oxigraph_server(tmp_path / "database", file) as url:
        served = derived(url)
    assert served == derived(file) == derived(packed) == derived(tmp_path / "database")


def test_a_store_gives_the_classes_that_it_holds(news_store, tmp_path):
    ontology = kgpop.ontology.derive(
        news_store, tmp_path / "held.ttl", min_instances=1, min_uses=1
    ).ontology
    assert {c.iri for c in ontology.classes.values()} == {
        *values(news_store, "[] a kg:Event ; kg:class ?x")
    }
    assert ontology.classes["cameo:112"].dyadic
    assert "wdt:P1120" in ontology.classes["wd:Q7944"].properties
    assert "confidence" not in ontology.properties


def test_the_command_writes_three_files_and_says_what_went(tmp_path):
    options = ("--root", "isle:Happening", "--min-instances", 10, "--min-uses", 5, "--out", "i.ttl")
    result = run("ontology", "derive", ISLANDS / "graph.ttl", *options, cwd=tmp_path)
    assert "date, place, winner" in result.stdout
    assert "1 class, not a kind of event: rescue ship" in result.stderr
    with (tmp_path / "i.report.csv").open() as report:
        assert [
            "property",
            "isle:archiveId",
            "archive ID",
            "14",
            "an identifier",
            "isle:Gale",
        ] in csv.reader(report)
    graph = rdflib.Graph().parse(tmp_path / "i.ttl")
    assert sorted(map(int, graph.objects(None, rdflib.VOID.entities))) == [14, 14, 14]
    assert (
        "--overwrite"
        in run("ontology", "derive", ISLANDS / "graph.ttl", *options, cwd=tmp_path).stderr
    )


@pytest.mark.parametrize(
    ("turtle", "options", "message"),
    [
        (WIKIDATA, {"min_instances": 100}, "The largest has 6"),
        (WIKIDATA, {"root": "wd:Q404"}, "no instance of .*entity/Q404> by wdt:P31"),
        (WIKIDATA, {"root": "election"}, "neither a full IRI nor a CURIE"),
        (WIKIDATA, {"root": "https://example.org/> } #"}, "neither a full IRI nor a CURIE"),
        (WIKIDATA, {"preset": "yago"}, "--preset must be"),
        (WIKIDATA, {"min_uses": 0}, "at least 1"),
        (WIKIDATA, {"include": "Q1", "exclude": "wd:Q1"}, "both included and excluded"),
        ("ex:a a ex:B .", {}, "--root"),
        ("ex:a a", {}, "cannot read"),
    ],
    ids=range(9),
)
def test_faulty_requests_name_their_fault(derive, tmp_path, turtle, options, message):
    with pytest.raises(KgpopError, match=message):
        derive(turtle, **options)
    assert not (tmp_path / "mine.ttl").exists()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_any_hierarchy_keeps_its_classes_and_loses_its_cycles(links):
    graph, preset, children = ox.Store(), Preset(), {}
    for child, parent in links:
        graph.add(
            ox.Quad(*map(ox.NamedNode, (f"urn:{child}", preset.subclass_property, f"urn:{parent}")))
        )
        children.setdefault(f"urn:{parent}", set()).add(f"urn:{child}")
    parents = walk_down(LocalSource(graph, "", {}), preset, ["urn:0"], Progress())
    assert parents.keys() == reached(["urn:0"], children)
    for term in parents:
        assert term not in reached(parents[term], parents)
        assert "urn:0" in reached([term], parents)


@pytest.mark.parametrize("name", ["cameo", "wikidata", "dbpedia"])
def test_shipped_classes_are_sem_events(name):
    ontology, graph = load_ontology(name), ox.Store()
    graph.load(ontology.turtle, ox.RdfFormat.TURTLE)
    rows = graph.query("SELECT ?c { ?c rdfs:subClassOf+ sem:Event }", prefixes=ontology.prefixes)
    assert {row["c"].value for row in rows} == {c.iri for c in ontology.classes.values()}


def test_a_users_own_dbpedia_ontology_is_not_taken_for_the_shipped_one(tmp_path, store):
    own = write_graph(tmp_path / "dbpedia.ttl", "dbo:place rdfs:domain dbo:Attack .")
    texts = [
        labelled(f"Raid {n}.", event("dbo:Attack", "Raid"), ontologies=["dbpedia"])
        for n in range(2)
    ]
    kgpop.load(texts[0], store, ontology=own)
    assert kgpop.load(texts[1], store).events == {"dbpedia": 1}


def test_identifiers_never_enter_a_store(tmp_path, store):
    ontology = write_graph(
        tmp_path / "noisy.ttl",
        """wdt:P8895 rdfs:domain wd:Q198 . wdt:P585 rdfs:domain wd:Q198 ; rdfs:range xsd:date .
           ex:key rdfs:domain wd:Q198 ; kg:identifier true .""",
    )
    found = [(name, "Pig War") for name in ("wdt:P8895", "wdt:P9000", "ex:key")]
    text = labelled("The Pig War of 1859.", event("wd:Q198", "War", ("wdt:P585", "1859"), *found))
    summary = kgpop.load(text, store, ontology=ontology)
    assert (summary.identifiers, summary.rejected) == (3, {})
    assert [name for name in ("P8895", "P9000", "org/key") if name in exported(store)] == []
    assert len(values(store, "?e wdt:P585 ?x")) == 1


@needs_shared
def test_the_wikidata_sample_as_a_file_and_through_a_server(tmp_path):
    file = SHARED / "wikidata" / "events.ttl"
    derived = kgpop.ontology.derive(file, tmp_path / "file.ttl")
    assert {"election", "presidential election", "sports season", "human spaceflight"} <= sizes(
        derived
    ).keys()
    assert derived.ontology.classes["wd:Q40231"].properties == ("wdt:P17", "wdt:P585")
    assert "folded" in outcomes(derived, "class")["wd:Q47566"]
    with oxigraph_server(tmp_path / "database", file) as url:
        assert kgpop.ontology.derive(url, tmp_path / "served.ttl").report == derived.report


@needs_shared
def test_dbpedias_ontology_with_every_inferred_type_stated(tmp_path):
    instances = "".join(
        f"""ex:b{n} a dbo:MilitaryConflict, dbo:SocietalEvent, dbo:Event ; dbo:commander ex:c ;
                dbo:place ex:p ; dbo:date "1800-01-01"^^xsd:date ; dbo:wikiPageID {n} ;
                dbo:abstract "a"@en ; dbo:thumbnail ex:t ; dbo:wikiPageWikiLink ex:p ;
                <http://dbpedia.org/property/result> "won" .
            ex:p{n} a dbo:Pandemic ; dbo:city ex:p .\n"""
        for n in range(100)
    )
    sources = [SHARED / "ontologies" / "dbpedia.ttl", write_graph(tmp_path / "own.ttl", instances)]
    ontology = kgpop.ontology.derive(sources, tmp_path / "dbpedia.ttl").ontology
    assert [str(query) for query in ontology.queries()] == [
        "military conflict, commander",
        "military conflict, date",
        "military conflict, place",
        "Pandemic, city",
    ]


@needs_shared
def test_the_shipped_dbpedia_ontology_has_the_papers_queries():
    with (SHARED / "see" / "dbpedia-see" / "queries.tsv").open() as file:
        theirs = {(row["class"], row["property"]) for row in csv.DictReader(file, delimiter="\t")}
    ontology = load_ontology("dbpedia")
    assert theirs <= {(q.event_class.id, q.property.id) for q in ontology.queries()}
    assert (len(ontology.classes), len(ontology.properties)) == (19, 29)
