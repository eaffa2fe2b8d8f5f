"""From a codebook with no labelled data to trigger words, and to a fast model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgpop import defaults
from kgpop.api.arguments import choose_extractor, need_torch, split_options
from kgpop.evaluate.cases import refuse_unknown_classes
from kgpop.evaluate.gold import read_gold, spelled_as_in
from kgpop.extractors import Extractor
from kgpop.extractors.asking.options import AskOptions
from kgpop.extractors.folder import MANIFEST
from kgpop.files import StrPath, check_out_folder
from kgpop.ontology import OntologySources, load_ontologies
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader

if TYPE_CHECKING:
    from kgpop.teaching import Taught
    from kgpop.triggers import Lexicon


def lexicon(
    ontology: OntologySources,
    out: StrPath,
    *,
    model: StrPath = defaults.MODEL,
    progress: Progress | None = None,
    **options: Any,
) -> "Lexicon":
    """Add the trigger words of the classes that `out` lacks to that file."""
    from kgpop.extractors.assembly import Assembly

    progress, asking = progress or Progress(), AskOptions(lexicon=out, **options)
    asking.check_for(defaults.ZERO_SHOT)
    assembly = Assembly(load_ontologies(ontology), model, asking, progress)
    try:
        return assembly.lexicon()
    finally:
        if assembly.chat:
            progress.spent(assembly.chat.meter.usage)


def teach(
    inputs: Inputs,
    out: StrPath,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor = defaults.ZERO_SHOT,
    model: StrPath = defaults.MODEL,
    sentences: int = defaults.SENTENCES,
    minutes: float = defaults.TEACHING_MINUTES,
    coded: Inputs | None = None,
    seed: int = 0,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> "Taught":
    """Have `extractor` label a sample of `inputs`, and train a tagger on it into `out`.

    `options` are those of `populate`. The same call again resumes a run that was stopped.
    """
    need_torch("teach")
    progress, out = progress or Progress(), Path(out).resolve()
    reading, asking = split_options(options)
    check_out_folder(out, MANIFEST, "model", overwrite)
    reader, gold = Reader(inputs, reading, progress), read_gold(coded) if coded else []
    from kgpop.teaching import Lesson, Plan
    from kgpop.teaching.sample import sampling_lexicon
    from kgpop.teaching.teacher import Teacher

    plan = Plan(sentences, minutes, seed, device)
    chosen = choose_extractor(extractor, model, ontology, asking, progress)
    teacher = Teacher(chosen, progress)
    try:
        gold = spelled_as_in(chosen.ontologies, gold)
        refuse_unknown_classes(gold, chosen.ontologies)
        return Lesson(teacher, sampling_lexicon(chosen), gold, out, plan, progress).give(reader)
    finally:
        if teacher.usage:
            progress.spent(teacher.usage)
