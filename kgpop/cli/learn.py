"""The commands that make labelled data, train and score."""

from typing import Annotated, Any, Literal

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import asking, options
from kgpop.learn.settings import Settings

_USUAL = Settings()


def dataset(
    context: typer.Context,
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="TEXT...", help="MediaWiki XML dumps, or JSON Lines with links."),
    ],
    graph: Annotated[
        list[str],
        typer.Option(
            "--graph",
            "--source",
            metavar="SOURCE",
            help="An endpoint, a store, or RDF files: repeat it for each.",
        ),
    ],
    ontology: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The classes and properties to label.")
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the dataset.")],
    event_free: Annotated[
        float, typer.Option(metavar="SHARE", help="Of sentences with no event.")
    ] = defaults.EVENT_FREE,
    seed: Annotated[int, typer.Option(help="The same seed gives the same parts.")] = 0,
    site: Annotated[
        str, typer.Option(metavar="URL", help="Where the titles of JSON Lines are.")
    ] = defaults.SITE,
    text_column: options.Column = None,
    date_order: options.DateOrder = None,
    preset: options.Preset = None,
    type_property: options.TypeProperty = None,
    subclass_property: options.SubclassProperty = None,
    contact: options.Contact = None,
    timeout: options.Timeout = defaults.TIMEOUT,
    refresh: options.Refresh = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Label linked text with what a graph knows of its events.

    Writes training, development and test parts. An endpoint is sent the links' titles, but no
    sentence.

    \b
    kgpop dataset pages.xml.bz2 --graph graph.ttl --ontology incidents.ttl --out data
    """
    from kgpop.cli.display import progress_bar
    from kgpop.cli.grown import show_dataset

    with progress_bar("Stopped. An endpoint's answers are kept for the next run.") as progress:
        made = kgpop.dataset(**options.given(context), progress=progress)
    show_dataset(made, out)
    if made.unreadable:
        raise typer.Exit(1)


def train(
    context: typer.Context,
    labelled: options.LabelledFiles,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the model.")],
    dev: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Development texts; by default 8% are held back."),
    ] = None,
    ontology: options.Ontologies = None,
    extractor: Annotated[
        str, typer.Option(metavar="tagger|t-see", help="The kind of model.")
    ] = _USUAL.extractor,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="A BERT-like encoder, by hub name or folder."),
    ] = None,
    span_encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR", help="For t-see's span model, such as a question-answering one."
        ),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Train built-in, or a model of yours, further."),
    ] = None,
    blend: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Mix this share of --start-from back in at the end."),
    ] = _USUAL.blend,
    epochs: Annotated[
        int | None, typer.Option(help="The most passes over the data; by default 8 to 20.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="The most time for the whole command.")
    ] = None,
    batch_size: Annotated[int, typer.Option(help="Sentences a step.")] = _USUAL.batch_size,
    learning_rate: Annotated[
        float | None, typer.Option(help="The encoder's peak rate; by default it follows its width.")
    ] = None,
    patience: Annotated[
        int, typer.Option(help="Stop after this many clearly worse epochs.")
    ] = _USUAL.patience,
    focal_gamma: Annotated[
        float | None, typer.Option(help="Focal loss; 0 is none. T-SEE's is 2.")
    ] = None,
    dropout: Annotated[
        float | None, typer.Option(help="Before the outputs: 0.2, or T-SEE's 0.3.")
    ] = None,
    class_thresholds: Annotated[
        bool | None, typer.Option(help="Tune a threshold for each class, as T-SEE does.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = _USUAL.seed,
    device: options.Device = "auto",
    about: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Markdown on the data's origin, for the card."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a model on labelled JSON Lines, or on a folder from `kgpop dataset`.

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
    show_scores(scores)
    say(
        f"The model and its card are in {out}.\nNext: kgpop populate INPUT --model "
        f"{shlex.quote(out)}"
    )


@options.also(*asking.ALL)
def eval(
    context: typer.Context,
    gold: Annotated[
        str, typer.Argument(help="Labelled JSON Lines, a coded table, or a dataset's folder.")
    ],
    predicted: Annotated[
        str | None,
        typer.Argument(help="Output of `extract`; without it, the model reads the gold texts."),
    ] = None,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = None,
    model: options.Model = defaults.MODEL,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DIR|FILE", help="A model or labels to compare with. May be repeated."
        ),
    ] = None,
    runs: Annotated[int, typer.Option(help="Read the texts this often, to measure agreement.")] = 1,
    analysis: Annotated[
        bool,
        typer.Option("--analysis", help="Also print errors by kind, confusions and hard subsets."),
    ] = False,
    report: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the whole analysis as .html or .json.")
    ] = None,
    format: Annotated[
        Literal["table", "csv", "json", "html"], typer.Option(help="What to print.")
    ] = "table",
    text_column: options.Column = None,
    encoding: options.Encoding = None,
    **_: Any,
) -> None:
    """Score predictions against gold labels, and say what goes wrong.

    \b
    kgpop eval gold.jsonl --model my-model --report report.html
    kgpop eval gold.jsonl --model my-model --against other-model
    """
    from kgpop.cli.display import progress_bar
    from kgpop.cli.scores import show_evaluation, write_report
    from kgpop.files import refuse_overwriting

    if report and not report.lower().endswith((".html", ".htm", ".json")):
        raise kgpop.KgpopError("--report must end in .html or .json")
    refuse_overwriting(report, [gold, predicted or gold, *(against or ())])
    with progress_bar("Stopped.") as progress:
        evaluation = kgpop.eval(
            **options.given(context, "format", "analysis", "report"), progress=progress
        )
    show_evaluation(evaluation, format, analysis)
    if report:
        write_report(evaluation, report)
