"""`manifest.json`: the one file that says what a corpus is."""

import gzip
import json
import zlib
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import BaseModel, field_validator

from newsmill.transforms.base import storage
from newsmill.transforms.errors import HOW_TO_REPAIR, InputError

FORMAT_VERSION = 2
MANIFEST, CARD = "manifest.json", "card.md"

# A manifest of format 1 lists no steps. These are the ones that every such corpus was made with.
_STEPS_OF_FORMAT_1 = [
    *("rule footer", "rule read_more"),
    *("filter too_long", "filter malformed", "filter language", "filter empty"),
]

RunKind = Literal[
    "first", "add", "rebuild", "retrain", "remeasure", "repair", "remove", "restore", "benchmarks"
]


class Versions(BaseModel):
    """The versions of the stored format, the cleaning rules and the hashes."""

    format: int
    cleaning: int
    hashes: int


class File(BaseModel):
    """A file of the corpus and its checksum. `path` is relative to the corpus folder."""

    path: str
    bytes: int
    sha256: str

    @field_validator("path")
    @classmethod
    def _inside_the_folder(cls, path: str) -> str:
        if {"", ".."} & set(path.split("/")):
            raise ValueError("the path leaves the corpus folder")
        return path


class Shard(BaseModel):
    """Three files with the same documents in the same order and batches, written by `run`.

    `optional_columns` are those that its `documents` has beyond the usual, with their Arrow types.
    `documents_footer` is the SHA-256 of that file's footer, which format 1 lacks.
    """

    run: int
    split: str
    lang: str
    n_documents: int
    n_chars: int
    n_tokens: int
    n_byte_tokens: int
    ids: File
    documents: File
    keys: File
    optional_columns: dict[str, str] = {}
    documents_footer: str | None = None

    def files(self) -> list[File]:
        return [self.ids, self.documents, self.keys]


class Tokenizer(BaseModel):
    run: int
    name: str
    vocab_size: int
    model: File
    vocab: File
    comparison: File
    sample: File
    other_files: list[File]

    def files(self) -> list[File]:
        return [self.model, self.vocab, self.comparison, self.sample, *self.other_files]


class Fit(BaseModel):
    """How the tokenizer fitted the text of one language that a run encoded."""

    documents: int
    chars: int
    tokens: int
    byte_tokens: int


class RunRecord(BaseModel):
    """What one run did. `left_off` are the steps and settings that the corpus was too old for.

    Rows that leave `kept` or `dropped` count as negative there, so sums over runs stay right.
    """

    run: int
    kind: RunKind = "first"
    started: datetime
    finished: datetime
    newsmill_version: str
    sources: list[str]
    watermarks: dict[str, str] = {}
    settings: dict[str, Any]
    rows_in: int
    already_seen: int = 0
    held_back: int = 0
    kept: int
    dropped: dict[str, int]
    fit: dict[str, Fit] = {}
    seconds: dict[str, float]
    warnings: list[str]
    left_off: list[str] = []


class Removal(BaseModel):
    """What one `newsmill remove` took out, and keeps out. `number` is the version that it made.

    `rows` lists the articles, copies included, as the drops that they were if they were any,
    and with a `link_key` if all else under their link stays out too. `withheld` has the documents
    with their keys, but if `purged` without their text. A condition that `stands` also drops the
    articles of later runs.
    """

    number: int
    time: datetime
    reason: str
    where: str | None
    stands: bool
    purged: bool
    n_documents: int
    n_tokens: int
    rows: File | None
    withheld: list[File]

    @property
    def label(self) -> str:
        """The `detail` of its drops."""
        when = f"removal {self.number} of {self.time:%Y-%m-%d}"
        return f"{when}: {self.reason}" if self.reason else when

    def files(self) -> list[File]:
        return [*filter(None, [self.rows]), *self.withheld]

    def without(self, paths: Collection[str]) -> Self:
        """The removal without these files, which are lost."""
        rows = None if self.rows and self.rows.path in paths else self.rows
        withheld = [file for file in self.withheld if file.path not in paths]
        return self.model_copy(update={"rows": rows, "withheld": withheld})


class Benchmark(BaseModel):
    """A benchmark that `train` is kept free of. `sha256` is that of its items' texts."""

    name: str
    paths: list[str]
    n_items: int
    n_too_short: int
    sha256: str
    items: File


