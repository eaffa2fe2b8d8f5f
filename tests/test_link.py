"""Linking values to items, and events to those that a graph has."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import pytest
from helpers import (
    DATE,
    DEATHS,
    KNOWN,
    LOCATION,
    REPORTS,
    SHARED,
    event,
    labelled,
    needs_shared,
    quake,
    run,
    triples,
    values,
    write_graph,
)
from servers import Loopback, oxigraph_server

import kgpop
from kgpop import KgpopError
from kgpop.linking.items import make_item
from kgpop.namespaces import WD

TABLE = """qid\tlabel\taliases\tkind\tdescription\tsitelinks
Q1\tSpringfield\t\tcity\tcity in Illinois, United States\t60
Q2\tSpringfield\t\tcity\tcity in Missouri, United States\t60
Q3\tCordoba\t\tcity\tcity in Spain\t90
Q4\tCordoba\t\tcity\tcity in Argentina\t90
Q5\tIlse Varnow\tI. Varnow|Ilse M. Varnow\tperson\tMoldovan politician\t
Q6\tJordan Mills\t\tperson\tEnglish sailor (1801-1850)\t5
Q7\tJordan Mills\t\tperson\tEnglish judge\t5
Q8\tHarbour Light\t\tperson\tsinger\t9
Q9\tHarbour Light\t\tcity\tvillage\t9
"""
ELECTION, PRESIDENTIAL = "wd:Q40231", "wd:Q858439"
GRAPH = """
wd:Q47566 wdt:P279 wd:Q858439 .
wd:Q11 rdfs:label "2019 Ghanaian presidential election"@en ; wdt:P31 wd:Q47566 ; wdt:P17 wd:Q117 ;
    wdt:P585 "2019-12-07T00:00:00Z"^^xsd:dateTime .
wd:Q12 rdfs:label "2023 Ghanaian presidential election"@en ; wdt:P31 wd:Q47566 ; wdt:P17 wd:Q117 ;
    skos:altLabel "Ghanaian presidential election"@en ;
    wdt:P585 "2023-12-07T00:00:00Z"^^xsd:dateTime .
wd:Q13 rdfs:label "2023 Ghanaian parliamentary election"@en ; wdt:P31 wd:Q40231 ; wdt:P17 wd:Q117 ;
    wdt:P585 "2023-12-07T00:00:00Z"^^xsd:dateTime .
wd:Q14 rdfs:label "2015 Ghanaian election"@en ; wdt:P31 wd:Q40231 ; wdt:P17 wd:Q117 ;
    wdt:P585 "2015-01-01T00:00:00Z"^^xsd:dateTime .
