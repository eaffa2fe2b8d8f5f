"""What a person must review before it goes to Wikidata: parts taken for wholes, and people."""

import re
from functools import cached_property

from kgpop.gazetteer import find_names
from kgpop.graph.stored import Facts
from kgpop.graph.terms import KG, RDFS, WDT
from kgpop.handover.evidence import TOLLS, Stated, item_id
from kgpop.linking.items import ORGANISATION, PLACE
from kgpop.namespaces import WDT as DIRECT
from kgpop.resolve.date_forms import MONTH

_ACCUSING = ("P8031", "P8032", "P1591", "P533")
"""Perpetrator, victim, defendant and target."""
_IMPLICATING = ("P710", "P664", "P137")
"""Participant, organiser and operator."""
_HARMFUL = {"Q1174599", "Q179057", "Q124757", "Q318296", "Q8016240", "Q45382", "Q171558", "Q168983"}
"""Attack, explosion, riot, kidnapping, trial, coup, accident and fire."""
_EXTENDED = {
    *("Q198", "Q124734", "Q10931", "Q467011", "Q2001676", "Q188055", "Q273120"),  # conflicts
    *("Q3241045", "Q81054", "Q8068", "Q169950"),  # outbreak, storm, flood, wildfire
    *("Q13406554", "Q132241"),  # competition, festival
}
_ELECTION, _MATCH, _GAMES = "Q40231", "Q16510064", "Q167170"
_WINNERS = ("P1346", "P991")
_PART = re.compile(
    r"(?i)\b(?:stages?|rounds?|legs?|heats?|(?:semi|quarter)-?finals?|primar(?:y|ies)|medals?|"
    r"constituenc(?:y|ies)|qualif\w+|popular vote)\b"
)
_CHARGE = re.compile(r"(?i)\b(?:suspect|arrest|accus|charg|convict|detain|blam|sentenc|victim)")
_CAPITALISED = re.compile(rf"\b(?!\w+day\b|(?i:{MONTH})\b)[A-ZÀ-Þ][a-zß-ÿ]+")
_OPENING = re.compile(r"\W*(?:An?|The|At|On|In|Police|Officials|Authorities|\w+ly)\b")


class Caution:
    """About one event."""

    def __init__(self, event: Facts) -> None:
        self._event = event

    @cached_property
    def _classes(self) -> set[str | None]:
        lineage = [self._event.of(WDT.P31)]
        for known in lineage:
            seen = {facts.subject for facts in lineage}
            lineage += [f for f in known.each(RDFS.subClassOf) if f.subject not in seen]
        return {item_id(facts.subject) for facts in lineage}

    def may_be_of_a_part(self, stated: Stated) -> bool:
        """A day's toll is not the war's, nor a stage's winner the race's."""
        name, classes = stated.property, self._classes
        if _PART.search(stated.source.quote):
            return name != "P17"
        if _ELECTION in classes:
            towns = (
                c for c in stated.mention.each(KG.claim) if c.text(KG.property) == DIRECT + "P276"
            )
            return name in ("P276", *_WINNERS) and any(towns)
        if _MATCH in classes or _EXTENDED.isdisjoint(classes):
            return False
        return name in (*TOLLS, "P585", "P276", "P17", "P1110") or (
            name in _WINNERS and _GAMES in classes
        )

    def may_accuse(self, claim: Facts) -> bool:
        name, thing = (claim.text(KG.property) or "").removeprefix(DIRECT), claim.of(KG.value)
        is_body = thing.is_a(KG.Organisation) or thing.is_a(KG.Country)
        is_grave = name in _ACCUSING or (name in _IMPLICATING and bool(_HARMFUL & self._classes))
        return is_grave and not is_body and claim.text(KG.kind) not in (ORGANISATION, PLACE)

    def may_expose(self, stated: Stated) -> bool:
        """Whether the quotation, on a grave matter, has a name that is no known place or body."""
        quote, claims = stated.source.quote, stated.mention.each(KG.claim)
        if not (
            _HARMFUL & self._classes or _CHARGE.search(quote) or any(map(self.may_accuse, claims))
        ):
            return False
        places = [c.text(KG.text) or "" for c in claims if c.of(KG.value).is_a(KG.Place)]
        known = " ".join([*places, *(quote[name.start : name.end] for name in find_names(quote))])
        opening = _OPENING.match(quote)
        return any(
            word not in known
            for word in _CAPITALISED.findall(quote, opening.end() if opening else 0)
        )
