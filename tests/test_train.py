"""Real training runs, mostly on encoders small enough to make here."""

import json
import random
import shutil
import time
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import pytest
import torch
import transformers
from helpers import (
    CODEBOOK,
    ISLANDS,
    NEWS,
    Notes,
    accusation,
    event,
    labelled,
    run,
    values,
    write_lines,
)
from hypothesis import given
from hypothesis import strategies as st

import kgpop
from kgpop import KgpopError
from kgpop.extractors.folder import ModelFolder
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.model import load_model
from kgpop.gazetteer import find_names
from kgpop.inferred import ontologies_of
from kgpop.learn import fit
from kgpop.learn.data import assign, hold_back
from kgpop.learn.parts import binary_loss
from kgpop.learn.tagger.augment import swap_countries
from kgpop.learn.tagger.examples import Examples, choose_labels, collate
from kgpop.learn.tagger.loss import batch_loss
from kgpop.learn.tagger.network import TaggerNetwork
from kgpop.learn.tagger.pretrained import from_model
from kgpop.learn.thresholds import best_of, best_threshold, class_thresholds
from kgpop.ontology import Range, load_ontologies
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.resources import BUILT_IN_MODEL

STATES = {
    "Chile": "CHL",
    "Peru": "PER",
    "Ghana": "GHA",
    "Nepal": "NPL",
    "Spain": "ESP",
    "Japan": "JPN",
}
QUICK = {"epochs": 2, "learning_rate": 2e-3}
SIZES = {"vocab_size": 30522, "hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def corpus():
    for n, (first, second) in enumerate(product(STATES, repeat=2)):
        if first == second:
            yield labelled(f"The weather in {first} was mild.")
            continue
        sides = [
            (side, name, {"country": STATES[name]})
            for side, name in (("agent", first), ("patient", second))
        ]
        yield labelled(f"{first} met {second}.", event("meet", "met", *sides))
        yield labelled(f"{second} was expelled by {first}.", event("expel", "expelled", *sides))
        yield labelled(
            f"{first} never met {second}.", event("meet", "met", *sides, modality="negated")
        )
        yield labelled(
            f"A blackout hit {n + 10} homes.", event("blackout", "blackout", ("homes", str(n + 10)))
        )
        yield labelled(
            f"{first} hosted and ejected {second}.",
            *(event(c, "hosted and ejected", *sides) for c in ("meet", "expel")),
        )


def read(records):
    return list(Reader(list(records)).labelled())


def make_encoder(folder, kind="bert", **sizes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SIZES, **sizes or {"intermediate_size": 64})
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer_file = str(BUILT_IN_MODEL / "tokenizer.json")
    transformers.PreTrainedTokenizerFast(
        tokenizer_file=tokenizer_file, mask_token="[MASK]", pad_token="[PAD]"
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("trained")
    data = write_lines(folder / "labelled.jsonl", corpus())
    options = (
        "--ontology",
        CODEBOOK,
        "--encoder",
        encoder,
        "--epochs",
        30,
        "--learning-rate",
        2e-3,
        "--patience",
        30,
    )
    result = run("train", data, "--out", folder / "model", *options)
    assert result.returncode == 0, result.stderr
    assert "Epoch 30" in result.stderr
    return folder / "model"


def test_a_trained_model_fills_a_store_with_its_codebook(model, store):
    texts = ["Nepal was expelled by Ghana.", "A blackout hit 17 homes.", "Peru never met Spain."]
    summary = kgpop.populate([{"text": text} for text in texts], store, model=model)
    assert (summary.events, summary.mentions_only) == ({"codebook": 2}, {"negated": 1})
    (dyad,) = kgpop.query("dyads", store)
    assert (dyad["agent_country"], dyad["action"], dyad["patient_country"]) == (
        "GHA",
        "expel",
        "NPL",
    )
    assert values(store, "?e <urn:kgpop:codebook:codebook:property:homes> ?x") == [17]


def test_one_mention_may_have_several_classes(model):
    (found,) = kgpop.extract({"text": "Chile hosted and ejected Japan."}, model=model)
    assert [mention.event_class for mention in found.mentions] == ["expel", "meet"]


def test_the_folder_is_plain_files_with_a_card(model):
    assert {file.suffix for file in model.iterdir()} == {".onnx", ".json", ".ttl", ".md"}
    assert [path.name for path in model.parent.iterdir() if path.is_dir()] == ["model"]
    card = (model / "README.md").read_text()
    assert "| codebook | 3 of 3 |" in card
    assert "| codebook | dyads |" in card
    assert str(model.parent.parent) not in card


def test_a_model_or_other_files_are_not_overwritten(model, encoder):
    with pytest.raises(KgpopError, match="--overwrite"):
        kgpop.train(list(corpus()), model, encoder=encoder)
    with pytest.raises(KgpopError, match="is not a model"):
        kgpop.train(list(corpus()), model.parent, encoder=encoder, overwrite=True)


def test_a_resumed_run_gives_the_very_model_of_an_unbroken_one(tmp_path, encoder, monkeypatch):
    class Interrupting(Progress):
        def update(self, done, status):
            if done > 0.7:
                raise KeyboardInterrupt

    monkeypatch.setattr(fit, "_CHECKPOINT_SECONDS", 0)
    data, notes = list(corpus()), Notes()
    kgpop.train(data, tmp_path / "unbroken", encoder=encoder, **QUICK)
    with pytest.raises(KeyboardInterrupt):
        kgpop.train(data, tmp_path / "resumed", encoder=encoder, progress=Interrupting(), **QUICK)
    assert not (tmp_path / "resumed").exists()
    kgpop.train(data, tmp_path / "resumed", encoder=encoder, progress=notes, **QUICK)
    assert any(note.startswith("Resuming after 1 epochs") for note in notes.notes)
    assert (
        ModelFolder.open(tmp_path / "resumed").manifest
        == ModelFolder.open(tmp_path / "unbroken").manifest
    )


class Climbing:
    """A task whose one weight only ever rises, with the given scores."""

    def __init__(self, scores=(1.0,) * 999, pause=0):
        self.network = self.pretrained = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(self.network.weight)
        self.network.config, self.network.device = (
            SimpleNamespace(hidden_size=1),
            torch.device("cpu"),
        )
        self.scores, self.pause, self.seen, self.length = scores, pause, [], int

    def examples(self, rng):
        return list(range(320))

    def loss(self, batch, rng):
        time.sleep(self.pause)
        return -self.network.weight.sum()

    def score(self):
        self.seen.append(self.network.weight.item())
        return self.scores[len(self.seen) - 1]


def test_training_stops_when_the_score_stalls_and_keeps_the_best_epoch(tmp_path):
    task = Climbing([0.1, 0.5, 0.4, 0.3, 0.9])
    loop = fit.Fit(task, fit.Settings(epochs=5, patience=2))
    assert loop.run(tmp_path / "checkpoint", Progress()) == [0.1, 0.5, 0.4, 0.3]
    assert task.network.weight.item() == task.seen[1] < task.seen[2]


def test_the_clock_ends_training_and_a_resumed_run_gets_no_more_time(tmp_path):
    task, notes = Climbing(pause=0.02), Notes()
    loop = fit.Fit(task, fit.Settings(epochs=99, patience=99), seconds=0.5)
    scores = loop.run(tmp_path / "checkpoint", notes)
    assert len(scores) <= 2
    assert any("The time is up" in note for note in notes.notes)
    assert loop.run(tmp_path / "checkpoint", notes) == scores


def test_minutes_still_give_a_whole_model(tmp_path, encoder):
    notes = Notes()
    kgpop.train(
        list(corpus()),
        tmp_path / "m",
        encoder=encoder,
        epochs=9999,
        patience=9999,
        minutes=0.03,
        progress=notes,
    )
    assert any("The time is up" in note for note in notes.notes)
    assert "| minutes | 0.03 |" in (tmp_path / "m" / "README.md").read_text()


def test_focal_loss_discounts_what_is_already_right():
    logits, targets = torch.tensor([0.9, 0.1]).logit(), torch.ones(2)
    ratios = binary_loss(logits, targets, 2) / binary_loss(logits, targets)
    assert ratios.tolist() == pytest.approx([0.01, 0.81], rel=1e-3)


def test_a_threshold_parts_right_guesses_from_wrong_ones_given_enough_of_them():
    guesses = [(0.95, True), (0.75, True), (0.45, False), (0.35, False)]
    assert best_threshold(guesses * 3, 6, 0.4) == 0.6
    assert best_threshold(guesses, 2, 0.4) == 0.4
    assert best_of([0.1, 0.2, 0.3], [0.700, 0.701, 0.703], 0.1) == 0.1


def test_a_class_that_is_hardly_learned_is_not_guessed_everywhere():
    learned, shy = [(0.9, True)] * 50, [(0.35, True)] * 9
    muddled = [(0.25, True)] * 5 + [(0.25, False)] * 200
    found = class_thresholds([(learned, 50), (shy, 9), (muddled, 5)], 0.5)
    assert found == [0.5, 0.2, 0.5]


def test_a_class_threshold_takes_the_place_of_the_event_threshold(model):
    loaded = load_model(model)
    head = replace(loaded.labels.heads[0], class_thresholds={"meet": 1.1})
    tagger = replace(loaded, labels=replace(loaded.labels, heads=[head])).tagger()
    found = tagger.extract(["Chile met Peru.", "Peru was expelled by Chile."])
    assert [[m.event_class for m in mentions] for mentions in found] == [[], ["expel"]]


def test_a_derived_ontologys_model_fills_a_store_with_the_graphs_own_iris(tmp_path, encoder, store):
    graph, ontology = ISLANDS / "graph.ttl", tmp_path / "islands.ttl"
    kgpop.ontology.derive(graph, ontology, root="isle:Happening", min_instances=10, min_uses=5)
    kgpop.dataset(ISLANDS / "wiki.xml", tmp_path / "data", graph=graph, ontology=ontology)
    ontology.unlink()
    notes, tsees = Notes(), {"focal_gamma": 2, "dropout": 0.3, "class_thresholds": True}
    options = {"encoder": encoder, "epochs": 30, "patience": 30, "learning_rate": 3e-3}
    kgpop.train(tmp_path / "data", tmp_path / "m", progress=notes, **options, **tsees)
    assert notes.notes[0].startswith("Training on 118 texts, with 25 for development")
    scores = kgpop.eval(tmp_path / "data", model=tmp_path / "m")["islands"]
    assert scores["see-classes"].overall.gold == 18
    assert scores["see-relations-given-classes"].overall.f1 > 0.7
    kgpop.populate(
        {"text": "Seven fishermen died when the Ash Gale reached Fintray."},
        store,
        model=tmp_path / "m",
    )
    isle = "https://example.org/islands/"
    assert values(store, f"?e a <{isle}Gale> ; <{isle}livesLost> ?x") == [7]


def test_identifiers_in_training_data_are_known_without_an_ontology():
    text = labelled(
        "The Pig War of 1859.",
        event("wd:Q198", "War", ("wdt:P8895", "Pig War"), ("wdt:P585", "1859")),
    )
    (inferred,) = ontologies_of(read([text]))
    assert {p.id: p.identifier for p in inferred.properties.values()} == {
        "wdt:P8895": True,
        "wdt:P585": False,
    }


@pytest.fixture(scope="module")
def tsee(tmp_path_factory):
    out = tmp_path_factory.mktemp("tsee") / "model"
    options = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "epochs": 6}
    kgpop.train(list(corpus()), out, ontology=CODEBOOK, extractor="t-see", **options)
    return out


def test_tsee_classifies_and_then_asks_each_query(tsee, store):
    texts = [
        "Nepal was expelled by Ghana.",
        "The weather in Peru was mild.",
        "Peru never met Spain.",
        "Chile hosted and ejected Japan.",
    ]
    found = kgpop.extract([{"text": text} for text in texts], extractor="t-see", model=tsee)
    expelled, mild, denied, both = (text.mentions for text in found)
    assert [(m.event_class, m.span.text) for m in expelled] == [("expel", "expelled")]
    assert [(v.property, v.country) for v in expelled[0].values] == [
        ("agent", "GHA"),
        ("patient", "NPL"),
    ]
    assert (mild, [m.modality for m in denied], {m.event_class for m in both}) == (
        (),
        ["negated"],
        {"expel", "meet"},
    )
    long = "A blackout hit 17 homes. " + "mild " * 600
    kgpop.populate([{"text": long}, {"text": "?"}], store, model=tsee)
    assert values(store, "[] kg:extractor ?x") == ["t-see"]
    assert values(store, "?e <urn:kgpop:codebook:codebook:property:homes> ?x") == [17]


def test_tsee_is_stock_models_with_the_papers_settings_and_no_pickle(tsee):
    assert {file.suffix for file in tsee.rglob("*.*")} == {".safetensors", ".json", ".ttl", ".md"}
    config = transformers.AutoModelForSequenceClassification.from_pretrained(
        tsee / "classifier"
    ).config
    assert (config.classifier_dropout, config.problem_type) == (0.3, "multi_label_classification")
    assert "| focal gamma | 2.0 |" in (tsee / "README.md").read_text()


def test_tsee_teaches_a_tagger_and_the_two_are_compared(tsee, encoder, tmp_path):
    taught = list(kgpop.extract([{"text": text["text"]} for text in corpus()], model=tsee))
    kgpop.train(
        taught,
        tmp_path / "m",
        ontology=tsee / "codebook.ttl",
        encoder=encoder,
        epochs=20,
        learning_rate=3e-3,
    )
    evaluation = kgpop.eval(list(corpus()), model=tmp_path / "m", against=tsee)
    rows = {row[1]: row for row in evaluation.analysis().tables()["comparison"].rows}
    assert min(rows["see-classes"][3:5]) > 0.8
    assert "see-relations-given-classes" in rows


def test_a_model_of_the_other_kind_or_a_damaged_one_is_named(tsee, tmp_path):
    with pytest.raises(KgpopError, match="is for --extractor t-see"):
        kgpop.extract(NEWS, extractor="tagger", model=tsee)
    with pytest.raises(KgpopError, match="kgpop train --extractor t-see"):
        kgpop.extract(NEWS, extractor="t-see")
    shutil.copytree(tsee, tmp_path / "m")
    (tmp_path / "m" / "answerer" / "config.json").write_text("{}")
    with pytest.raises(KgpopError, match="damaged: answerer/config"):
        kgpop.extract(NEWS, model=tmp_path / "m")


def test_tsee_tries_a_property_with_no_training_data_from_a_qa_checkpoint(tmp_path, encoder):
    codebook = tmp_path / "cuts.yaml"
    codebook.write_text("- {name: blackout, definition: d, properties: [homes, cause]}")
    data = [text for text in corpus() if "blackout" in text["text"] or not text["events"]]
    options = {
        "encoder": encoder,
        "span_encoder": "distilbert/distilbert-base-cased-distilled-squad",
    }
    kgpop.train(
        data[:12],
        tmp_path / "m",
        dev=data[12:16],
        ontology=codebook,
        extractor="t-see",
        epochs=1,
        **options,
    )
    gold = labelled(
        "A blackout caused by lightning hit 17 homes.",
        event("blackout", "blackout", ("cause", "lightning")),
    )
    scores = kgpop.eval(gold, model=tmp_path / "m")["cuts"]
    assert scores["see-relations-given-classes"].classes["cause"].right == 1


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("roberta", {"intermediate_size": 64}),
        ("distilbert", {"hidden_dim": 64}),
        ("electra", {"embedding_size": 16, "intermediate_size": 64}),
    ],
)
def test_other_encoders_train_and_run_at_any_length(tmp_path, kind, sizes):
    encoder = make_encoder(tmp_path / "encoder", kind, **sizes)
    kgpop.train(list(corpus()), tmp_path / "model", encoder=encoder, epochs=8, learning_rate=3e-3)
    (found,) = kgpop.extract(
        {"text": "A blackout hit 17 homes. " + "mild " * 300}, model=tmp_path / "model"
    )
    assert (found.ontologies, found.mentions[0].event_class) == (("custom",), "blackout")


