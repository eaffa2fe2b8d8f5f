"""Classes with a `parent`: the built-in model finds the events, and only their kind is asked."""

from collections.abc import Iterator
from dataclasses import replace

from kgpop.errors import KgpopError
from kgpop.events import Mention
from kgpop.extractors.asking.codebook import Codebook
from kgpop.extractors.asking.judge import Judge
from kgpop.extractors.tagger.model import Model


class Kinds:
    def __init__(self, codebook: Codebook, model: Model, judge: Judge) -> None:
        self._judge = judge
        self._tagger = model.tagger()
        self._kinds = {
            name: kinds
            for ontology, head in zip(model.ontologies, model.labels.heads, strict=True)
            for name in head.classes
            if (kinds := [k for k in codebook.kinds if {*k.kind_of} & {*ontology.lineage(name)}])
        }
        for kind in codebook.kinds:
            if not any(kind in kinds for kinds in self._kinds.values()):
                raise KgpopError(
                    f"the built-in model never finds {' or '.join(kind.kind_of)}. Give {kind.id} "
                    "another parent, or none."
                )

    def __call__(self, sentence: str) -> Iterator[Mention]:
        found = {
            m.span: m for m in self._tagger.extract([sentence])[0] if m.event_class in self._kinds
        }
        for mention in found.values():
            if chosen := self._judge.kind(sentence, mention.span, self._kinds[mention.event_class]):
                kind, share = chosen
                yield replace(
                    mention,
                    event_class=kind.id,
                    values=tuple(v for v in mention.values if v.property in kind.properties),
                    confidence=round(share * (mention.confidence or 1), 3),
                )
