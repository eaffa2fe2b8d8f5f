"""Speed and memory of `kgpop populate`, beside one fp32 BERT-base pass over the same sentences.

    python benchmarks/speed.py NEWS.jsonl.gz [--sentences 10000]

Needs the "train" extra, for the baseline. Run it on an otherwise idle machine.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import wraps
from pathlib import Path

import kgpop
from kgpop import pipeline
from kgpop.extractors.tagger import decode, model, tagger
from kgpop.graph import admission, loader, store
from kgpop.read import Reader
from kgpop.sentences import split_sentences

BASELINE = "google-bert/bert-base-uncased"


def sample(corpus, wanted, seed):
    documents = [d for d in Reader(corpus).documents() if isinstance(d, kgpop.Document)]
    random.Random(seed).shuffle(documents)
    chosen, sentences = [], []
    while documents and len(sentences) < wanted:
        chosen.append(documents.pop())
        sentences += [sentence.text for sentence in split_sentences(chosen[-1].text)]
    return chosen, sentences


def run_command(*arguments):
    """Seconds and peak megabytes of a whole process."""
    command = [sys.executable, "-c", "from kgpop.cli import main; main()", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # A child's ru_maxrss starts from its parent's, so read its own high-water mark.
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        if "VmHWM:" in status:
            peak = int(status.split("VmHWM:")[1].split()[0])
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"kgpop {arguments[0]} failed")
    return time.perf_counter() - started, peak / 1024


def baseline_rate(sentences):
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASELINE)
    bert = transformers.AutoModel.from_pretrained(BASELINE, dtype=torch.float32).eval()
    rows = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)
    batches = [
        tokenizer.pad({"input_ids": rows[n : n + 32]}, return_tensors="pt")
        for n in range(0, len(rows), 32)
    ]
    with torch.inference_mode():
        bert(**batches[0])
        started = time.perf_counter()
        for batch in batches:
            bert(**batch)
    return len(rows) / (time.perf_counter() - started)


def stage_seconds(news, folder):
    """Processor time by stage. Stages overlap on the clock, so each thread's own time is summed."""
    spent = Counter()

    def timed(stage, function):
        @wraps(function)
        def wrapper(*arguments, **options):
            started = time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                spent[stage] += time.thread_time() - started

        return wrapper

    for stage, owner, name in [
        ("sentences and tokens", tagger.Tagger, "extract"),
        ("decoding", decode.Decoder, "decode"),
        ("encoder", model.OnnxNetwork, "encode"),
        ("heads", model.OnnxNetwork, "read_events"),
        ("heads", model.OnnxNetwork, "read_actors"),
        ("resolving", pipeline, "resolve"),
        ("triples", loader.Loader, "_draft"),
        ("triples", admission.Draft, "triples"),
        ("merging", loader.Loader, "_merge"),
        ("store", store.Writer, "_apply_journal"),
    ]:
        setattr(owner, name, timed(stage, getattr(owner, name)))
    make_validator = loader.make_validator
    loader.make_validator = lambda shapes: timed("SHACL", make_validator(shapes))
    started = time.process_time()
    kgpop.populate(news, folder / "profiled")
    spent["decoding"] -= spent["encoder"] + spent["heads"]
    spent["all else, with the store's own threads"] = time.process_time() - started - spent.total()
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--sentences", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-baseline", action="store_true", help="skip the slow BERT-base pass")
    arguments = parser.parse_args()
    documents, sentences = sample(arguments.corpus, arguments.sentences, arguments.seed)
    print(
        f"{len(sentences):,} sentences, {len(documents):,} documents, "
        f"{len(os.sched_getaffinity(0))} cores"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        news, one, labelled = folder / "news.jsonl", folder / "one.jsonl", folder / "labelled.jsonl"
        lines = [json.dumps(kgpop.Labelled(document).to_json()) + "\n" for document in documents]
        news.write_text("".join(lines))
        one.write_text(lines[0])
        stored = ("--store", folder / "store")
        commands = {
            "populate": ("populate", news, *stored),
            "populate, again": ("populate", news, *stored),
            "populate, one document": ("populate", one, "--store", folder / "small"),
            "extract": ("extract", news, "--out", labelled),
            "load": ("load", labelled, "--store", folder / "loaded"),
            **{
                f"query {q}": ("query", q, *stored, "--format", "csv")
                for q in ("events", "dyads", "timeline", "deadliest", "evidence")
            },
            **{
                f"export {form}": ("export", *stored, "--format", form)
                for form in ("turtle", "csv")
            },
            "validate": ("validate", *stored),
            "--help": ("--help",),
        }
        measured = {}
        for label, command in commands.items():
            measured[label] = seconds, megabytes = run_command(*command)
            print(f"{label:24}{seconds:7.2f} s{megabytes:7.0f} MB", flush=True)
        spent = stage_seconds(news, folder)
    print("\nProcessor time of populate")
    for stage, seconds in spent.most_common():
        print(f"{stage:40}{seconds:7.2f} s{seconds / spent.total():6.0%}")
    rate = len(sentences) / measured["populate"][0]
    print(f"\npopulate: {rate:.0f} sentences a second", flush=True)
    if not arguments.no_baseline:
        unit = baseline_rate(sentences)
        print(f"BERT-base: {unit:.1f} sentences a second\nspeed: {rate / unit:.1f}")


if __name__ == "__main__":
    main()
