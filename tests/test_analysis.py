import json
import re

import pytest
from helpers import (
    BATTLE,
    DATE,
    DEATHS,
    EARTHQUAKE,
    LOCATION,
    SHARED,
    WAR,
    Notes,
    accusation,
    event,
    labelled,
    needs_shared,
    run,
    write_lines,
)
from hypothesis import given
from hypothesis import strategies as st

import kgpop
from kgpop.evaluate.statistics import fleiss_kappa
from kgpop.evaluate.subsets import hard_subsets
from kgpop.graph.results import to_dicts

TEXT = "A battle at Oru in 1801 killed 40, and a quake at Talca in 1802 killed 9."
FIGHT = event(BATTLE, "battle", (LOCATION, "Oru"), (DEATHS, "40"))
QUAKE = event(EARTHQUAKE, "quake", (LOCATION, "Talca"))
GOLD = labelled(TEXT, FIGHT, QUAKE)


def table(name, gold, predicted, **options):
    tables = kgpop.eval(gold, predicted, **options).analysis().tables()
    return list(to_dicts(tables[name])) if name in tables else []


def scores(gold, predicted, **options):
    return {(r["measure"], r["class"]): r for r in table("scores", gold, predicted, **options)}


def texts(classes):
    return [labelled(f"Event {n}.", *[event(c, "Event")] * bool(c)) for n, c in enumerate(classes)]


def test_relations_count_once_for_each_class_and_property_and_only_under_the_right_class():
    predicted = labelled(
        TEXT,
        event(BATTLE, "killed", (LOCATION, "at Oru"), (LOCATION, "Talca"), (DEATHS, "9")),
        event(BATTLE, "battle"),
        event(WAR, "quake", (LOCATION, "Talca")),
    )
    found = kgpop.eval(GOLD, predicted)["wikidata"]
    assert {
        n: (m.overall.right, m.overall.predicted, m.overall.gold)
        for n, m in found.items()
        if "see" in n
    } == {
        "see-classes": (1, 2, 2),
        "see-relations": (1, 3, 3),
        "see-relations-right-classes": (1, 2, 2),
    }


def test_macro_weighs_classes_alike_and_a_class_that_is_only_predicted_counts():
    found = scores(texts("aaab"), texts("aaac"))
    assert (found["see-classes", "overall"]["f1"], found["see-classes", "macro"]["f1"]) == (
        0.75,
        0.333,
    )


def test_a_predicted_class_of_no_ontology_is_named_and_counts_as_wrong():
    notes, predicted = Notes(), labelled(TEXT, FIGHT, QUAKE, event("quake", "quake"))
    assert scores(GOLD, predicted, progress=notes)["see-classes", "overall"]["precision"] == 0.667
    assert notes.notes == [
        "predictions: these classes are in no ontology, and count as wrong: quake"
    ]


def test_a_perfect_score_on_few_events_has_no_interval_below_it():
    assert scores(texts(["a", None]), texts(["a", None]))["events", "overall"]["low"] == 1


def test_gold_classes_given_show_what_errors_of_class_cost():
    text = "An earthquake in Talca killed nine people."
    gold = labelled(text, event("wd:Q8068", "earthquake", (DEATHS, "nine"), (LOCATION, "Talca")))
    found = scores(gold, None)
    assert found["see-relations", "overall"]["f1"] == 0
    assert found["see-relations-given-classes", "overall"]["recall"] == 1


def test_an_interval_is_as_wide_as_sampling_makes_it():
    row = scores(texts("a" * 400), texts("aaab" * 100))["see-classes", "overall"]
    assert (row["low"], row["high"]) == pytest.approx((0.75 - 0.042, 0.75 + 0.042), abs=0.008)


def test_a_paired_comparison_sees_a_small_steady_gain_and_no_gain_as_such():
    better, worse = texts("ab" * 190 + "aa" * 10), texts("ab" * 200)
    rows = table("comparison", texts("a" * 400), better, against=[worse, better])
    gain, none = (row for row in rows if row["measure"] == "see-classes")
    assert (gain["difference"], gain["low"] > 0, gain["p"] < 0.01) == (0.025, True, True)
    assert (none["low"], none["high"], none["p"]) == (0, 0, 1)


def test_kappa_by_hand():
    # Agreement is (1 + 1/3 + 1 + 1/3) / 4, and chance 1/2.
    assert fleiss_kappa(["aaa", "aab", "bbb", "abb"]) == pytest.approx(1 / 3)
    assert fleiss_kappa(["aa", "aa"]) is None


@given(st.lists(st.tuples(*[st.sampled_from([None, 1, 2])] * 3), min_size=1), st.integers(0, 5))
def test_kappa_counts_unrated_subjects_as_if_they_were_listed(subjects, unrated):
    listed = fleiss_kappa(subjects + [(None,) * 3] * unrated)
    assert fleiss_kappa(subjects, unrated) == pytest.approx(listed)


def test_kappa_over_label_files_and_over_runs():
    gold, other = texts(["a", "a", None, None]), texts(["a", None, None, None])
    rows = table("agreement", gold, other, against=[other])
    assert [(row["among"], row["raters"], row["classes"]) for row in rows] == [
        ("predictions", 2, 1.0),
        ("predictions and gold", 3, 0.625),
    ]
    assert (
        table("agreement", [accusation(), labelled("It was mild.")], None, runs=2)[0]["classes"]
        == 1
    )