wd:Q15 rdfs:label "Lakeside Regatta"@en ; wdt:P31 wd:Q13406554 .
wd:Q16 rdfs:label "Battle of Orm"@en ; wdt:P585 "1644-05-02T00:00:00Z"^^xsd:dateTime .
"""


@pytest.fixture
def index(tmp_path):
    (tmp_path / "items.tsv").write_text(TABLE)
    assert kgpop.link_index(tmp_path / "items.tsv", tmp_path / "items.index") == (9, 11)
    return tmp_path / "items.index"


def link(marked, **options):
    start, end = marked.index("["), marked.index("]") - 1
    return kgpop.link_names(marked.replace("[", "").replace("]", ""), [(start, end)], **options)[0]


@pytest.mark.parametrize(
    ("marked", "item"),
    [
        ("A fire in [Paris].", "wd:Q90"),
        ("A fire in [Nairobi, Kenya].", "wd:Q3870"),
        ("A fire in the [city of Mombasa].", "wd:Q225641"),
        ("A fire in [Paris], Texas.", None),
        ("A fire in [London, Ontario].", None),
        ("A quake shook [Tripoli] in northern Lebanon.", None),
        ("A crash in [Birmingham], the Alabama state police said.", None),
        ("A fire at [Paris Street].", None),
        ("A fire in [Kenya].", "wd:Q114"),
    ],
)
def test_large_cities_are_linked_with_no_set_up(marked, item):
    assert link(marked) == item


@pytest.mark.parametrize(
    ("marked", "item"),
    [
        ("A fire in [Springfield], Missouri.", "wd:Q2"),
        ("A fire in [Springfield].", None),
        ("Argentina's police closed [Córdoba].", "wd:Q4"),
        ("Spain's police closed [CORDOBA].", "wd:Q3"),
        ("[Moldovan President Ilse Varnow] spoke.", "wd:Q5"),
        ("Ilse Varnow spoke. Later [Varnow] left.", "wd:Q5"),
        ("Ilse Varnow spoke. Then [Mrs Varnow] left.", None),
        ("[Supporters of Ilse Varnow] spoke.", None),
        ("[Jordan Mills] spoke.", "wd:Q7"),
        ("[x'); DROP TABLE names; --] spoke.", None),
    ],
)
def test_candidates_are_ranked_by_their_context(index, marked, item):
    assert link(marked, link=index, date="2025-03-04") == item


@pytest.mark.parametrize("written", ["116,250", "116.250", "116 250", "1.1625E+05", "+116250.0"])
def test_a_population_is_read_as_spreadsheets_write_it(written):
    items = (make_item("x", [("label", "x"), ("population", n)]) for n in (written, "116250"))
    assert next(items) == next(items)


def test_a_place_is_not_linked_to_a_person(index, store):
    kgpop.load(quake("a", "2025-03-04", place="Harbour Light"), store, link=index)
    assert values(store, f"?e {LOCATION} ?x") == [WD + "Q9"]


def speech(text, *acts):
    events = [
        event("cameo:112", verb, ("agent", *agent), ("patient", "Cuba")) for verb, *agent in acts
    ]
    return labelled(text, *events, date="2025-03-04")


STORY = speech(
    "President Ilse Varnow accused Cuba. Later, Varnow, 52, blamed Cuba. She also faulted Cuba.",
    ("accused", "President Ilse Varnow", {"country": "MDA", "role": "GOV"}),
    ("blamed", "Varnow,"),
    ("faulted", "She"),
)
STORY["events"][1]["properties"][0] |= {"text": "Varnow", "end": 49}


def test_a_surname_and_a_pronoun_go_to_the_full_name(store):
    kgpop.load(STORY, store)
    assert (
        values(store, "?claim kg:property kg:agent ; kg:value/rdfs:label ?x")
        == ["President Ilse Varnow"] * 3
    )
    assert len(values(store, "?x kg:code 'MDA' ; kg:role 'GOV'")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "President Ilse Varnow met Judge Anna Varnow. She accused Cuba.",
        'President Ilse Varnow said: "She accused Cuba."',
    ],
)
def test_a_pronoun_that_could_be_someone_else_stays(store, text):
    kgpop.load(speech(text, ("accused", "She")), store)
    assert values(store, "?e kg:agent/rdfs:label ?x") == ["She"]


def test_a_dateline_places_here(store):
    told = event("wd:Q168983", "fire", (LOCATION, "here"))
    kgpop.load(labelled("NAIROBI (Agency) - A fire broke out here.", told), store)
    assert values(store, f"?e {LOCATION} ?x") == [WD + "Q3870"]


def test_linking_a_store_again_gives_what_linking_at_once_does(tmp_path, index, store):
    texts = [STORY, list(kgpop.extract(REPORTS))]
    for text in texts:
        kgpop.load(text, store)
        kgpop.load(text, tmp_path / "direct", link=index)
    plain = triples(store)
    result = run("link", "--link", index, "--store", store)
    assert "3 values linked" in result.stderr
    assert triples(store) == triples(tmp_path / "direct") != plain
    rows = [row for row in kgpop.query("dyads", store) if row["patient"] == "Cuba"]
    assert {(r["agent"], r["agent_country"], r["agent_role"]) for r in rows} == {
        ("Ilse Varnow", "MDA", "GOV")
    }
    kgpop.link(store, link="offline")
    assert triples(store) == plain
    assert kgpop.validate(store=store).conforms


def test_a_graph_of_ones_own_gives_its_own_iris(tmp_path, store):
    turtle = """ex:nakuru a schema:City ; skos:prefLabel "Nakuru"@en, "Накуру"@ru .
        ex:kenya a schema:Country ; schema:name "Kenya" . ex:nakuru ex:in ex:kenya ."""
    graph = write_graph(tmp_path / "own.ttl", turtle)
    with oxigraph_server(tmp_path / "server", graph) as url:
        assert kgpop.link_index(url, tmp_path / "remote.index") == (2, 2)
    assert run("link", "index", graph, "-o", tmp_path / "own.index").returncode == 0
    for name in ("own", "remote"):
        kgpop.load(quake("a", "2025-03-04"), tmp_path / name, link=tmp_path / f"{name}.index")
        found = values(tmp_path / name, f"?e {LOCATION}|wdt:P17 ?x")
        assert found == ["https://example.org/kenya", "https://example.org/nakuru"]


def test_mistakes_with_an_index_are_named(tmp_path, store):
    (tmp_path / "items.csv").write_text("name,label\nx,Paris\n")
    with pytest.raises(KgpopError, match='line 2: a column "qid" or "iri"'):
        kgpop.link_index(tmp_path / "items.csv", tmp_path / "out")
    with pytest.raises(KgpopError, match="exists and is not an index"):
        kgpop.link_index(KNOWN, tmp_path / "items.csv")
    with pytest.raises(KgpopError, match="is not an index"):
        kgpop.populate(REPORTS, store, link=tmp_path / "items.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["items.csv"]


@contextmanager
def wikibase(answer):
    asked = []

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(
                dict(parse_qsl(urlsplit(self.path).query)) | {"agent": self.headers["User-Agent"]}
            )
            self.send_response(200)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(answer(asked[-1], len(asked))).encode())

    with Loopback(Api) as server:
        yield f"http://127.0.0.1:{server.server_port}/w/api.php", asked


def test_the_live_api_is_asked_politely_in_batches_and_once(tmp_path):
    def answer(query, number):
        if number == 1:
            return {"error": {"code": "maxlag", "info": "lagging"}}
        if query["action"] == "wbsearchentities":
            ids = {"Voi": ["Q1", "Q2", "Q404"], "Molo": ["Q3"]}[query["search"]]
            return {"search": [{"id": qid, "match": {"text": query["search"]}} for qid in ids]}
        if "Q404" in query["ids"]:
            return {"error": {"code": "no-such-entity"}}
        kinds = {"Q1": 4167410, "Q2": 3957, "Q3": 3957}
        return {
            "entities": {
                qid: {
                    "labels": {"mul": {"value": "Molo" if qid == "Q3" else "Voi"}},
                    "claims": {
                        "P31": [{"mainsnak": {"datavalue": {"value": {"numeric-id": kinds[qid]}}}}]
                    },
                    "sitelinks": dict.fromkeys("abcdefghijklmnop"),
                }
                for qid in query["ids"].split("|")
            }
        }

    texts = [quake(town, "2025-03-04", place=town) for town in ("Voi", "Molo")]
    with wikibase(answer) as (url, asked):
        kgpop.load(texts, tmp_path / "first", link=url, contact="me@example.org")
        count = len(asked)
        kgpop.load(texts, tmp_path / "second", link=url)
    assert values(tmp_path / "second", f"?e {LOCATION} ?x") == [WD + "Q2", WD + "Q3"]
    assert (len(asked), asked[3]["ids"]) == (count, "Q1|Q2|Q3|Q404")
    assert all(q["maxlag"] == "5" and "me@example.org" in q["agent"] for q in asked)


def test_wikidata_is_not_asked_without_a_contact(monkeypatch):
    monkeypatch.delenv("KGPOP_CONTACT", raising=False)
    with pytest.raises(KgpopError, match="--contact"):
        kgpop.link_names("", [], link="wikidata")


@needs_shared
def test_recorded_replies_are_understood():
    recorded = json.loads((SHARED / "wikidata_api" / "wbgetentities_Q65.json").read_text())
    found = {"search": [{"id": "Q65", "match": {"text": "Los Angeles"}}]}
    with wikibase(lambda query, _: recorded if "ids" in query else found) as (url, _):
        assert link("A fire in [Los Angeles].", link=url) == "wd:Q65"
        assert link("Chile's [Los Angeles], Chile.", link=url) is None


def reported(text, words, kind, date, *told):
    return labelled(text, event(kind, words, *told), date=date)


VOTE = "Voters in Ghana go to the polls."
GHANA = ("wdt:P17", "Ghana")


@pytest.mark.parametrize(
    ("text", "item"),
    [
        (
            reported(
                "He lost the 2019 Ghanaian presidential election.",
                "presidential election",
                ELECTION,
                "2024",
            ),
            "Q11",
        ),
        (
            reported(
                "The Ghanaian presidential election of 2019.",
                "Ghanaian presidential election",
                ELECTION,
                "2024",
            ),
            "Q11",
        ),
        (
            reported(
                "The 2011 Ghanaian presidential election.",
                "Ghanaian presidential election",
                ELECTION,
                "2023",
            ),
            None,
        ),
        (
            reported(
                "The Ghanaian presidential election is over.",
                "Ghanaian presidential election",
                ELECTION,
                "2027",
            ),
            None,
        ),
        (reported("The 2020 Lakeside Regatta.", "Lakeside Regatta", "wd:Q13406554", "2020"), None),
        (reported("The Battle of Orm's end.", "Battle of Orm", "wd:Q178561", "2020"), "Q16"),
        (reported("The Second Battle of Orm.", "Battle of Orm", "wd:Q178561", "2020"), None),
        (
            reported(
                "The Battle of Orm in 1920.", "Battle of Orm", "wd:Q178561", "2020", (DATE, "1920")
            ),
            None,
        ),
        (reported(VOTE, "go to the polls", PRESIDENTIAL, "2023-12-08", GHANA), "Q12"),
        (reported(VOTE, "go to the polls", ELECTION, "2019-12-07"), "Q11"),
        (reported(VOTE, "go to the polls", ELECTION, "2021-12-07", GHANA), None),
        (reported("Floods hit Ghana.", "Floods", "wd:Q8068", "2019-12-07", GHANA), None),
    ],
    ids=lambda value: value["text"] if isinstance(value, dict) else None,
)
def test_an_event_is_known_by_its_name_or_its_place_and_days(tmp_path, store, text, item):
    summary = kgpop.load(text, store, against=write_graph(tmp_path / "graph.ttl", GRAPH))
    assert values(store, "?e a kg:Event ; owl:sameAs ?x") == ([WD + item] if item else [])
    assert summary.compared == {"known" if item else "new": 1}


@pytest.mark.parametrize(
    ("date", "items"), [("2023-12-07", ["Q12", "Q13"]), ("2015-06-01", ["Q14"])]
)
def test_a_doubtful_match_is_neither_known_nor_new(tmp_path, store, date, items):
    kgpop.load(reported(VOTE, "go to the polls", ELECTION, date, GHANA), store)
    with oxigraph_server(tmp_path / "server", write_graph(tmp_path / "graph.ttl", GRAPH)) as url:
        assert kgpop.link(store, against=url).compared == {"unsure": 1}
    assert values(store, "?e kg:maybeSameAs ?x") == [WD + item for item in items]


def test_each_statement_is_new_confirmed_or_conflicting_also_after_a_merge(tmp_path, store):
    graph = tmp_path / "graph.ttl"
    graph.write_text(f"{KNOWN.read_text()} wd:Q999999001 {DEATHS} 12 .")

    def statuses():
        return {row["property"]: row["status"] for row in kgpop.query("novelty", store)}

    kgpop.load(quake("a", "2025-03-04", "12"), store, against=graph)
    confirmed = dict.fromkeys(("country", "point in time", "number of deaths"), "confirmed")
    assert statuses() == confirmed | {"location": "new"}
    kgpop.load(quake("b", "2025-03-05", "31"), store)
    assert statuses() == confirmed | {"location": "new", "number of deaths": "conflicting"}
    assert kgpop.validate(store=store).conforms


def test_another_store_can_be_the_target(tmp_path, store):
    kgpop.load(quake("a", "2025-03-04"), tmp_path / "old")
    kgpop.load(quake("b", "2025-03-05"), store, against=tmp_path / "old")
    assert values(store, "?e owl:sameAs ?x") == values(tmp_path / "old", "?x a kg:Event")
