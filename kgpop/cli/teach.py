"""The commands for a codebook with no labelled data."""

import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import asking, options

if TYPE_CHECKING:
    from kgpop.teaching import Taught
    from kgpop.teaching.teacher import Effort

_FEW_EVENTS = 10


@options.also(asking.endpoint, asking.drawing)
def lexicon(
    context: typer.Context,
    ontology: Annotated[str, typer.Argument(metavar="CODEBOOK", help="A .yaml or .ttl file.")],
    out: Annotated[str, typer.Option("--out", "-o", metavar="FILE", help="The lexicon's file.")],
    model: options.Model = defaults.MODEL,
    **_: Any,
) -> None:
    """Write zero-shot's trigger words, to read and edit.

    They come from WordNet, or from an endpoint. Classes that the file has are left as they are.

    \b
    kgpop lexicon codebook.yaml --out lexicon.yaml
    """
    from kgpop.cli.display import counted, progress_bar, say

    with progress_bar("Stopped.") as progress:
        entries = kgpop.lexicon(**options.given(context), progress=progress).entries
    words = sum(len(entry.triggers) + len(entry.synonyms) for entry in entries.values())
    say(
        f"{counted(words, 'word')} for {counted(len(entries), 'class')}.\nNext: kgpop populate "
        f"INPUT --ontology {shlex.quote(ontology)} --extractor zero-shot "
        f"--lexicon {shlex.quote(out)}"
    )


@options.also(options.reading, *asking.ALL, asking.dry_run)
def teach(
    context: typer.Context,
    inputs: options.Inputs,
    ontology: Annotated[list[str], typer.Option(metavar="NAME|FILE", help="Your codebook.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the model and labels.")],
    extractor: Annotated[
        str, typer.Option("--extractor", "--teacher", metavar="zero-shot|llm", help="The teacher.")
    ] = defaults.ZERO_SHOT,
    model: options.Model = defaults.MODEL,
    sentences: Annotated[
        int, typer.Option(help="How many the teacher labels.")
    ] = defaults.SENTENCES,
    minutes: Annotated[
        float, typer.Option(help="The most time for training; labelling comes on top.")
    ] = defaults.TEACHING_MINUTES,
    coded: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Your own coded sample to score against: CSV or JSON Lines."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same sample.")] = 0,
    device: options.Device = "auto",
    overwrite: options.Overwrite = False,
    **_: Any,
) -> None:
    """Have a slow extractor label a sample, and train a fast model on it.

    Needs the "train" extra. The same command resumes a stopped run.

    \b
    kgpop teach articles/ --ontology codebook.yaml --out my-model
    """
    from kgpop.cli.display import counted, progress_bar, say

    with progress_bar("Stopped. Run the same command to go on.") as progress:
        taught = kgpop.teach(**options.given(context), progress=progress)
    _show(taught, out)
    if taught.unreadable:
        say(f"Could not read {counted(len(taught.unreadable), 'record')}, named above.")
        raise typer.Exit(1)


def _show(taught: "Taught", out: str) -> None:
    from kgpop.cli.display import counted, say
    from kgpop.cli.scores import show_scores
    from kgpop.teaching import LABELS

    whole = f"The whole corpus, {counted(taught.corpus_sentences, 'sentence')}, would take"
    if taught.by_student is None:
        say(f"{whole} the teacher {_effort(taught.by_teacher, timed=False)}.")
        return
    for title, scores in (
        (
            f"the teacher, on {counted(len(taught.held_back), 'held-back sentence')}",
            taught.agreement,
        ),
        ("your coded sample", taught.coded),
    ):
        if scores:
            print(f"\nAgreement with {title}")
            show_scores(scores)
    print(f"\n{whole}\n  the teacher: {_effort(taught.by_teacher)}")
    print(f"  the student: {_effort(taught.by_student)}", flush=True)
    if taught.agreement is None:
        say("The held-back sentences have no event, so agreement with the teacher is unknown.")
    if taught.usage and taught.usage.stopped:
        say("For a larger sample, run it again with --overwrite; what was answered is then free.")
    if taught.failed:
        say(f"Left out {counted(taught.failed, 'sentence')} that the teacher failed on.")
    if few := [f"{name} {n}" for name, n in (taught.events or {}).items() if n < _FEW_EVENTS]:
        say(f"Too few labelled events to learn these classes well: {', '.join(few):.300}.")
    say(
        f"The model is in {out}, with its {counted(len(taught.labelled), 'sentence')} in {LABELS}."
        f"\nNext: kgpop populate INPUT --model {shlex.quote(out)}"
    )


def _effort(effort: "Effort", timed: bool = True) -> str:
    from kgpop.cli.display import money

    units = (("hours", 3600), ("minutes", 60))
    unit, size = next((u for u in units if effort.seconds >= 2 * u[1]), ("seconds", 1))
    parts = [f"{effort.seconds / size:,.1f} {unit}"] * timed
    parts += [f"{effort.requests:,.0f} requests"] * bool(effort.requests)
    if effort.cost is None:
        return ", ".join([*parts, "at a cost that --price would tell"])
    return ", ".join(
        [*parts, f"at a cost of {money(effort.cost)}" if effort.cost else "at no cost"]
    )
