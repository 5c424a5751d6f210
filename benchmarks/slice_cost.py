"""What one slice costs to write, route and read, beside its rows: a figure of docs/sizing.md.

python benchmarks/slice_cost.py
"""

import tempfile
import time
import tracemalloc

import numpy as np
import pyarrow as pa

from newsmill.transforms.work.delivery import Balance
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.slices import read_slices, write_slices
from newsmill.transforms.work.units import Step, route

BUCKETS = 4000


def main(folder: str) -> None:
    rows = np.arange(BUCKETS)
    table = pa.table({"key": rows, "place": rows})
    work, balance = WorkFolder(folder), Balance(f"{folder}/balance")
    scatter = Step(work, "scatter", lambda *_: write_slices(f"{folder}/keys", table, rows), None)
    start = time.process_time()
    for _, each in route((0, None), scatter, balance):
        read_slices([each])
    print(f"{(time.process_time() - start) / BUCKETS * 1e6:.0f} µs of CPU a slice")
    tracemalloc.start()
    routed = route((0, None), scatter, balance)
    print(f"{tracemalloc.get_traced_memory()[0] / len(routed):.0f} bytes of memory a reference")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
