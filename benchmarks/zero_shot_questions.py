"""How many questions and answers zero-shot needs, against a server that answers from gold labels.

    python benchmarks/zero_shot_questions.py GOLD CODEBOOK [--noise 0.02]

GOLD must have triggers. The server is no model, so nothing here is a measure of accuracy.
"""

import argparse
import sys
import tempfile
from collections import Counter
from operator import eq
from pathlib import Path
from unittest.mock import patch

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from chat_servers import ChatServer, Oracle

import kgpop
from kgpop.chat.voting import vote
from kgpop.evaluate import read_gold
from kgpop.ontology import load_ontology
from kgpop.sentences import split_sentences


class FixedVotes:
    """Also draws all nine samples of each vote, to compare the outcomes."""

    def __init__(self):
        self.votes = []

    def __call__(self, draw, most, alike=eq):
        samples, drawn = [draw(n) for n in range(most)], []
        outcome = vote(lambda n: drawn.append(n) or samples[n], most, alike)
        leaders = []
        for value in (sample.value for sample in samples):
            leaders.append(next((seen for seen in leaders if alike(seen, value)), value))
        self.votes.append((len(drawn), alike(Counter(leaders).most_common(1)[0][0], outcome[0])))
        return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("codebook")
    parser.add_argument("--noise", type=float, nargs="+", default=[0.02, 0.05, 0.1])
    given = parser.parse_args()
    ontology = load_ontology(given.codebook)
    records = [item.labelled.to_json() for item in read_gold(given.gold)]
    every = len(ontology.classes) * sum(len(split_sentences(r["text"])) for r in records)
    trials = [(noise, False, False) for noise in given.noise]
    for noise, logprobs, wordnet in (*trials, (given.noise[0], True, True)):
        fixed = FixedVotes()
        with (
            tempfile.TemporaryDirectory() as folder,
            ChatServer(Oracle(records, ontology, noise, logprobs)) as server,
            patch("kgpop.extractors.asking.voters.vote", fixed),
        ):
            lexicon = Path(folder, "lexicon.yaml")
            if wordnet:
                kgpop.lexicon(ontology, lexicon)
            options = {"endpoint": server.url, "cache": folder, "lexicon": lexicon}
            usage = kgpop.populate(
                records, Path(folder, "store"), ontology=ontology, extractor="zero-shot", **options
            ).usage
        drawn, same = map(sum, zip(*fixed.votes, strict=True))
        asked = usage.questions
        print(
            f"noise {noise}, {'with' if logprobs else 'no'} log-probabilities, "
            f"{'WordNet' if wordnet else 'drawn'} lexicon: {drawn / 9 / len(fixed.votes):.1%} of "
            f"the answers of 9 votes, the same outcome in {same:,} of {len(fixed.votes):,}; "
            f"{asked['confirm']:,} questions to find events, {1 - asked['confirm'] / every:.1%} "
            f"fewer than {every:,}; {asked.total():,} in all steps",
            flush=True,
        )


if __name__ == "__main__":
    main()
