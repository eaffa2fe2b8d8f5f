"""Parts of 70, 15 and 15 in a hundred, with no event in two of them."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

SHARES = (0.70, 0.15, 0.15)
# Sentences about two events can chain a whole corpus into one group, which must then be cut.
_LARGEST_GROUP = (1.0, 0.6, 0.12, 0.04)
_TOLERANCE, _FEW = 0.08, 4


class Member(NamedTuple):
    keys: Sequence[str]
    """Its events; what shares one stays together."""
    kind: str
    """Its class, which each part should have its share of."""


def split(members: Sequence[Member], seed: int) -> list[int | None]:
    """Each member's part. None for one whose events had to go to different parts."""
    for largest in _LARGEST_GROUP:
        parts = _split(members, largest * len(members), seed)
        off = sum(
            abs(parts.count(part) - share * len(members)) for part, share in enumerate(SHARES)
        )
        if off <= _TOLERANCE * len(members) + _FEW:
            return parts
    return _split(members, len(members), seed)  # a few events have most sentences; lose none


def _split(members: Sequence[Member], largest: float, seed: int) -> list[int | None]:
    leaders = {key: key for member in members for key in member.keys}
    sizes = Counter(member.keys[0] for member in members)

    def leader(key: str) -> str:
        while leaders[key] != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    for member in members:
        first, *others = joined = list(dict.fromkeys(map(leader, member.keys)))
        if others and (size := sum(sizes[key] for key in joined)) <= largest:
            leaders.update(dict.fromkeys(others, first))
            sizes[first] = size
    groups = {leader(key): Counter[str]() for key in leaders}
    for member in members:
        groups[leader(member.keys[0])][member.kind] += 1
    parts = _deal(groups, seed)
    chosen = ({parts[leader(key)] for key in m.keys} for m in members)
    return [part.pop() if len(part) == 1 else None for part in chosen]


def _deal(groups: dict[str, Counter[str]], seed: int) -> dict[str, int]:
    """Largest first, each to the part that lacks most of its classes and of the whole."""
    totals = Counter[str]()
    for group in groups.values():
        totals.update(group)
    dealt = [Counter[str]() for _ in SHARES]
    counts, everything = [0] * len(SHARES), totals.total()
    order = random.Random(seed).sample(sorted(groups), len(groups))
    parts = {}
    for name in sorted(order, key=lambda name: -groups[name].total()):
        group = groups[name]
        size = group.total() or 1
        fullness = [
            (
                sum(n * (dealt[part][kind] + n / 2) / totals[kind] for kind, n in group.items())
                / size
                + 2 * (counts[part] + size / 2) / everything
            )
            / share
            for part, share in enumerate(SHARES)
        ]
        unseen = any(not dealt[0][kind] for kind in group)  # a class must be learned to be tested
        parts[name] = part = 0 if unseen else fullness.index(min(fullness))
        dealt[part].update(group)
        counts[part] += size
    return parts
