"""T-SEE's six hard subsets, by surface counts that need no parser."""

import re
from collections.abc import Callable, Sequence

from kgpop.gazetteer import Kind, find_names
from kgpop.resolve.finding import find_dates

_SIZE = 100
_VERB = re.compile(
    r"\b(?:[a-z]{2,}(?:ed|ing)|(?<=to )(?!the\b|an?\b|his\b|its\b|their\b)[a-z]+|"
    r"be[cg][au][mn]e?|bec[ao]mes?|brought|built|came|chosen?|drew|fell|fought|found|g[ai]ven?|"
    r"held|kept|known|le[df]t?|lost|made|met|put|ran|rose|said|s[ae]w|says|se[en]?[nt]|shot|struck|"
    r"t(?:akes?|aken|ook)|told|went|withdrew|w[io]ns?|[a-z]{3,}[^siu]s(?= (?:the|an?|that)\b))\b"
)
_NAME = re.compile(r"[A-ZÀ-Þ][\w'’]*(?:[ .-]+(?:of |the )*[A-ZÀ-Þ][\w'’]*)*|\d[\d,.]*")
_OPENS_A_LEVEL = re.compile(
    r"\b(?:of|in|to|by|for|from|with|at|on|as|into|against|during|after|before|between|over|"
    r"that|which|who|whose|where|when|while|because|although|and|[a-z]{3,}ing)\b"
)

_RANKINGS: dict[str, Callable[[str], int]] = {
    "semantic diversity": lambda text: len({verb[:4] for verb in _VERB.findall(text)}),
    "sentence length": len,
    "geographical diversity": lambda text: sum(
        name.entry.kind in (Kind.COUNTRY, Kind.PLACE, Kind.LANDMARK) for name in find_names(text)
    ),
    "temporal expressions": lambda text: len(find_dates(text)),
    "named entity diversity": lambda text: len(set(_NAME.findall(text))),
    "complex structure": lambda text: len(_OPENS_A_LEVEL.findall(text)),
}


def hard_subsets(texts: Sequence[str]) -> dict[str, list[int]]:
    """The numbers of the hundred highest texts by each count, but at most half of the texts."""
    subsets = {}
    for name, rank in _RANKINGS.items():
        ranks = list(map(rank, texts))
        highest = sorted(range(len(texts)), key=lambda n: -ranks[n])[: min(_SIZE, len(texts) // 2)]
        subsets[name] = [n for n in highest if ranks[n]]
    return subsets
