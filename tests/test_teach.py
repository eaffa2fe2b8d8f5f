"""`teach`, with a teacher that answers from labels, and coded samples."""

import json
from itertools import product

import pytest
from chat_servers import ChatServer, Error, Oracle
from helpers import CODEBOOK, documents, event, labelled, run, told, write_lines

import kgpop
from kgpop import KgpopError
from kgpop.ontology import load_ontology
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.teaching.sample import by_turns, draw_pool
from kgpop.triggers import Entry, Lexicon

STATES = ("Chile", "Peru", "Kenya", "Japan", "Norway", "Ghana", "Nepal", "Cuba")
VERBS = {"expelled": "expel", "met": "meet", "praised": None}
RECORDS = [
    labelled(
        f"{a} {verb} envoys of {b}.",
        *[event(name, verb, ("agent", a), ("patient", f"envoys of {b}"))] * bool(name),
        id=f"{a} {verb} {b}",
    )
    for a, b, (verb, name) in product(STATES, STATES, VERBS.items())
    if a != b
]
CODED = (
    "Our sample;;;\nText;Class;Agent;Patient\n"
    "Mali expelled envoys of France.;EXPEL;Mali;envoys of France\n"
    "Chile met envoys of Peru.;Meet;Chile;Peru\n;;;\nIt rained in Lima.\n"
)


@pytest.fixture
def teacher():
    with ChatServer(Oracle(RECORDS, load_ontology(CODEBOOK))) as server:
        yield server


def teach(server, out, **options):
    options = {"extractor": "llm", "endpoint": server.url, "sentences": 100} | options
    return kgpop.teach(RECORDS, out, ontology=CODEBOOK, **options)


def test_a_student_learns_its_teachers_codebook(teacher, tmp_path):
    corpus, out = write_lines(tmp_path / "corpus.jsonl", RECORDS), tmp_path / "student"
    (tmp_path / "coded.csv").write_text(CODED)
    result = run(
        *("teach", corpus, "--ontology", CODEBOOK, "--out", out, "--coded", tmp_path / "coded.csv"),
        *("--extractor", "llm", "--endpoint", teacher.url, "--price", "1,4"),
        *("--sentences", 100, "--minutes", 1),
    )
    assert result.returncode == 0, result.stderr
    for words in ("teacher, on 10 held-back", "your coded sample", "168 sentences", "at a cost of"):
        assert words in result.stdout
    assert result.stderr.count("Training on") == 2
    assert "blackout 0" in result.stderr
    learned, held = (
        [json.loads(line) for line in (out / name).read_text().splitlines()]
        for name in ("model-labelled.jsonl", "held-back.model-labelled.jsonl")
    )
    texts = {record["text"] for record in learned + held}
    assert (len(learned), len(texts), len(teacher.asked("classes"))) == (90, 100, 100)
    assert "Chile met envoys of Peru." not in texts
    assert {record["run"]["labels"] for record in learned + held} == {"model-labelled"}
    assert "model-labelled" in (out / "README.md").read_text()
    assert not out.with_name("student.teaching").exists()
    found, none = kgpop.extract(
        documents("Mali expelled envoys of Togo.", "Mali praised Togo."), model=out
    )
    assert told(found) == [("expel", "expelled", ("agent", "Mali"), ("patient", "envoys of Togo"))]
    assert none.mentions == ()
    with pytest.raises(KgpopError, match="already holds a model"):
        teach(teacher, out)


def test_a_budget_limits_the_sample(teacher, tmp_path):
    taught = teach(teacher, tmp_path / "student", max_requests=60, minutes=0.1)
    assert len(teacher.requests) == 60
    assert 25 < len(taught.labelled) + len(taught.held_back) < 45
    assert 168 < taught.by_teacher.requests < 2 * 168
    assert (taught.by_teacher.cost, taught.by_student.cost) == (None, 0)


def test_a_dry_run_or_a_failing_teacher_makes_no_model(teacher, tmp_path):
    taught = teach(teacher, tmp_path / "student", dry_run=True, price="1,1")
    assert (teacher.requests, taught.by_student) == ([], None)
    assert 0 < taught.usage.spent.cost < taught.by_teacher.cost
    teacher.script = lambda _: Error(429, code="insufficient_quota")
    with pytest.raises(KgpopError, match="quota"):
        teach(teacher, tmp_path / "student")
    teacher.script = lambda _: {"classes": []}
    with pytest.raises(KgpopError, match="events in 0 of"):
        teach(teacher, tmp_path / "student")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_the_sample_ignores_order_and_repeats_and_favours_rare_classes():
    texts = [*(f"Envoys met {n} times." for n in range(200)), "Peru expelled him. It rained."]
    pool, again = (
        draw_pool(Reader(documents(*given)), 50, 0, (), Progress())
        for given in (texts, texts[::-1] * 2)
    )
    assert (pool.total, len(pool.sentences)) == (202, 50)
    assert [s.text for s in pool.sentences] == [s.text for s in again.sentences]
    whole = draw_pool(Reader(documents(*texts)), 999, 0, (), Progress()).sentences
    lexicon = Lexicon({verb: Entry(verb, (verb,)) for verb in ("meet", "expel")})
    chosen = [sentence.text for sentence in by_turns(whole, lexicon)]
    assert (chosen[1], chosen[-1]) == ("Peru expelled him.", "It rained.")


def test_a_coded_table_is_gold(tmp_path):
    coded, text = tmp_path / "coded.csv", "Chile met envoys of Peru."
    coded.write_text(f"{CODED}{text};expel;;\n")
    predicted = [
        labelled("Mali expelled envoys of France."),
        labelled(text, event("meet", "met", ("agent", "Chile"), ("patient", "envoys of Peru"))),
        labelled("It rained in Lima.", event("meet", "rained")),
    ]
    scores = kgpop.eval(coded, predicted, ontology=CODEBOOK)["codebook"]
    classes = scores["see-classes"].overall
    assert (classes.right, classes.predicted, classes.gold) == (1, 2, 3)
    assert scores["pairs-found"].headline == 0.5
    coded.write_text(CODED.replace("Meet", "meat"))
    with pytest.raises(KgpopError, match="'meat', which is none of"):
        kgpop.eval(coded, predicted, ontology=CODEBOOK)
    coded.write_text(CODED.replace(";Mali;", ";Bamako;"))
    with pytest.raises(KgpopError, match="line 3: the actor 'Bamako'"):
        kgpop.eval(coded, predicted, ontology=CODEBOOK)
    coded.write_text(CODED.replace("Class", "Remarks"))
    with pytest.raises(KgpopError, match='no column "class"'):
        kgpop.eval(coded, predicted, ontology=CODEBOOK)
