"""Running pipelines on workers that we did not start.

The runner's client lives in a supervised process, as the direct runner does. Ending that process
closes the connection, and revoking the permit stops the units that are under way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from newsmill.flows.engine.processes import supervise
from newsmill.flows.engine.runners import Cluster, Needs
from newsmill.transforms.base import storage
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import Permit, granted
from newsmill.transforms.work.pipelines import Pipeline

_CHECK = "check"


@dataclass(frozen=True)
class ClusterWorkers:
    """A cluster's workers, as one run uses them. Their permits are kept in `work_root`."""

    cluster: Cluster
    work_root: str

    def check(self, work: WorkFolder, needs: Needs) -> list[str]:
        """Raise unless the cluster has what the run `needs`. Returns lines to show."""
        storage.remove(work.root)
        storage.make_folder(work.root)
        try:
            with granted(self.work_root) as permit:
                job = partial(_check, self.cluster, permit, work, needs)
                supervise(work, job, lambda: None)
            return work.checkpoints(_CHECK, list[str], expected=1)[0]
        finally:
            storage.remove(work.root)

    def run_pipeline(self, pipeline: Pipeline, work: WorkFolder, tick: Callable[[], None]) -> None:
        with granted(self.work_root) as permit:
            supervise(work, partial(_drive, self.cluster, permit, pipeline), tick)


def _check(cluster: Cluster, permit: Permit, work: WorkFolder, needs: Needs) -> None:
    lines = import_module(cluster.module).check(cluster, permit, work, needs)
    work.write_checkpoint(_CHECK, 0, lines)


def _drive(cluster: Cluster, permit: Permit, pipeline: Pipeline) -> None:
    pipeline.permit = permit
    import_module(cluster.module).drive(cluster, pipeline)
