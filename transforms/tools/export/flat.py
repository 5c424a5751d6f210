"""The formats that are one run of uint16 ids: nanoGPT's and llm.c's."""

import os
import pickle
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from newsmill.transforms.base import storage
from newsmill.transforms.tools.loader.stream import Window

_LLMC_MAGIC, _LLMC_VERSION, _LLMC_HEADER_WORDS = 20240520, 1, 256
_LLMC_SHARD_TOKENS = 10**8
# GPT-2's, which llm.c's source gives every model that it starts.
_LLMC_VOCAB_SIZE = 50_257


def write_nanogpt(stem: str, windows: Iterable[Window], vocab_size: int) -> None:
    with storage.create(f"{stem}.bin", durable=True) as file:
        for window in windows:
            file.write(window.ids.astype("<u2", copy=False))
    meta = pickle.dumps({"vocab_size": vocab_size}, protocol=4)
    storage.write_bytes(f"{os.path.dirname(stem)}/meta.pkl", meta, durable=True)


def write_llmc(stem: str, windows: Iterable[Window], tokens: int) -> None:
    """Write llm.c's shards, of even size, since it refuses one that is shorter than a batch."""
    count = -(-tokens // _LLMC_SHARD_TOKENS)
    bounds = [tokens * number // count for number in range(count + 1)]
    runs = (window.ids.astype("<u2", copy=False) for window in windows)
    ids = np.empty(0, "<u2")
    for number, (start, stop) in enumerate(pairwise(bounds)):
        header = np.zeros(_LLMC_HEADER_WORDS, "<i4")
        header[:3] = _LLMC_MAGIC, _LLMC_VERSION, stop - start
        with storage.create(f"{stem}_{number:06}.bin", durable=True) as file:
            file.write(header)
            wanted = stop - start
            while wanted:
                ids = ids if len(ids) else next(runs)
                taken, ids = ids[:wanted], ids[wanted:]
                file.write(taken)
                wanted -= len(taken)


def llmc_advice(folder: str, stems: Sequence[str], vocab_size: int) -> Iterator[str]:
    """What someone who trains with llm.c on these subsets has to know."""
    for train in (stem for stem in stems if stem.endswith("train")):
        flags = {"-i": train, "-j": train.removesuffix("train") + "val"}
        given = (
            f"{flag} {shlex.quote(os.path.join(folder, stem) + '_*.bin')}"
            for flag, stem in flags.items()
            if stem in stems
        )
        yield f"Give llm.c {' '.join(given)}"
    yield "Without -j, llm.c validates on its own sample text, in another tokenizer's ids."
    if vocab_size > _LLMC_VOCAB_SIZE:
        yield (
            f"Warning: stock llm.c refuses ids from {_LLMC_VOCAB_SIZE:,} on, and this vocabulary "
            f"has {vocab_size:,}. Raise vocab_size and padded_vocab_size in its source."
        )
