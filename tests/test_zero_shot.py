"""The zero-shot extractor: its lexicon, its steps on an endpoint, and on local models."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from chat_servers import ChatServer, Said
from helpers import CODEBOOK, SANCTIONS, SHARED, Notes, documents, needs_shared, run, told
from servers import Loopback

import kgpop
from kgpop import KgpopError
from kgpop.api.arguments import choose_extractor
from kgpop.ontology import load_ontology
from kgpop.triggers import Lexicon
from kgpop.triggers.entries import from_wordnet
from kgpop.triggers.words import actor_questions

ATTACK = (
    "- name: attack\n  definition: The agent uses violence on the patient.\n  keywords: [shoot]\n"
)
USUAL = {
    "forms": {"verb": "attack", "words": []},
    "synonyms": {"words": []},
    "confirm": "yes",
    "modality": "actual",
    "actor": "none",
    "value": "none",
    "belongs": "no",
}


@pytest.fixture
def codebook(tmp_path):
    (tmp_path / "violence.yaml").write_text(ATTACK)
    return tmp_path / "violence.yaml"


def server_that(**steps):
    def script(request):
        said = (USUAL | steps)[request.step]
        said = said(request) if callable(said) else said
        return {"answer": said} if isinstance(said, str) else said

    return ChatServer(script)


def actors(agent, patient):
    return lambda request: agent if request.data["property"] == "agent" else patient


def sample(request):
    return request.body["seed"] // 3


def read(text, ontology, server=None, **options):
    options |= {"endpoint": server.url} if server else {}
    (result,) = kgpop.extract(documents(text), ontology=ontology, extractor="zero-shot", **options)
    return result


@pytest.mark.parametrize(
    ("name", "sentence", "words"),
    [
        ("shoot", "Troops shot at them during the shootings.", ["shot", "shootings"]),
        ("explode", "An explosion followed.", ["explosion"]),
        ("RecallAmbassador", "It recalled its new ambassador.", ["recalled its new ambassador"]),
        (
            "arms_embargo",
            "The ARMS EMBARGO holds, and oil is embargoed.",
            ["ARMS EMBARGO", "embargoed"],
        ),
        ("état", "A coup d'e\u0301tat.", ["e\u0301tat"]),
        ("injure", "Two were wounded near the jury.", ["wounded"]),
    ],
)
def test_a_name_matches_its_forms_its_verb_and_its_synonyms(tmp_path, name, sentence, words):
    (tmp_path / "c.yaml").write_text(f"- name: {name}\n  definition: The agent harms the patient.")
    lexicon = Lexicon({name: from_wordnet(load_ontology(tmp_path / "c.yaml").classes[name])})
    assert [match.span.text for match in lexicon.matches(sentence)] == words


@pytest.mark.parametrize(
    ("verb", "questions"),
    [
        ("injure", ("Who injures?", "Who is injured?")),
        ("shoot", ("Who shoots?", "Who is shot?")),
        ("protest against", ("Who protests?", "Who is protested against?")),
        ("shoot down", ("Who shoots down?", "Who is shot down?")),
    ],
)
def test_verbs_make_questions(verb, questions):
    assert actor_questions(verb) == questions


@pytest.mark.parametrize(("min_seen", "synonyms"), [(1, ["ambush", "raid"]), (2, ["raid"])])
def test_synonyms_are_drawn_until_none_is_new(codebook, tmp_path, min_seen, synonyms):
    def draw(request):
        return {"words": ["Raid", "raids", "the"] + ["ambush"] * (sample(request) == 4)}

    with server_that(synonyms=draw) as server:
        made = kgpop.lexicon(codebook, tmp_path / "w.yaml", endpoint=server.url, min_seen=min_seen)
    assert [word.rstrip("s") for word in made.entries["attack"].synonyms] == synonyms
    draws = [r for r in server.asked("synonyms") if r.data == {"word": "shoot"}]
    assert len(draws) == (15 if min_seen == 1 else 12)
    assert draws[0].body["temperature"] == 0.67
    assert "uses violence" in draws[0].instructions


def test_drawing_ends_at_seventy(codebook, tmp_path):
    with server_that(synonyms=lambda r: {"words": [f"word{sample(r)}"]}) as server:
        made = kgpop.lexicon(codebook, tmp_path / "w.yaml", endpoint=server.url)
    assert len(made.entries["attack"].synonyms) == 70


def test_an_edited_lexicon_is_kept_and_obeyed(codebook, tmp_path):
    path = tmp_path / "words.yaml"
    assert run("lexicon", codebook, "--out", path).returncode == 0
    assert "shoot" in yaml.safe_load(path.read_text())["attack"]["triggers"]
    edited = "# mine\nattack:\n  Triggers: pelt, shoot\n  never: [shooting range]\n"
    path.write_text(edited)
    with server_that() as server:
        result = read(
            "Youths pelted a car and attacked a shooting range.", codebook, server, lexicon=path
        )
    assert told(result) == [("attack", "pelted")]
    assert (server.asked("synonyms"), path.read_text()) == ([], edited)
    assert "Who is pelted?" in server.asked("actor")[-1].instructions
    codebook.write_text(f"{ATTACK}- name: arrest\n  definition: Custody.\n")
    assert list(kgpop.lexicon(codebook, path).entries) == ["arrest", "attack"]
    assert path.read_text().startswith(edited)


@pytest.mark.parametrize("text", ["- attack", "attack:\n  trigers: [a]", "attack: {triggers: []}"])
def test_a_faulty_lexicon_is_refused(codebook, tmp_path, text):
    (tmp_path / "words.yaml").write_text(text)
    with pytest.raises(KgpopError, match=r"words\.yaml"):
        kgpop.lexicon(codebook, tmp_path / "words.yaml")


def test_a_budget_that_ends_in_the_lexicon_stops_cleanly(codebook, store, tmp_path):
    options = {"ontology": codebook, "extractor": "zero-shot", "lexicon": tmp_path / "words.yaml"}
    with server_that() as server:
        summary = kgpop.populate(
            documents("Calm."), store, endpoint=server.url, max_requests=3, **options
        )
    assert (summary.documents, summary.usage.stopped) == (0, "--max-requests 3 was reached")
    assert not options["lexicon"].exists()


def test_only_matches_are_asked_about_and_the_share_is_the_confidence(codebook):
    def confirm(request):
        return "no" if "heart" in request.data["sentence"] or sample(request) == 0 else "yes"

    answers = ["the Kenyan army", "Kenyan army", "Kenyan army", "Somali rebels", *["army"] * 5]

    def actor(request):
        return answers[sample(request)] if request.data["property"] == "agent" else "Somali rebels"

    with server_that(confirm=confirm, actor=actor) as server:
        text = "Calm day. He had a heart attack. The Kenyan army attacked Somali rebels."
        result = read(text, codebook, server)
    (mention,) = result.mentions
    assert told(result) == [
        ("attack", "attacked", ("agent", "Kenyan army"), ("patient", "Somali rebels"))
    ]
    assert [(v.country, v.role) for v in mention.values] == [("KEN", "MIL"), ("SOM", "REB")]
    assert (mention.confidence, len(server.asked("confirm"))) == (round(5 / 6, 3), 5 + 6)
    assert server.asked("belongs") == []


def test_log_probabilities_settle_a_vote_at_once(codebook):
    with server_that(confirm=Said({"answer": "yes"}, chance=0.9)) as server:
        (mention,) = read("They attacked.", codebook, server).mentions
    assert (mention.confidence, len(server.asked("confirm"))) == (0.9, 1)


def test_a_hypothetical_is_asked_about_in_the_past_and_stays_possible(codebook):
    past = {"sentence": "Kenya and Trinidad and Tobago **attacked** the base."}
    steps = {
        "modality": "possible",
        "past": past,
        "actor": actors("Kenya and Trinidad and Tobago", "it"),
    }
    with server_that(**steps) as server:
        result = read("Kenya and Trinidad and Tobago may attack the base.", codebook, server)
    assert told(result) == [
        ("attack", "attack", ("agent", "Kenya"), ("agent", "Trinidad and Tobago"))
    ]
    assert result.mentions[0].modality == "possible"
    assert {request.data["sentence"] for request in server.asked("actor")} == {past["sentence"]}


def test_several_instances_are_split_by_trigger(codebook):
    def split(request):
        first = "**attacked**" in request.data["sentence"]
        return {"sentence": "Iran **attacked** Iraq" if first else "Iraq **shot** Iran"}

    def actor(request):
        return request.data["sentence"].split()[0 if request.data["property"] == "agent" else 2]

    text = "Iran attacked Iraq, and so Iraq shot Iran."
    with server_that(split=split, actor=actor) as server:
        mentions = read(text, codebook, server).mentions
    assert [[v.span.start for v in m.values] for m in mentions] == [[0, 14], [27, 37]]


def test_an_actor_without_a_country_is_voted_into_one_that_is_named(codebook):
    steps = {
        "actor": actors("the rebels", "the army"),
        "belongs": lambda request: "yes" if request.data["group"] == "Nicaragua" else "no",
    }
    with server_that(**steps) as server:
        text = "From Honduras, the rebels attacked the army in Nicaragua."
        (mention,) = read(text, codebook, server).mentions
    assert [(v.country, v.role) for v in mention.values] == [("NIC", "REB"), ("NIC", "MIL")]


@pytest.mark.parametrize(
    "affiliation", ["companies", "Acme, Borealis Oil", ["Acme", "Borealis Oil"]]
)
def test_affiliation_may_be_a_category_or_a_list(codebook, affiliation):
    steps = {
        "actor": actors("Acme guards", "its drivers"),
        "members": {"names": ["Acme", "Borealis Oil", "Initech"]},
        "belongs": lambda request: "yes" if request.data["group"] == "Borealis Oil" else "no",
    }
    with server_that(**steps) as server:
        text = "Borealis Oil said Acme guards attacked its drivers."
        (mention,) = read(text, codebook, server, affiliation=affiliation).mentions
    assert [value.affiliation for value in mention.values] == ["Acme", "Borealis Oil"]


def test_a_geocoder_is_sent_unknown_places_once(codebook):
    asked = []

    class Nominatim(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.extend(parse_qs(urlsplit(self.path).query)["q"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([{"address": {"country_code": "ml"}}]).encode())

    text = "Villagers attacked the police in Sobane Dahou."
    with (
        Loopback(Nominatim) as places,
        server_that(actor=actors("Villagers", "the police"), belongs="yes") as server,
    ):
        without = read(text, codebook, server)
        located = read(text, codebook, server, geocoder=f"http://127.0.0.1:{places.server_port}")
    assert [[v.country for v in r.mentions[0].values] for r in (without, located)] == [
        [None] * 2,
        ["MLI"] * 2,
    ]
    assert asked == ["Sobane Dahou"]


@pytest.mark.parametrize("extractor", ["zero-shot", "llm"])
def test_with_a_parent_only_the_kind_is_asked(extractor):
    with server_that(kind="travel ban") as server:
        texts = documents("Canada imposed sanctions on Belarus. Canada praised Peru.")
        (result,) = kgpop.extract(
            texts, ontology=SANCTIONS, extractor=extractor, endpoint=server.url
        )
    assert [(kind, *values) for kind, _, *values in told(result)] == [
        ("travel ban", ("agent", "Canada"), ("patient", "Belarus"))
    ]
    assert {request.step for request in server.requests} == {"kind"}
    assert all(
        words in server.requests[0].instructions for words in ("twelve judges", "health rules")
    )


def test_a_parent_that_is_never_found_is_refused(codebook):
    codebook.write_text(f"{ATTACK}  parent: cameo:01\n")
    with pytest.raises(KgpopError, match="never finds cameo:01"):
        read("Calm.", codebook)


def test_locally_kinds_are_told_apart_and_stored(store):
    texts = documents(
        "The EU imposed sanctions on Myanmar, banning all sales of weapons.",
        "Japan sanctioned three Russian banks, freezing their assets.",
        "Canada imposed sanctions on Belarusian officials, who can no longer get visas.",
        "The United States imposed a travel ban on Venezuelan officials.",
        "Chile expelled two Cuban diplomats. Brazil recalled its ambassador from Israel.",
    )
    kgpop.populate(texts, store, ontology=SANCTIONS, extractor="zero-shot")
    pattern = """SELECT DISTINCT ?id ?x {
        ?m kg:class/rdfs:label ?x ; prov:wasDerivedFrom/dct:identifier ?id }"""
    rows = sorted((row["id"], row["x"]) for row in kgpop.query(pattern, store))
    assert rows == [
        ("d1", "arms embargo"),
        ("d2", "asset freeze"),
        ("d3", "travel ban"),
        ("d4", "travel ban"),
    ]
    assert kgpop.validate(store=store).conforms


@pytest.fixture(scope="module")
def local():
    return choose_extractor("zero-shot", "built-in", CODEBOOK)


def test_locally_senses_are_told_apart_and_actors_found(local):
    texts = documents(
        "Chile expelled two Cuban diplomats. The product does not meet the safety standard.",
        "Kenya's president may meet Somali rebels in Doha on Monday.",
    )
    first, second = kgpop.extract(texts, extractor=local)
    assert told(first) == [
        ("expel", "expelled", ("agent", "Chile"), ("patient", "two Cuban diplomats"))
    ]
    (meeting,) = second.mentions
    assert (meeting.event_class, meeting.modality) == ("meet", "possible")
    assert [(v.country, v.role) for v in meeting.values[:2]] == [("KEN", "GOV"), ("SOM", "REB")]
    assert [v.span.text for v in meeting.values[2:]] == ["Doha", "Monday"]


def test_locally_a_text_does_not_depend_on_others_or_break_on_odd_ones(local):
    texts = ["Chile expelled the envoy.", "", "…", "They met, " * 400, "\u200b met \U0001f600"]
    assert local.extract(texts)[0] == local.extract(texts[:1])[0] != []


def test_locally_exclusions_count_and_the_entailment_model_can_be_done_without(codebook):
    text = "Police shot two wild dogs in the park."
    assert read(text, codebook, entailment="none").mentions
    assert read(text, codebook).mentions
    codebook.write_text(f"{ATTACK}  exclusions: [animals]\n")
    assert not read(text, codebook).mentions
    assert read("Police shot two protesters in the park.", codebook).mentions


def test_locally_what_cannot_be_answered_is_said():
    notes = Notes()
    read("A blackout hit Lima.", CODEBOOK, entailment="none", progress=notes)
    assert notes.notes[0].startswith("Events of expel take their document's date.")
    assert notes.notes[1:] == ["Without an --endpoint these properties stay empty: homes."]


def test_locally_actors_get_their_company(codebook):
    text = "Guards from Chevron attacked protesters in Lagos."
    (mention,) = read(text, codebook, affiliation="companies").mentions
    assert [value.affiliation for value in mention.values] == ["Chevron", None]


@needs_shared
def test_locally_it_beats_the_keywords():
    folder = SHARED / "wikievents"
    scores = kgpop.eval(
        folder / "dev.jsonl", ontology=folder / "classes.yaml", extractor="zero-shot"
    )
    assert scores["classes"]["see-classes"].headline > 0.64
    assert scores["classes"]["pairs-found"].headline > 0.55
