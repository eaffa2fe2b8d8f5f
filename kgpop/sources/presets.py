"""How a graph says what is an instance of what, and where its events are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.namespaces import PREFIXES, WD, WDT
from kgpop.sources.source import Bindings, Source, iris

_DBO = PREFIXES["dbo"]


@dataclass(frozen=True, slots=True)
class Preset:
    type_property: str = PREFIXES["rdf"] + "type"
    subclass_property: str = PREFIXES["rdfs"] + "subClassOf"
    roots: tuple[str, ...] = ()
    """Classes above its events, too general to be kept themselves."""
    strays: tuple[str, ...] = ()
    """Event classes that it does not put under those."""
    classes: str = ""
    """The namespace of its own classes."""
    properties: str = ""
    """The namespace of its own properties."""
    not_events: tuple[str, ...] = ()
    """Large trees that hang under its roots by mistake."""
    resources: str | None = None
    """A namespace in which things are named by their Wikipedia titles."""
    endpoint: str | None = None

    @property
    def bindings(self) -> Bindings:
        return {
            "type": ox.NamedNode(self.type_property),
            "subclass": ox.NamedNode(self.subclass_property),
        }


PRESETS = {
    "wikidata": Preset(
        WDT + "P31",
        WDT + "P279",
        (WD + "Q1190554", WD + "Q1656682"),  # occurrence, event
        classes=WD,
        properties=WDT,
        # film, television series, disease, profession, bilateral relation, newspaper, spacecraft
        not_events=tuple(
            f"{WD}Q{n}" for n in (11424, 5398426, 12136, 28640, 15221623, 11032, 40218)
        ),
        endpoint="https://query-next.wikidata.org/sparql",
    ),
    "dbpedia": Preset(
        roots=(_DBO + "Event",),
        strays=(_DBO + "Pandemic",),
        classes=_DBO,
        properties=_DBO,
        resources="http://dbpedia.org/resource/",
        endpoint="https://dbpedia.org/sparql",
    ),
}


def to_iri(written: str, source: Source) -> str:
    """An IRI, a CURIE under kgpop's or the source's prefixes, or a bare Wikidata id."""
    written = written.strip().removeprefix("<").removesuffix(">")
    prefix, colon, local = written.partition(":")
    namespace = {**PREFIXES, **source.prefixes}.get(prefix) if colon else None
    if written[1:].isdecimal() and written[0].upper() in "QP":
        return (WD if written[0] in "Qq" else WDT) + written.upper()
    iri = namespace + local if namespace and not local.startswith("//") else written
    if not (iris([iri]) and (namespace or local.startswith("//") or prefix in ("urn", "tag"))):
        raise KgpopError(f"{written} is neither a full IRI nor a CURIE with a known prefix")
    return iri


def choose_preset(
    source: Source,
    name: str | None,
    classes: Sequence[str],
    type_property: str | None,
    subclass_property: str | None,
) -> Preset:
    """The named preset, or else the one that has `classes`, or whose roots the source has."""
    if name and name.lower() not in PRESETS:
        raise KgpopError(f"--preset must be one of: {', '.join(PRESETS)}")
    if name:
        preset = PRESETS[name.lower()]
    elif source.event_classes:
        preset = Preset()
    else:
        fitting = (
            preset
            for preset in PRESETS.values()
            if (
                all(iri.startswith(preset.classes) for iri in classes)
                if classes
                else source.select("derive/probe", {**preset.bindings, "class": iris(preset.roots)})
            )
        )
        preset = next(fitting, Preset())
    return replace(
        preset,
        type_property=to_iri(type_property, source) if type_property else preset.type_property,
        subclass_property=(
            to_iri(subclass_property, source) if subclass_property else preset.subclass_property
        ),
    )
