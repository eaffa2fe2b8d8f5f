"""The commonest of several sampled answers, from no more samples than it takes to know it."""

from collections import Counter
from collections.abc import Callable, Hashable
from operator import eq
from typing import TypeVar

from kgpop.chat.question import Answer

T = TypeVar("T", bound=Hashable)

# An answer this likely is the one that any long vote would choose.
_SURE = 0.75


def vote(
    draw: Callable[[int], Answer[T]], most: int, alike: Callable[[T, T], bool] = eq
) -> tuple[T, float]:
    """The winner and its share. It stops when the samples that are left could not change it."""
    clusters: list[list[T]] = []
    for drawn in range(1, most + 1):
        answer = draw(drawn - 1)
        if answer.chance is not None and answer.chance >= _SURE:
            return answer.value, answer.chance
        cluster = next((c for c in clusters if alike(c[0], answer.value)), None)
        if cluster is None:
            clusters.append(cluster := [])
        cluster.append(answer.value)
        leader, runner_up, *_ = [*sorted(clusters, key=len, reverse=True), []]
        if len(leader) - len(runner_up) > most - drawn:
            break
    return Counter(leader).most_common(1)[0][0], len(leader) / drawn
