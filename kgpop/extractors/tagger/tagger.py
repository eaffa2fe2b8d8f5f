"""The tagger as an Extractor: texts to windows, batches to threads, mentions back to texts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from tokenizers import Tokenizer

from kgpop.events import Json, Mention
from kgpop.extractors.tagger.decode import Decoder
from kgpop.extractors.tagger.windows import equal_length_batches, make_windows
from kgpop.ontology import Ontology
from kgpop.sentences import split_sentences

_BATCH_TOKENS = 384


@dataclass(frozen=True)
class Tagger:
    tokenizer: Tokenizer
    decoder: Decoder
    ontologies: Sequence[Ontology]
    run: Json
    threads: int = 1

    def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        owners, windows = [], []
        for owner, text in enumerate(texts):
            for sentence in split_sentences(text):
                for window in make_windows(self.tokenizer, sentence):
                    owners.append(owner)
                    windows.append(window)
        batches = list(equal_length_batches(windows, _BATCH_TOKENS))
        mentions: list[list[Mention]] = [[] for _ in texts]
        found = self._pool.map(self.decoder.decode, ([windows[n] for n in b] for b in batches))
        for batch, results in zip(batches, found, strict=True):
            for index, result in zip(batch, results, strict=True):
                mentions[owners[index]].extend(result)
        return [sorted(found, key=lambda m: (m.span.start, m.event_class)) for found in mentions]

    def answer(
        self, texts: Sequence[str], events: Sequence[Sequence[Mention]]
    ) -> list[list[Mention]]:
        def read(text: str, given: Sequence[Mention]) -> list[Mention]:
            return [
                mention
                for sentence in split_sentences(text)
                for window in make_windows(self.tokenizer, sentence)
                for mention in self.decoder.answer(
                    window, [m for m in given if sentence.overlap(m.span)]
                )
            ]

        return list(self._pool.map(read, texts, events))

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """Calls side by side on one thread each beat one call on several threads."""
        return ThreadPoolExecutor(self.threads)
