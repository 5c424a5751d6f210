"""How a shuffle grows when each of N units sends a row to each of N: figures of docs/sizing.md.

python benchmarks/slice_cost.py [N]...

It runs on the direct runner with two workers. CPU seconds are the whole machine's.
"""

import sys
import tempfile
from pathlib import Path

import apache_beam as beam
import numpy as np
import pyarrow as pa
from run_cost import busy_seconds

from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.executor import BeamExecutor
from newsmill.flows.progress import Progress
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Partitions, Routed
from newsmill.transforms.work.pipelines import Shuffle


class AllToAll(Shuffle):
    def expand(self, begin):
        count = self.partitions.count
        routed = begin | self.create() | self.route(scatter, count)
        return routed | beam.GroupByKey() | self.step(gather, count)


def scatter(count: int, sender: int) -> Routed:
    return Routed(pa.table({"sender": np.full(count, sender)}), np.arange(count))


def gather(count: int, _: int, rows: pa.Table) -> None:
    assert rows["sender"].to_pylist() == list(range(count))


def main(counts: list[int]) -> None:
    workers = DirectWorkers(2)
    print("units | slices | without relays | CPU seconds")
    # The first starts the workers.
    for turn, count in enumerate([2, *counts]):
        with tempfile.TemporaryDirectory() as folder:
            work, before = WorkFolder(folder), busy_seconds()
            shuffle = AllToAll("all", [(n, None) for n in range(count)], Partitions(count))
            BeamExecutor(work, workers, Progress()).shuffle(shuffle)
            seconds = busy_seconds() - before
            checkpoints = (path.read_bytes() for path in Path(folder).glob("checkpoints/*/*"))
            slices = sum(each.count(b'"start"') for each in checkpoints)
        if turn:
            print(f"{count:,} | {slices:,} | {count**2:,} | {seconds:.0f}", flush=True)
    workers.dismiss()


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [512, 1024, 2048])
