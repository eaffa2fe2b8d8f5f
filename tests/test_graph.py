"""What labelled documents become in the graph."""

import csv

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
    WAR,
    accusation,
    event,
    exported,
    labelled,
    triples,
    values,
)

import kgpop
from kgpop.namespaces import WD

PERIOD = (
    "SELECT ?first ?last ?precision ?source { ?e a kg:Event ; kg:earliest ?first ; kg:latest "
    "?last ; kg:precision ?precision ; kg:dateSource ?source }"
)


def periods(store):
    return [tuple(row.values()) for row in kgpop.query(PERIOD, store)]


def test_a_dyadic_event_is_a_statement_and_never_a_bare_triple(store):
    kgpop.load(accusation(), store)
    pattern = (
        "?e kg:statement [ a rdf:Statement ; rdf:subject wd:Q114 ; rdf:predicate cameo:112 ; "
        "rdf:object ?x ]"
    )
    (rebels,) = values(store, pattern)
    assert values(store, f'<{rebels}> kg:role "REB" ; kg:country ?x') == [WD + "Q1045"]
    assert values(store, "?s cameo:112 ?x") == []
    assert periods(store) == [("2025-03-10", "2025-03-10", "day", "text")]


def test_provenance_leads_from_event_to_words_document_and_model(store):
    run = {"extractor": "tagger", "model": "mine", "settings": {"event": 0.4}}
    kgpop.load(accusation(url="https://example.org/a", outlet="Example Wire", run=run), store)
    (row,) = kgpop.query(
        """SELECT * { ?event a kg:Event ; prov:wasDerivedFrom ?mention .
          ?mention kg:quote ?quote ; kg:start ?start ;
            prov:wasDerivedFrom ?document ; prov:wasGeneratedBy ?run .
          ?document a prov:Entity ; schema:url ?url ; kg:outlet ?outlet ; dct:issued ?issued .
          ?run a prov:Activity ; prov:startedAtTime ?began ;
            prov:endedAtTime ?ended ; kg:settings ?settings ;
            prov:wasAssociatedWith [ a prov:SoftwareAgent ; kg:model ?model ]
          FILTER (?began <= ?ended) }""",
        store,
    )
    assert (row["quote"], row["start"], row["issued"]) == (accusation()["text"], 6, "2025-03-12")
    assert (row["model"], row["settings"], row["outlet"]) == (
        "mine",
        '{"event": 0.4}',
        "Example Wire",
    )
    assert values(store, "{ ?x ?p ?o } UNION { ?s ?p ?x } FILTER isBlank(?x)") == []


def test_each_pair_has_a_statement_and_a_lone_actor_has_none(store):
    agents = [("agent", name) for name in ("Chile", "Peru")]
    text = "Chile and Peru accused Cuba, and Mali mobilised."
    kgpop.load(
        labelled(
            text,
            event("cameo:112", "accused", *agents, ("patient", "Cuba")),
            event("cameo:154", "mobilised", ("agent", "Mali")),
        ),
        store,
    )
    assert values(store, "?s rdf:subject/kg:code ?x") == ["CHL", "PER"]
    assert len(values(store, "?x a kg:Event")) == 2


@pytest.mark.parametrize("modality", ["possible", "negated", "alleged", "ongoing"])
def test_what_did_not_happen_stays_a_mention(store, modality):
    record = accusation()
    record["events"][0]["modality"] = modality
    assert kgpop.load(record, store).mentions_only == {modality: 1}
    assert values(store, "{ ?x a kg:Event } UNION { ?x a rdf:Statement }") == []
    assert [row["modality"] for row in kgpop.query("mentions", store)] == [modality]


@pytest.mark.parametrize(
    ("modality", "time", "expected"),
    [
        ("actual", [], [("2025-03-12", "2025-03-12", "day", "publication")]),
        ("past", [], []),
        ("past", [("time", "1998")], [("1998-01-01", "1998-12-31", "year", "text")]),
        ("actual", [("time", "Friday")], [("2025-03-12", "2025-03-12", "day", "publication")]),
        ("actual", [("time", "this year")], [("2025-03-12", "2025-03-12", "day", "publication")]),
    ],
)
def test_a_promise_is_dated_when_it_was_made(store, modality, time, expected):
    text = "Chile promised to send aid on Friday or later this year, as in 1998."
    promise = event("cameo:033", "promised", ("agent", "Chile"), *time, modality=modality)
    kgpop.load(labelled(text, promise, date="2025-03-12"), store)
    assert periods(store) == expected