def test_a_text_labelled_for_one_ontology_teaches_nothing_of_the_other(encoder):
    ontologies = load_ontologies(["cameo", CODEBOOK])
    data = assign(read([accusation(), *corpus()]), ontologies)
    labels = choose_labels(data, ontologies)
    network = TaggerNetwork(transformers.AutoModel.from_pretrained(encoder), labels, ontologies)
    examples = list(Examples(load_model().tokenizer, labels, ontologies).of(data[0]))
    batch_loss(network, labels, collate(examples, labels, 103, random.Random(0))).backward()
    assert network.encoder.anchors.weight.grad.any(dim=1).tolist() == [True, False]
    assert not network.events.tags.weight.grad[3 * labels.slot_range(1).start :].any()


def test_the_built_in_weights_dequantised_give_the_same_events():
    model = load_model()
    network = from_model("built-in", model.labels, model.ontologies).network.eval()
    decoder = Decoder(network, model.labels, list(enumerate(model.ontologies)))
    texts = [json.loads(line)["text"] for line in NEWS.read_text().splitlines()]
    int8, floats = (
        [mention for found in tagger.extract(texts) for mention in found]
        for tagger in (model.tagger(), replace(model.tagger(), decoder=decoder))
    )
    assert [(m.event_class, m.span) for m in floats] == [(m.event_class, m.span) for m in int8]
    assert [m.confidence for m in floats] == pytest.approx([m.confidence for m in int8], abs=0.1)


