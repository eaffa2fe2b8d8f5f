"""Options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders, globs, or - for standard input.")
]
LabelledFiles = Annotated[
    list[str], Argument(metavar="LABELLED...", help="Labelled JSON Lines, or - for standard input.")
]
Store = Annotated[str, Option(metavar="DIR", help="The store's folder.")]
Ontologies = Annotated[
    list[str] | None,
    Option(
        metavar="NAME|FILE",
        help="cameo, wikidata, dbpedia, or a .ttl or .yaml file. May be repeated.",
    ),
]
Extractor = Annotated[
    str | None,
    Option(
        metavar="tagger|zero-shot|llm|t-see",
        help="How events are found; by default the model's way.",
    ),
]
Model = Annotated[
    str,
    Option(
        metavar="NAME|DIR",
        help="built-in, a folder from `train` or `teach`, or the endpoint's model.",
    ),
]
Shapes = Annotated[
    list[str] | None, Option(metavar="FILE", help="More SHACL shapes, in Turtle. May be repeated.")
]
Base = Annotated[str | None, Option(metavar="IRI", help="The base of a new store's IRIs.")]
Out = Annotated[
    str | None,
    Option("--out", "--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
TableFormat = Annotated[Literal["table", "csv", "json"], Option(help="How to print the rows.")]

Preset = Annotated[
    str | None,
    Option(metavar="wikidata|dbpedia", help="The kind of graph; by default it is found out."),
]
TypeProperty = Annotated[
    str | None,
    Option(metavar="IRI", help="Gives an item's class; by default the preset's, or rdf:type."),
]
SubclassProperty = Annotated[
    str | None,
    Option(
        metavar="IRI", help="Gives a class's parent; by default the preset's, or rdfs:subClassOf."
    ),
]
Contact = Annotated[
    str | None,
    Option(
        metavar="EMAIL|URL",
        help="Who is asking, for the endpoint's operators; or set KGPOP_CONTACT.",
    ),
]
Timeout = Annotated[int, Option(metavar="SECONDS", help="The longest wait for an endpoint.")]
Refresh = Annotated[bool, Option("--refresh", help="Ask the endpoint again, not the cache.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to train.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what kgpop wrote to --out before.")]

Column = Annotated[
    str | None, Option(metavar="NAME", help="The column or JSON key with this fact.")
]
Date = Annotated[
    str | None,
    Option("--date", metavar="DATE", help="The publication date of documents that have none."),
]
DateOrder = Annotated[
    str | None, Option(metavar="dmy|mdy", help="How to read dates like 03/04/2025.")
]
InputFormat = Annotated[
    str | None,
    Option(metavar="NAME", help="text, markdown, jsonl, csv or tsv; by default from the suffix."),
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8.")]


def reading(
    text_column: Column = None,
    id_column: Column = None,
    date_column: Column = None,
    title_column: Column = None,
    url_column: Column = None,
    outlet_column: Column = None,
    date: Date = None,
    date_order: DateOrder = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
) -> None: ...


def linking(
    link: Annotated[
        str | None,
        Option(
            metavar="INDEX|wikidata|offline|none",
            help="What to link names to; by default countries, bodies and large cities, offline.",
        ),
    ] = None,
) -> None: ...


def comparing(
    against: Annotated[
        list[str] | None,
        Option(metavar="FILE|STORE|URL", help="A graph to tell new events from known ones by."),
    ] = None,
) -> None: ...


def replacing(
    replace: Annotated[
        bool,
        Option(
            "--replace", help="Put a new reading, or a corrected document, in place of the old."
        ),
    ] = False,
) -> None: ...


STORING = (linking, comparing, replacing)
Command = Callable[..., None]


def also(*groups: Command) -> Callable[[Command], Command]:
    """Give a command that ends in `**_` the options that `groups` have as their parameters."""

    def extend(command: Command) -> Command:
        parameters = list(inspect.signature(command).parameters.values())[:-1]
        for group in groups:
            parameters += inspect.signature(group).parameters.values()
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return extend


def given(context: Context, *but: str) -> dict[str, Any]:
    """A command's arguments, for the function of the same name."""
    return {
        name: value
        for name, value in context.params.items()
        if value not in (None, ()) and name not in but
    }
