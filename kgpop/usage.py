"""What asking a language model took."""

from collections import Counter
from dataclasses import dataclass, field, fields


@dataclass(frozen=True, slots=True)
class Spent:
    requests: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    """Of the prompt tokens, those that the server read from its own cache."""
    completion_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass
class Usage:
    spent: Spent = field(default_factory=Spent)
    """By this run; in a dry run, what it would spend."""
    reused: Spent = field(default_factory=Spent)
    """What the answers from kgpop's cache took when they were first asked for."""
    priced: bool = False
    """Without prices, the cost is unknown and not zero."""
    estimated: bool = False
    questions: Counter[str] = field(default_factory=Counter)
    """By step. A vote is one question, however many answers it draws."""
    answers: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    """Parts of replies that were left out, by reason."""
    budget_used: float = 0.0
    """The share of --max-cost or --max-requests, whichever is greater."""
    stopped: str | None = None
    """Why no more was asked, if the run ended early."""
    faulty: bool = False
    """It was stopped by a fault, not by its budget."""
