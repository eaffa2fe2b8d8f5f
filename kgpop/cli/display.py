"""What the terminal shows. Users' text is never read as markup or control codes."""

import json
import re
import shlex
import shutil
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice, zip_longest

import typer
from rich import progress as bars
from rich.cells import cell_len
from rich.console import Console

from kgpop import defaults
from kgpop.events import Failed
from kgpop.graph.results import Cell, Table, to_dicts, write_csv
from kgpop.namespaces import shorten
from kgpop.progress import Progress
from kgpop.summary import Summary
from kgpop.usage import Usage

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LOG_SECONDS = 30
_LISTED = 6


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    plural = re.sub("(?<=s)$", "e", re.sub("y$", "ie", noun)) + "s"
    return f"{count:,} {noun if count == 1 else plural}"


class _Bar(Progress):
    """A live bar in a terminal; in a log, a line now and then."""

    def __init__(self, bar: bars.Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("starting", total=None)
        self._logged = time.monotonic()

    def update(self, done: float | None, status: str) -> None:
        self._bar.update(
            self._task, description=status, completed=done, total=None if done is None else 1
        )
        if self._bar.disable and time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            left = self._bar.tasks[0].time_remaining
            say(
                status
                + (f", {done:.0%}, {timedelta(seconds=round(left))} left" if done and left else "")
            )

    def note(self, message: str) -> None:
        say(message)

    def spent(self, usage: Usage) -> None:
        say("\n".join(_usage_lines(usage)))


@contextmanager
def progress_bar(when_stopped: str, hidden: bool = False) -> Iterator[Progress]:
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        "left",
        console=Console(stderr=True, soft_wrap=True),
        disable=hidden or not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=120,
    )
    try:
        with bar:
            yield _Bar(bar)
    except KeyboardInterrupt:
        say(when_stopped)
        raise typer.Exit(130) from None


def show_summary(summary: Summary, store: str) -> None:
    lines = [
        f"Stored {counted(summary.documents, 'document')} in {store} ({summary.seconds:.1f} s)."
    ]
    if summary.already_stored:
        lines.append(f"Skipped {counted(summary.already_stored, 'document')} already there.")
    if summary.replaced:
        lines.append(
            f"Replaced the earlier reading or version of {counted(summary.replaced, 'document')}."
        )
    if summary.differing:
        lines.append(
            f"Did not load the new labels of {counted(len(summary.differing), 'document')} "
            f"({', '.join(summary.differing[:3])}): a store keeps a document's first reading, "
            "unless you pass --replace."
        )
    lines.append(f"{counted(summary.events.total(), 'new event')}{':' if summary.events else '.'}")
    for ontology, count in sorted(summary.events.items()):
        kinds = Counter({kind: n for (name, kind), n in summary.kinds.items() if name == ontology})
        lines.append(f"  {ontology} {count:,}: {_commonest(kinds)}")
    if summary.merged:
        lines.append(f"Merged {counted(summary.merged, 'further mention')} of the same events.")
    if summary.linked:
        lines.append(
            f"Linked {counted(summary.linked, 'value')} to items, besides countries and bodies."
        )
    if summary.compared:
        lines.append(compared(summary.compared))
    if summary.mentions_only:
        lines.append(f"Kept as mentions, not events: {_commonest(summary.mentions_only)}.")
    lines.append(f"Rejected by validation: {summary.rejected.total() or 'nothing'}.")
    lines += [f"  {count:,}: {reason}" for reason, count in summary.rejected.most_common(_LISTED)]
    if len(summary.rejected) > _LISTED:
        lines.append(f"  and {counted(len(summary.rejected) - _LISTED, 'more reason')}")
    if summary.identifiers:
        lines.append(f"Left out {counted(summary.identifiers, 'value')} of identifier properties.")
    if summary.undated:
        lines.append(
            f"{counted(summary.undated, 'document')} had no publication date, so days like "
            '"Monday" stay unresolved. To give dates, use --date-column or --date with --replace.'
        )
    failed = sum(isinstance(record, Failed) for record in summary.unreadable)
    lines += left_out(len(summary.unreadable) - failed, failed)
    if summary.usage and summary.usage.stopped:
        lines.append("Run the same command to go on.")
    option = "" if store == defaults.STORE else f" --store {shlex.quote(store)}"
    if summary.documents or summary.already_stored or summary.rejected:
        lines.append(
            f"Next: kgpop query events{option}"
            + (f", or kgpop query rejected{option}" if summary.rejected else "")
        )
    say("\n".join(lines))


