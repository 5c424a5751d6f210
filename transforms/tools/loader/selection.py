"""Choosing shards, and the id that ends a document, by the manifest."""

import os
from collections.abc import Collection

from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_hashes, check_sizes
from newsmill.transforms.corpus.files import checked_path as checked_path
from newsmill.transforms.corpus.manifest import Manifest, Shard, read_manifest
from newsmill.transforms.errors import Damaged, InputError

_LARGEST_ID = 2**31 - 1


def shard_paths(
    corpus: str | os.PathLike[str],
    split: str = "train",
    *,
    langs: Collection[str] | None = None,
    version: int | None = None,
    verify: bool = True,
) -> list[str]:
    """The Arrow files of a split. A glob would also find superseded ones, and so repeat text.

    Each is hashed, unless `verify` is false.
    """
    root = storage.absolute(corpus)
    files = [shard.ids for shard in select_shards(read_manifest(root, version), split, langs)]
    (check_hashes if verify else check_sizes)(root, files)
    return [f"{root}/{file.path}" for file in files]


def select_shards(manifest: Manifest, split: str, langs: Collection[str] | None) -> list[Shard]:
    filled = [shard for shard in manifest.shards if shard.n_documents]
    shards = [shard for shard in filled if shard.split == split]
    if not shards:
        splits = ", ".join(sorted({shard.split for shard in filled})) or "none"
        raise InputError(f"The corpus has no documents in the split {split!r}. It has: {splits}.")
    if langs is None:
        return shards
    wanted = {langs} if isinstance(langs, str) else set(langs)
    present = {shard.lang for shard in shards}
    if not wanted or wanted - present:
        raise InputError(
            f"langs is {sorted(wanted)}, but the languages of {split} are {sorted(present)}."
        )
    return [shard for shard in shards if shard.lang in wanted]


def damaged(path: str) -> Damaged:
    return Damaged(path, "is not the file that the manifest names")


def end_of_document(root: str, manifest: Manifest, chosen: int | None, option: str) -> int:
    """The tokenizer's EOS, unless the user chose an id with `option`."""
    if chosen is not None:
        if not 0 <= chosen <= _LARGEST_ID:
            raise InputError(f"{option} must be from 0 to {_LARGEST_ID:,}, not {chosen}.")
        return chosen
    model = storage.read_bytes(checked_path(root, manifest.tokenizer.model))
    if (eos_id := int(SentencePieceProcessor(model_proto=model).eos_id())) < 0:
        raise InputError(
            "The tokenizer has no EOS piece to put between documents. Choose an id with "
            f"{option}: {option}={manifest.tokenizer.vocab_size} adds one to the vocabulary."
        )
    return eos_id
