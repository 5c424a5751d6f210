"""The same articles on the direct runner, on Dask, and on Dask with S3, with two workers each.

python benchmarks/runners.py ARTICLES --tokenizer MODEL [--only direct,dask]

Each Dask run has a new cluster on loopback, whose start is not timed. Its workers import
newsmill during the run, or before it if they are preloaded. CPU seconds leave out the S3 server's.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import psutil

from newsmill.sql import connect

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from clusters import dask_cluster
from support import NEWSMILL

WORKERS = 2
# `documents` has the ids.
COMPARED = ("FROM documents", "FROM dropped")

Setup = Iterator[tuple[str, list[str], list[int]]]


@contextmanager
def direct(folder: Path) -> Setup:
    """Gives --out, the runner's flags, and the cluster's process ids."""
    yield str(folder / "corpus"), [], []


@contextmanager
def dask(folder: Path, *worker_flags: str) -> Setup:
    with dask_cluster(folder, WORKERS, worker_flags=worker_flags) as cluster:
        yield str(folder / "corpus"), cluster.flags, [each.pid for each in cluster.started.values()]


@contextmanager
def dask_on_s3(folder: Path) -> Setup:
    """The sources stay local, so that the rows' `detail` names the same files."""
    import s3

    out = f"{s3.new_bucket()}/corpus"
    with dask(folder) as (_, flags, cluster):
        yield out, flags, cluster


def preloaded_dask(folder: Path) -> AbstractContextManager:
    return dask(folder, "--preload", "newsmill.flows.engine.dask_worker")


SETUPS = {"direct": direct, "dask": dask, "dask-preloaded": preloaded_dask, "dask-s3": dask_on_s3}


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def timed(command: list[str], cluster: list[int]) -> tuple[float, list[float]]:
    """The seconds, and the CPU seconds of the command and of each process of the cluster."""
    servers = list(map(psutil.Process, cluster))
    start, before = time.monotonic(), [cpu_seconds([each]) for each in servers]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    # The fork server outlives the driver, so it must be asked while both are there.
    driver, own = psutil.Process(child.pid), 0.0
    while child.poll() is None:
        with suppress(psutil.Error):
            own = max(own, cpu_seconds([driver, *driver.children()]))
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.2)
    if child.returncode:
        sys.exit(child.returncode)
    theirs = [cpu_seconds([each]) - idle for each, idle in zip(servers, before, strict=True)]
    return time.monotonic() - start, [own, *theirs]


def fingerprint(out: str) -> list[tuple[int, str]]:
    """For each view, its number of rows and a hash of all their values."""
    found = []
    with connect(out) as connection:
        for query in COMPARED:
            rows = connection.sql(f"SELECT md5(t::VARCHAR) FROM ({query}) t ORDER BY 1").fetchall()
            found.append((len(rows), hashlib.sha256(ascii(rows).encode()).hexdigest()[:12]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="+")
    parser.add_argument("--tokenizer", required=True)
    parser.add_argument("--only", default=",".join(SETUPS))
    given = parser.parse_args()
    run = [NEWSMILL, "run", *given.articles, "--tokenizer", given.tokenizer, "--no-prefect"]
    results = {}
    for name in given.only.split(","):
        with (
            tempfile.TemporaryDirectory() as folder,
            SETUPS[name](Path(folder)) as (out, flags, cluster),
        ):
            command = [*run, "--out", out, "--workers", str(WORKERS), *flags]
            results[name] = (*timed(command, cluster), fingerprint(out))
    first_seconds, _, first_contents = next(iter(results.values()))
    print(
        "runner | seconds | ratio | CPU seconds (command, scheduler, workers) | documents | dropped"
    )
    for name, (seconds, cpu, contents) in results.items():
        views = (f"{rows:,} {digest}" for rows, digest in contents)
        print(
            name,
            f"{seconds:.1f}",
            f"{seconds / first_seconds:.2f}",
            f"{sum(cpu):.1f} ({', '.join(f'{each:.1f}' for each in cpu)})",
            *views,
            sep=" | ",
        )
    if any(contents != first_contents for *_, contents in results.values()):
        sys.exit("The corpora differ.")


if __name__ == "__main__":
    main()
