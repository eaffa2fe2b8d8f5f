"""Whether two reports are of one occurrence. It depends on those two alone."""

from collections.abc import Sequence

from kgpop.merge.profile import ATTACK, ELECTION, NATIONAL, WIDE, Actor, Profile, Words
from kgpop.namespaces import KG, WD, WDT

WINDOW = 7
"""Days between reports that can still be compared."""

# There are many of these, often in one place on successive days.
RECURRING = {ATTACK, *(WD + q for q in ("Q645883", "Q273120", "Q124757", "Q13406554", "Q318296"))}
# Many are held side by side, and only those who take part tell them apart.
_CONTESTS = {WD + q for q in ("Q4504495", "Q13406554", "Q1072326", "Q8016240")}
_EVERYDAY = {WD + "Q9687", WD + "Q168983"}  # road accidents and fires
_DEATHS, _MAGNITUDE = WDT + "P1120", KG + "magnitude"
_NEARLY = 0.8
_LONG = 8
"""Telling words. A shorter sentence may be written again for the next day's event."""


def are_apart(a: Profile, b: Profile) -> bool:
    """Something that both state rules it out. No chain of other reports can overcome this."""
    if a.family != b.family or _classes_differ(a, b):
        return True
    if a.identity and a.identity == b.identity:
        return False
    if a.identity.startswith("<") and b.identity.startswith("<"):  # two items
        return True
    return (
        _days_differ(a, b)
        or _places_differ(a, b)
        or _figures_differ(a, b)
        or ((a.is_another or b.is_another) and a.published == b.published and _toll_ratio(a, b) > 1)
        or (_match_actors(a, b) < 0 if a.is_dyadic else _names_differ(a, b))
    )


def likeness(a: Profile, b: Profile) -> float:
    """Above 0, two reports from different documents are of one occurrence."""
    if are_apart(a, b):
        return -1.0
    words, later = _share(a.words, b.words), _later(a, b)
    unshared = min(4, len(a.proper - b.proper), len(b.proper - a.proper))
    names, looks_back = min(3, len(a.proper & b.proper)), later.refers or later.is_background
    is_placed = bool(a.places & b.proper or b.places & a.proper)
    is_dated = bool(a.stated and a.stated == b.stated and a.stated[0] == a.stated[1])
    # Set by hand after a logistic fit to the development half of benchmarks/event-pairs.jsonl.
    if a.is_dyadic:
        actors = _match_actors(a, b)
        is_named = bool(a.proper & b.proper & _actor_words(a) & _actor_words(b))
        return (
            -4.0
            + 1.0 * (a.day == b.day and (is_placed or (actors == 4 and a.family != "ASSAULT")))
            + 1.2 * words
            - 0.6 * unshared
            + 2.2 * (actors == 4)
            + 0.8 * (actors == 3)
            + 1.5 * is_named
            + 1.3 * bool(a.kinds & b.lineage or b.kinds & a.lineage)
            + 1.0 * is_dated
            + 0.5 * is_placed
            + 1.0 * looks_back
            + 2.0 * (words >= 0.99)
        )
    is_rare = a.family not in RECURRING | _CONTESTS and _EVERYDAY.isdisjoint(a.kinds | b.kinds)
    return (
        -2.7
        + 0.8 * (a.day == b.day and is_placed)
        + 1.2 * words
        - 0.25 * unshared
        + 0.7 * names
        + 1.0 * is_placed
        + 1.0 * is_dated
        + 1.2 * looks_back
        + 2.1 * (is_rare and bool(a.nations & b.nations))
        - 1.5 * (a.family not in WIDE and not looks_back and words < 0.6 and _toll_ratio(a, b) >= 2)
        - 2.0 * (a.is_another != b.is_another and a.published == b.published)
        + 1.4 * (not {*a.numbers}.isdisjoint(b.numbers))
        + 1.5 * _share(a.parties, b.parties)
        + 0.8 * _share(a.name, b.name)
        - 1.9 * bool(a.parties - b.words and b.parties - a.words)
        - 1.1 * bool(a.nations - b.nations and b.nations - a.nations)
        + 2.0 * (words >= 0.99)
    )


def follows_on(earlier: Profile, later: Profile, same_sentence: bool) -> bool:
    """Within a document, where "the quake" needs to repeat nothing."""
    if later.is_another or (
        not later.refers and _toll_ratio(earlier, later) > 1 and later.family not in WIDE
    ):
        return False
    if later.is_dyadic:
        matched = _match_actors(earlier, later)
        return matched >= 3 and (bool(earlier.kinds & later.lineage) or later.refers)
    if same_sentence and not later.refers:
        return False
    is_placed = bool(earlier.places & later.proper or earlier.name & later.name)
    is_vague = not (later.places or later.name or later.stated)
    is_the_one = later.refers or later.family not in RECURRING
    return is_placed or (is_the_one and (is_vague or later.refers))


