"""Plots of recall against cost, and of lexicon growth by temperature: the paper's figures 5 and 6.

    python benchmarks/lexicon_growth.py GOLD CODEBOOK CLASS... --endpoint URL --out plots.svg

GOLD must have triggers. Recall is the share of a class's events whose trigger is matched; cost is
the matches, each a question, for a hundred sentences. Every draw is made, converged or not.
"""

import argparse

import matplotlib.pyplot as plt
from matplotlib import rcParams

from kgpop import defaults
from kgpop.api.arguments import choose_extractor
from kgpop.evaluate import read_gold
from kgpop.extractors.asking.options import AskOptions
from kgpop.extractors.zeroshot.synonyms import Sampler
from kgpop.ontology import load_ontology
from kgpop.sentences import split_sentences
from kgpop.triggers import Entry, Lexicon

TEMPERATURES = (0, 0.33, 0.67, 1)


def cost_and_recall(known, synonyms, texts):
    lexicon = Lexicon({known.id: Entry("", (known.label,), tuple(synonyms))})
    questions, found = 0, []
    for text in texts:
        spans = [match.span for match in lexicon.matches(text.document.text)]
        questions += len(spans)
        found += [
            any(map(m.span.overlap, spans)) for m in text.mentions if m.event_class == known.id
        ]
    sentences = sum(len(split_sentences(text.document.text)) for text in texts)
    return 100 * questions / sentences, sum(found) / len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("codebook")
    parser.add_argument("classes", nargs="+")
    parser.add_argument("--endpoint", required=True)
    parser.add_argument("--model", default=defaults.MODEL)
    parser.add_argument("--draws", type=int, default=defaults.DRAWS)
    parser.add_argument("--out", required=True)
    given = parser.parse_args()
    ontology, texts = load_ontology(given.codebook), [g.labelled for g in read_gold(given.gold)]
    asking = AskOptions(endpoint=given.endpoint)
    chat = choose_extractor(defaults.LLM, given.model, ontology, asking).chat
    rcParams["svg.fonttype"] = "none"
    count = len(given.classes)
    figure, axes = plt.subplots(
        2, count, figsize=(4 * count, 6), squeeze=False, layout="constrained"
    )
    for name, trade, growth in zip(given.classes, *axes, strict=True):
        known = ontology.classes[name]
        for temperature in TEMPERATURES:
            sets = list(Sampler(chat, given.draws, temperature, 1).growth(known, known.label))
            growth.plot(range(1, len(sets) + 1), list(map(len, sets)), label=temperature)
            cost, recall = cost_and_recall(known, sets[-1], texts)
            trade.plot(cost, recall, "o", label=temperature)
            print(f"{name}, {temperature}: {len(sets[-1])} words, {recall=:.2f}, {cost=:.1f}")
        trade.set(title=name, xlabel="questions for 100 sentences", ylabel="recall", ylim=(0, 1.05))
        growth.set(xlabel="draws", ylabel="synonyms")
    axes[1, 0].legend(title="temperature")
    figure.suptitle(f"Synonyms drawn from {chat.model}")
    figure.savefig(given.out)


if __name__ == "__main__":
    main()
