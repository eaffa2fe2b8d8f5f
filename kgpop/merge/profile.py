"""What a report says of an occurrence, reduced to what tells it from others."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from kgpop.accounts import Account, Told
from kgpop.gazetteer import INTERNATIONAL, Kind, find_names
from kgpop.gazetteer.names import fold
from kgpop.namespaces import KG, WD, WDT
from kgpop.ontology import Ontology, Range

Words = frozenset[str]
Actor = tuple[str, str, Words]
"""Country or body, side within it, and words."""

ATTACK, ELECTION = WD + "Q1174599", WD + "Q40231"
# One of these strikes many towns, for days.
WIDE = {ELECTION, *(WD + q for q in ("Q7944", "Q81054", "Q8068", "Q3241045", "Q43109", "Q198"))}
NATIONAL = {ELECTION, WD + "Q3241045", WD + "Q43109"}
"""Elections, outbreaks and referendums, of which each country has its own."""
_MOST_BLOCKS = 12
_STORM = WD + "Q81054"
_KIN = {WD + "Q179057": ATTACK}  # an explosion may turn out to be a bombing
# Named once and for all; a storm's or a battle's name comes round again.
_LASTING = {WD + "Q198", WD + "Q10931", WD + "Q124734", WD + "Q131569", WD + "Q5916"}
_WORD = re.compile(r"\d[\d.,]*\d|[^\W_]+")
_ENCODER = json.JSONEncoder(check_circular=False, separators=(",", ":"), default=sorted)
_STEM = 6
_COMMON = frozenset(
    word[:_STEM]
    for word in """a about after against all also amid an and another are as at be been before
    being between but by can city county department district due during east eastern central for
    from governorate had has have he her his in including into is island it its kill killed killing
    kills least more near north northern not oblast of off on or other others over people prefecture
    province region s said says she south southern state than that the their they this to town up
    village was were west western when where which while who will with monday tuesday wednesday
    thursday friday saturday sunday""".split()  # noqa: SIM905
)
# "The blast", "Monday's deadly blast", "after a blast": words for something that is known already.
_DEFINITE = re.compile(
    r"(?:\b(?i:the|that|this|these|those|his|her|its|their)|['’]s) (?:(?!\w+s )[\w.-]+ ){0,2}$"
)
_BACKGROUND = re.compile(
    r"(?i)\b(?:after|following|amid|since|despite|during|over|for|in response to|in the wake of|"
    r"who|which)\b(?: [\w.'’-]+){0,6} $"
)
_ANOTHER = re.compile(
    r"(?i)\b(?:separately|elsewhere)\b|"
    r"\b(?:separate|another|second|different|unrelated) (?:\w+ ){0,2}$"
)
_SEQUEL = re.compile(r"(?i)\b(?:toll|responsibility|aftermath|rescuers?|survivors?)\b")
_FOLLOW_UP = re.compile(r"(?i)\b(?:yesterday|continues?|ongoing|(?:rises?|rose|risen) to)\b")
_VERB = re.compile(r"(?i)\w+ed\b|held\b|met\b|struck\b|hit\b")
_SIDES = {"": "", "GOV": "state", "MIL": "state", "COP": "state", "JUD": "state", "SPY": "state",
          "LEG": "state", "REB": "armed", "UAF": "armed"}  # fmt: skip
_BESIDE = re.compile(r"\b(\d{4}) \||\|(?:,| of)? (\d{4})\b")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


class Profile(NamedTuple):
    family: str
    kinds: Words
    """Its classes; several after mentions of one document were joined."""
    lineage: Words
    is_dyadic: bool
    is_symmetric: bool
    published: int | None
    stated: tuple[int, int] | None
    """The first and last day that the text gives."""
    refers: bool
    """It speaks of the event as known already."""
    is_background: bool
    """The sentence is about something else that came of it."""
    is_another: bool
    """It is set apart from one that the text has just told of."""
    name: Words
    identity: str
    """Its item, or a name that no other event has."""
    places: Words
    countries: Words
    nations: Words
    """All that its sentence names, or else its document's opening."""
    agents: tuple[Actor, ...]
    patients: tuple[Actor, ...]
    parties: Words
    numbers: tuple[tuple[str, float], ...]
    words: Words
    proper: Words

    @property
    def day(self) -> int | None:
        """Where to look for other reports."""
        is_exact = self.stated and self.stated[1] - self.stated[0] <= 1
        return (
            self.stated[0] if self.stated and (is_exact or not self.published) else self.published
        )

    @property
    def facts(self) -> tuple[object, ...]:
        """What can rule a merge out."""
        when = self.published, self.stated, self.refers or self.is_background, self.is_another
        size = dict(self.numbers).get(KG + "magnitude")
        return (
            self.kinds,
            when,
            self.name,
            self.places,
            self.countries,
            self.agents,
            self.patients,
            size,
        )

    def blocks(self) -> tuple[list[str], list[str]]:
        """Where it is filed, and where it looks for others. Each of two looks where the other is.

        A country has many strikes a day, so one with a town looks only at that town's, and at
        those that name none.
        """
        if self.is_dyadic:
            sides = (
                [a[0] or min(a[2], default="") for a in s] or [""]
                for s in (self.agents, self.patients)
            )
            marks = {" ".join(sorted(pair)) for pair in product(*sides)}
        else:
            marks = set(self.countries or self.nations)
        broad = [f"{self.family} {mark}" for mark in sorted(marks)[:_MOST_BLOCKS]]
        narrow = [
            f"{self.family} at {word}" for word in sorted(self.places | self.name)[:_MOST_BLOCKS]
        ]
        townless = [f"{block} anywhere" for block in broad]
        if self.places and self.family not in WIDE:
            return [*broad, *narrow], [*townless, *narrow]
        return [*broad, *townless, *narrow], [*broad, *narrow]

    def pack(self) -> str:
        return _ENCODER.encode(self)

    @classmethod
    def unpack(cls, packed: str) -> "Profile":
        fields = dict(zip(cls._fields, json.loads(packed), strict=True))
        for name in (
            "kinds",
            "lineage",
            "name",
            "places",
            "countries",
            "nations",
            "parties",
            "words",
            "proper",
        ):
            fields[name] = frozenset(fields[name])
        for name in ("agents", "patients"):
            fields[name] = tuple(
                (code, side, frozenset(words)) for code, side, words in fields[name]
            )
        fields["stated"] = fields["stated"] and tuple(fields["stated"])
        fields["numbers"] = tuple(map(tuple, fields["numbers"]))
        return cls(**fields)


