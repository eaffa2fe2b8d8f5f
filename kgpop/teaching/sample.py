"""Which of a corpus's sentences to ask the teacher about."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from kgpop.events import Document, Labelled, Mention, Unreadable
from kgpop.extractors import Extractor
from kgpop.extractors.asking import Asking
from kgpop.extractors.tagger.model import Model
from kgpop.learn.tagger.tune import with_threshold
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.sentences import split_sentences
from kgpop.triggers import Lexicon
from kgpop.triggers.entries import from_wordnet
from kgpop.triggers.words import stems

_FAINTEST, _NOVELTY, _COUNTED = 0.1, 0.5, 2


@dataclass(frozen=True)
class Pool:
    """Distinct sentences in a random order, each as a document."""

    sentences: list[Document]
    total: int
    """Of the whole corpus."""
    unreadable: list[Unreadable]


def draw_pool(
    reader: Reader, size: int, seed: int, withheld: Container[tuple[str, ...]], progress: Progress
) -> Pool:
    """Those with the highest hashes: one pass, and the same pool whatever the corpus's order."""
    heap: list[bytes] = []
    kept: dict[bytes, Document] = {}
    total, unreadable = 0, []
    for document in reader.documents():
        if isinstance(document, Unreadable):
            unreadable.append(document)
            progress.note(str(document))
            continue
        for number, sentence in enumerate(split_sentences(document.text), 1):
            total += 1
            key = hashlib.sha256(f"{seed} {sentence.text}".encode()).digest()
            if (
                key in kept
                or (withheld and stems(sentence.text) in withheld)
                or (len(heap) == size and key < heap[0])
            ):
                continue
            kept[key] = replace(document, id=f"{document.id}#{number}", text=sentence.text)
            heapq.heappush(heap, key)
            if len(heap) > size:
                del kept[heapq.heappop(heap)]
        progress.update(reader.fraction, f"sampling from {total:,} sentences")
    return Pool([kept[key] for key in sorted(kept, reverse=True)], total, unreadable)


def sampling_lexicon(teacher: Extractor) -> Lexicon:
    """The teacher's own words where it has any, else WordNet's."""
    own = teacher.lexicon.entries if isinstance(teacher, Asking) and teacher.lexicon else {}
    classes = (known for ontology in teacher.ontologies for known in ontology.classes.values())
    return Lexicon({known.id: own.get(known.id) or from_wordnet(known) for known in classes})


def by_turns(sentences: Sequence[Document], lexicon: Lexicon) -> Iterator[Document]:
    """A match of each class in turn, so that rare classes get their share; then the rest."""
    matching: dict[str, dict[Document, None]] = defaultdict(dict)
    loosely: dict[str, dict[Document, None]] = defaultdict(dict)
    for sentence in sentences:
        for match in lexicon.matches(sentence.text):
            (loosely if match.is_synonym else matching)[match.event_class][sentence] = None
    queues = [chain(matching[name], loosely[name]) for name in lexicon.entries]
    in_turn = filter(None, chain.from_iterable(zip_longest(*queues)))
    return iter(dict.fromkeys(chain(in_turn, sentences)))


def least_sure(
    student: Model, sentences: Sequence[Document], learned: Iterable[Labelled], count: int
) -> list[Document]:
    """Its scores lie near its threshold, or it takes for an event a word it was never shown."""
    thresholds = {
        name: head.thresholds.event for head in student.labels.heads for name in head.classes
    }
    shown = {(m.event_class, stems(m.span.text)) for text in learned for m in text.mentions}

    def doubt(mention: Mention) -> float:
        threshold = thresholds[mention.event_class]
        distance = abs((mention.confidence or 0) - threshold) / max(threshold, 1 - threshold)
        return (
            1 - distance + _NOVELTY * ((mention.event_class, stems(mention.span.text)) not in shown)
        )

    eager = with_threshold(student, "event", [_FAINTEST] * len(student.labels.heads)).tagger()
    doubts = [
        sum(heapq.nlargest(_COUNTED, map(doubt, mentions)))
        for mentions in eager.extract([sentence.text for sentence in sentences])
    ]
    order = sorted(range(len(sentences)), key=lambda n: -doubts[n])
    return [sentences[n] for n in islice(order, count)]
