"""The rules that stand in for T-SEE's filtering by hand."""

import re
from collections.abc import Sequence
from functools import cache

from kgpop.derive.facts import Facts, name_in
from kgpop.gazetteer import INTERNATIONAL, Kind, find_names
from kgpop.namespaces import KG, PREFIXES, WDT, XSD
from kgpop.ontology import load_ontologies, shipped_names
from kgpop.ontology.known import EXTERNAL_ID, is_identifier, wikidata_property
from kgpop.sources.presets import Preset

IDENTIFIER, MEDIA, HOUSEKEEPING = "an identifier", "media or a web address", "housekeeping"
NEVER = (IDENTIFIER, MEDIA, HOUSEKEEPING)
FOREIGN, UNSTATED = "outside the graph's own vocabulary", "a kind of value that text does not state"

_THING = re.compile(
    r"(?:^|\s)(?:satellite|telescope|spacecraft|probe|rover|lander|orbiter|rocket|station|"
    r"observatory|instrument|vehicle|aircraft|ship|building|stadium|venue|museum|monument|"
    r"film|album|song|book|newspaper|magazine|website|software|video game|character|"
    r"(?:television|tv|radio|web|film) (?:series|programme|program|episode)|disease|syndrome|"
    r"profession|person|human|organi[sz]ation|company|team|club|political party|"
    r"bilateral relation|trophy|"
    r"list|category|template)s?$"
)
_MORE_EVENT_NOUNS = "championship conference contest edition flight game launch meeting season"
_AFTER_HEAD = re.compile(r"\s(?:of|in|for|at|to|by|on|with|from|against|between|during)\s|\s\(|,")
_NO_COUNTRY = re.compile(r"(?:American|Australian|Canadian)(?: rules)? football", re.IGNORECASE)
_BY_NAME = {
    IDENTIFIER: re.compile(
        r"\b(?:ids?|identifiers?|identified by|(?<!dress )code|isbn|issn|doi|uuid|guid|"
        r"username|hashtag|slug|"
        r"(?:record|case|file|ticket|catalog(?:ue)?|accession|inventory|reference|"
        r"serial) (?:number|no))$"
    ),
    MEDIA: re.compile(
        r"\b(?:images?|photo(?:graph)?s?|pictures?|logo|icon|thumbnail|depiction|videos?|audio|"
        r"map|gallery|url|uri|website|web site|home ?page|caption|image size|"
        r"(?:external|web) link)$"
    ),
    HOUSEKEEPING: re.compile(
        r"^wiki|\b(?:wiki[mpd]\w+|wikiproject|commons|template|topic's|described|"
        r"different from|same as|see also|duplicated item|has list|is a list of|"
        r"category (?:for|of|contains)|(?:related|member|main) category|primary topic|"
        r"was (?:derived|generated|attributed)|main entity)\b|"
        r"^(?:abstract|description|comment|label|(?:alternate |alt )?name|(?:has )?note|"
        r"(?:date |last )?(?:modified|updated|edited)(?: \w+)?|(?:date |record )?created(?: at)?|"
        r"(?:entered|imported) \w+|revision|version)$"
    ),
}
_MEDIA_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|tiff?|pdf|og[gva]|mp[34]|wav|webm)(?:\?.*)?$"
)
_BY_WIKIBASE_TYPE = {
    EXTERNAL_ID: IDENTIFIER,
    **dict.fromkeys(("CommonsMedia", "Url", "GeoShape", "TabularData"), MEDIA),
    **dict.fromkeys(("WikibaseProperty", "WikibaseEntitySchema"), HOUSEKEEPING),
    **dict.fromkeys(("GlobeCoordinate", "Math", "MusicalNotation"), UNSTATED),
}
_ABOUT_THE_RECORD = (
    *(PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "skos")),
    *(PREFIXES["dct"] + name for name in ("subject", "source", "creator", "license", "issued")),
    *(PREFIXES["schema"] + name for name in ("about", "version")),
    "http://wikiba.se/ontology#",
)
_UNSTATED_TYPES = re.compile(r"#(?:boolean|\w+Binary|wktLiteral|geoJSONLiteral|Geometry)$")


