"""A model's folder: its manifest, its files' checksums and its ontologies. No pickles."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kgpop.defaults import MODEL
from kgpop.errors import KgpopError
from kgpop.events import Json
from kgpop.files import StrPath, read_text
from kgpop.ontology import BUILT_IN, Ontology, load_ontology
from kgpop.resources import BUILT_IN_MODEL

FORMAT = 2
MANIFEST = "model.json"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    name: str
    manifest: Json

    @classmethod
    def open(cls, source: StrPath) -> "ModelFolder":
        path = BUILT_IN_MODEL if source == MODEL else Path(source)
        if not (path / MANIFEST).is_file():
            raise KgpopError(
                f'no model at {path}. Give "{MODEL}" or a folder that `kgpop train` wrote.'
            )
        with damage_in(path):
            manifest = json.loads(read_text(path / MANIFEST))
            if manifest["format"] > FORMAT:
                raise KgpopError(
                    f"{path} has model format {manifest['format']}; this kgpop reads "
                    f"{FORMAT}. Upgrade kgpop."
                )
            for name, digest in manifest["files"].items():
                if (
                    ".." in Path(name).parts
                    or Path(name).is_absolute()
                    or digest != _digest(path / name)
                ):
                    raise ValueError(f"{name} is not the file it was saved with")
            return cls(path, MODEL if source == MODEL else path.resolve().name, manifest)

    @property
    def extractor(self) -> str:
        return str(self.manifest.get("extractor"))

    def ontology(self, name: str) -> Ontology:
        own = self.path / f"{name}.ttl"
        return load_ontology(own if own.exists() else name)

    def run(self, settings: Json) -> Json:
        described = json.dumps(self.manifest, sort_keys=True).encode()
        return {
            "extractor": self.extractor,
            "model": self.name,
            "fingerprint": hashlib.sha256(described).hexdigest()[:16],
            "settings": settings,
        }

    def match(self, own: Sequence[Ontology], wanted: Sequence[Ontology]) -> list[int]:
        """Which of the model's `own` ontologies answers each of the `wanted`."""
        numbers = [self._match(own, ontology) for ontology in wanted]
        if len(set(numbers)) < len(numbers):
            raise KgpopError(
                "two of the ontologies cover the same part of the model; give them one run each"
            )
        return numbers

    def _match(self, own: Sequence[Ontology], ontology: Ontology) -> int:
        """An ontology may be one of the model's own, or keep only some of its classes."""
        names = [known.name for known in own]
        fitting = [n for n, o in enumerate(own) if ontology.classes.keys() <= o.classes.keys()]
        if fitting:
            return max(fitting, key=lambda n: names[n] == ontology.name)
        unknown = [c for c in ontology.classes if all(c not in o.classes for o in own)]
        if not unknown:
            raise KgpopError(
                f"ontology {ontology.name} mixes classes of {' and '.join(names)}; split it in two"
            )
        raise KgpopError(
            f"the {self.name} model knows {' and '.join(names)}, but not these classes of "
            f"{ontology.name}: {', '.join(unknown):.200}. With no labelled examples, add "
            "--extractor zero-shot, or use `kgpop teach`. With some, run "
            "`kgpop train LABELLED --ontology FILE --out DIR`, then pass --model DIR."
        )


@contextmanager
def damage_in(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise KgpopError(f"the model at {path} is damaged: {error}") from error


def save_manifest(
    path: Path, extractor: str, files: Iterable[str], ontologies: Sequence[Ontology], facts: Json
) -> None:
    for ontology in ontologies:
        if ontology.name not in BUILT_IN:
            (path / f"{ontology.name}.ttl").write_text(ontology.turtle, encoding="utf-8")
    digests = {name: _digest(path / name) for name in files}
    manifest = {"format": FORMAT, "extractor": extractor, "files": digests, **facts}
    (path / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