def test_further_training_keeps_what_was_learned_while_labels_change(model, tmp_path):
    data = [text for text in corpus() if "blackout" not in text["text"]]
    options = {"start_from": str(model), "epochs": 1, "learning_rate": 1e-9}
    scores = kgpop.train(data, tmp_path / "model", ontology=CODEBOOK, **options)
    assert scores["codebook"]["dyads"].overall.f1 > 0.9


def test_blending_mixes_the_starting_weights_back_in(tmp_path):
    task = Climbing()
    fit.Fit(task, fit.Settings(start_from="earlier", blend=0.25, epochs=1)).run(
        tmp_path / "c", Progress()
    )
    assert task.network.weight.item() == pytest.approx(0.75 * task.seen[0])
    assert task.seen[0] > 0


def test_a_text_labelled_for_two_ontologies_apart_is_one_example():
    other = accusation(ontologies=["wikidata"]) | {"events": []}
    (text,) = assign(read([accusation(), other]), load_ontologies(["cameo", "wikidata"]))
    assert (text.ontologies, len(text.mentions)) == (("cameo", "wikidata"), 1)


def test_with_no_ontology_that_of_the_data():
    (inferred,) = ontologies_of(read(corpus()))
    assert inferred.classes["meet"].dyadic
    assert inferred.properties["homes"].range is Range.COUNT
    assert [o.name for o in ontologies_of(read([accusation(ontologies=None)]))] == ["cameo"]


