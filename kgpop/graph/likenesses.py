"""Which of a store's reports are alike. The answer depends only on which reports it has.

Reports are filed by block and day. In a crowded cell a report is compared only with the cell's
landmarks, those with the lowest keys, so that the thousandth report of a disaster costs no more.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from kgpop.graph.ledger import Ledger
from kgpop.merge.likeness import WINDOW, likeness
from kgpop.merge.profile import Profile, number_for

Cell = tuple[int, int]
Scores = list[tuple[int, int, float]]
_LANDMARKS = 32


class Likenesses:
    """For one change."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.profiles: dict[int, Profile] = {}
        self._cells = cache(self._cells_of)
        self._around = cache(self._read_around)

    def update(self, present: Mapping[int, Profile], dropped: Collection[int]) -> set[int]:
        """Returns the reports whose likenesses have changed."""
        ledger = self._ledger
        self.profiles |= present
        self._load(dropped)
        known = {
            key for (key,) in ledger.among("SELECT report FROM reports WHERE report IN ?", present)
        }
        new = present.keys() - known
        rows = ((key, present[key].identity or None, present[key].pack()) for key in new)
        ledger.each("INSERT INTO reports VALUES (?, ?, ?)", rows)
        ledger.among("DELETE FROM reports WHERE report IN ?", dropped)
        filed, unfiled = (
            [(*c, key) for key in keys for c in self._cells(key)[0]] for keys in (new, dropped)
        )
        ledger.each("INSERT OR IGNORE INTO blocks VALUES (?, ?, ?)", filed)
        ledger.each("DELETE FROM blocks WHERE block = ? AND day = ? AND report = ?", unfiled)

        moved = self._moved_landmarks(filed, unfiled, new)
        links = ledger.among(
            "DELETE FROM likenesses WHERE report IN ? RETURNING other, report", {*moved, *dropped}
        )
        ledger.each("DELETE FROM likenesses WHERE report = ? AND other = ?", links)
        changed = new | (moved - {*dropped})
        self._load(changed)
        pairs = {
            (min(key, o), max(key, o)) for key in changed for o in self._rivals(key) if o != key
        }
        self._load({key for pair in pairs for key in pair})
        scores = [
            (a, b, s) for a, b in pairs if (s := likeness(self.profiles[a], self.profiles[b])) > 0
        ]
        ledger.each(
            "INSERT INTO likenesses VALUES (?, ?, ?)", [*scores, *((b, a, s) for a, b, s in scores)]
        )
        return {*changed, *dropped, *(other for other, _ in links)}

    def reach(self, keys: set[int]) -> tuple[set[int], Scores]:
        """All reports that likenesses and names connect to `keys`: nothing else can be affected."""
        reached, scores, names = set[int](), [], set[str]()
        while keys:
            reached |= keys
            self._load(keys)
            rows = self._ledger.among("SELECT * FROM likenesses WHERE report IN ?", keys)
            scores += [row for row in rows if row[0] < row[1]]
            new_names = {self.profiles[key].identity for key in keys} - names - {""}
            names |= new_names
            namesakes = self._ledger.among(
                "SELECT report FROM reports WHERE identity IN ?", new_names
            )
            keys = {*(row[1] for row in rows), *(key for (key,) in namesakes)} - reached
        return reached, scores

    def _moved_landmarks(
        self, filed: Sequence[tuple[int, ...]], unfiled: Sequence[tuple[int, ...]], new: set[int]
    ) -> set[int]:
        """Reports from before that have become landmarks, or stopped being so."""
        gone: dict[Cell, list[int]] = {(block, day): [] for block, day, _ in (*filed, *unfiled)}
        for block, day, key in unfiled:
            gone[block, day].append(key)
        moved = set()
        for cell, lost in gone.items():
            now = self._around(cell)[0].get(cell[1], [])
            if len(now) + len(lost) > _LANDMARKS:
                before = sorted({*now, *lost} - new)
                moved |= {*now[:_LANDMARKS]} ^ {*before[:_LANDMARKS]}
        return moved - new

    def _rivals(self, key: int) -> set[int]:
        """The landmarks where it looks, and the reports that look where it is one."""
        filed, searched = self._cells(key)
        rivals = set[int]().union(*(self._around(cell)[1] for cell in searched))
        if any(key in self._around(cell)[1] for cell in filed):
            others = {
                k for cell in searched for keys in self._around(cell)[0].values() for k in keys
            } - rivals
            self._load(others)
            rivals |= {
                o for o in others if any(key in self._around(cell)[1] for cell in self._cells(o)[1])
            }
        return rivals

    def _read_around(self, cell: Cell) -> tuple[dict[int, list[int]], set[int]]:
        """A block's reports by day, for the days around, and the landmarks among them."""
        by_day = defaultdict(list)
        statement = (
            "SELECT day, report FROM blocks WHERE block = ? AND day BETWEEN ? AND ? ORDER BY 1, 2"
        )
        for day, key in self._ledger.rows(statement, cell[0], cell[1] - WINDOW, cell[1] + WINDOW):
            by_day[day].append(key)
        return by_day, {key for keys in by_day.values() for key in keys[:_LANDMARKS]}

    def _cells_of(self, key: int) -> list[list[Cell]]:
        profile = self.profiles[key]
        days = {day for day in (profile.day, profile.published) if day is not None}
        return [
            [(number_for(b), day) for b in blocks for day in days] for blocks in profile.blocks()
        ]

    def _load(self, keys: Collection[int]) -> None:
        if missing := [key for key in keys if key not in self.profiles]:
            rows = self._ledger.among(
                "SELECT report, profile FROM reports WHERE report IN ?", missing
            )
            self.profiles.update((key, Profile.unpack(packed)) for key, packed in rows)
