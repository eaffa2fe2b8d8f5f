"""Mentions of one occurrence: first within a document, into reports, then across documents."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product, starmap
from typing import NamedTuple

from kgpop.accounts import Account
from kgpop.merge.groups import Groups
from kgpop.merge.likeness import are_apart, follows_on, likeness
from kgpop.merge.profile import Profile, joined, number_for, profile_of
from kgpop.ontology import Ontology

_LOOKED_BACK = 40
_TELLING_WORDS = 6


class Report(NamedTuple):
    key: int
    """The same for word-for-word copies, which therefore cost nothing to compare."""
    profile: Profile
    accounts: list[Account]


def reports_of(accounts: Iterable[Account], ontologies: Mapping[str, Ontology]) -> list[Report]:
    """Of one document."""
    families: dict[str, list[tuple[list[Account], list[Profile]]]] = defaultdict(list)
    for account in sorted(accounts, key=lambda account: account.order):
        profile = profile_of(account, ontologies[account.ontology])
        groups = families[profile.family]
        for group in groups[: -_LOOKED_BACK - 1 : -1]:
            whole, same_sentence = joined(group[1]), group[0][-1].quote_start == account.quote_start
            if not are_apart(whole, profile) and follows_on(whole, profile, same_sentence):
                groups.remove(group)  # the last spoken of is the likeliest to be meant next
                break
        else:
            group = [], []
        group[0].append(account)
        group[1].append(profile)
        groups.append(group)
    reports: dict[int, Report] = {}
    for members, profiles in (group for groups in families.values() for group in groups):
        profile = joined(profiles)
        key = number_for(profile.pack())
        # "He was arrested." is not the same news in two documents, nor twice in one.
        is_telling = len(profile.words) >= _TELLING_WORDS and profile.proper
        if key in reports or not (is_telling or (profile.day and likeness(profile, profile) > 0)):
            key = number_for(profile.pack() + members[0].mention)
        reports[key] = Report(key, profile, members)
    return list(reports.values())


def cluster(
    profiles: Mapping[int, Profile], scores: Iterable[tuple[int, int, float]]
) -> Sequence[list[int]]:
    """Likest first, and never two reports that are apart. The order of arrival plays no part."""
    groups, named = Groups[int](), dict[str, int]()
    # Many reports state the same facts, and one of them can answer for all.
    stated = {key: {profile.facts: profile} for key, profile in profiles.items()}

    def join(first: int, second: int) -> None:
        smaller, larger = sorted(
            (stated.pop(groups.leader(key)) for key in (first, second)), key=len
        )
        groups.join(first, second)
        larger.update((facts, p) for facts, p in smaller.items() if facts not in larger)
        stated[groups.leader(first)] = larger

    for key, profile in profiles.items():
        if profile.identity and (first := named.setdefault(profile.identity, key)) != key:
            join(first, key)
    refused: set[tuple[int, int]] = set()
    for first, second, _ in sorted(scores, key=lambda row: (-row[2], row)):
        leaders = groups.leader(first), groups.leader(second)
        if leaders[0] != leaders[1] and leaders not in refused:
            if any(starmap(are_apart, product(*(stated[key].values() for key in leaders)))):
                refused.add(leaders)
            else:
                join(first, second)
    return [groups.members(key) for key in profiles if groups.leader(key) == key]