class Manifest(BaseModel):
    """One version of a corpus. `steps` are the rules, signals and filters that it is made with."""

    versions: Versions
    steps: list[str] = _STEPS_OF_FORMAT_1
    tokenizer: Tokenizer
    shards: list[Shard]
    tables: dict[str, list[File]]
    removals: list[Removal] = []
    benchmarks: list[Benchmark] = []
    runs: list[RunRecord]

    @field_validator("runs")
    @classmethod
    def _numbered_in_turn(cls, runs: list[RunRecord]) -> list[RunRecord]:
        """The last number says which copy to check the manifest against, so it must be sure."""
        # Only a repair skips a number: that of a version which it gave up.
        in_turn = (b.run == a.run + 1 or b.kind == "repair" for a, b in pairwise(runs))
        if not runs or runs[0].run != 1 or not all(in_turn):
            raise ValueError("the runs are not numbered in turn")
        return runs

    @property
    def version(self) -> int:
        """The number of this version, which is that of the run that published it."""
        return self.runs[-1].run

    def runs_since_built(self) -> list[RunRecord]:
        """The runs whose documents and drops this version holds."""
        built = max(run.run for run in self.runs if run.kind in ("first", "rebuild"))
        return [run for run in self.runs if run.run >= built]

    @property
    def n_documents(self) -> int:
        return sum(shard.n_documents for shard in self.shards)

    @property
    def n_tokens(self) -> int:
        return sum(shard.n_tokens for shard in self.shards)

    @property
    def has_signals(self) -> bool:
        return any(step.startswith("signal ") for step in self.steps)

    @property
    def masked_kinds(self) -> list[str]:
        return list(self.runs[-1].settings.get("privacy", {}).get("mask", []))

    @property
    def records_passages(self) -> bool:
        """Whether `stripped` has what all documents lost, which the first release did not note."""
        return not self.runs_since_built()[0].newsmill_version.startswith("0.1.")

    def files(self) -> list[File]:
        return [
            *self.tokenizer.files(),
            *(file for removal in self.removals for file in removal.files()),
            *(benchmark.items for benchmark in self.benchmarks),
            *(file for shard in self.shards for file in shard.files()),
            *(file for files in self.tables.values() for file in files),
        ]


def stored_manifest(version: int) -> str:
    """Where a version's manifest is kept, relative to the corpus folder."""
    return f"versions/{version:05}.json.gz"


def packed(manifest: Manifest) -> bytes:
    return gzip.compress(manifest.model_dump_json().encode(), mtime=0)


def read_stored(root: str, version: int) -> Manifest:
    return _parsed(root, f"{root}/{stored_manifest(version)}")


def read_manifest(root: str, version: int | None = None) -> Manifest:
    """The current version, or an older one that has not been pruned."""
    current = _current(root)
    if version is None or version == current.version:
        return current
    if version > current.version or not storage.is_file(f"{root}/{stored_manifest(version)}"):
        raise InputError(
            f"{root} has no version {version}: it was pruned, or never existed. "
            f"The current one is {current.version}."
        )
    return read_stored(root, version)


def read_whole(root: str, relative: str) -> Manifest | None:
    """The manifest in this file of the corpus, or None if that is missing or damaged."""
    with suppress(FileNotFoundError, _Unreadable):
        return _parsed(root, f"{root}/{relative}")
    return None


class _Unreadable(InputError):
    """A manifest that is damaged, or may be."""


def _current(root: str) -> Manifest:
    path = f"{root}/{MANIFEST}"
    if not storage.is_file(path):
        has_versions = storage.names_in(f"{root}/versions")
        advice = HOW_TO_REPAIR if has_versions else "Name the --out folder of a finished run."
        raise InputError(f"{root} holds no corpus: it has no {MANIFEST}. {advice}")
    manifest = _parsed(root, path)
    # JSON with a flipped bit is mostly still JSON. The stored copy has gzip's checksum.
    copy = stored_manifest(manifest.version)
    if read_whole(root, copy) not in (None, manifest):
        raise InputError(f"{path} is damaged: it differs from {copy}. {HOW_TO_REPAIR}")
    return manifest


def _parsed(root: str, path: str) -> Manifest:
    data, is_packed = storage.read_bytes(path), path.endswith(".gz")
    try:
        content = json.loads(gzip.decompress(data) if is_packed else data)
        if (version := content["versions"]["format"]) > FORMAT_VERSION:
            # Without a checksum, the number may itself be the damage.
            raise (InputError if is_packed else _Unreadable)(
                f"The corpus in {root} has format {version}, and this newsmill reads up to "
                f"{FORMAT_VERSION}. Upgrade newsmill, or check the corpus with newsmill verify."
            )
        return Manifest.model_validate(content)
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise _Unreadable(
            f"{path} is damaged, or is not a newsmill manifest. {HOW_TO_REPAIR}"
        ) from None
