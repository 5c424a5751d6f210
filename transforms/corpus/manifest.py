"""`manifest.json`: the one file that says what a corpus is."""

import gzip
import json
import zlib
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class Versions(BaseModel):
    format: int
    cleaning: int
    hashes: int


class File(BaseModel):
    """`path` is relative to the corpus folder."""

    path: str
    bytes: int
    sha256: str


class Shard(BaseModel):
    """Three files with the same documents in the same order."""

    split: str
    lang: str
    n_documents: int
    n_chars: int
    n_tokens: int
    ids: File
    documents: File
    keys: File


class Tokenizer(BaseModel):
    name: str
    vocab_size: int
    model: File
    vocab: File
    comparison: File
    sample: File
    other_files: list[File]


class RunRecord(BaseModel):
    run: int
    kind: Literal["first", "add", "rebuild", "retrain"] = "first"
    started: datetime
    finished: datetime
    newsmill_version: str
    sources: list[str]
    settings: dict[str, Any]
    rows_in: int
    already_seen: int = 0
    held_back: int = 0
    kept: int
    dropped: dict[str, int]
    seconds: dict[str, float]
    warnings: list[str]


class Manifest(BaseModel):
    versions: Versions
    tokenizer: Tokenizer
    shards: list[Shard]
    tables: dict[str, list[File]]
    runs: list[RunRecord]

    @property
    def version(self) -> int:
        """A version of the corpus is known by the run that published it."""
        return self.runs[-1].run


def write_manifest(root: str, manifest: Manifest) -> None:
    path = f"{root}/{MANIFEST}"
    storage.write_bytes(path, manifest.model_dump_json(indent=1).encode(), durable=True)


def older_manifest(version: int) -> str:
    return f"versions/{version:05}.json.gz"


def read_manifest(root: str, version: int | None = None) -> Manifest:
    """The current version, or an older one that has not been pruned."""
    current = _current(root)
    if version in (None, current.version):
        return current
    assert version is not None
    path = f"{root}/{older_manifest(version)}"
    if not storage.is_file(path):
        raise InputError(
            f"{root} has no version {version}: it was pruned, or never existed. "
            f"The current one is {current.version}."
        )
    return _parsed(root, path)


def _current(root: str) -> Manifest:
    path = f"{root}/{MANIFEST}"
    if not storage.is_file(path):
        raise InputError(
            f"{root} holds no corpus: it has no {MANIFEST}. "
            "Name the --out folder of a finished run."
        )
    return _parsed(root, path)


def _parsed(root: str, path: str) -> Manifest:
    data = storage.read_bytes(path)
    try:
        content = json.loads(gzip.decompress(data) if path.endswith(".gz") else data)
        if (version := content["versions"]["format"]) > FORMAT_VERSION:
            raise InputError(
                f"The corpus in {root} has format {version}, and this newsmill reads up to "
                f"{FORMAT_VERSION}. Upgrade newsmill."
            )
        return Manifest.model_validate(content)
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is damaged, or is not a newsmill manifest.") from None