@pytest.mark.parametrize(
    "time", [("time", "last summer"), ("time", "Monday", {"value": "2025-02-30"})]
)
def test_a_date_that_cannot_be_placed_is_not_the_day_of_publication(store, time):
    text = "Chile accused Peru last summer, on a Monday."
    kgpop.load(labelled(text, event("cameo:112", "accused", time), date="2025-03-12"), store)
    assert (len(values(store, "?x a kg:Event")), periods(store)) == (1, [])


@pytest.mark.parametrize("sides", [["agent"], ["patient"], ["agent", "patient"]])
def test_a_meetings_parties_make_one_pair_whatever_their_sides(store, sides):
    parties = [(side, name) for side in sides for name in ("Chile", "Peru")]
    kgpop.load(labelled("Chile and Peru met.", event("cameo:040", "met", *parties)), store)
    assert [(row["agent"], row["patient"]) for row in kgpop.query("dyads", store)] == [
        ("Chile", "Peru"),
        ("Peru", "Chile"),
    ]


def test_an_actor_linked_under_two_names_doubles_no_row(store):
    for name, role in (("Bachelet", "GOV"), ("Michelle Bachelet", "IGO")):
        agent = ("agent", name, {"value": "Q320", "role": role})
        kgpop.load(
            labelled(
                f"{name} accused Peru.", event("cameo:112", "accused", agent, ("patient", "Peru"))
            ),
            store,
        )
    assert values(store, "?s rdf:subject ?x") == [WD + "Q320"] * 2
    assert len(kgpop.query("dyads", store)) == 2
    assert {row["agent_role"] for row in csv.DictReader(exported(store, "csv").splitlines())} == {
        "GOV",
        "IGO",
    }


def test_a_misspelled_key_is_not_passed_over(store):
    summary = kgpop.load(
        labelled("Chile never met Peru.", event("cameo:040", "met", modalty="negated")), store
    )
    assert 'is "modality" meant' in summary.unreadable[0].error


def test_a_wikidata_event_has_truthy_statements_and_no_invented_date(store):
    text = "A magnitude 6.1 earthquake in Talca, Chile, killed at least nine."
    quake = event(
        EARTHQUAKE,
        "earthquake",
        ("magnitude", "6.1"),
        (LOCATION, "Talca"),
        ("wdt:P17", "Chile"),
        (DEATHS, "nine"),
    )
    kgpop.load(labelled(text, quake, date="2025-03-12"), store)
    is_quake = "?e wdt:P31 wd:Q7944 ; wdt:P17 wd:Q298 ; wdt:P1120 9 ; kg:magnitude 6.1 ;"
    assert values(store, f"{is_quake} rdfs:label|schema:description ?x") == [
        "Talca earthquake",
        "earthquake in Talca, Chile",
    ]
    assert values(store, "?e wdt:P585|wdt:P2527|wdt:P2528|kg:earliest ?x") == []
    assert kgpop.query("deadliest", store)[0]["bound"] == "at least"


@pytest.mark.parametrize(
    ("scale", "prop"), [("on the Richter scale", "P2528"), ("in moment magnitude", "P2527")]
)
def test_a_named_scale_gives_the_magnitude_its_property(store, scale, prop):
    kgpop.load(
        labelled(f"The quake measured 7 {scale}.", event(EARTHQUAKE, "quake", ("magnitude", "7"))),
        store,
    )
    assert values(store, "VALUES ?x { wdt:P2527 wdt:P2528 } ?e ?x ?n") == [
        f"http://www.wikidata.org/prop/direct/{prop}"
    ]


def test_a_range_in_two_spans_is_one_toll(store):
    quake = event(EARTHQUAKE, "quake", (DEATHS, "20"), (DEATHS, "30"))
    kgpop.load(labelled("Between 20 and 30 died in the quake.", quake), store)
    assert [(row["deaths"], row["bound"]) for row in kgpop.query("deadliest", store)] == [
        (20, "at least")
    ]


def test_a_known_group_is_one_node_in_both_ontologies(store):
    attacks = (
        event(ATTACK, "attacked", ("wdt:P8031", "Al-Shabaab")),
        event("cameo:190", "attacked", ("agent", "Al-Shabaab")),
    )
    kgpop.load(
        [labelled(f"Al-Shabaab attacked a {place}.", *attacks) for place in ("base", "town")], store
    )
    assert len(set(values(store, "?e wdt:P8031|kg:agent ?x"))) == 1


