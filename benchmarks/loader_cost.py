"""The loader's speed on one core and its peak memory, on a corpus listed any number of times over.

python benchmarks/loader_cost.py CORPUS [--copies 100] [--world-size 8] [--where COND]

The copies are the same files, mapped once for each time they are listed. None is hashed. With
--world-size, the rank is also compared with a single loader.
"""

import argparse
import resource
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

from multiplied import multiplied

from newsmill.transforms.loader import Loader

SEQ_LEN, BATCH_SIZE = 1024, 8
# A turn has as many tokens as a loader fetches at a time.
STEPS_A_TURN, TURNS = (1 << 23) // (SEQ_LEN * BATCH_SIZE), 16


def rates(*loaders: Loader) -> list[float]:
    """Tokens a CPU second. The loaders take turns, so that a busy machine slows all alike."""
    running, seconds = list(map(iter, loaders)), [0.0] * len(loaders)
    tokens = [0] * len(loaders)
    for _ in range(TURNS):
        for at, batches in enumerate(running):
            start = time.process_time()
            tokens[at] += sum(batch.inputs.size for batch in islice(batches, STEPS_A_TURN))
            seconds[at] += time.process_time() - start
    return [count / spent for count, spent in zip(tokens, seconds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--world-size", type=int, default=1)
    parser.add_argument("--where")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = multiplied(given.corpus.resolve(), given.copies, Path(folder))
        shape = {"seq_len": SEQ_LEN, "batch_size": BATCH_SIZE}
        opened_with = partial(Loader, corpus, **shape, where=given.where, epochs=100, verify=False)
        start = time.process_time()
        loader = opened_with(world_size=given.world_size)
        opened = time.process_time()
        (rate,) = rates(loader)
        read = time.process_time()
        loader[len(loader) // 3]
        resumed = time.process_time()
        print(
            f"{sum(loader.tokens.values()) // 100:,} tokens an epoch; in CPU time: "
            f"opened in {opened - start:.2f} s, {rate / 1e6:.0f}M tokens a second, "
            f"any other step in {resumed - read:.2f} s; "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at the peak"
        )
        if given.world_size > 1:
            rank, single = rates(loader, opened_with())
            print(f"In turns: {rank / single:.2f} of a single loader's {single / 1e6:.0f}M")


if __name__ == "__main__":
    main()
