"""CPU time of encoding a corpus's texts with each of some models, and a check of the ids.

python benchmarks/encoder_cost.py CORPUS MODEL... [--megabytes 100]

Each model starts with no word cached, as in a worker of `tokenize`. Loading it is not timed. That
stage also reads the texts and writes the shards, at the same cost for any model. Exits with 1 if an
id is not SentencePiece's.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.stages.tokenizer.encode import encode, encode_plainly, load_model


def batches(corpus: str, most_bytes: float) -> Iterator[pa.Array]:
    """The first texts of each shard, in proportion to its size."""
    shards = read_manifest(corpus).shards
    a_character = most_bytes / sum(shard.n_chars for shard in shards)
    for shard in shards:
        left = shard.n_chars * a_character
        file = pq.ParquetFile(f"{corpus}/{shard.documents.path}")
        for batch in file.iter_batches(256, columns=["text"]):
            yield batch["text"]
            if (left := left - batch.nbytes) <= 0:
                break


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--megabytes", type=float, default=100)
    given = parser.parse_args()
    for model in given.models:
        encode(model, pa.array([""]))
        load_model(model)
    ours, plain, wrong, size = Counter(), Counter(), Counter(), 0
    # The models take turns, so that a busy machine slows all alike.
    for texts in batches(given.corpus, given.megabytes * 1e6):
        size += texts.nbytes / 1e6
        for model in given.models:
            start = time.process_time()
            ids = encode(model, texts)
            between = time.process_time()
            wrong[model] += not ids.equals(encode_plainly(load_model(model), texts))
            ours[model] += between - start
            plain[model] += time.process_time() - between
    print(f"{size:.0f} MB of text")
    print("model | CPU s | over the first | MB/s | SentencePiece's MB/s | batches that differ")
    for model, seconds in ours.items():
        rates = f"{size / seconds:.1f} | {size / plain[model]:.1f}"
        ratio = seconds / ours[given.models[0]]
        print(f"{model} | {seconds:.2f} | {ratio:.2f} | {rates} | {wrong[model]}")
    return bool(wrong.total())


if __name__ == "__main__":
    sys.exit(main())
