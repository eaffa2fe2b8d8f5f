import pytest
from helpers import DEATHS, EARTHQUAKE, LOCATION, accusation, event, labelled

import kgpop
from kgpop import KgpopError, Span
from kgpop.evaluate.measures import spans_match, strings_match

TEXT = "Kenyan ministers sharply accused Somali rebels and Sudan."
KENYA, REBELS, SUDAN = (
    ("agent", "Kenyan ministers", {"country": "KEN"}),
    ("patient", "Somali rebels", {"country": "SOM"}),
    ("patient", "Sudan", {"country": "SDN"}),
)
GOLD = labelled(TEXT, event("cameo:112", "accused", KENYA, REBELS, SUDAN))


def counts(gold, predicted, see=False):
    (measures,) = kgpop.eval(gold, predicted).values()
    return {
        name: (m.overall.right, m.overall.predicted, m.overall.gold)
        for name, m in measures.items()
        if name.startswith("see-") == see
    }


def test_spans_match_on_a_fifth_of_the_longer():
    whole = Span("x" * 10, 0, 10)
    assert spans_match(whole, Span("xx", 8, 10))
    assert not spans_match(whole, Span("xx", 9, 11))


def test_strings_match_by_containment_within_sixty_characters():
    assert strings_match("FBI", "the FBI")
    assert strings_match("FBI" + "x" * 60, "FBI")
    assert not strings_match("FBI" + "x" * 61, "FBI")


def test_events_go_by_category_and_codes_by_code():
    predicted = labelled(TEXT, event("cameo:111", "sharply accused", KENYA, REBELS))
    assert counts(GOLD, predicted) == {
        "events": (1, 1, 1),
        "codes": (0, 1, 1),
        "values": (2, 2, 3),
        "dyads": (1, 1, 2),
        "country-dyads": (1, 1, 2),
    }
    assert kgpop.eval(GOLD, predicted)["cameo"]["dyads"].classes["ACCUSE"].f1 == pytest.approx(
        2 / 3
    )


def test_a_gold_item_is_matched_once_and_country_dyads_are_distinct():
    twice = labelled(TEXT, *[event("cameo:1121", "accused", KENYA, SUDAN)] * 2)
    found = counts(GOLD, twice)
    assert (found["codes"], found["country-dyads"]) == ((1, 2, 1), (1, 1, 2))


def test_country_dyads_count_only_actual_events():
    alleged = labelled(TEXT, event("cameo:112", "accused", KENYA, SUDAN, modality="alleged"))
    assert counts(GOLD, alleged)["country-dyads"] == (0, 0, 2)


def test_a_text_is_scored_only_for_the_ontology_it_was_labelled_for():
    text = "A quake in Talca killed nine, and Peru accused Chile."
    quake = event(EARTHQUAKE, "quake", (DEATHS, "nine"))
    predicted = labelled(
        text,
        event(EARTHQUAKE, "quake", (DEATHS, "nine"), (LOCATION, "Talca")),
        event("cameo:112", "accused"),
    )
    assert counts(labelled(text, quake, ontologies=["wikidata"]), predicted) == {
        "events": (1, 1, 1),
        "values": (1, 2, 1),
    }


def test_a_text_with_no_event_counts_against_a_prediction():
    gold = [GOLD, labelled("Peru crushed Chile 4-0.")]
    predicted = [labelled("Peru crushed Chile 4-0.", event("cameo:190", "crushed")), GOLD]
    assert counts(gold, predicted)["events"] == (1, 2, 1)


def test_labels_of_any_codebook_can_be_compared():
    gold = labelled(TEXT, event("blame", "accused", KENYA, SUDAN))
    assert counts(gold, gold)["dyads"] == (1, 1, 1)


def test_gold_may_mix_the_built_in_ontologies():
    gold = [GOLD, labelled("A quake struck.", event(EARTHQUAKE, "quake"))]
    assert set(kgpop.eval(gold, gold)) == {"cameo", "wikidata"}


def test_a_misspelled_gold_class_is_named():
    with pytest.raises(KgpopError, match="cameo:19O"):
        kgpop.eval(labelled(TEXT, event("cameo:19O", "accused")), GOLD)


def test_predictions_may_come_a_line_for_each_ontology():
    predicted = [labelled(TEXT, ontologies=["wikidata"]), GOLD | {"ontologies": ["cameo"]}]
    assert counts(GOLD, predicted)["events"] == (1, 1, 1)


def test_pairs_found():
    pairs = [
        {"class": name, "agent": ["the Kenyan ministers"], "patient": ["Egypt", "rebels"]}
        for name in ("ACCUSE", "AID")
    ]
    assert counts({"text": TEXT, "events": pairs}, GOLD) == {"pairs-found": (1, 0, 2)}


def test_missing_predictions_and_wrong_offsets_are_refused():
    with pytest.raises(KgpopError, match="no line with the text of a"):
        kgpop.eval(GOLD, accusation())
    with pytest.raises(KgpopError, match="offsets 6-13 hold"):
        kgpop.eval(accusation() | {"text": TEXT}, GOLD)
