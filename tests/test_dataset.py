import bz2
import json
from collections import Counter
from xml.sax.saxutils import escape

import pytest
from helpers import ISLANDS, SHARED, needs_shared, run, span, values, write_graph
from hypothesis import given
from hypothesis import strategies as st
from servers import Scripted, oxigraph_server

import kgpop
from kgpop import KgpopError
from kgpop.distant.split import Member, split
from kgpop.distant.wikitext import Prose

GRAPH = """
    <https://en.wikipedia.org/wiki/Battle_of_Ost%C3%A5> schema:about wd:Q1 .
    <https://en.wikipedia.org/wiki/Ost%C3%A5> schema:about wd:Q2 .
    wd:Q1 wdt:P31 wd:Q90 ; rdfs:label "Ostå fight"@en ; wdt:P276 wd:Q2 ; wdt:P17 wd:Q3 ;
        wdt:P585 "1804-03-12T00:00:00Z"^^xsd:dateTime ; wdt:P1120 "+12"^^xsd:decimal ;
        wdt:P1339 1500 .
    wd:Q90 wdt:P279 wd:Q91 . wd:Q91 wdt:P279 wd:Q90, wd:Q178561 .
    wd:Q2 rdfs:label "Ostå"@en . wd:Q3 rdfs:label "Sudan"@en ; skos:altLabel "SD"@en, "s"@en .
    wd:Q4 wdt:P31 wd:Q198, wd:Q8465, wd:Q124734 ; rdfs:label "salt war"@en ;
        skos:altLabel "Vietnam"@en, "Brine War"@en ; wdt:P580 "1790-01-01T00:00:00Z"^^xsd:dateTime .
    wd:Q5 wdt:P31 wd:Q198 ; rdfs:label "Twin"@en . wd:Q6 rdfs:label "Twin"@en .
"""


