"""Beam's DaskRunner, on a cluster that is already running."""

import errno
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import apache_beam as beam
import dask
import distributed
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dask.dask_runner import DaskRunner

from newsmill.flows.engine.beam_options import unknown_options
from newsmill.flows.engine.dask_checks import check_machines
from newsmill.flows.engine.runners import Cluster, Needs
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import Permit
from newsmill.transforms.work.pipelines import Pipeline, Shuffle

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 30
_OUTAGE_SECONDS = 120
_POLL_SECONDS = 2
_TASKS_A_WORKER = 256
# A shuffle of n partitions takes n² tasks, so there are only enough to even out the load.
_SHUFFLED_PARTITIONS_A_WORKER = 3


def check(cluster: Cluster, permit: Permit, work: WorkFolder, needs: Needs) -> list[str]:
    """Raise unless the cluster can do the run. Returns lines to show."""
    if unknown := unknown_options(cluster.flags):
        raise InputError("\n".join(unknown))
    with _connected(cluster, _CONNECT_SECONDS) as client:
        threads = _wait_for_workers(client, _FIRST_WORKER_SECONDS)
        check_machines(client, permit, work, needs)
    lines = [f"Dask workers: {len(threads)}"]
    if max(threads) > 1:
        lines.append("A Dask worker uses one core. For more, start it with --nworkers N.")
    return lines


def drive(cluster: Cluster, transform: Pipeline) -> None:
    """Run a pipeline on the cluster and wait for it."""
    # A shuffle on disk would need one disk for all workers.
    dask.config.set({"dataframe.shuffle.method": "tasks"})
    with _connected(cluster, _OUTAGE_SECONDS) as client:
        workers = len(_wait_for_workers(client, _OUTAGE_SECONDS))
        flags = [f"--dask_client_address={cluster.scheduler}", *cluster.flags]
        if not any(flag.startswith(("--dask_npartitions", "--dask_partition")) for flag in flags):
            flags.append(f"--dask_partition_size={partition_size(transform, workers)}")
        root = beam.Pipeline(DaskRunner(), PipelineOptions(flags))
        root | transform
        result: Any = root.run()
        while not _ends_soon(result.futures):
            # Dask would wait for ever.
            _wait_for_workers(client, _OUTAGE_SECONDS)
        result.wait_until_finish()
        result.client.close()


def partition_size(transform: Pipeline, workers: int) -> int:
    """How many units go into one Dask task. Beam would put 128 in each."""
    is_shuffled = isinstance(transform, Shuffle)
    most = workers * (_SHUFFLED_PARTITIONS_A_WORKER if is_shuffled else _TASKS_A_WORKER)
    return max(1, math.ceil(len(transform.units) / most))


def _ends_soon(futures: list[distributed.Future[Any]]) -> bool:
    with suppress(TimeoutError):
        distributed.wait(futures, _POLL_SECONDS)
        return True
    return False


def _wait_for_workers(client: distributed.Client, patience: float) -> list[int]:
    """Wait until there is a worker, and return each worker's number of threads."""
    deadline = time.monotonic() + patience
    while not (threads := client.nthreads()):
        if time.monotonic() > deadline:
            raise NewsmillError(
                f"The Dask scheduler has had no worker for {patience} s. "
                "Start some, and run the command again."
            )
        time.sleep(0.2)
    return list(threads.values())


@contextmanager
def _connected(cluster: Cluster, patience: float) -> Iterator[distributed.Client]:
    """A client of the scheduler, with Dask's errors put in the user's terms."""
    scheduler = f"The Dask scheduler at {cluster.scheduler}"
    # Dask's own timeout does not cover a server that accepts and then says nothing.
    thread = ThreadPoolExecutor(1)
    connecting = thread.submit(distributed.Client, cluster.scheduler, timeout=patience)
    thread.shutdown(wait=False)
    try:
        client = connecting.result(patience)
    except Exception as error:
        raise NewsmillError(
            f"{scheduler} does not answer as one: {str(error) or 'timed out'}\n"
            "Give the address that it prints as it starts, which is not its dashboard's."
        ) from error
    try:
        yield client
    except distributed.KilledWorker as error:
        raise NewsmillError(
            "Several Dask workers died on the same unit, perhaps for want of memory. "
            "Give them more, and run the command again to carry on."
        ) from error
    except (distributed.CancelledError, OSError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            # From a worker that could not even report its failure.
            raise
        raise NewsmillError(
            f"{scheduler} was lost, or it cancelled the work. Run the command again to carry on."
        ) from error
    client.close()
