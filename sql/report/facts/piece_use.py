"""How often each piece is used, counted over the shards."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.sql.report.facts.files import opened
from newsmill.sql.tallies import Tallies
from newsmill.sql.tallies.cache import Counted
from newsmill.transforms.corpus.files import in_threads
from newsmill.transforms.corpus.manifest import File, Shard

Counts = npt.NDArray[np.int64]

RARE_BELOW = 10
# `bincount` widens its input to 64 bits first. This much of that stays in the processor's cache.
_IDS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class PieceUse:
    """Counts by id, and for each language the characters that were spelled in bytes."""

    in_corpus: Counts
    in_train: Counts
    fallbacks: dict[str, int]


def count_piece_use(tallies: Tallies, vocab: pa.Table) -> PieceUse:
    shards = tallies.manifest.shards
    by_path = {shard.ids.path: shard for shard in shards}

    def count(file: File) -> Counted:
        counts = _count(tallies.root, by_path[file.path], len(vocab))
        return {"piece_use": pa.table({"uses": counts})}

    files = [shard.ids for shard in shards]
    tallied = tallies.cache.tallied(["piece_use"], files, partial(in_threads, count), len(vocab))
    # A character has one byte that is no continuation byte.
    first_bytes = [
        piece["id"]
        for piece in vocab.filter(pc.equal(vocab["kind"], "byte")).to_pylist()
        if int(piece["piece"][1:-1], 16) & 0xC0 != 0x80
    ]
    in_corpus, in_train = np.zeros((2, len(vocab)), np.int64)
    fallbacks = dict.fromkeys((shard.lang for shard in shards), 0)
    for shard, each in zip(shards, tallied, strict=True):
        counts = each["piece_use"]["uses"].to_numpy()
        in_corpus += counts
        if shard.split == "train":
            in_train += counts
        fallbacks[shard.lang] += int(counts[first_bytes].sum())
    return PieceUse(in_corpus, in_train, fallbacks)


def _count(root: str, shard: Shard, size: int) -> Counts:
    counts = np.zeros(size, np.int64)
    # Hashing would cost more than counting. A repair has all shards counted anew.
    with opened(root, shard.ids, hashed=False) as file:
        for ids in _ids(file):
            counts += np.bincount(ids, minlength=size)
        if counts.sum() != shard.n_tokens:
            raise ValueError("not the shard that the manifest describes")
    return counts


def _ids(file: pa.NativeFile) -> Iterator[npt.NDArray[np.uint32]]:
    shard = pa.ipc.open_file(file)
    for number in range(shard.num_record_batches):
        documents = shard.get_batch(number)["input_ids"]
        documents.validate(full=True)
        ids = documents.flatten().to_numpy()
        for start in range(0, len(ids), _IDS_AT_ONCE):
            yield ids[start : start + _IDS_AT_ONCE]
