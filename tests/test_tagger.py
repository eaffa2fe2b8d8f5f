"""The built-in model, through `extract`."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import CODEBOOK, DEATHS, EARTHQUAKE, NEWS, SHARED, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st

import kgpop
from kgpop import KgpopError
from kgpop.extractors.tagger.model import load_model
from kgpop.extractors.tagger.windows import make_windows
from kgpop.ontology import load_ontology
from kgpop.resources import BUILT_IN_MODEL


@pytest.fixture(scope="module")
def tagger():
    return load_model().tagger()


def mentions(tagger, text, date=None):
    return next(kgpop.extract({"text": text, "date": date}, extractor=tagger)).mentions


def dyads(tagger, text):
    classes = load_ontology("cameo").classes
    return [
        (agent.country, classes[mention.event_class].category, patient.country)
        for mention in mentions(tagger, text)
        if mention.modality == "actual"
        for agent in mention.values_of("agent")
        for patient in mention.values_of("patient")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ghana accused Togo of closing its ports.", [("GHA", "ACCUSE", "TGO")]),
        ("A Latvian trawler was seized by the Russian navy.", [("RUS", "COERCE", "LVA")]),
        ("Chile and Peru condemned Bolivia.", [("CHL", "ACCUSE", "BOL"), ("PER", "ACCUSE", "BOL")]),
        (
            "Thai troops shelled a Cambodian village, and Laos sent food aid to Cambodia.",
            [("THA", "ASSAULT", "KHM"), ("LAO", "AID", "KHM")],
        ),
        ("Police in Accra arrested six protesters.", [("GHA", "COERCE", "GHA")]),
        ("Ankara condemned Athens.", [("TUR", "ACCUSE", "GRC")]),
        ("The Kingdom of Ostravelia threatened to invade Norway.", [(None, "THREATEN", "NOR")]),
        ("The library opens at nine and closes at five.", []),
    ],
)
def test_who_did_what_to_whom(tagger, text, expected):
    assert dyads(tagger, text) == expected


def test_a_wikidata_event_with_resolved_values(tagger):
    text = "A magnitude 6.8 earthquake struck Chile on Monday, killing at least three people."
    (quake,) = mentions(tagger, text, "2025-03-12")
    assert quake.event_class == EARTHQUAKE
    assert {value.property: value.value for value in quake.values}.items() >= {
        "magnitude": 6.8,
        "wdt:P585": "2025-03-10",
        DEATHS: 3,
    }.items()
    assert quake.values_of(DEATHS)[0].bound == "at least"


def test_a_result_does_not_depend_on_its_neighbours(tagger):
    texts = [json.loads(line)["text"] for line in NEWS.read_text().splitlines()]
    texts += [
        f"{name} accused Mali of spying." for name in ("Chad", "Peru", "Cuba", "Iran", "France")
    ]
    assert tagger.extract(texts) == [tagger.extract([text])[0] for text in texts]


@pytest.mark.parametrize("filler", range(100, 330, 23))
def test_an_event_anywhere_in_an_endless_sentence_is_found_once(tagger, filler):
    words = ["the", "fields", "were", "green", "and", "the", "river", "was", "calm", "and"] * 40
    text = f"{' '.join(words[:filler])}; Japan imposed sanctions on Russia; {' '.join(words[:150])}"
    assert dyads(tagger, text) == [("JPN", "SANCTION", "RUS")]


@given(st.integers(1, 700))
def test_windows_own_each_token_once(tagger, count):
    sentence = kgpop.Span.of("a " * count, 0, 2 * count)
    windows = make_windows(tagger.tokenizer, sentence)
    assert [int(w.starts[token]) for w in windows for token in w.own] == list(
        range(0, 2 * count, 2)
    )


@settings(max_examples=40)
@given(
    st.text(max_size=20), st.sampled_from([" ", "\r\n", "\xa0", "  ", " 🇪🇪 ", "\u200b ", " [SEP] "])
)
def test_spans_are_slices_of_the_text_as_given(tagger, opening, space):
    text = (
        opening + ". " + "Co\u0302te d’Ivoire accused Mali of spying on Monday.".replace(" ", space)
    )
    for mention in mentions(tagger, text):
        for span in (mention.span, *(value.span for value in mention.values)):
            assert span.text == text[span.start : span.end] != ""


def test_the_remedy_for_cpus_without_vnni_gives_the_same_events(tagger, monkeypatch):
    monkeypatch.setattr("kgpop.extractors.tagger.model._products_saturate", lambda: True)
    texts = [json.loads(line)["text"] for line in NEWS.read_text().splitlines()]
    assert load_model().tagger().extract(texts) == tagger.extract(texts)


def test_an_ontology_may_keep_some_of_the_models_classes(tmp_path):

    codebook = [{"name": EARTHQUAKE, "definition": "A quake.", "properties": [DEATHS]}]
    (tmp_path / "quakes.yaml").write_text(json.dumps(codebook))
    found = [
        m for text in kgpop.extract(NEWS, ontology=tmp_path / "quakes.yaml") for m in text.mentions
    ]
    assert [(m.event_class, [value.value for value in m.values]) for m in found] == [
        (EARTHQUAKE, [14])
    ]


def test_classes_that_the_model_never_learned_are_refused():
    with pytest.raises(KgpopError, match=r"blackout, expel, meet.*kgpop train"):
        kgpop.extract(NEWS, ontology=CODEBOOK)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "events.onnx").unlink(), "damaged"),
        (lambda folder: (folder / "actors.onnx").write_bytes(b"x"), "actors.onnx is not the file"),
        (lambda folder: (folder / "model.json").write_text('{"format": 99}'), "model format 99"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, damage, message):
    damage(shutil.copytree(BUILT_IN_MODEL, tmp_path / "model"))
    with pytest.raises(KgpopError, match=message):
        load_model(tmp_path / "model")


def test_the_built_in_model_is_small():
    assert sum(file.stat().st_size for file in BUILT_IN_MODEL.iterdir()) <= 40_000_000


@needs_shared
@pytest.mark.parametrize(
    ("gold", "floors"),
    [
        (
            "labelled/cameo-dev.jsonl",
            {"events": 0.74, "codes": 0.64, "dyads": 0.63, "country-dyads": 0.62},
        ),
        ("labelled/wikidata-dev.jsonl", {"events": 0.82, "values": 0.70}),
        ("plv/dev.jsonl", {"pairs-found": 0.69}),
    ],
)
def test_accuracy_on_the_development_sets(tagger, gold, floors):
    (measures,) = kgpop.eval(SHARED / gold, extractor=tagger).values()
    for name, floor in floors.items():
        total = measures[name].overall
        assert (total.recall if measures[name].recall_only else total.f1) >= floor


def with_thresholds(**thresholds):
    model = load_model()
    heads = [replace(h, thresholds=replace(h.thresholds, **thresholds)) for h in model.labels.heads]
    return replace(model, labels=replace(model.labels, heads=heads)).tagger([model.ontologies[0]])


def test_further_values_can_be_held_to_a_higher_threshold():
    text = ["Kenya accused Uganda and Sudan."]
    ((both,),), ((one,),) = (with_thresholds(further=t).extract(text) for t in (0, 1.1))
    assert (len(both.values_of("patient")), len(one.values_of("patient"))) == (2, 1)


def test_pooling_reads_one_event_but_leaves_two_clear_ones_apart():
    text = ["Kenya accused Uganda, and Peru signed a treaty with Chile."]
    assert [len(with_thresholds(pooled=t).extract(text)[0]) for t in (1.5, 9)] == [2, 1]