def number_for(text: str) -> int:
    """A key for SQLite."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def profile_of(account: Account, ontology: Ontology) -> Profile:
    known = ontology.classes[account.class_id]
    lineage = [ontology.classes[name].iri for name in ontology.lineage(known.id)]
    words, proper, named_countries = _read(account.quote)
    places = [told for told in account.told if told.range in (Range.PLACE, Range.COUNTRY)]
    countries = frozenset(told.code for told in places if told.code)
    actors = {
        side: tuple(_actor(told) for told in account.told if told.property == KG + side)
        for side in ("agent", "patient")
    }
    at = account.start - account.quote_start
    lead = account.quote[max(0, at - 80) : at]
    is_definite = _DEFINITE.search(lead) and not _VERB.match(account.words)
    name = frozenset() if known.dyadic else _name(account, at)
    family = known.category or _KIN.get(lineage[-1], lineage[-1])
    return Profile(
        family,
        frozenset([known.iri]),
        frozenset(lineage),
        known.dyadic,
        known.symmetric,
        account.published.days[1]
        if account.published and account.published.precision == "day"
        else None,
        account.period.days if account.period and account.is_stated else None,
        bool(is_definite or _SEQUEL.search(lead) or _FOLLOW_UP.search(account.quote)),
        bool(_BACKGROUND.search(lead)),
        bool(_ANOTHER.search(lead)),
        name,
        account.item or _identity(account, family, name, countries | named_countries),
        frozenset(word for told in places for word in _town(told.label)),
        countries,
        (countries | named_countries) or frozenset(account.origin.countries),
        actors["agent"],
        actors["patient"],
        frozenset(
            w
            for t in account.told
            if t.range == Range.ENTITY and t.property != WDT + "P361"
            for w in _read(t.label)[0]
        ),
        tuple(sorted({t.property: t.number for t in account.told if t.number is not None}.items())),
        words,
        proper,
    )


def joined(profiles: Sequence[Profile]) -> Profile:
    """Of mentions in one document. The first speaks where they cannot add up."""
    first = profiles[0]
    if len(profiles) == 1:
        return first
    sets = ("kinds", "lineage", "name", "places", "countries", "nations", "parties")
    firsts = ("stated", "identity", "agents", "patients")
    fields: dict[str, Any] = {
        n: frozenset().union(*(getattr(p, n) for p in profiles)) for n in sets
    }
    for name in firsts:
        fields[name] = next(
            filter(None, (getattr(p, name) for p in profiles)), getattr(first, name)
        )
    return first._replace(
        **fields,
        proper=first.proper.union(*(p.places for p in profiles)),
        numbers=tuple(sorted(dict(pair for p in reversed(profiles) for pair in p.numbers).items())),
    )


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Words, Words, Words]:
    """Its telling words, those of them that are names or figures, and its countries."""
    names = find_names(text)
    plain = text
    for name in reversed(names):
        if name.entry.kind in (Kind.COUNTRY, Kind.DEMONYM):
            plain = f"{plain[: name.start]} {name.entry.country.lower()} {plain[name.end :]}"
    stems = [(fold(word)[:_STEM], word) for word in _WORD.findall(plain)]
    return (
        frozenset(stem for stem, _ in stems) - _COMMON,
        frozenset(stem for stem, word in stems if not word[0].islower()) - _COMMON,
        frozenset(name.entry.country for name in names) - {INTERNATIONAL},
    )


def countries_in(text: str) -> list[str]:
    return sorted(_read(text)[2])


def _town(label: str) -> Words:
    """The narrowest place: of "Irbil, Kurdistan Region, Iraq", Irbil."""
    return _read(label.partition(",")[0])[1]


def _actor(told: Told) -> Actor:
    return told.code or "", _SIDES.get(told.role or "", "people"), _read(told.label)[0]


def _name(account: Account, at: int) -> Words:
    """The words of a proper name. A capital that only opens the sentence makes none."""
    written = _WORD.findall(account.words)
    marked = [word for word in written[at == 0 :] if word[0].isupper() or _YEAR.fullmatch(word)]
    is_name = len(written) > 1 and (marked or _YEAR.fullmatch(written[0]))
    end = at + len(account.words)
    year = _BESIDE.findall(f"{account.quote[max(0, at - 5) : at]}|{account.quote[end : end + 9]}")
    return _read(account.words)[0].union(*year) - {""} if is_name else frozenset()


def _identity(account: Account, family: str, name: Words, nations: Words) -> str:
    written, period = _WORD.findall(account.words), account.period or account.published
    if not name or not any(word[0].isupper() for word in written):
        return ""  # "the 2016 election" is many
    if family in NATIONAL:  # "the 2020 pandemic in Peru" is not the one in Chile
        name = name | nations
    if family == _STORM and period and written[-1].istitle() and len(written) > 1:
        return f"{family} {period.earliest[0]} {fold(written[-1])}"  # also once it is a hurricane
    is_dated = any(map(_YEAR.fullmatch, written))
    is_lasting = family in _LASTING and (len(name) > 2 or _read(account.words)[2])
    return " ".join([family, *sorted(name)]) if (is_dated and len(name) > 2) or is_lasting else ""
