"""How well the loader mixes, beside a uniform shuffle and the stored order.

python benchmarks/loader_mixing.py CORPUS

It also checks that an epoch's batches hold exactly the documents of `train`.
"""

import sys
from collections import defaultdict

import numpy as np

from newsmill.sql import connect
from newsmill.transforms.loader import Loader

STRETCH = 1000


def main(corpus: str) -> None:
    with connect(corpus) as db:
        stored = db.sql("SELECT lang, feed, input_ids FROM documents WHERE split = 'train'")
        table = stored.to_arrow_table()
    rows = defaultdict(list)
    for row, ids in enumerate(table["input_ids"]):
        rows[ids.values.to_numpy().astype(np.uint32).tobytes()].append(row)

    loader = Loader(corpus, seq_len=1024, batch_size=8)
    stream = np.concatenate([y[y >= 0].astype(np.uint32) for _, y, _ in loader])
    documents = np.split(stream, np.flatnonzero(stream == loader.eos_id)[:-1] + 1)
    order = np.array([rows[ids[:-1].tobytes()].pop() for ids in documents])
    assert len(order) == len(table), "documents are missing"

    orders = {
        "stored": np.arange(len(table)),
        "loader": order,
        "uniform": np.random.default_rng(0).permutation(len(table)),
    }
    for column in ("lang", "feed"):
        labels = table[column].fill_null("").combine_chunks().dictionary_encode().indices.to_numpy()
        for name, permutation in orders.items():
            series = labels[permutation]
            longest = np.diff(np.flatnonzero(np.diff(series, prepend=-1, append=-1))).max()
            stretches = series[: len(series) // STRETCH * STRETCH].reshape(-1, STRETCH)
            fewest = min(len(np.unique(stretch)) for stretch in stretches)
            print(
                f"{column}, {name}: at most {longest} in a row, "
                f"at least {fewest} different in {STRETCH} documents"
            )


if __name__ == "__main__":
    main(sys.argv[1])
