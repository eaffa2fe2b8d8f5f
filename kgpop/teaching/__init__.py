"""A slow extractor labels a sample of a corpus, and a tagger learns from it."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kgpop import defaults
from kgpop.errors import KgpopError
from kgpop.evaluate import Evaluation, Gold, System
from kgpop.events import Document, Labelled, Unreadable
from kgpop.extractors.folder import MANIFEST
from kgpop.extractors.tagger.model import Model, load_model
from kgpop.files import replace_folder
from kgpop.learn.settings import Settings
from kgpop.learn.training import choose_device, train_model
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.sentences import split_sentences
from kgpop.teaching.sample import Pool, by_turns, draw_pool, least_sure
from kgpop.teaching.teacher import MARK, Effort, Teacher
from kgpop.triggers import Lexicon
from kgpop.triggers.words import stems
from kgpop.usage import Usage

LABELS, HELD_BACK = f"{MARK}.jsonl", f"held-back.{MARK}.jsonl"

_POOL_TIMES, _SCANNED_TIMES = 25, 7
"""Of the sentences to label: how many to choose from, and how many the first student reads."""
_FIRST_SHARE, _RANDOM_SHARE, _HELD_EVERY = 0.7, 0.35, 7
_FIRST_TIME, _FIRST_EPOCHS = 0.25, 6
_BATCHES, _TIMED = 10, 1_000


@dataclass(frozen=True, slots=True)
class Plan:
    sentences: int = defaults.SENTENCES
    minutes: float = defaults.TEACHING_MINUTES
    """For both trainings together."""
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        if not (self.sentences >= 20 and self.minutes > 0):
            raise KgpopError("--sentences must be at least 20, and --minutes above 0")
        choose_device(self.device)


@dataclass(frozen=True)
class Taught:
    corpus_sentences: int
    by_teacher: Effort
    """What the whole corpus would take."""
    usage: Usage | None
    unreadable: list[Unreadable]
    failed: int
    """Sentences on which the teacher gave no usable answer."""
    labelled: Sequence[Labelled] = ()
    held_back: Sequence[Labelled] = ()
    by_student: Effort | None = None
    """None in a dry run."""
    agreement: Evaluation | None = None
    """With the teacher on the held-back part, if that has an event."""
    coded: Evaluation | None = None
    events: Counter[str] | None = None
    """Labelled events of each class, the classes with none included."""


@dataclass(frozen=True)
class Lesson:
    teacher: Teacher
    lexicon: Lexicon
    coded: Sequence[Gold]
    out: Path
    plan: Plan
    progress: Progress

    @property
    def _work(self) -> Path:
        return self.out.with_name(f"{self.out.name}.teaching")

    def give(self, reader: Reader) -> Taught:
        teacher, plan = self.teacher, self.plan
        coded = {
            stems(s.text) for g in self.coded for s in split_sentences(g.labelled.document.text)
        }
        pool = draw_pool(reader, _POOL_TIMES * plan.sentences, plan.seed, coded, self.progress)
        if not pool.sentences:
            raise KgpopError("the corpus holds no sentence to learn from")
        wanted = min(plan.sentences, len(pool.sentences))
        if teacher.usage and teacher.usage.estimated:
            self._first_round(pool, wanted, 1.0)
            return Taught(pool.total, teacher.effort(pool.total), teacher.usage, pool.unreadable, 0)

        # With nothing to choose from, a second round could only ask about what is left.
        share = _FIRST_SHARE if len(pool.sentences) > plan.sentences else 1.0
        first, asked = self._first_round(pool, round(wanted * share), share)
        held = first[_HELD_EVERY - 1 :: _HELD_EVERY]
        training = [text for n, text in enumerate(first, 1) if n % _HELD_EVERY]
        self._require_events(training)
        seconds, start = 60 * plan.minutes, defaults.MODEL
        if len(asked) < wanted and teacher.budget_used < 1:
            started = time.monotonic()
            start = self._train(training, start, _FIRST_TIME * seconds, _FIRST_EPOCHS)
            self.progress.update(None, "finding where the student is least sure")
            rest = [s for s in pool.sentences if s not in asked][: _SCANNED_TIMES * wanted]
            unsure = least_sure(load_model(start), rest, training, wanted - len(asked))
            seconds = max(seconds - (time.monotonic() - started), seconds / 2)
            self.progress.update(None, f"asking the teacher about {len(unsure):,} more sentences")
            training += teacher.label(unsure)
        return self._finish(Path(self._train(training, start, seconds, None)), pool, training, held)

    def _first_round(
        self, pool: Pool, count: int, budget_share: float
    ) -> tuple[list[Labelled], set[Document]]:
        """Random and matching sentences by turns, so that a budget's end leaves some of both."""
        at_random = pool.sentences[: max(1, round(count * _RANDOM_SHARE))]
        self.progress.update(None, "matching the lexicon")
        others = by_turns(pool.sentences[len(at_random) :], self.lexicon)
        matching = list(islice(others, count - len(at_random)))
        labelled: list[Labelled] = []
        asked: set[Document] = set()
        for batch in range(_BATCHES):
            self.progress.update(batch / _BATCHES, f"{len(labelled):,} of {count:,} labelled")
            for sentences in (at_random, matching):
                labelled += self.teacher.label(sentences[batch::_BATCHES], sentences is at_random)
                asked.update(sentences[batch::_BATCHES])
            if self.teacher.budget_used >= budget_share:
                break
        return labelled, asked

    def _require_events(self, training: Sequence[Labelled]) -> None:
        if (count := sum(bool(text.mentions) for text in training)) < 5:
            stopped = self.teacher.usage and self.teacher.usage.stopped
            raise KgpopError(
                f"the teacher found events in {count} of {len(training):,} sentences, too few to "
                "learn from. "
                + (f"It stopped: {stopped}." if stopped else "Give more text, or more keywords.")
            )

    def _train(
        self, training: Sequence[Labelled], start: str, seconds: float, epochs: int | None
    ) -> str:
        """The model's folder. One that a stopped run finished is used again."""
        extractor, plan = self.teacher.extractor, self.plan
        made_of = json.dumps([repr(plan), start, epochs, [text.to_json() for text in training]])
        folder = self._work / hashlib.sha256(made_of.encode()).hexdigest()[:16] / "student"
        if not (folder / MANIFEST).exists():
            minutes = folder.with_name("minutes")  # a checkpoint resumes only the same settings
            if not minutes.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                minutes.write_text(f"{seconds / 60:.3g}")
            train_model(
                training,
                folder,
                dev=(),
                ontologies=extractor.ontologies,
                settings=Settings(
                    start_from=start,
                    epochs=epochs,
                    minutes=float(minutes.read_text()),
                    seed=plan.seed,
                ),
                device=plan.device,
                description=(
                    f"The texts are {MARK}, by kgpop's {extractor.run.get('extractor')} extractor "
                    f"with the model {extractor.run.get('model')}. Scores on them show agreement "
                    f"with that teacher, not accuracy. They are in {LABELS}."
                ),
                overwrite=False,
                started=time.monotonic(),
                progress=self.progress,
            )
        return str(folder)

    def _finish(
        self, folder: Path, pool: Pool, training: list[Labelled], held: list[Labelled]
    ) -> Taught:
        for name, texts in ((LABELS, training), (HELD_BACK, held)):
            (folder / name).write_bytes(b"".join(text.to_line() for text in texts))
        replace_folder(self.out, folder, self._work)
        self.progress.update(None, "measuring the student")
        model = load_model(self.out)
        student, timed = Teacher(model.tagger(), self.progress), pool.sentences[:_TIMED]
        student.label(timed, typical=True)
        events = Counter(dict.fromkeys((c for o in model.ontologies for c in o.classes), 0))
        events.update(mention.event_class for text in training for mention in text.mentions)
        return Taught(
            pool.total,
            self.teacher.effort(pool.total),
            self.teacher.usage,
            pool.unreadable,
            self.teacher.failed,
            training,
            held,
            student.effort(pool.total),
            _score(student, model, [Gold(text) for text in held]),
            _score(student, model, self.coded),
            events,
        )


def _score(student: Teacher, model: Model, gold: Sequence[Gold]) -> Evaluation | None:
    if not any(item.labelled.mentions for item in gold):
        return None
    found = student.label([item.labelled.document for item in gold])
    return Evaluation(gold, [System("student", [t.mentions for t in found])], model.ontologies)
