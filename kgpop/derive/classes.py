"""Which of the classes under the roots are worth counting, and which fold into which."""

from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from kgpop.derive import rules
from kgpop.derive.facts import Facts
from kgpop.derive.hierarchy import reached, walk_down
from kgpop.progress import Progress
from kgpop.sources.presets import Preset
from kgpop.sources.source import Source, iris

EXCLUDED, NO_EVENT = "excluded", "not a kind of event"
GENERAL, FOLDED = "too general", "about one country, so folded into a class above"


@dataclass
class Candidates:
    parents: dict[str, set[str]]
    sizes: dict[str, int]
    """Direct instances, of the classes that have any."""
    members: dict[str, list[str]] = field(default_factory=dict)
    """Each candidate with the classes that it stands for, narrowest candidates first."""
    left_out: dict[str, str] = field(default_factory=dict)
    folded: dict[str, str] = field(default_factory=dict)


def find_candidates(
    source: Source,
    preset: Preset,
    facts: Facts,
    wanted: Collection[str],
    roots: Collection[str],
    excluded: Container[str],
    progress: Progress,
) -> Candidates:
    """`wanted` classes were named by the user, and no rule takes them out."""
    parents = walk_down(source, preset, [*roots, *wanted], progress)
    progress.update(None, f"counting the instances of {len(parents):,} classes")
    rows = source.for_each("derive/sizes", "class", iris(parents), preset.bindings)
    sizes = {row["class"].value: int(row["count"].value) for row in rows if "class" in row}
    found = Candidates(parents, sizes)
    relevant = reached([*sizes, *wanted], parents)
    # A satellite that is filed under spaceflight shows itself by its other parents.
    outside = defaultdict(set)
    for row in source.for_each("derive/parents", "class", iris(relevant), preset.bindings):
        if row["parent"].value not in relevant:
            outside[row["class"].value].add(row["parent"].value)
    facts.fetch(relevant.union(*outside.values()))

    def is_thing(term: str) -> bool:
        return term in preset.not_events or rules.names_a_thing(facts.label(term))

    order = list(
        TopologicalSorter({t: sorted(parents[t]) for t in sorted(relevant)}).static_order()
    )
    homes: dict[str, str] = {}
    for term in order:
        above = {found.left_out.get(parent) for parent in parents[term]}
        # Chains of doubtful links lead anywhere, so a parent that is plainly an event prevails.
        under_event = any(
            p in homes and rules.names_an_event(facts.label(p)) for p in parents[term]
        )
        under_thing = any(map(is_thing, parents[term] | outside[term])) or (
            NO_EVENT in above and not under_event
        )
        national = rules.is_about_one_country(term, facts) or parents[term] & found.folded.keys()
        if term in excluded or (EXCLUDED in above and term not in wanted):
            found.left_out[term] = EXCLUDED
        elif term in wanted:
            homes[term] = term
        elif term in roots:
            found.left_out[term] = GENERAL
        elif is_thing(term) or (under_thing and not rules.names_an_event(facts.label(term))):
            found.left_out[term] = NO_EVENT
        elif not term.startswith(preset.classes):
            found.left_out[term] = rules.FOREIGN
        elif national and (options := {homes[p] for p in parents[term] if p in homes}):
            homes[term] = found.folded[term] = _best_home(term, options, found, facts)
        elif national:
            found.left_out[term] = "about one country, with no class above to fold into"
        else:
            homes[term] = term
    found.members = {term: [] for term in reversed(order) if homes.get(term) == term}
    for term, home in homes.items():
        found.members[home].append(term)
    return found


def _best_home(term: str, options: set[str], found: Candidates, facts: Facts) -> str:
    """One parent, or its instances would count several times: best one that its label ends in."""
    label = facts.label(term).lower()

    def fit(home: str) -> tuple[int, int, str]:
        name = facts.label(home).lower()
        return (name in label) * bool(found.sizes.get(home)), found.sizes.get(home, 0), home

    narrowest = options - {
        above for home in options for above in reached(found.parents[home], found.parents)
    }
    return max(narrowest, key=fit)
