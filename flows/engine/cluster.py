"""Running pipelines on workers that we did not start.

The runner's client lives in a supervised process, as the direct runner does. Its end closes the
connection, and the end of the lease stops the units that are under way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from newsmill.flows.engine.processes import supervise
from newsmill.flows.engine.runners import Cluster
from newsmill.transforms.base import storage
from newsmill.transforms.work.folder import Scratch
from newsmill.transforms.work.permit import Lease, granted
from newsmill.transforms.work.pipelines import Pipeline

_CHECK = "check"


@dataclass(frozen=True)
class Session:
    """One run's use of a cluster. `work` is the run's work folder."""

    cluster: Cluster
    work: str

    def check(self, scratch: Scratch, files: list[str]) -> list[str]:
        """Raise unless the cluster can read `files` and do the run. Gives lines for the user."""
        storage.remove(scratch.root)
        storage.make_folder(scratch.root)
        try:
            with granted(self.work) as lease:
                job = partial(_check, self.cluster, lease, scratch, files)
                supervise(scratch, job, lambda: None)
            return scratch.receipts(_CHECK, list[str], expected=1)[0]
        finally:
            storage.remove(scratch.root)

    def run_pipeline(
        self, pipeline: Callable[[], Pipeline], scratch: Scratch, tick: Callable[[], None]
    ) -> None:
        with granted(self.work) as lease:
            supervise(scratch, partial(_drive, self.cluster, lease, pipeline), tick)


def _check(cluster: Cluster, lease: Lease, scratch: Scratch, files: list[str]) -> None:
    lines = import_module(cluster.module).check(cluster, lease, scratch, files)
    scratch.write_receipt(_CHECK, 0, lines)


def _drive(cluster: Cluster, lease: Lease, pipeline: Callable[[], Pipeline]) -> None:
    transform = pipeline()
    transform.lease = lease
    import_module(cluster.module).drive(cluster, transform)
