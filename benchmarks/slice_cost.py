"""What one slice costs to write, route and read, beside its rows: a figure of docs/sizing.md.

python benchmarks/slice_cost.py
"""

import tempfile
import time
import tracemalloc

import numpy as np
import pyarrow as pa

from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.slices import read_slices
from newsmill.transforms.work.units import Step, do_shuffled_unit

PARTITIONS = 4000


def main(folder: str) -> None:
    rows = np.arange(PARTITIONS)
    routed = Routed(pa.table({"key": rows, "row_id": rows}), rows)
    scatter = Step(WorkFolder(folder), "scatter", lambda _: routed, None)
    start = time.process_time()
    for _, each in do_shuffled_unit((0, None), scatter, folder):
        read_slices([each])
    print(f"{(time.process_time() - start) / PARTITIONS * 1e6:.0f} µs of CPU a slice")
    tracemalloc.start()
    given = do_shuffled_unit((0, None), scatter, folder)
    print(f"{tracemalloc.get_traced_memory()[0] / len(given):.0f} bytes of memory a reference")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