def test_an_alleged_value_is_not_asserted(store):
    attack = event(ATTACK, "attack", ("wdt:P8031", "separatists", {"modality": "alleged"}))
    kgpop.load(labelled("The attack was blamed on separatists.", attack), store)
    assert values(store, "?e wdt:P8031 ?x") == []
    assert values(store, '?claim kg:modality "alleged" ; kg:text ?x') == ["separatists"]


def test_dates_compare_as_wikidatas_do_even_before_the_common_era(store):
    text = "The battle of 2 August 216 BC was part of the Second Punic War of 218 BC to 201 BC."
    battle = event(BATTLE, "battle", (DATE, "2 August 216 BC"), ("wdt:P361", "Second Punic War"))
    war = event(WAR, "Second Punic War", (START, "218 BC"), (END, "201 BC"))
    assert not kgpop.load(labelled(text, battle, war), store).rejected
    early = 'FILTER (?d < "0001-01-01T00:00:00Z"^^xsd:dateTime)'
    assert values(store, f"?e wdt:P585 ?d ; wdt:P361/rdfs:label ?x {early}") == ["Second Punic War"]
    assert values(store, "?e wdt:P361/wdt:P31 ?x") == [WD + "Q198"]
    assert ("-0217-01-01", "-0200-12-31", "range", "text") in periods(store)


def test_a_vague_stretch_is_no_point_in_time(store):
    kgpop.load(
        labelled(
            "A quake struck last week.",
            event(EARTHQUAKE, "quake", (DATE, "last week")),
            date="2025-03-12",
        ),
        store,
    )
    assert values(store, "?e wdt:P585 ?x") == []
    assert periods(store) == [("2025-03-03", "2025-03-09", "range", "text")]


@pytest.mark.parametrize(
    ("words", "facts", "nodes"),
    [
        ("police", {"country": "KEN", "role": "COP"}, 2),
        ("two Kenyan soldiers", {"country": "KEN", "role": "MIL"}, 2),
        ("Acme Mining", {"role": "BUS"}, 2),
        ("Kenyan police", {"country": "KEN", "role": "COP"}, 1),
        ("Taliban", {}, 1),
    ],
)
def test_an_actor_is_shared_between_documents_only_if_pinned_down(store, words, facts, nodes):
    mention = event("cameo:111", "condemned", ("patient", words, facts))
    kgpop.load([labelled(f"{who} condemned {words}.", mention) for who in ("He", "She")], store)
    assert len(set(values(store, "?e kg:patient ?x"))) == nodes


def test_international_bodies_have_their_own_codes(store):
    names = ["UN envoys", "European Union", "Islamic State", "foreign observers"]
    patients = [("patient", name, {"country": "INT"}) for name in names]
    kgpop.load(
        labelled(f"He condemned {', '.join(names)}.", event("cameo:111", "condemned", *patients)),
        store,
    )
    assert values(store, "?e kg:patient/kg:code ?x") == ["EU", "IS", "UN"]


def test_a_codebook_fills_the_graph_with_its_own_classes(store):
    text = "Chile met Peru as a blackout hit 300 homes."
    meeting = event("meet", "met", ("agent", "Chile"), ("patient", "Peru"))
    record = labelled(
        text, meeting, event("blackout", "blackout", ("homes", "300")), ontologies=["codebook"]
    )
    with pytest.raises(kgpop.KgpopError, match="--ontology"):
        kgpop.load(record, store)
    assert kgpop.load(record, store, ontology=CODEBOOK).events == {"codebook": 2}
    assert [row["agent"] for row in kgpop.query("dyads", store)] == ["Chile", "Peru"]
    assert values(
        store,
        "?e a <urn:kgpop:codebook:codebook:blackout> ; "
        "<urn:kgpop:codebook:codebook:property:homes> ?x",
    ) == [300]


def test_order_and_batching_do_not_change_the_graph(tmp_path):
    records = [accusation(date=f"2025-03-{day}", id=str(day)) for day in range(12, 18)] + [
        accusation(id="copy")
    ]
    kgpop.load(records, tmp_path / "together")
    for record in reversed(records):
        kgpop.load(record, tmp_path / "singly")
    assert triples(tmp_path / "together") == triples(tmp_path / "singly")


def test_iris_are_made_from_content_under_the_stores_base(store):
    kgpop.load(accusation(), store, base="https://example.org/kg/")
    assert values(store, "?x a kg:Event") == [
        "https://example.org/kg/event/cfe1a022e5232ae4ce8be617"
    ]