def test_no_text_is_in_both_parts():
    training, development = hold_back(read([*corpus(), *corpus()]), seed=1)
    assert development
    assert not {t.document.text for t in training} & {t.document.text for t in development}


@given(st.randoms(use_true_random=False))
def test_swapped_countries_take_their_labels_with_them(rng):
    swapped = swap_countries(read([accusation()])[0], rng)
    kgpop.Labelled.from_json(json.loads(json.dumps(swapped.to_json())), swapped.document)
    (mention,) = swapped.mentions
    assert (mention.span.text, mention.values[2].span.text) == ("accused", "Monday")
    for actor in mention.values[:2]:
        assert actor.country in (
            None,
            *(name.entry.country for name in find_names(actor.span.text)),
        )


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([labelled("Mild.")], {}, "no event"),
        ([accusation()], {}, "too few"),
        (
            [accusation(ontologies=None)],
            {"ontology": CODEBOOK},
            "cameo:112, which is not in codebook",
        ),
        ([{"text": "Unlabelled."}], {}, "not the labelled format"),
        (list(corpus()), {"minutes": -1}, "--minutes must be above 0"),
        (list(corpus()), {"extractor": "llm"}, "tagger or t-see"),
        (list(corpus()), {"extractor": "t-see", "start_from": "built-in"}, "is for taggers"),
        (list(corpus()), {"epochs": 0}, "--epochs must be above 0"),
        (list(corpus()), {"encoder": "./no/such/encoder"}, "cannot load the encoder"),
    ],
)
def test_faulty_requests_name_their_fault(tmp_path, records, options, message):
    with pytest.raises(KgpopError, match=message):
        kgpop.train(records, tmp_path / "model", **options)
