"""Keeps a store's events in step with its mentions, touching only those that a change can reach."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kgpop.accounts import Account, Known
from kgpop.graph.change import Change
from kgpop.graph.events import event_triples, fullest
from kgpop.graph.ledger import Ledger
from kgpop.graph.likenesses import Likenesses, Scores
from kgpop.graph.terms import KG, describe
from kgpop.merge import cluster, reports_of
from kgpop.ontology import Ontology


class Merging:
    """For one change."""

    def __init__(
        self,
        ledger: Ledger,
        change: Change,
        ontologies: Mapping[str, Ontology],
        lone: Mapping[str, str] | None = None,
    ) -> None:
        """`lone` has the triples, made already, of mentions' events as long as they are alone."""
        self._lone = lone or {}
        self._ledger, self._change, self._ontologies = ledger, change, ontologies
        self._likenesses = Likenesses(ledger)
        self.gained: Counter[tuple[str, str]] = Counter()
        """Events by ontology and class, less those that went."""

    def update(self, documents: Mapping[str, Sequence[Account]]) -> None:
        """Each document's accounts are now these, and no others."""
        ledger = self._ledger
        before = ledger.among(
            "SELECT mention, report, event, known FROM accounts WHERE document IN ?", documents
        )
        reports = [
            r for accounts in documents.values() for r in reports_of(accounts, self._ontologies)
        ]
        present = {report.key: report.profile for report in reports}
        leaving = Counter(row[1] for row in before if row[1] not in present)
        sizes = ledger.among(
            "SELECT report, COUNT(*) FROM accounts WHERE report IN ? GROUP BY 1", leaving
        )
        changed = self._likenesses.update(
            present, [key for key, size in sizes if size == leaving[key]]
        )
        reached, scores = self._likenesses.reach({*changed, *present, *leaving})
        stale = {
            event
            for (event,) in ledger.among("SELECT event FROM accounts WHERE report IN ?", reached)
        }
        earlier = self.members(stale)

        ledger.among("DELETE FROM accounts WHERE document IN ?", documents)
        known = {mention: found for mention, _, _, found in before}
        ledger.each(
            "INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?)",
            (
                (a.mention, a.origin.document, r.key, a.event, a.pack(), known.get(a.mention))
                for r in reports
                for a in r.accounts
            ),
        )
        groups = (*earlier.values(), *(report.accounts for report in reports))
        events = self._regroup(reached, scores, {a.mention: a for group in groups for a in group})
        self._rewrite(earlier, events, {row[0] for row in before})

    def record(self, found: Mapping[str, Known]) -> None:
        """What comparing each of these events with a target graph gave."""
        rows = ((json.dumps(known), event) for event, known in found.items())
        self._ledger.each("UPDATE accounts SET known = ? WHERE event = ?", rows)
        self._describe(self._clear(self.members(found)))

    def _regroup(
        self,
        reached: set[int],
        scores: Scores,
        accounts: Mapping[str, Account],
    ) -> dict[str, list[Account]]:
        by_report, was = defaultdict(list), {}
        for report, mention, event in self._ledger.among(
            "SELECT report, mention, event FROM accounts WHERE report IN ?", reached
        ):
            by_report[report].append(accounts[mention])
            was[mention] = event
        profiles = {key: self._likenesses.profiles[key] for key in sorted(by_report)}
        events = {}
        for keys in cluster(profiles, (s for s in scores if s[0] in profiles and s[1] in profiles)):
            members = sorted((a for key in keys for a in by_report[key]), key=lambda a: a.order)
            events[members[0].event] = members
        moved = (
            (e, a.mention) for e, members in events.items() for a in members if was[a.mention] != e
        )
        self._ledger.each("UPDATE accounts SET event = ? WHERE mention = ?", moved)
        return events

    def _rewrite(
        self, earlier: dict[str, list[Account]], events: dict[str, list[Account]], redone: set[str]
    ) -> None:
        for event in [e for e, members in events.items() if earlier.get(e) == members]:
            if redone.isdisjoint(account.mention for account in events[event]):
                del earlier[event], events[event]
        for sign, groups in ((-1, earlier), (1, events)):
            for members in groups.values():
                best = fullest(members, self._ontologies)
                self.gained[best.ontology, best.class_id] += sign
        self._clear(earlier)
        # An event that now has another IRI is named by those of its twins.
        was = {a.mention: event for event, members in earlier.items() for a in members}
        twins = {
            t for e, ms in events.items() for a in ms if was.get(a.mention, e) != e for t in a.twins
        }
        theirs = self._ledger.among("SELECT event FROM accounts WHERE mention IN ?", twins)
        self._describe(
            events | self._clear(self.members({event for (event,) in theirs} - events.keys()))
        )

    def members(self, events: Iterable[str]) -> dict[str, list[Account]]:
        members = defaultdict(list)
        for event, packed in self._ledger.among(
            "SELECT event, account FROM accounts WHERE event IN ?", events
        ):
            members[event].append(Account.unpack(packed))
        return {event: sorted(found, key=lambda a: a.order) for event, found in members.items()}

    def _clear(self, events: dict[str, list[Account]]) -> dict[str, list[Account]]:
        for members in events.values():
            for account in members:
                self._change.clear(account.event, KG.statement, KG.comparison)
        return events

    def _describe(self, events: Mapping[str, Sequence[Account]]) -> None:
        twins = (twin for members in events.values() for a in members for twin in a.twins)
        event_of = dict(
            self._ledger.among("SELECT mention, event FROM accounts WHERE mention IN ?", twins)
        )
        known = defaultdict(list)
        for event, packed in self._ledger.among(
            "SELECT DISTINCT event, known FROM accounts "
            "WHERE event IN ? AND known IS NOT NULL ORDER BY known",
            events,
        ):
            known[event].append(Known._make(json.loads(packed)))
        for event, members in events.items():
            others = sorted({event_of[twin] for account in members for twin in account.twins})
            is_plain = len(members) == 1 and not known[event]
            self._change.added += (
                (is_plain and self._lone.get(members[0].mention))
                or event_triples(members, self._ontologies, known[event]),
                describe(event, [(KG.alsoCodedAs, other) for other in others]),
            )
