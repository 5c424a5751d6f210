"""The whole run (A) beside bare SentencePiece (B) and datatrove (C): the figures of docs/speed.md.

python benchmarks/speed.py ARTICLES WORK [--only shared,extras,datatrove] [--repeats 3]

ARTICLES is a folder of JSON Lines files. WORK keeps the model and an
environment with datatrove, which pip installs, for the next time.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from run_cost import Cost, cost_of
from sentencepiece import SentencePieceProcessor
from stand_in import articles

from newsmill.flows.engine.cores import usable_cores
from newsmill.transforms.corpus.manifest import Shard, read_manifest
from newsmill.transforms.text import TEXT_FIELDS

NEWSMILL = Path(sys.executable).with_name("newsmill")
DATATROVE = ["datatrove[io,processing]==0.10.1", "tokenizers==0.23.3", "orjson", "spacy"]
DATATROVE += ["sudachipy", "sudachidict_core"]
PARTS = ("shared", "extras", "datatrove")
CORES = usable_cores()


class Bare(NamedTuple):
    """SentencePiece's seconds when it gives arrays, and when it gives lists, its default."""

    arrays: float
    lists: float

    def __str__(self) -> str:
        return f"{self.arrays:.1f} s into arrays, {self.lists:.1f} s into lists"


def _sampled(shards: list[Shard]) -> Iterator[tuple[Shard, int]]:
    """Some shards, each with the number of characters that it stands for."""
    for kind in sorted({(shard.split, shard.lang) for shard in shards}):
        alike = [shard for shard in shards if (shard.split, shard.lang) == kind]
        step = math.ceil(len(alike) / 8)
        for start in range(0, len(alike), step):
            yield alike[start], sum(shard.n_chars for shard in alike[start : start + step])


def bare_seconds(corpus: Path, model_file: Path, share: float = 1) -> Bare:
    """B for the whole corpus, from this share of some shards. Ends the script if an id differs.

    Of each split and language, at most eight shards are sampled, evenly spread.
    """
    model, seconds = SentencePieceProcessor(str(model_file)), defaultdict(float)
    os.sync()
    for shard, stands_for in _sampled(read_manifest(str(corpus)).shards):
        documents = pq.ParquetFile(corpus / shard.documents.path)
        groups = range(math.ceil(documents.num_row_groups * share))
        texts = documents.read_row_groups(groups, ["text"])["text"].to_pylist()
        scale = stands_for / sum(map(len, texts))
        for kind in (int, "numpy"):
            encoded = None
            start = time.monotonic()
            encoded = model.encode(texts, return_type=kind, num_threads=CORES)
            seconds[kind] += (time.monotonic() - start) * scale
        stored = pa.ipc.open_file(pa.memory_map(str(corpus / shard.ids.path))).read_all()
        ids = stored["input_ids"][: len(texts)].combine_chunks()
        is_cut_alike = np.array_equal(ids.value_lengths(), list(map(len, encoded)))
        if not is_cut_alike or not np.array_equal(ids.flatten(), np.concatenate(encoded)):
            sys.exit(f"The ids of {shard.ids.path} are not SentencePiece's.")
    return Bare(seconds["numpy"], seconds[int])


class Benchmark:
    def __init__(self, source: Path, work: Path, repeats: int) -> None:
        self.repeats = repeats
        self.source, self.work, self.corpus = source, work, work / "corpus"

    def run(self, label: str, source: Path, *flags: object, **options) -> Cost:
        shutil.rmtree(self.corpus, ignore_errors=True)
        os.sync()
        cost = cost_of([NEWSMILL, "run", source, "--out", self.corpus, *flags], **options)
        print(f"{label}: {cost}", flush=True)
        return cost

    def a(self, label: str, source: Path, *flags: object, **options) -> Cost:
        return self.run(label, source, "--tokenizer", self.model, "--no-prefect", *flags, **options)

    def b(self) -> Bare:
        print(f"B: {(bare := bare_seconds(self.corpus, self.model, 0.25))}", flush=True)
        return bare

    @cached_property
    def model(self) -> Path:
        if not (exported := self.work / "tokenizer").exists():
            self.run("Making the model", self.source, "--no-prefect")
            export = [NEWSMILL, "tokenizer", "export", self.corpus, "--to", exported]
            subprocess.run(export, check=True, capture_output=True)
            shutil.copy(self.corpus / "tokenizer/tokenizer.model", self.work)
        return self.work / "tokenizer.model"

    @cached_property
    def a_seconds(self) -> float:
        """A and B take turns, as a shared machine's speed drifts."""
        pairs = [(self.a("A", self.source), self.b()) for _ in range(self.repeats)]
        print(f"A/B, the median: {median(a.seconds / b.arrays for a, b in pairs):.2f} for arrays,")
        print(f"  {median(a.seconds / b.lists for a, b in pairs):.2f} for lists")
        return median(a.seconds for a, _ in pairs)

    def shared(self) -> None:
        print(f"A, the median: {self.a_seconds:.1f} s")

    def extras(self) -> None:
        shutil.rmtree(cache := self.work / "numba", ignore_errors=True)
        fresh = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        self.a("A, the first time after installing", self.source, env=fresh)
        self.run("With Prefect", self.source, "--tokenizer", self.model)
        self.run("Training 48k and 64k", self.source, "--no-prefect")
        self.run("Training 64k", self.source, "--no-prefect", "--set=tokenizer.vocab_sizes=[64000]")

    def datatrove(self) -> None:
        if not (python := self.work / "datatrove/bin/python").exists():
            subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *DATATROVE], check=True)
        total = sum(map(text_bytes, self._articles(every=1)))
        gains = []
        for _ in range(self.repeats):
            ours = total / self.a("A", self.source).seconds / 1e6
            (few, idle), (many, busy) = self._c(python, every=1000), self._c(python, every=30)
            warm, whole = (many - few) / (busy - idle) / 1e6, many / busy / 1e6
            print(f"A: {ours:.2f} MB/s; C: {warm:.3f} without its start-up, {whole:.3f} with it")
            gains.append((ours / warm, ours / whole))
        without, with_it = map(median, zip(*gains, strict=True))
        print(f"A/C, the median: {without:.1f} without C's start-up, {with_it:.1f} with it")

    def _c(self, python: Path, every: int) -> tuple[int, float]:
        shutil.rmtree(folder := self.work / "c", ignore_errors=True)
        chosen, by_language = self._articles(every), defaultdict(list)
        for number, article in enumerate(chosen):
            text = "\n".join(filter(None, map(article.get, TEXT_FIELDS)))
            by_language[article["lang"]].append(json.dumps({"id": str(number), "text": text}))
        for lang, lines in by_language.items():
            (texts := folder / "texts" / lang).mkdir(parents=True)
            for core in range(CORES):
                (texts / f"{core}.jsonl").write_text("\n".join(lines[core::CORES]))
        job = [python, Path(__file__).with_name("datatrove_job.py"), folder / "texts"]
        job += [self.model.with_name("tokenizer") / "tokenizer.json", folder, str(CORES)]
        return sum(map(text_bytes, chosen)), cost_of(job).seconds

    def _articles(self, every: int) -> list[dict]:
        return [each for file in sorted(self.source.rglob("*.zst")) for each in articles(file)][
            ::every
        ]


def text_bytes(article: dict) -> int:
    return sum(len((article.get(name) or "").encode()) for name in TEXT_FIELDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("articles", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(options.articles.resolve(), options.work.resolve(), options.repeats)
    for part in options.only.split(","):
        getattr(benchmark, PARTS[PARTS.index(part)])()
