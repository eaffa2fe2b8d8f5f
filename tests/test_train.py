"""Real training runs, on encoders small enough to make here."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest
import torch
import transformers
from helpers import CODEBOOK, NEWS, Notes, accusation, event, labelled, run, values, write_lines
from hypothesis import given
from hypothesis import strategies as st

import kgpop
from kgpop import KgpopError
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.model import load_model
from kgpop.gazetteer import find_names
from kgpop.inferred import ontologies_of
from kgpop.learn import fit
from kgpop.learn.data import assign, hold_back
from kgpop.learn.tagger.augment import swap_countries
from kgpop.learn.tagger.examples import Examples, choose_labels, collate
from kgpop.learn.tagger.loss import batch_loss
from kgpop.learn.tagger.network import TaggerNetwork
from kgpop.learn.tagger.pretrained import from_encoder, from_model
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
        tokenizer_file=tokenizer_file, mask_token="[MASK]"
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
        load_model(tmp_path / "resumed").fingerprint
        == load_model(tmp_path / "unbroken").fingerprint
    )


def test_training_stops_when_the_score_stalls_and_keeps_the_best_epoch(tmp_path, encoder):
    ontologies = load_ontologies(CODEBOOK)
    data = assign(read(corpus())[:20], ontologies)
    labels, tokenizer = choose_labels(data, ontologies), load_model().tokenizer
    network = TaggerNetwork(transformers.AutoModel.from_pretrained(encoder), labels, ontologies)
    seen = []

    def score():
        seen.append(network.encoder.anchors.bias.clone())
        return [0.1, 0.5, 0.4, 0.3, 0.9][len(seen) - 1]

    loop = fit.Fit(
        network, tokenizer, 103, labels, ontologies, data, fit.Settings(epochs=5, patience=2)
    )
    assert loop.run(score, tmp_path / "checkpoint", Progress()) == [0.1, 0.5, 0.4, 0.3]
    assert torch.equal(network.encoder.anchors.bias, seen[1])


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


def test_blending_mixes_the_starting_weights_back_in(tmp_path, encoder):
    def bias_after(blend):
        ontologies = load_ontologies(CODEBOOK)
        data = assign(read(corpus())[:20], ontologies)
        labels = choose_labels(data, ontologies)
        network, tokenizer, mask = from_encoder(encoder, labels, ontologies)
        settings = fit.Settings(start_from="earlier", blend=blend, epochs=1)
        loop = fit.Fit(network, tokenizer, mask, labels, ontologies, data, settings)
        loop.run(lambda: 1.0, tmp_path / str(blend), Progress())
        return network.encoder.anchors.bias.item() + 4  # where it starts

    torch.manual_seed(0)
    whole_step = bias_after(0)
    torch.manual_seed(0)
    assert abs(whole_step) > 1e-4
    assert bias_after(0.25) == pytest.approx(0.75 * whole_step, rel=0.01)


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
        (list(corpus()), {"epochs": 0}, "--epochs must be above 0"),
        (list(corpus()), {"encoder": "./no/such/encoder"}, "cannot load the encoder"),
    ],
)
def test_faulty_requests_name_their_fault(tmp_path, records, options, message):
    with pytest.raises(KgpopError, match=message):
        kgpop.train(records, tmp_path / "model", **options)