def dump(path, **pages):
    body = "".join(
        f"<page><title>{title}</title><ns>{4 * title.startswith('Project')}</ns>"
        f"<revision><text>Old [[Salt war]] text here.</text></revision>"
        f"<revision><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    path.write_text(f"<mediawiki>{body}</mediawiki>")
    return path


def records(folder):
    return [
        json.loads(line) | {"part": part}
        for part in ("train", "dev", "test")
        for line in (folder / f"{part}.jsonl").read_text().splitlines()
    ]


@pytest.fixture
def label(tmp_path):
    def label(source=None, graph=GRAPH, ontology="wikidata", **pages):
        source = source or dump(tmp_path / "pages.xml", **pages)
        graph = write_graph(tmp_path / "graph.ttl", graph)
        kgpop.dataset(source, tmp_path / "data", graph=graph, ontology=ontology, event_free=0.9)
        return {
            record["text"]: [
                (
                    e["class"],
                    e["mention"]["text"],
                    {(v["property"], v["text"]) for v in e["properties"]},
                )
                for e in record["events"]
            ]
            for record in records(tmp_path / "data")
        }

    return label


@pytest.mark.parametrize(
    ("rest", "found"),
    [
        (
            "on 12 March 1804 near [[Ostå|the town]]",
            {("P585", "12 March 1804"), ("P276", "the town")},
        ),
        (
            "in Ostå, Sudan, left twelve dead",
            {("P276", "Ostå"), ("P17", "Sudan"), ("P1120", "twelve")},
        ),
        ("of 1804, on March 12, hurt 1,500", {("P585", "1804"), ("P1339", "1,500")}),
        ("of 10–14 March 1804 cost 12 trillion", {("P585", "10–14 March 1804")}),
        ("hit Air Sudan and the Sudan Times", set()),
        ("came on March 12th", {("P585", "March 12th")}),
        ("was before 13 March 1804 and 12 May 1805", set()),
        ("was not in [[South Sudan]], and hurt 112 or 1,500,000", set()),
    ],
)
def test_values_by_link_label_date_and_number(label, rest, found):
    (events,) = label(A=f"The [[battle of Ostå|clash]] {rest}.").values()
    assert events == [("wd:Q178561", "clash", {(f"wdt:{p}", words) for p, words in found})]


def test_an_event_has_its_narrowest_classes_and_a_year_may_stand_for_a_day(label):
    (events,) = label(A="The [[Salt war]] began on 3 May 1790.").values()
    assert events == [
        (c, "Salt war", {("wdt:P580", "3 May 1790")}) for c in ("wd:Q124734", "wd:Q8465")
    ]


def test_redirects_are_followed_wherever_they_stand_and_loops_end(label):
    found = label(
        A="He saw the [[one]]. He saw the [[Loop|other]].",
        One="#REDIRECT [[Two]]",
        Two="#redirect[[Battle_of_Ostå#Aftermath]]",
        Loop="#REDIRECT [[Loop]]",
    )
    assert found == {"He saw the one.": [("wd:Q178561", "one", set())], "He saw the other.": []}


def test_an_alias_maps_a_title_unless_it_is_a_nickname_and_ambiguity_labels_nothing(label):
    found = label(A="Then came the [[Brine War]]. Rice grows in [[Vietnam]]. We saw the [[Twin]].")
    assert {text: len(events) for text, events in found.items()} == {
        "Then came the Brine War.": 2,
        "Rice grows in Vietnam.": 0,
    }


def test_an_event_that_is_linked_elsewhere_is_known_by_its_name(label):
    found = label(
        A=(
            "The [[Brine War]] began. The [[Battle of Ostå]] ended the Brine War. Brine War "
            "II did not."
        )
    )
    assert [words for _, words, _ in found["The Battle of Ostå ended the Brine War."]] == [
        "Battle of Ostå",
        "Brine War",
        "Brine War",
    ]
    assert len(found) == 2


def test_a_blank_node_is_found_by_its_name(label):
    graph = 'wd:Q1 wdt:P31 wd:Q198 ; rdfs:label "Feud" ; wdt:P276 [ schema:name "Albert Hall" ] .'
    (events,) = label(graph=graph, A="The [[feud]] began in Albert Hall.").values()
    assert events == [("wd:Q198", "feud", {("wdt:P276", "Albert Hall")})]


def test_event_free_sentences_hold_no_sign_of_an_event(label):
    found = label(
        A=(
            "The [[Salt war]] began. Two battles followed it. Sheep graze [[here]]. See "
            "[[Foo War|it]] now."
        ),
        Battle_of_Ostå="It was over by noon.",
        Project_page="Editors discuss things here.",
    )
    assert [text for text, events in found.items() if not events] == ["Sheep graze here."]


@pytest.mark.parametrize(
    ("wikitext", "text", "links"),
    [
        (
            "A [[b|''c'']]<ref>[[x]]</ref> [[d]]s{{cn|date=May}}.",
            "A c ds.",
            [("c", "B"), ("ds", "D")],
        ),
        ("[[File:a.jpg|thumb|A [[b]]]]Go&nbsp;on<!-- no -->.[[Category:C]][[de:X]]", "Go on.", []),
        (
            "{{Infobox\n|a=[[b]]\n}}\nThe '''Page''' is '''big'''.",
            "The Page is big.",
            [("Page", "Page")],
        ),
        ("{|\n|[[a]]\n|}\n== [[H]] ==\nIt is {{convert|5|km|mi}} off.", "It is 5 km off.", []),
        (
            "It ({{IPA|x}}; {{start date|1995|1|07}}) hit [[a]] ({{lang-tr|x}}).",
            "It (7 January 1995) hit a.",
            [("a", "A")],
        ),
        (
            "{{USS|Wren|AM-1}} lost {{formatnum:64}} [[b#c|men]].\n==References==\nSmith.",
            "USS Wren lost 64 men.",
            [],
        ),
        (
            "See [https://example.org the site] or [[a: b]].",
            "See the site or a: b.",
            [("a: b", "A: b")],
        ),
    ],
)
def test_wikitext_becomes_what_a_reader_sees(wikitext, text, links):
    prose = Prose("Page", wikitext, {"file", "category"})
    assert prose.text.strip() == text
    assert [(prose.text[link.start : link.end], link.target) for link in prose.links] == links


@given(
    st.lists(
        st.sampled_from(
            [*"ab |\n:#<>&=", "[[", "]]", "{{", "}}", "'''", "<ref>", "Page", "&#0;", "(", ")", ";"]
        )
    )
)
def test_links_always_lie_in_the_prose(pieces):
    prose = Prose("Page", "".join(pieces), set())
    assert all(0 <= link.start < link.end <= len(prose.text) for link in prose.links)


def test_a_sentence_that_a_template_cuts_into_is_left_out(label):
    assert list(label(A="The [[Salt war]] had {{unknown|7}} ships. The [[Salt war]] ended.")) == [
        "The Salt war ended."
    ]


def test_json_lines_with_titles_addresses_and_publication_dates(label, tmp_path):
    text = "Rain fell all day. A clash on Monday hit the port."
    links = [
        span(text, "clash") | {"title": "https://en.wikipedia.org/wiki/Battle_of_Ost%C3%A5"},
        span(text, "the port") | {"iri": "https://www.wikidata.org/wiki/Q2"},
    ]
    lines = [{"text": text, "date": "1804-03-13", "links": links}, {"text": "It never had links."}]
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, lines * 2)))
    assert label(tmp_path / "news.jsonl") == {
        "Rain fell all day.": [],
        "A clash on Monday hit the port.": [
            ("wd:Q178561", "clash", {("wdt:P585", "Monday"), ("wdt:P276", "the port")})
        ],
    }
    assert len(records(tmp_path / "data")) == 2


def test_dbpedia_names_things_by_title_and_has_its_own_redirects(label):
    graph = """@prefix dbr: <http://dbpedia.org/resource/> .
        dbr:Mud_War a dbo:MilitaryConflict ; dbo:place dbr:Fen .
        dbr:Slush dbo:wikiPageRedirects dbr:Mud_War ; rdfs:label "Slush" . dbr:Fen a dbo:Place ."""
    (events,) = label(graph=graph, ontology="dbpedia", A="The [[slush]] hit the [[fen]].").values()
    assert events == [("dbo:MilitaryConflict", "slush", {("dbo:place", "fen")})]


