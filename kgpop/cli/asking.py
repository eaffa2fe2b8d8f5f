"""The options of the llm and zero-shot extractors, as flags."""

from typing import Annotated

from typer import Option

from kgpop import defaults
from kgpop.cli import options


def endpoint(
    endpoint: Annotated[
        str | None,
        Option(
            "--endpoint",
            "--base-url",
            metavar="URL",
            help="An OpenAI-compatible API to send the text to; --model names its model.",
        ),
    ] = None,
    api_key_env: Annotated[
        str | None,
        Option(metavar="NAME", help="The variable that holds its key; by default KGPOP_API_KEY."),
    ] = None,
    concurrency: Annotated[int, Option(help="Requests at a time.")] = defaults.CONCURRENCY,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The longest wait for a reply.")
    ] = defaults.ANSWER_SECONDS,
    price: Annotated[
        str | None, Option(metavar="IN,OUT[,CACHED]", help="The cost of a million tokens.")
    ] = None,
    max_cost: Annotated[
        float | None, Option(help="Stop before spending more; needs --price.")
    ] = None,
    max_requests: Annotated[int | None, Option(help="Stop after this many requests.")] = None,
    cache: Annotated[
        str | None, Option(metavar="DIR", help="Where replies are kept; or set KGPOP_CACHE.")
    ] = None,
    prompts: Annotated[
        str | None, Option(metavar="DIR", help="Templates that replace kgpop's own.")
    ] = None,
) -> None: ...


def dry_run(
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate requests, tokens and cost. Sends no text.")
    ] = False,
) -> None: ...


def drawing(
    draws: Annotated[int, Option(help="The most lists of synonyms for a word.")] = defaults.DRAWS,
    temperature: Annotated[
        float, Option(help="Of those draws; higher finds more.")
    ] = defaults.TEMPERATURE,
    min_seen: Annotated[int, Option(help="Keep synonyms that this many draws gave.")] = 1,
) -> None: ...


def steps(
    lexicon: Annotated[
        str | None,
        Option(metavar="FILE", help="zero-shot's trigger words: read if there, else written."),
    ] = None,
    votes: Annotated[int, Option(help="The most answers to one question.")] = defaults.VOTES,
    entailment: Annotated[
        str,
        Option(
            metavar="DIR|none",
            help="Local zero-shot's entailment model, if it is not to be downloaded.",
            show_default=False,
        ),
    ] = defaults.ENTAILMENT,
    affiliation: Annotated[
        str,
        Option(
            metavar="CATEGORY|LIST|FILE",
            help="What actors belong to: countries, companies, or names with commas between.",
        ),
    ] = defaults.AFFILIATION,
    geocoder: Annotated[
        str | None, Option(metavar="URL", help="A Nominatim service to send unknown places to.")
    ] = None,
    contact: options.Contact = None,
) -> None: ...


ALL = (endpoint, drawing, steps)
