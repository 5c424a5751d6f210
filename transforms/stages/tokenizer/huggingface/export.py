"""Writing a corpus's tokenizer for Hugging Face, and checking it against SentencePiece."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow.parquet as pq
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.base.extras import require
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.manifest import Shard, read_manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.tokenizer.huggingface.files import tokenizer_files
from newsmill.transforms.stages.tokenizer.model_file import ModelType, parse_model

LOAD_DIRECTLY = "Load it with PreTrainedTokenizerFast.from_pretrained instead."
# The files have no setting for these that leaves the ids of plain text as they are.
PITFALLS = (
    "Special tokens such as <s> are read as text, even by apply_chat_template. Give that "
    'tokenizer_kwargs={"split_special_tokens": False}.',
    "Beside a config.json of some types, such as qwen2, AutoTokenizer takes that model's own "
    f"class, which gives other ids. {LOAD_DIRECTLY}",
)


@dataclass
class Check:
    """How the export compared. `other_class` is what AutoTokenizer took in place of ours."""

    tokenizer: str
    is_bpe: bool
    split: str
    documents: int = 0
    tokens: int = 0
    differing: int = 0
    first_differing: str | None = None
    other_class: str | None = None


def export_tokenizer(corpus: str, folder: str) -> Check:
    require("transformers", "Exporting the tokenizer", "transformers")
    manifest = read_manifest(corpus)
    content = storage.read_bytes(checked_path(corpus, manifest.tokenizer.model))
    files = tokenizer_files(content)
    _refuse_to_replace(folder, files)
    for name, data in files.items():
        storage.write_bytes(f"{folder}/{name}", data, durable=True)

    split, shards = _shards_to_check(manifest.shards)
    is_bpe = parse_model(content).trainer.model_type == ModelType.BPE
    check = Check(manifest.tokenizer.name, is_bpe, split)
    ours, theirs = SentencePieceProcessor(model_proto=content), load_exported(folder, files)
    check.other_class = _other_class(theirs)
    for doc_ids, texts in _documents(corpus, shards):
        exported = theirs(texts, return_attention_mask=False)["input_ids"]
        for doc_id, expected, found in zip(doc_ids, ours.Encode(texts), exported, strict=True):
            check.documents += 1
            check.tokens += len(expected)
            if found != expected:
                check.differing += 1
                check.first_differing = check.first_differing or doc_id
    return check


def load_exported(folder: str, names: Iterable[str] = ()) -> Any:
    """Load a folder with `AutoTokenizer`. From a bucket, the files `names` are fetched first."""
    # It would advise installing PyTorch, which a tokenizer does not need.
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    from transformers import AutoTokenizer

    if not storage.is_remote(folder):
        return AutoTokenizer.from_pretrained(folder, local_files_only=True)
    with tempfile.TemporaryDirectory() as copy:
        for name in names:
            storage.write_bytes(f"{copy}/{name}", storage.read_bytes(f"{folder}/{name}"))
        return load_exported(copy)


def _other_class(loaded: Any) -> str | None:
    from transformers import PreTrainedTokenizerFast

    return None if type(loaded) is PreTrainedTokenizerFast else type(loaded).__name__


def _refuse_to_replace(folder: str, files: dict[str, bytes]) -> None:
    """Raise if `folder` is a file or holds another tokenizer. It may hold a model's files."""
    if storage.is_file(folder):
        raise InputError(f"--to {folder} is a file. Name a folder.")
    for name, data in files.items():
        if name in storage.names_in(folder) and storage.read_bytes(f"{folder}/{name}") != data:
            raise InputError(
                f"{folder} holds a different {name}, which a model may depend on. "
                "Remove it, or name another folder."
            )


def _shards_to_check(shards: list[Shard]) -> tuple[str, list[Shard]]:
    """The split and shards to check on: all of `val`, or else one shard of each language."""
    if val := [each for each in shards if each.split == "val"]:
        return "val", val
    split = "train" if any(each.split == "train" for each in shards) else "test"
    return split, list({each.lang: each for each in shards if each.split == split}.values())


def _documents(corpus: str, shards: Iterable[Shard]) -> Iterator[tuple[list[str], list[str]]]:
    for shard in shards:
        with storage.open_file(checked_path(corpus, shard.documents)) as file:
            for batch in pq.ParquetFile(file).iter_batches(256, columns=["doc_id", "text"]):
                yield batch["doc_id"].to_pylist(), batch["text"].to_pylist()