@pytest.mark.parametrize(
    ("events", "errors"),
    [
        ([FIGHT, QUAKE], []),
        ([FIGHT], [("event", "omission")]),
        ([FIGHT, QUAKE, event(WAR, "killed")], [("event", "not in the gold")]),
        ([event("wd:Q645883", "battle"), QUAKE], [("event", "wrong granularity")]),
        ([event("wd:Q8068", "battle"), QUAKE], [("event", "wrong type")]),
        ([FIGHT, event(EARTHQUAKE, "quake")], [("value", "omission")]),
        ([FIGHT, event(EARTHQUAKE, "quake", (LOCATION, "1802"))], [("value", "wrong value")]),
        ([FIGHT, event(EARTHQUAKE, "quake", ("wdt:P17", "Talca"))], [("value", "wrong type")]),
        (
            [FIGHT, event(EARTHQUAKE, "quake", (LOCATION, "Oru"))],
            [("value", "value on the wrong event")],
        ),
        (
            [FIGHT, event(EARTHQUAKE, "quake", (LOCATION, "Talca"), (DATE, "1802"))],
            [("value", "not in the gold")],
        ),
    ],
)
def test_errors_are_sorted_by_kind(events, errors):
    assert [
        (r["level"], r["kind"]) for r in table("errors", GOLD, labelled(TEXT, *events))
    ] == errors


def test_the_confusion_matrix_has_what_was_missed():
    rows = table("confusion", GOLD, labelled(TEXT, event(WAR, "battle")))
    assert {(r["gold"], r["predicted"]) for r in rows} == {
        ("battle", "war"),
        ("earthquake", "(none)"),
    }


def test_each_hard_subset_takes_its_own_kind_of_text():
    hardest = {
        "semantic diversity": "they marched, fought, burned, looted, fled, returned",
        "sentence length": "m" * 200,
        "geographical diversity": "Kenya, Kenya, Peru, Peru",
        "temporal expressions": "Monday, Monday, 3 May 1990",
        "named entity diversity": "Acme, Bolt, Crag, Dray, Elm",
        "complex structure": "a tale of a man who sat in a box that lay by the door",
    }
    found = hard_subsets(list(hardest.values()))
    assert {name: numbers[0] for name, numbers in found.items()} == {
        name: n for n, name in enumerate(hardest)
    }
    assert len(hard_subsets(["text"] * 500)["sentence length"]) == 100


def test_a_subset_is_scored_on_its_own_texts():
    gold = [*texts("aa"), *(labelled(f"A longer event {n}.", event("a", "event")) for n in "12")]
    predicted = [*texts("aa"), *(labelled(text["text"]) for text in gold[2:])]
    recalls = {row["subset"]: row["recall"] for row in table("subsets", gold, predicted)}
    assert (recalls["all"], recalls["sentence length"]) == (0.5, 0)


def test_gold_with_acceptable_strings_and_event_free_texts():
    text = "Rebels shot the general, who died."
    shot = {
        "class": "attack",
        "trigger": "shot",
        "agent": ["Rebels"],
        "patient": ["general", "who"],
    }
    died = {"class": "kill", "trigger": "died", "agent": [], "patient": ["who"]}
    gold = [{"text": text, "events": [shot, died]}, {"text": "Prices rose.", "events": []}]
    predicted = [
        labelled(text, event("attack", "shot", ("agent", "Rebels"), ("patient", "the general"))),
        labelled("Prices rose.", event("demonstrate", "rose")),
    ]
    found = scores(gold, predicted)
    assert {
        name: (row["precision"], row["recall"])
        for (name, kind), row in found.items()
        if kind == "overall"
    } == {
        "see-classes": (0.5, 0.5),
        "see-relations": (1, 0.667),
        "see-relations-right-classes": (1, 1),
        "pairs-found": (None, 1),
    }
    assert [(r["kind"], r["count"]) for r in table("errors", gold, predicted)] == [
        ("omission", 1),
        ("not in the gold", 1),
    ]
    assert scores(gold, gold)["see-relations", "overall"]["f1"] == 1


def test_the_command_gives_tables_json_and_a_page_on_which_text_stays_text(tmp_path):
    text = '<script>alert(1)</script> A battle <img src="http://example.org/x">.'
    gold = write_lines(
        tmp_path / "gold.jsonl", [labelled(text, event("<b>", "battle")), *texts("ab")]
    )
    predicted = write_lines(tmp_path / "mine.jsonl", [labelled(text), *texts("aa")])
    shown = run("eval", gold, predicted, "--analysis", "--report", tmp_path / "r.html").stdout
    assert re.findall(r"^[A-Z]\w+$", shown, re.MULTILINE) == [
        "Classes",
        "Examples",
        "Confusion",
        "Subsets",
        "Errors",
        "Agreement",
        "Scores",
    ]
    page = (tmp_path / "r.html").read_text()
    assert '<span class="gold">battle</span>' in page
    assert "&lt;script&gt;" in page
    assert not re.search(r"<(script|img|link|iframe)|<th><b>|url\(", page)
    plain = json.loads(run("eval", gold, predicted, "--format", "json").stdout)
    assert (plain[0]["measure"], plain[0]["class"], plain[0]["f1"]) == ("events", "overall", 0.4)
    whole = json.loads(run("eval", gold, predicted, "--against", gold, "--format", "json").stdout)
    assert whole["comparison"][0]["theirs"] == 1
    assert (
        "is also an input"
        in run("eval", gold.rename(tmp_path / "g.json"), "--report", tmp_path / "g.json").stderr
    )


@needs_shared
@pytest.mark.parametrize("name", ["plv", "wikievents"])
def test_the_dyadic_gold_sets_agree_with_themselves(name):
    gold = SHARED / name / "dev.jsonl"
    assert {row["recall"] for (name, _), row in scores(gold, gold).items() if "see" in name} == {1}
