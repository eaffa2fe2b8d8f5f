"""A graph's classes, read a level at a time."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping

from kgpop.progress import Progress
from kgpop.sources.presets import Preset
from kgpop.sources.source import Source, iris

Links = Mapping[str, set[str]]


def reached(starts: Iterable[str], links: Links, stop: Container[str] = ()) -> set[str]:
    """`starts` and all that their links lead to, going no further from those in `stop`."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        term = waiting.pop()
        new = set() if term in stop else links.get(term, set()) - found
        found |= new
        waiting += new
    return found


def walk_down(
    source: Source, preset: Preset, roots: Iterable[str], progress: Progress
) -> dict[str, set[str]]:
    """Each class under `roots` with its parents there. Links that close a cycle are left out."""
    depths = dict.fromkeys(roots, 0)
    parents: dict[str, set[str]] = {root: set() for root in depths}
    level = set(depths)
    while level:
        progress.update(None, f"{len(depths):,} classes found")
        rows = source.for_each("derive/subclasses", "parent", iris(level), preset.bindings)
        level = set()
        for child, parent in ((row["class"].value, row["parent"].value) for row in rows):
            parents.setdefault(child, set()).add(parent)
            if child not in depths:
                depths[child] = depths[parent] + 1
                level |= set() if child in preset.not_events else {child}
    for child in sorted(parents, key=lambda term: (depths[term], term)):
        lower = [p for p in parents[child] if (depths[p], p) >= (depths[child], child)]
        parents[child] -= {parent for parent in lower if child in reached([parent], parents)}
    return parents


def walk_up(
    source: Source,
    preset: Preset,
    classes: Iterable[str],
    parents: defaultdict[str, set[str]],
    goes_on: Callable[[str], bool] = bool,
) -> None:
    """Add what is above `classes` to `parents`, which also remembers what was asked."""
    level = set(classes)
    while level := {term for term in level if term not in parents and goes_on(term)}:
        parents.update((term, set()) for term in level)
        for row in source.for_each("derive/parents", "class", iris(level), preset.bindings):
            parents[row["class"].value].add(row["parent"].value)
        level = {parent for term in level for parent in parents[term]}
