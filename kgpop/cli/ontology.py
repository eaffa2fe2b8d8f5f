"""The commands about ontologies."""

from typing import Annotated

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import options

app = typer.Typer(no_args_is_help=True, help="Derive ontologies, and look at them.")


@app.command()
def derive(
    context: typer.Context,
    source: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="An endpoint's URL, wikidata, dbpedia, RDF files or a store."
        ),
    ],
    out: Annotated[
        str, typer.Option("--out", "-o", metavar="NAME.ttl", help="The ontology's file.")
    ],
    preset: options.Preset = None,
    root: Annotated[
        list[str] | None,
        typer.Option(metavar="IRI", help="A class above the events. May be repeated."),
    ] = None,
    type_property: options.TypeProperty = None,
    subclass_property: options.SubclassProperty = None,
    min_instances: Annotated[
        int, typer.Option(help="What a class needs.")
    ] = defaults.MIN_INSTANCES,
    min_uses: Annotated[
        int, typer.Option(help="What a property needs, on one class.")
    ] = defaults.MIN_USES,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="IRI|FILE", help="Keep this class or property. May be repeated."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="IRI|FILE", help="Drop this property, or class and subclasses. May be repeated."
        ),
    ] = None,
    contact: options.Contact = None,
    timeout: options.Timeout = defaults.TIMEOUT,
    refresh: options.Refresh = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Find a graph's event classes and their properties.

    Writes the ontology, its SHACL shapes and a report of what was left out. With an endpoint, the
    same command resumes a stopped run.

    \b
    kgpop ontology derive wikidata --root wd:Q3839081 --contact you@example.org --out disasters.ttl
    kgpop ontology derive graph.ttl --root ex:Incident --min-instances 10 --out incidents.ttl
    """
    from kgpop.cli.display import progress_bar
    from kgpop.cli.grown import show_derived

    with progress_bar("Stopped. Run the same command to go on.") as progress:
        derived = kgpop.ontology.derive(**options.given(context), progress=progress)
    show_derived(derived, out)


@app.command()
def show(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME|FILE]...", help="By default, the built-in ones."),
    ] = None,
    ontology: options.Ontologies = None,
    format: options.TableFormat = "table",
) -> None:
    """Print an ontology's class-property queries.

    \b
    kgpop ontology show wikidata
    """
    from kgpop.cli.display import show_table
    from kgpop.graph.results import Table

    queries = kgpop.ontology.show(*names or (), *ontology or ())
    rows = ([q.event_class.id, q.property.id, q.property.range.value, str(q)] for q in queries)
    show_table(Table(["class", "property", "range", "query"], rows), format)