def head_noun(label: str) -> str:
    """Up to the noun that a label is a kind of: "Siege of Acre" gives "siege"."""
    return _AFTER_HEAD.split(label.lower(), maxsplit=1)[0].strip()


def names_a_thing(label: str) -> bool:
    return bool(_THING.search(head_noun(label)))


def names_an_event(label: str) -> bool:
    return head_noun(label).rpartition(" ")[2].removesuffix("s") in _event_nouns()


@cache
def _event_nouns() -> set[str]:
    classes = [c for o in load_ontologies(shipped_names()) for c in o.classes.values()]
    labels = [c.label for c in classes if not c.dyadic] + _MORE_EVENT_NOUNS.split()
    return {head_noun(label).rpartition(" ")[2].removesuffix("s") for label in labels}


def is_about_one_country(term: str, facts: Facts) -> bool:
    label = _NO_COUNTRY.sub("", facts.label(term))
    # In lower case, "turkey" and "china" are no countries; alone, "Marathon" is no town.
    names = [] if label.islower() else find_names(label)
    countries = {n.entry.country for n in names if n.entry.kind is not Kind.PLACE or " " in label}
    return len(set(facts.get(term, "country")) or countries - {INTERNATIONAL}) == 1


def described_as(iri: str) -> str:
    """Wikibase describes a property under its entity's IRI, not its predicate's."""
    return re.sub(r"/prop/direct/(?=P\d+$)", "/entity/", iri)


def wikibase_type(iri: str, facts: Facts) -> str | None:
    known = wikidata_property(iri)
    stated = [value.rpartition("#")[2] for value in facts.get(described_as(iri), "datatype")]
    return next(iter(stated), known.datatype if known else None)


def property_label(iri: str, facts: Facts) -> str:
    known = wikidata_property(iri)
    unlabelled = not facts.get(described_as(iri), "label")
    return known.label if known and known.label and unlabelled else facts.label(described_as(iri))


def property_fault(
    iri: str, datatype: str, examples: Sequence[str], facts: Facts, preset: Preset
) -> str | None:
    """Why a property is no relation of an event, if it is none."""
    example = examples[0] if examples else ""
    if iri in (
        preset.type_property,
        preset.subclass_property,
        WDT + "P31",
        WDT + "P279",
    ) or iri.startswith(_ABOUT_THE_RECORD):
        return HOUSEKEEPING
    if iri.startswith(KG):
        shipped = load_ontologies(shipped_names())
        return None if any(iri.removeprefix(KG) in o.properties for o in shipped) else HOUSEKEEPING
    kind = wikibase_type(iri, facts)
    if kind in _BY_WIKIBASE_TYPE or is_identifier(iri):
        return _BY_WIKIBASE_TYPE.get(kind or "", IDENTIFIER)
    names = [property_label(iri, facts).lower(), *map(name_in, (iri, *facts.get(iri, "above")))]
    for reason, words in _BY_NAME.items():
        # A Wikidata item is neither an identifier nor a file, whatever the property is called.
        if any(map(words.search, names)) and (kind != "WikibaseItem" or reason == HOUSEKEEPING):
            return reason
    if datatype and PREFIXES["owl"] + "InverseFunctionalProperty" in facts.get(iri, "type"):
        return IDENTIFIER
    is_address = datatype == XSD + "anyURI" or (
        datatype and example.startswith(("http:", "https:"))
    )
    if is_address or _MEDIA_FILE.search(example.lower()):
        return MEDIA
    if _UNSTATED_TYPES.search(datatype) or re.search(
        r"\b(?:lat|latitude|lng|lon|long|longitude)$", names[0]
    ):
        return UNSTATED
    return None if iri.startswith(preset.properties) else FOREIGN
