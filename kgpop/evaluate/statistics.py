"""Bootstrap intervals, paired comparisons and Fleiss' kappa."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kgpop.evaluate.cases import Case
from kgpop.evaluate.measures import Measure, labeller, strings_match
from kgpop.ontology import Ontology

RESAMPLES = 1000
Figures = NDArray[np.float64]


def resampled(measure: Measure) -> Figures:
    """Micro and macro F1 (or recall) on each resample of the texts.

    The resamples depend only on the number of texts, so two systems' figures are paired.
    """
    numbers = {label: number for number, label in enumerate(measure.classes)}
    rows = [
        (
            text,
            numbers[label],
            score.right,
            score.gold if measure.recall_only else score.predicted,
            score.gold,
        )
        for text, scores in enumerate(measure.texts)
        for label, score in scores.items()
    ]
    texts, classes, right, predicted, gold = np.array(rows).T
    rng, size = np.random.default_rng(0), len(measure.texts)
    figures = np.full((RESAMPLES, 2), np.nan)  # a resample with no item has no score
    for figure in figures:
        weights = np.bincount(rng.integers(size, size=size), minlength=size)[texts]
        hits, totals = (np.bincount(classes, weights * n) for n in (2 * right, predicted + gold))
        if totals.any():
            figure[:] = hits.sum() / totals.sum(), (hits[totals > 0] / totals[totals > 0]).mean()
    return figures


def interval(figures: Figures) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.nanpercentile(figures, [2.5, 97.5])
    return float(low), float(high)


def p_value(differences: Figures) -> float:
    """Two-sided: how often a resample has no difference, or the opposite one."""
    differences = differences[~np.isnan(differences)]
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(differences) + 1))


def fleiss_kappa(subjects: Iterable[Sequence[Hashable]], unrated: int = 0) -> float | None:
    """Each subject has one rating from each rater; `unrated` more were rated None by all.

    None where every rating is the same, which leaves nothing to agree on.
    """
    totals: Counter[Hashable] = Counter()
    agreement, count, raters = float(unrated), unrated, 0
    for ratings in subjects:
        tally, raters = Counter(ratings), len(ratings)
        agreement += sum(n * (n - 1) for n in tally.values()) / (raters * (raters - 1))
        totals += tally
        count += 1
    totals[None] += unrated * raters
    if len(+totals) < 2:
        return None
    chance = sum((n / (count * raters)) ** 2 for n in totals.values())
    return (agreement / count - chance) / (1 - chance)


def agreement(
    ontology: Ontology, runs: Sequence[Sequence[Case]], with_gold: bool
) -> dict[str, float | None]:
    """Kappa on whether each text has each class, and on each of its queries' answers."""
    label = labeller(ontology, runs[0])
    classes: dict[tuple[int, str], list[Hashable]] = {}
    answers: dict[tuple[int, str, str], list[Hashable]] = {}
    for text, cases in enumerate(zip(*runs, strict=True)):
        raters = [*([cases[0].gold] if with_gold else []), *(case.predicted for case in cases)]
        wordings = defaultdict[tuple[str, str], list[str]](list)
        for rater, mentions in enumerate(raters):
            for mention in mentions:
                name = label(mention)
                classes.setdefault((text, name), [None] * len(raters))[rater] = True
                for value in mention.values:
                    seen, words = wordings[name, value.property], value.span.text
                    seen.append(words)
                    same = next(other for other in seen if strings_match(words, other))
                    ratings = answers.setdefault((text, name, value.property), [None] * len(raters))
                    ratings[rater] = ratings[rater] or (text, name, value.property, same)
    properties = defaultdict(set)
    for _, name, property_id in answers:
        properties[name].add(property_id)
    # A query is asked wherever any rater saw its class.
    queries = sum(len(properties[name]) for _, name in classes)
    pairs = len(runs[0]) * len({name for _, name in classes})
    return {
        "classes": fleiss_kappa(classes.values(), pairs - len(classes)),
        "relations": fleiss_kappa(answers.values(), queries - len(answers)),
    }