@pytest.fixture(scope="module")
def islands(tmp_path_factory):
    out = tmp_path_factory.mktemp("islands") / "islands.ttl"
    kgpop.ontology.derive(
        ISLANDS / "graph.ttl", out, root="isle:Happening", min_instances=10, min_uses=5
    )
    return out


def test_parts_share_no_event_or_text_and_load_under_the_graphs_iris(islands, tmp_path, store):
    packed = tmp_path / "wiki.xml-p1p9.bz2"
    packed.write_bytes(bz2.compress((ISLANDS / "wiki.xml").read_bytes()))
    options = ("--graph", ISLANDS / "graph.ttl", "--ontology", islands, "--out", tmp_path / "data")
    result = run("dataset", packed, ISLANDS / "wiki.xml", *options)
    assert "event-free sentences" in result.stdout
    found = records(tmp_path / "data")
    assert len({record["text"] for record in found}) == len(found) == 168
    assert Counter(record["part"] for record in found) == {"train": 118, "dev": 25, "test": 25}
    assert len({(e["item"], record["part"]) for record in found for e in record["events"]}) == 42
    assert sum(not record["events"] for record in found) == 42
    assert kgpop.load(tmp_path / "data", store).events == {"islands": 42}
    assert len(values(store, "?x a kg:Event ; owl:sameAs []")) == 42
    assert "https://example.org/islands/Skerrow" in values(
        store, "[] <https://example.org/islands/place> ?x"
    )
    assert "--overwrite" in run("dataset", packed, *options).stderr


def test_an_endpoint_gives_the_same_dataset_and_sees_no_sentence(islands, tmp_path):
    def made(name, graph):
        kgpop.dataset(ISLANDS / "wiki.xml", tmp_path / name, graph=graph, ontology=islands)
        return records(tmp_path / name)

    with oxigraph_server(tmp_path / "database", ISLANDS / "graph.ttl") as url:
        assert made("served", url) == made("file", ISLANDS / "graph.ttl")
    with Scripted(ISLANDS / "graph.ttl", lambda *_: None) as server:
        made("watched", server.url)
        assert [query for _, query, _ in server.requests if "drowned" in query] == []


def test_instances_of_a_class_that_was_left_out_are_no_events_of_its_parent(label, tmp_path):
    graph = """ex:Satellite rdfs:subClassOf ex:Flight .
        ex:a a ex:Flight ; rdfs:label "Alpha" . ex:b a ex:Satellite ; rdfs:label "Beta" ."""
    source = write_graph(tmp_path / "source.ttl", graph)
    ontology = kgpop.ontology.derive(
        source, tmp_path / "o.ttl", root="ex:Flight", min_instances=1
    ).ontology
    found = label(graph=graph, ontology=ontology, A="We saw [[Alpha]]. We saw [[Beta]].")
    assert [text for text, events in found.items() if events] == ["We saw Alpha."]


@given(st.lists(st.lists(st.integers(0, 30), min_size=1, max_size=3), min_size=1), st.integers())
def test_no_event_is_in_two_parts(events, seed):
    members = [Member(list(map(str, keys)), str(keys[0] % 3)) for keys in events]
    homes = {}
    for member, part in zip(members, split(members, seed), strict=True):
        assert part is not None or len(set(member.keys)) > 1
        assert part is None or all(homes.setdefault(key, part) == part for key in member.keys)


def test_the_shares_hold_where_sentences_chain_all_events_together():
    members = [
        Member([str(n // 5), *[str(n // 5 + 1)] * (n % 5 == 0)], str(n % 7)) for n in range(1000)
    ]
    sizes = Counter(split(members, 0))
    assert [sizes[part] for part in range(3)] == pytest.approx([700, 150, 150], abs=40)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<mediawiki><page><title>A", "cannot read"),
        ("a.jsonl", '{"text": "A b c.", "date": "03/04/2025", "links": []}', "no document that"),
        ("a.xml", "<rss/>", "not a MediaWiki dump"),
        ("a.xml", "", "cannot read"),
        ("a.xml.gz", "<mediawiki/>", "cannot read"),
        ("a.jsonl", '{"text": "No links at all."}', 'no "links"'),
        (
            "a.jsonl",
            '{"text": "A b c.", "links": [{"start": 0, "end": 1, "title": "Z"}]}',
            "none of",
        ),
    ],
)
def test_faulty_text_names_its_fault_and_leaves_nothing(label, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(KgpopError, match=message):
        label(tmp_path / name)
    assert {file.name for file in tmp_path.iterdir()} == {name, "graph.ttl"}


@needs_shared
def test_linked_news_against_the_wikidata_sample(tmp_path):
    kgpop.dataset(
        SHARED / "news" / "current_events.jsonl.gz",
        tmp_path / "data",
        graph=SHARED / "wikidata" / "events.ttl",
        ontology="wikidata",
    )
    mentions = {
        e["mention"]["text"] for record in records(tmp_path / "data") for e in record["events"]
    }
    assert "COVID-19 pandemic" in mentions
    assert "Vietnam" not in mentions
