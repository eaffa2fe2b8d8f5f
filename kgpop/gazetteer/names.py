"""Names as keys: blind to accents, full stops in acronyms, hyphens and, mostly, case."""

import re
import unicodedata
from functools import lru_cache

# Combining accents belong to their word; "U.S." is one word.
WORD = re.compile(r"(?:[A-Za-z]\.){2,}|[A-Z](?:\.[A-Z])+\b|\w[\w\u0300-\u036f]*")
_SPELLINGS = {"saint": "st", "organisation": "organization"}


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    decomposed = unicodedata.normalize("NFKD", word.replace(".", "").casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return _SPELLINGS.get(plain, plain)


def fold_name(name: str) -> str:
    return " ".join(map(fold, WORD.findall(name)))


def name_key(name: str) -> str:
    """An acronym keeps its capitals, so that "US" and "WHO" differ from "us" and "who"."""
    return name if name.isupper() and name.isalnum() else fold_name(name)
