"""Accuracy and speed on Wikidata-SEE and DBpedia-SEE, beside the T-SEE paper's figures.

    python benchmarks/see.py SEE_FOLDER [--t-see] [--work DIR]

SEE_FOLDER has wikidata-see/ and dbpedia-see/, each with queries.tsv and train.jsonl.gz. That is
the paper's validation split, a fifth the size of its training split. Models are scored on
test.jsonl.gz where it is there, and otherwise on 900 sentences held out of the training file.
Needs the "train" extra and an otherwise idle machine. With --work, finished models are reused.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kgpop
from kgpop.learn.settings import Settings
from kgpop.namespaces import PREFIXES
from kgpop.read import Reader, require_all

PAPER = {"dbpedia-see": (0.92, 0.75, 0.82), "wikidata-see": (0.85, 0.76, 0.88)}
MEASURES = ("see-classes", "see-relations", "see-relations-given-classes")
HELD_OUT = 900


def timed(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "kgpop", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def parts(folder, work):
    if (folder / "test.jsonl.gz").exists():
        return folder / "train.jsonl.gz", folder / "test.jsonl.gz"
    texts = require_all(Reader(folder / "train.jsonl.gz").labelled())
    # Another seed than that of the part on which the defaults were chosen.
    held = set(random.Random(2).sample(sorted({text.document.text for text in texts}), HELD_OUT))
    for name, is_held in (("train", False), ("held-out", True)):
        lines = (json.dumps(t.to_json()) for t in texts if (t.document.text in held) == is_held)
        (work / f"{name}.jsonl").write_text("\n".join(lines))
    return work / "train.jsonl", work / "held-out.jsonl"


def labelled_ontology(folder, work):
    """T-SEE's questions are made of labels, and the data has only ids."""
    if folder.name == "dbpedia-see":
        return "dbpedia"
    with (folder / "queries.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    prefixes = [f"@prefix {name}: <{iri}> ." for name, iri in PREFIXES.items()]
    statements = [
        f"{row['class']} rdfs:label {json.dumps(row['class_label'])} . {row['property']} "
        f"rdfs:label {json.dumps(row['property_label'])} ; schema:domainIncludes {row['class']} ."
        for row in rows
    ]
    (work / "see.ttl").write_text("\n".join(prefixes + statements))
    return work / "see.ttl"


def measure(train, test, model, options):
    seconds = model.with_suffix(".seconds")
    if not seconds.exists():
        seconds.write_text(str(timed("train", train, "--out", model, *options)))
    (measures,) = kgpop.eval(test, model=model).values()
    texts = len(measures["see-classes"].texts)
    rate = texts / timed("extract", test, "--model", model, "--out", model.with_suffix(".jsonl"))
    scores = [f"{measures[name].overall.f1:.3f}" for name in MEASURES]
    return [*scores, f"{float(seconds.read_text()) / 60:.0f}", f"{rate:.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--t-see", action="store_true", help="also train it, on the same encoder")
    parser.add_argument("--minutes", default="30", help="t-see's budget")
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    print("| Set | Model |", " | ".join(MEASURES), "| Minutes to train | Texts a second |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        for name, paper in PAPER.items():
            folder, work = arguments.folder / name, Path(arguments.work or temporary, name)
            work.mkdir(parents=True, exist_ok=True)
            train, test = parts(folder, work)
            runs = {"tagger": []}
            if arguments.t_see:
                runs["t-see"] = [
                    *("--extractor", "t-see", "--encoder", Settings().encoder),
                    *(
                        "--minutes",
                        arguments.minutes,
                        "--ontology",
                        labelled_ontology(folder, work),
                    ),
                ]
            for extractor, options in runs.items():
                cells = measure(train, test, work / extractor, options)
                print(f"| {name} | {extractor} |", " | ".join(cells), "|", flush=True)
            print(
                f"| {name} | the paper, on its test split |", " | ".join(map(str, paper)), "| | |"
            )
    print("\nOur models had at most a fifth of the paper's training data.")


if __name__ == "__main__":
    main()
