"""Thresholds that suit the development texts."""

from collections.abc import Sequence

GRID = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
_FEWEST = 5
_NOISE = 0.004


def best_of(values: Sequence[float], scores: Sequence[float], default: float) -> float:
    """A development set is small, so judge a value with its neighbours, and move for real gains."""
    padded = [scores[0], *scores, scores[-1]]
    smooth = [(padded[n] + 2 * padded[n + 1] + padded[n + 2]) / 4 for n in range(len(values))]
    good = [
        value for value, score in zip(values, smooth, strict=True) if score >= max(smooth) - _NOISE
    ]
    return min(good, key=lambda value: abs(value - default))


def best_threshold(guesses: Sequence[tuple[float, bool]], gold: int, default: float) -> float:
    """For the best F1 of guesses, each a confidence and whether it is right."""
    if gold < _FEWEST:
        return default
    kept = ([right for confidence, right in guesses if confidence >= value] for value in GRID)
    return best_of(GRID, [2 * sum(rights) / (len(rights) + gold) for rights in kept], default)


def class_thresholds(
    classes: Sequence[tuple[Sequence[tuple[float, bool]], int]], usual: float
) -> list[float]:
    """For each class's guesses and gold count, what adds most to the F1 of them all.

    Its own best F1 would have a class that is hardly learned guessed everywhere.
    """

    def kept(guesses: Sequence[tuple[float, bool]], threshold: float) -> list[bool]:
        return [right for confidence, right in guesses if confidence >= threshold]

    everything = [right for guesses, _ in classes for right in kept(guesses, usual)]
    cost = sum(everything) / max(1, len(everything) + sum(gold for _, gold in classes))
    thresholds = []
    for guesses, gold in classes:
        gains = [
            sum(right - cost for right in kept(guesses, value)) / (gold or 1) for value in GRID
        ]
        thresholds.append(best_of(GRID, gains, usual) if gold >= _FEWEST else usual)
    return thresholds
