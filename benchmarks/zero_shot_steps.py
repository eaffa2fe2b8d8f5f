"""What each step of local zero-shot adds, beside the paper's naive baselines.

    python benchmarks/zero_shot_steps.py GOLD CODEBOOK [--naive] [--endpoint URL --model NAME]

--naive asks the entailment model about every class in every text, in the paper's eight wordings.
With --endpoint, a language model is asked the same instead.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kgpop
from kgpop import Labelled, Mention, Span, defaults
from kgpop.api.arguments import choose_extractor
from kgpop.chat.question import Question, one_of, part, record
from kgpop.evaluate import read_gold
from kgpop.extractors.asking.options import AskOptions
from kgpop.extractors.zeroshot.entailment import Entailment
from kgpop.ontology import load_ontology
from kgpop.progress import Progress
from kgpop.sentences import split_sentences
from kgpop.triggers import Entry, Lexicon
from kgpop.triggers.entries import from_wordnet, seeds_of
from kgpop.triggers.words import conjugate

WORDINGS = [
    (verb, natural, defined)
    for natural in (False, True)
    for defined in (False, True)
    for verb in ("is about", "discusses")
]


def show(name, scores):
    (measures,) = scores.values()
    figures = (
        f"{m} {measures[m].headline:.3f}"
        for m in ("see-classes", "pairs-found")
        if m in measures and measures[m].headline
    )
    print(f"{name:<46}", *figures, sep="  ", flush=True)


def statement(known, verb, natural, defined):
    topic = conjugate(from_wordnet(known).verb, "VBG") if natural else f"'{known.label}'"
    meaning = f", where '{known.label}' means: {known.definition}" if defined else "."
    return f"This text {verb} {topic}{meaning}"


def prompted(chat):
    def ask(text, claim):
        question = Question(
            "naive",
            f'Is this true of the text? {claim} Reply {{"answer": "yes"}} or {{"answer": "no"}}.',
            {"text": text},
            record({"answer": one_of(["yes", "no"])}),
            lambda reply, _: part(reply, "answer", str) == "yes",
            {},
        )
        return chat.ask(question).value

    return ask


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("gold", "codebook", "--endpoint"):
        parser.add_argument(name)
    parser.add_argument("--model", default=defaults.MODEL)
    parser.add_argument("--naive", action="store_true")
    given = parser.parse_args()
    ontology = load_ontology(given.codebook)
    documents = [item.labelled.document for item in read_gold(given.gold)]

    def score(name, find):
        with ThreadPoolExecutor(2) as pool:
            found = pool.map(lambda d: Labelled(d, tuple(find(d.text))), documents)
        show(name, kgpop.eval(given.gold, list(found), ontology=ontology))

    def matching(entry):
        lexicon = Lexicon({known.id: entry(known) for known in ontology.classes.values()})
        return lambda text: (Mention(m.event_class, m.span) for m in lexicon.matches(text))

    score("keywords", matching(lambda c: Entry("", tuple(seeds_of(c)))))
    score("with their other forms", matching(lambda c: Entry("", from_wordnet(c).triggers)))
    score("with WordNet's synonyms, unchecked", matching(from_wordnet))
    options = {"ontology": ontology, "extractor": defaults.ZERO_SHOT}
    show(
        "checked by the tagger, with its actors",
        kgpop.eval(given.gold, entailment="none", **options),
    )
    show("and by entailment", kgpop.eval(given.gold, **options))

    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "kgpop",
            "populate",
            given.gold,
            "--store",
            Path(folder, "s"),
        ]
        started = time.monotonic()
        flags = ["--ontology", given.codebook, "--extractor", defaults.ZERO_SHOT]
        subprocess.run([*command, *flags], check=True, capture_output=True)
        seconds = time.monotonic() - started
    sentences = sum(len(split_sentences(document.text)) for document in documents)
    print(f"populate: {len(documents):,} texts, {sentences:,} sentences, {seconds:.1f} s")

    if given.endpoint:
        asking = AskOptions(endpoint=given.endpoint)
        holds = prompted(choose_extractor(defaults.LLM, given.model, ontology, asking).chat)
    elif given.naive:
        logit = Entailment(defaults.ENTAILMENT, Progress()).logit
        holds = lambda text, claim: logit(text, claim) > 0  # noqa: E731
    for wording in WORDINGS if given.naive or given.endpoint else ():
        claims = {known.id: statement(known, *wording) for known in ontology.classes.values()}
        score(
            f"{next(iter(claims.values())):.45}",
            lambda text, claims=claims: (
                Mention(name, Span.of(text, 0, len(text)))
                for name, claim in claims.items()
                if holds(text, claim)
            ),
        )


if __name__ == "__main__":
    main()
