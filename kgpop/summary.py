"""What a run did."""

from collections import Counter
from dataclasses import dataclass, field

from kgpop.events import Unreadable
from kgpop.usage import Usage


@dataclass
class Summary:
    documents: int = 0
    """Documents read for at least one ontology that was new to them."""
    already_stored: int = 0
    differing: list[str] = field(default_factory=list)
    """Ids of documents that came with other labels than the stored ones, which were kept."""
    undated: int = 0
    events: Counter[str] = field(default_factory=Counter)
    """By ontology: how many more the store has."""
    merged: int = 0
    """Mentions that report an event which another mention reports too."""
    replaced: int = 0
    linked: int = 0
    """Values that a linker gave an item."""
    compared: Counter[str] = field(default_factory=Counter)
    """Events that the target graph has ("known"), may have ("unsure") or lacks ("new")."""
    kinds: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By ontology, and category or class."""
    mentions_only: Counter[str] = field(default_factory=Counter)
    """Mentions that make no event, by modality."""
    rejected: Counter[str] = field(default_factory=Counter)
    """By reason."""
    identifiers: int = 0
    """Values of identifier properties, which a store never takes."""
    unreadable: list[Unreadable] = field(default_factory=list)
    """Those that are `Failed` are tried again by the next run."""
    usage: Usage | None = None
    """What asking a language model took, and whether a budget stopped the run."""
    seconds: float = 0.0
