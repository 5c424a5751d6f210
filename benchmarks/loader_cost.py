"""The loader's speed on one core and its peak memory, on a corpus listed any number of times over.

python benchmarks/loader_cost.py CORPUS [--copies 100] [--world-size 8] [--where COND]

The copies are the same files, mapped once for each time they are listed. None is hashed.
"""

import argparse
import resource
import tempfile
import time
from itertools import islice
from pathlib import Path

from multiplied import multiplied

from newsmill.transforms.loader import Loader

SEQ_LEN, BATCH_SIZE = 1024, 8
TOKENS = 500_000_000


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--world-size", type=int, default=1)
    parser.add_argument("--where")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = multiplied(given.corpus.resolve(), given.copies, Path(folder))
        start = time.process_time()
        loader = Loader(
            corpus,
            seq_len=SEQ_LEN,
            batch_size=BATCH_SIZE,
            world_size=given.world_size,
            where=given.where,
            epochs=100,
            verify=False,
        )
        opened = time.process_time()
        steps = TOKENS // (SEQ_LEN * BATCH_SIZE * given.world_size)
        tokens = sum(batch.inputs.size for batch in islice(loader, steps))
        read = time.process_time()
        loader[len(loader) // 3]
        resumed = time.process_time()
    print(
        f"{sum(loader.tokens.values()) // 100:,} tokens an epoch; in CPU time: "
        f"opened in {opened - start:.2f} s, {tokens / (read - opened) / 1e6:.0f}M tokens a second, "
        f"any other step in {resumed - read:.2f} s; "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at the peak"
    )


if __name__ == "__main__":
    main()