def compared(counts: Counter[str]) -> str:
    return (
        f"Compared {counted(counts.total(), 'event')} with the graph: {counts['known']:,} known, "
        f"{counts['unsure']:,} unsure, {counts['new']:,} new. See kgpop query novelty."
    )


def left_out(unreadable: int, failed: int) -> Iterator[str]:
    if unreadable:
        yield f"Could not read {counted(unreadable, 'record')}, named above."
    if failed:
        yield f"No answer for {counted(failed, 'document')}. Run the same command to try again."


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 else f"{amount:.6f}".rstrip("0").rstrip(".")


def _usage_lines(usage: Usage) -> Iterator[str]:
    spent = usage.spent
    yield (
        ("Dry run: no text was sent, nothing written. Expect about " * usage.estimated)
        + f"{counted(spent.requests, 'request')}: {spent.prompt_tokens:,} tokens in"
        + (f" ({spent.cached_tokens:,} cached)" if spent.cached_tokens else "")
        + f", {spent.completion_tokens:,} out"
        + (
            f", at a cost of {money(spent.cost)}."
            if usage.priced
            else ". For the cost, give --price."
        )
    )
    if usage.reused.requests:
        yield f"From the cache, for free: {counted(usage.reused.requests, 'answer')}."
    if usage.dropped and not usage.estimated:
        yield f"Dropped from the replies: {_commonest(usage.dropped)}."
    if usage.stopped and not usage.faulty:
        yield f"Stopped early: {usage.stopped}."


def _commonest(counts: Counter[str]) -> str:
    listed = [f"{name} {count:,}" for name, count in counts.most_common(_LISTED)]
    return ", ".join(listed) + (
        f" and {counted(len(counts) - _LISTED, 'more kind')}" if len(counts) > _LISTED else ""
    )


def show_table(table: Table, form: str, most: int | None = None) -> None:
    """`most` bounds only the form that people read; CSV and JSON have every row."""
    if form == "csv":
        write_csv(table, sys.stdout.buffer)
    elif form == "json":
        count = 0
        for count, row in enumerate(to_dicts(table), 1):
            print("[" if count == 1 else ",", json.dumps(row, ensure_ascii=False), sep="\n", end="")
        print("\n]" if count else "[]")
    else:
        rows = iter(table.rows)
        shown = [[_shown(value) for value in row] for row in islice(rows, most)]
        _print_aligned(table.columns, shown)
        if more := sum(1 for _ in rows):
            say(
                f"{len(shown):,} of {len(shown) + more:,} rows. For the rest, use --limit "
                "or --format csv."
            )
        elif not shown:
            say("No rows.")
    sys.stdout.flush()


def _shown(value: Cell) -> str:
    if isinstance(value, str):
        return " ".join(
            printable(shorten(value) if value.startswith(("http:", "urn:")) else value).split()
        )
    return "" if value is None else str(value)


def _print_aligned(columns: Sequence[str], rows: list[list[str]]) -> None:
    """Long cells wrap between words. Nothing is cut, so an IRI can be copied whole."""
    cells = list(zip(columns, *rows, strict=True))
    widths = [max(map(cell_len, column)) for column in cells]
    narrowest = [
        max(cell_len(word) for text in column for word in [*text.split(), ""]) for column in cells
    ]
    room = shutil.get_terminal_size((200, 0)).columns - 2 * len(cells)
    while sum(widths) > room and (
        loose := [n for n, w in enumerate(widths) if w > max(narrowest[n], 24)]
    ):
        widths[max(loose, key=widths.__getitem__)] -= 1
    for row in (columns, ["-" * width for width in widths], *rows):
        wrapped = [
            [text]
            if cell_len(text) <= width
            else textwrap.wrap(text, width, break_on_hyphens=False)
            for text, width in zip(row, widths, strict=True)
        ]
        for line in zip_longest(*wrapped, fillvalue=""):
            print(
                "  ".join(
                    text + " " * (width - cell_len(text))
                    for text, width in zip(line, widths, strict=True)
                ).rstrip()
            )