def _toll_ratio(a: Profile, b: Profile) -> float:
    tolls = [value for profile in (a, b) for name, value in profile.numbers if name == _DEATHS]
    return max(tolls) / max(1, min(tolls)) if len(tolls) == 2 else 1


def _actor_words(profile: Profile) -> Words:
    return frozenset().union(*(words for *_, words in (*profile.agents, *profile.patients)))


def _share(first: Words, second: Words) -> float:
    return len(first & second) / (len(first) * len(second)) ** 0.5 if first and second else 0.0


def _later(a: Profile, b: Profile) -> Profile:
    return max(
        a, b, key=lambda profile: (profile.published or 0, profile.refers, profile.is_background)
    )


def _classes_differ(a: Profile, b: Profile) -> bool:
    """Reports call one bombing a massacre, but no one election both local and presidential."""
    related = a.kinds & b.lineage or b.kinds & a.lineage
    return not (related or a.is_dyadic or a.family == ATTACK)


def _days_differ(a: Profile, b: Profile) -> bool:
    if a.stated and b.stated:
        slack = WINDOW if a.family in WIDE and (a.name & b.name or a.family == ELECTION) else 0
        return max(a.stated[0], b.stated[0]) - min(a.stated[1], b.stated[1]) > slack
    dated, other = (a, b) if a.stated else (b, a)
    if other.published is None or (dated.stated is None and dated.published is None):
        return False
    first, last = dated.stated or (dated.published or 0, dated.published or 0)
    if not first - WINDOW <= other.published <= last + WINDOW:
        return a.published != b.published or not other.refers
    if first <= other.published <= last or not (a.is_dyadic or a.family in RECURRING):
        return False
    if dated.stated:  # news is a day late at most, unless it looks back
        return other.published < first or (
            other.published > last + 1 and not (other.refers or other.is_background)
        )
    is_copy = a.words == b.words and len(a.words) >= _LONG and abs(first - other.published) == 1
    later = _later(a, b)
    return not (later.refers or later.is_background or is_copy or _share(a.name, b.name) >= _NEARLY)


def _places_differ(a: Profile, b: Profile) -> bool:
    if a.family in NATIONAL and a.nations and b.nations and a.nations.isdisjoint(b.nations):
        return True
    if _share(a.name, b.name) >= _NEARLY and a.family in WIDE:
        return False
    if a.countries and b.countries and not (a.countries & b.nations or b.countries & a.nations):
        return True
    elsewhere = a.places and b.places and not (a.places & b.proper or b.places & a.proper)
    return bool(elsewhere) and not (a.family in WIDE and _same(a, b, _MAGNITUDE))


def _same(a: Profile, b: Profile, name: str) -> bool:
    return any(pair[0] == name and pair in b.numbers for pair in a.numbers)


def _figures_differ(a: Profile, b: Profile) -> bool:
    ours, theirs = dict(a.numbers).get(_MAGNITUDE), dict(b.numbers).get(_MAGNITUDE)
    return ours is not None and theirs is not None and abs(ours - theirs) > 0.45


def _names_differ(a: Profile, b: Profile) -> bool:
    return bool(a.name - b.words and b.name - a.words)


def _match_actors(a: Profile, b: Profile) -> int:
    """From 0 to 4 for how well both sides agree, or -1 where one cannot."""
    orders = [
        (b.agents, b.patients),
        *[(b.patients, b.agents)] * (a.is_symmetric and b.is_symmetric),
    ]
    matches = [
        (_match_side(a.agents, agents), _match_side(a.patients, patients))
        for agents, patients in orders
    ]
    if a.is_symmetric and b.is_symmetric and not all((a.agents, a.patients, b.agents, b.patients)):
        ours, theirs = (*a.agents, *a.patients), (*b.agents, *b.patients)
        each = sorted((_match_side([actor], theirs) for actor in ours), reverse=True)
        matches = [(each[0], each[1])] if len(each) > 1 else matches
    return max(sum(match) if min(match) >= 0 else -1 for match in matches)


def _match_side(ours: Sequence[Actor], theirs: Sequence[Actor]) -> int:
    return max((_match_actor(a, b) for a in ours for b in theirs), default=0)


def _match_actor(a: Actor, b: Actor) -> int:
    (code, side, words), (their_code, their_side, their_words) = a, b
    if code and their_code and code != their_code:
        return -1
    if (
        words
        and (words <= their_words or their_words <= words)
        and (side == their_side or len(words & their_words) > bool(code))
    ):
        return 2
    if (side or "state") != (their_side or "state") and (
        (side and their_side) or "armed" in (side, their_side)
    ):
        return -1
    if (words & their_words) - {code.lower()}:
        return 2
    if code and code == their_code:
        return 2 if "" in (side, their_side) and {side, their_side} <= {"", "state"} else 1
    return -1 if words and their_words and not (code or their_code) and not side else 0
