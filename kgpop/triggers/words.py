"""English words: their stems, their inflections, and the questions that a verb makes."""

import re
from functools import lru_cache

import lemminflect
import snowballstemmer

from kgpop.gazetteer.names import fold
from kgpop.triggers import wordnet

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
LITTLE_WORDS = frozenset(
    """a about against an and as at away back by down for from in into of off on or out over the
    through to up upon with""".split()  # noqa: SIM905
)
# These say nothing without their object.
_LIGHT_VERBS = frozenset(["be", "do", "get", "give", "go", "have", "make", "put", "take", "use"])


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Porter's. A stemmer keeps state, so threads cannot share one."""
    return str(snowballstemmer.stemmer("english").stemWord(fold(word)))


def stems(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, WORD.findall(phrase)))


def as_words(name: str) -> str:
    """ "ArmsEmbargo", "arms_embargo" and "ARMS EMBARGO" are one phrase."""
    return " ".join(WORD.findall(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower()))


def lemma(word: str) -> str:
    """ "sanctions" to "sanction". A word that is its own entry, such as "wound", stays."""
    found = [one for lemmas in lemminflect.getAllLemmas(word).values() for one in lemmas]
    return word if word in found or not found else str(found[0])


def inflections(phrase: str) -> set[str]:
    """Those that stemming does not join: "shot" for "shoot", and "shot down" for "shoot down"."""
    first, _, rest = phrase.partition(" ")
    forms = {form for forms in lemminflect.getAllInflections(first).values() for form in forms}
    return {phrase, *(f"{form} {rest}".strip() for form in forms)}


def starts_with_its_verb(phrase: str) -> bool:
    """ "Cut ties" and "call for help" do; "travel ban" and "arms embargo" end with their act."""
    first, *rest = phrase.split()
    if not rest or not wordnet.is_verb(first) or lemma(first) != first:
        return False
    has_object = not LITTLE_WORDS.isdisjoint(rest) or lemma(rest[-1]) != rest[-1]
    return has_object or "NN" not in lemminflect.getAllInflections(first)


def verbs_in(phrase: str) -> list[str]:
    """The words of a longer name that can stand for it, the likeliest first."""
    words = [word for word in phrase.split() if word not in LITTLE_WORDS]
    if " " not in phrase or not words:
        return []
    ends = [words[0], lemma(words[-1])]
    ordered = dict.fromkeys(ends if starts_with_its_verb(phrase) else reversed(ends))
    return [word for word in ordered if wordnet.is_verb(word) and word not in _LIGHT_VERBS]


def conjugate(verb: str, tag: str) -> str:
    """`tag` is Penn's. Only the first word of "protest against" changes."""
    first, _, rest = verb.partition(" ")
    forms = lemminflect.getInflection(first, tag) or (first,)
    return f"{forms[0]} {rest}".strip()


def actor_questions(verb: str) -> tuple[str, str]:
    """ "Who protests?" and "Who is protested against?"."""
    words = verb.split()
    if len(words) > 1 and words[-1] in ("against", "at", "for", "from", "on", "to", "with"):
        active = " ".join(words[:-1])
        if len(words) > 2:  # "impose sanctions on"
            return f"Who {conjugate(active, 'VBZ')}?", f"{words[-1].title()} whom do they {active}?"
        return f"Who {conjugate(active, 'VBZ')}?", f"Who is {conjugate(verb, 'VBN')}?"
    if len(words) > 1 and words[-1] not in LITTLE_WORDS:  # "cut ties"
        return f"Who {conjugate(verb, 'VBZ')}?", f"Whom does it affect when they {verb}?"
    return f"Who {conjugate(verb, 'VBZ')}?", f"Who is {conjugate(verb, 'VBN')}?"
