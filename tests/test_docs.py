"""The docs' examples run, and the docs cover the product."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from helpers import ROOT, accusation

import kgpop
from kgpop.cli import app
from kgpop.graph.queries import saved_queries
from kgpop.ontology import load_ontology

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, command in (("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])):
        for block in blocks(page, language):
            result = subprocess.run(
                [*command, block],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
            )
            assert result.returncode == 0, result.stderr


def test_example_files_are_read_as_the_docs_say(tmp_path, store):
    docs = ROOT / "docs"
    (tmp_path / "codebook.yaml").write_text(blocks(docs / "ontologies.md", "yaml")[0])
    assert load_ontology(tmp_path / "codebook.yaml").classes["expel"].dyadic
    (tmp_path / "shapes.ttl").write_text(blocks(docs / "graph.md", "turtle")[0])
    unsure = accusation()
    unsure["events"][0]["confidence"] = 0.5
    sure = json.loads(blocks(docs / "input.md", "json")[0])
    summary = kgpop.load([sure, unsure], store, shapes=tmp_path / "shapes.ttl")
    assert (summary.events, summary.rejected) == ({"cameo": 1}, {"unsure": 1})


def test_every_command_query_and_parameter_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [
        name for name in typer.main.get_command(app).commands if f"`kgpop {name}" not in manual
    ] == []
    names = [
        name for query, (_, parameters) in saved_queries().items() for name in (query, *parameters)
    ]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
