import csv

import pytest
from helpers import CODEBOOK, SHARED, needs_shared

import kgpop
from kgpop import KgpopError
from kgpop.ontology import Range, load_ontology

TURTLE = """
@prefix ex: <https://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
ex:Launch a owl:Class ; rdfs:label "launch"@en , "Start"@de ; rdfs:subClassOf ex:Flight .
ex:Flight a owl:Class ; rdfs:subClassOf ex:Launch .
ex:Landing a rdfs:Class .
ex:Person a owl:Class .
ex:crew rdfs:domain [ owl:unionOf ( ex:Flight ex:Landing ) ] ; rdfs:range xsd:integer .
ex:pilot rdfs:domain ex:Landing ; rdfs:range ex:Person .
"""


def from_text(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return load_ontology(tmp_path / name)


def test_cameo_has_every_code_with_its_place_in_the_hierarchy():
    cameo = load_ontology("cameo")
    assert len(cameo.classes) == 318
    assert cameo.lineage("cameo:1121") == ["cameo:1121", "cameo:112", "cameo:11"]
    categories = [cameo.classes[f"cameo:{code}"].category for code in ("020", "091", "163", "010")]
    assert categories == ["REQUEST", "ACCUSE", "SANCTION", None]
    assert cameo.classes["cameo:057"].symmetric
    assert not cameo.classes["cameo:042"].symmetric
    assert all(c.definition and c.dyadic for c in cameo.classes.values())


def test_wikidata_classes_inherit_properties_and_take_only_their_own():
    wikidata = load_ontology("wikidata")
    presidential = wikidata.classes["wd:Q858439"]
    assert presidential.parents == ("wd:Q40231",)
    assert "wdt:P991" in presidential.properties
    assert "wdt:P1120" not in presidential.properties
    assert wikidata.properties["wdt:P1120"].range is Range.COUNT
    assert "earthquake, magnitude" in map(str, kgpop.ontology.show("wikidata"))


@needs_shared
def test_built_in_ontologies_agree_with_the_source_tables(store):
    def rows(path):
        return list(csv.DictReader((SHARED / path).read_text().splitlines(), delimiter="\t"))

    wikidata = load_ontology("wikidata")
    terms = {row["id"] for row in rows("labelled/wikidata-terms.tsv")}
    assert {*wikidata.classes, *wikidata.properties} == terms
    kgpop.load([], store, ontology="cameo")
    sparql = "SELECT * { ?c skos:notation ?code ; kg:quadClass ?q OPTIONAL { ?c kg:goldstein ?g } }"
    assert {row["code"]: (row["q"], row["g"]) for row in kgpop.query(sparql, store)} == {
        row["code"]: (int(row["quad_class"]), float(row["goldstein"]) if row["goldstein"] else None)
        for row in rows("cameo/codes.tsv")
    }


def test_turtle_with_unions_cycles_and_range_classes(tmp_path):
    ontology = from_text(tmp_path, "space.ttl", TURTLE)
    assert {c.id: c.properties for c in ontology.classes.values()} == {
        "ex:Flight": ("ex:crew",),
        "ex:Landing": ("ex:crew", "ex:pilot"),
        "ex:Launch": ("ex:crew",),
    }
    assert ontology.classes["ex:Launch"].label == "launch"
    assert ontology.lineage("ex:Launch") == ["ex:Launch", "ex:Flight"]
    assert [p.range for p in ontology.properties.values()] == [Range.COUNT, Range.ENTITY]


def test_codebook_defaults_to_agent_and_patient():
    codebook = load_ontology(CODEBOOK)
    assert codebook.classes["expel"].properties == ("agent", "patient")
    assert codebook.classes["expel"].keywords == ("expel", "persona non grata")
    assert codebook.classes["meet"].symmetric
    assert not codebook.classes["blackout"].dyadic
    assert codebook.properties["homes"].range is Range.COUNT


def test_codebook_names_stay_as_written(tmp_path):
    text = '- {Name: NO, Definition: x}\n- {name: 010, definition: y, keywords: "a, b"}\n'
    text += '- {name: "aid > \\"5\\" / é", definition: z}'
    classes = from_text(tmp_path, "my codes.yaml", text).classes
    assert set(classes) == {"NO", "010", 'aid > "5" / é'}
    assert classes["010"].keywords == ("a", "b")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "name: x", "a list of classes"),
        ("a.yaml", "- name: x", 'no "definition"'),
        ("a.yaml", "- {name: x, definition: y, keyword: z}", "unknown field 'keyword'"),
        ("a.yaml", "- {name: x, definition: y}\n- {name: x, definition: z}", "more than one class"),
        (
            "a.yaml",
            "- {name: x, definition: y, properties: [{name: p, range: big}]}",
            "known: date",
        ),
        ("a.yaml", "- [", "not valid YAML"),
        ("a.ttl", "not turtle", "not valid Turtle"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .", "no class with a property"),
        ("cameo.yaml", "- {name: x, definition: y}", "rename it"),
    ],
)
def test_a_faulty_ontology_names_its_fault(tmp_path, name, text, message):
    with pytest.raises(KgpopError, match=message):
        from_text(tmp_path, name, text)
