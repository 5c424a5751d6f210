"""`manifest.json`: the one file that says what a corpus is."""

import json
from datetime import datetime
from typing import Any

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
    """Two files with the same documents in the same order."""

    split: str
    lang: str
    n_documents: int
    n_chars: int
    n_tokens: int
    ids: File
    documents: File


class Tokenizer(BaseModel):
    name: str
    vocab_size: int
    model: File
    vocab: File
    other_files: list[File]


class RunRecord(BaseModel):
    run: int
    started: datetime
    finished: datetime
    newsmill_version: str
    sources: list[str]
    settings: dict[str, Any]
    rows_in: int
    kept: int
    dropped: dict[str, int]
    seconds: dict[str, float]
    warnings: list[str]


class Manifest(BaseModel):
    versions: Versions
    tokenizer: Tokenizer
    shards: list[Shard]
    dropped: list[File]
    runs: list[RunRecord]


def write_manifest(root: str, manifest: Manifest) -> None:
    path = f"{root}/{MANIFEST}"
    storage.write_bytes(path, manifest.model_dump_json(indent=1).encode(), durable=True)


def read_manifest(root: str) -> Manifest:
    path = f"{root}/{MANIFEST}"
    if not storage.is_file(path):
        raise InputError(
            f"{root} holds no corpus: it has no {MANIFEST}. "
            "Name the --out folder of a finished run."
        )
    try:
        content = json.loads(storage.read_bytes(path))
        if (version := content["versions"]["format"]) > FORMAT_VERSION:
            raise InputError(
                f"The corpus in {root} has format {version}, and this newsmill reads up to "
                f"{FORMAT_VERSION}. Upgrade newsmill."
            )
        return Manifest.model_validate(content)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or is not a newsmill manifest.") from None
