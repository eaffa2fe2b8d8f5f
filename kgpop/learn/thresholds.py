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
