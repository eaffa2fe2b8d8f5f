"""The commands that train and score."""

from typing import Annotated

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import options
from kgpop.learn.settings import Settings

_USUAL = Settings()


def train(
    context: typer.Context,
    labelled: options.LabelledFiles,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the model.")],
    dev: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Development texts; by default 8% are held back."),
    ] = None,
    ontology: options.Ontologies = None,
    encoder: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="A BERT-like encoder, by hub name or folder.")
    ] = _USUAL.encoder,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Train built-in, or a model of yours, further."),
    ] = None,
    blend: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Mix this share of --start-from back in at the end."),
    ] = _USUAL.blend,
    epochs: Annotated[int, typer.Option(help="The most passes over the data.")] = _USUAL.epochs,
    batch_size: Annotated[int, typer.Option(help="Sentences a step.")] = _USUAL.batch_size,
    learning_rate: Annotated[
        float, typer.Option(help="The encoder's peak rate.")
    ] = _USUAL.learning_rate,
    patience: Annotated[
        int, typer.Option(help="Stop after this many epochs with no gain.")
    ] = _USUAL.patience,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = _USUAL.seed,
    device: Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where to train.")] = "auto",
    about: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Markdown on the data's origin, for the card."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model that is in --out.")
    ] = False,
) -> None:
    """Train a tagger on labelled JSON Lines.

    Needs the "train" extra. The same command resumes a stopped run.

    \b
    kgpop train labelled.jsonl --ontology codebook.yaml --out my-model
    """
    import shlex

    from kgpop.cli.display import progress_bar, say
    from kgpop.cli.scores import show_scores

    with progress_bar(
        "Stopped. Run the same command to go on from the last checkpoint."
    ) as progress:
        scores = kgpop.train(**options.given(context), progress=progress)
    show_scores(scores, "table", per_class=False)
    say(
        f"The model and its card are in {out}.\nNext: kgpop populate INPUT --model "
        f"{shlex.quote(out)}"
    )


def eval(
    context: typer.Context,
    gold: Annotated[str, typer.Argument(help="Labelled JSON Lines.")],
    predicted: Annotated[
        str | None,
        typer.Argument(help="Output of `extract`; without it, the model reads the gold texts."),
    ] = None,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = defaults.EXTRACTOR,
    model: options.Model = defaults.MODEL,
    format: options.TableFormat = "table",
) -> None:
    """Score predictions against gold labels, overall and per class.

    \b
    kgpop eval gold.jsonl --model my-model
    """
    from kgpop.cli.display import progress_bar
    from kgpop.cli.scores import show_scores

    with progress_bar("Stopped.") as progress:
        scores = kgpop.eval(**options.given(context, "format"), progress=progress)
    show_scores(scores, format, per_class=True)
