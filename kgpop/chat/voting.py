"""The commonest of several sampled answers, from no more samples than it takes to know it."""

from collections import Counter
from collections.abc import Callable, Hashable
from operator import eq
from typing import TypeVar

from kgpop.chat.question import Answer

T = TypeVar("T", bound=Hashable)


def vote(
    draw: Callable[[int], Answer[T]], most: int, alike: Callable[[T, T], bool] = eq
) -> tuple[T, float]:
    """The winner and its share. It stops when the samples that are left could not change it."""
    clusters: list[list[T]] = []
    chances: dict[T, float] = {}
    for drawn in range(1, most + 1):
        answer = draw(drawn - 1)
        cluster = next((c for c in clusters if alike(c[0], answer.value)), None)
        if cluster is None:
            clusters.append(cluster := [])
        cluster.append(answer.value)
        if answer.chance is not None:
            chances[cluster[0]] = max(answer.chance, chances.get(cluster[0], 0.0))
            likeliest, seen = max(chances, key=chances.__getitem__), sum(chances.values())
            if chances[likeliest] > 1 - seen:  # no answer yet unseen can be likelier
                return likeliest, chances[likeliest] / (seen if len(chances) > 1 else 1)
        leader, runner_up, *_ = [*sorted(clusters, key=len, reverse=True), []]
        if len(leader) - len(runner_up) > most - drawn:
            break
    return Counter(leader).most_common(1)[0][0], len(leader) / drawn
