"""Read a Megatron export with megatron-core, and compare it with the corpus's shards.

pip install torch megatron-core pyarrow
newsmill export CORPUS --format megatron --to FOLDER
python benchmarks/megatron_check.py CORPUS FOLDER

It uses none of newsmill's code, so it can run in an environment of its own.
"""

import json
import sys
from collections import Counter
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa
from megatron.core.datasets.indexed_dataset import IndexedDataset


def digest(ids: np.ndarray) -> bytes:
    return blake2b(ids.astype(np.int64).tobytes(), digest_size=16).digest()


def stored_documents(corpus: Path, part: str, eos_id: int) -> Counter[bytes]:
    found: Counter[bytes] = Counter()
    for shard in json.loads((corpus / "manifest.json").read_text())["shards"]:
        if part in (shard["split"], f"{shard['lang']}/{shard['split']}"):
            table = pa.ipc.open_file(pa.memory_map(str(corpus / shard["ids"]["path"]))).read_all()
            found.update(digest(np.append(ids.values, eos_id)) for ids in table["input_ids"])
    return found


def main(corpus: Path, folder: Path) -> None:
    export = json.loads((folder / "export.json").read_text())
    for part in export["parts"]:
        dataset = IndexedDataset(str(folder / part))
        read = Counter(digest(dataset[number]) for number in range(len(dataset)))
        if read != stored_documents(corpus, part, export["eos_id"]):
            sys.exit(f"{part}: the documents differ from the corpus's")
        if not np.array_equal(dataset.document_indices, np.arange(len(dataset) + 1)):
            sys.exit(f"{part}: a document is not one sequence")
        print(
            f"{part}: {len(dataset):,} documents and {dataset.sequence_lengths.sum():,} tokens "
            f"as {dataset[0].dtype}, the same as in the corpus"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
