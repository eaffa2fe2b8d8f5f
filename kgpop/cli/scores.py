"""An evaluation as tables, JSON or a page."""

import json
import sys

from kgpop.cli.display import say, show_table
from kgpop.evaluate import Evaluation
from kgpop.files import replacing
from kgpop.graph.results import Table, to_dicts

_IN_TERMINAL = 15


def show_scores(evaluation: Evaluation) -> None:
    scores = evaluation.analysis().tables(errors=False)["scores"]
    show_table(Table(scores.columns, [row for row in scores.rows if row[2] == "overall"]), "table")


def show_evaluation(evaluation: Evaluation, form: str, errors: bool) -> None:
    analysis = evaluation.analysis()
    if form == "html":
        sys.stdout.write(analysis.html())
        return
    tables = analysis.tables(errors)
    if form == "table":
        if "confusion" in tables:
            wrong = [row for row in tables["confusion"].rows if row[1] != row[2]]
            tables["confusion"] = Table(tables["confusion"].columns, wrong[:_IN_TERMINAL])
        if "examples" in tables:  # the sentences are for the report
            columns, rows = tables["examples"].columns, tables["examples"].rows
            tables["examples"] = Table(columns[:-1], [row[:-1] for row in rows])
        # In a terminal the last lines are the ones in view.
        order = "classes examples confusion subsets errors agreement comparison scores"
        for name in (name for name in order.split() if name in tables and tables[name].rows):
            print(f"\n{name.capitalize()}")
            show_table(tables[name], form)
    elif form == "json" and len(tables) > 2:
        print(_json(tables))
    else:
        rows = [*tables["scores"].rows, *([*row, None, None] for row in tables["classes"].rows)]
        show_table(Table(tables["scores"].columns, rows), form)
        if len(tables) > 2:
            say("CSV holds only the scores. For the other tables, use --format json.")


def write_report(evaluation: Evaluation, path: str) -> None:
    analysis = evaluation.analysis()
    report = _json(analysis.tables()) if path.lower().endswith(".json") else analysis.html()
    with replacing(path) as stream:
        stream.write(report.encode(errors="replace"))
    say(f"The whole analysis is in {path}.")


def _json(tables: dict[str, Table]) -> str:
    described = {name: list(to_dicts(table)) for name, table in tables.items()}
    return json.dumps(described, ensure_ascii=False, indent=1)
