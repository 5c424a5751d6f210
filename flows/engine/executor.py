"""Running one step of a stage on Beam, and showing how far it is."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from newsmill.flows.engine import cluster
from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.processes import Job, supervise
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import SHUFFLE
from newsmill.transforms.work.permit import revoke
from newsmill.transforms.work.pipelines import ForEachUnit, OverBuckets, Pipeline
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.units import Unit, Work

T = TypeVar("T")


@dataclass(frozen=True)
class Steps:
    work: WorkFolder
    crew: DirectWorkers
    progress: Progress
    session: cluster.ClusterWorkers | None = None
    remover: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1))

    @classmethod
    def begin(cls, request: Request, progress: Progress) -> "Steps":
        """Shut out the workers of an earlier run, and check those of this one."""
        folder = request.folder
        revoke(folder.own_work)
        session = (
            cluster.ClusterWorkers(request.cluster, folder.own_work) if request.cluster else None
        )
        if session:
            files = [source.name for source in request.sources.found if not source.address]
            for line in session.check(folder.reading, files):
                progress.say(line)
        return cls(folder.work, DirectWorkers(request.workers), progress, session)

    def for_each(
        self, step: str, function: Work, units: Sequence[Unit], result: type[T]
    ) -> list[T]:
        """Each unit's result, in the order of their numbers."""
        if undone := [unit for unit in units if not self.work.checkpoint(step, unit[0])]:
            pipeline = ForEachUnit(self.work, step, function, undone)
            self._run(step, pipeline, len(undone), min(self.crew.size, len(undone)))
        return self.work.checkpoints(step, result, expected=len(units))

    def pipeline(self, step: str, pipeline: OverBuckets, most_units: int) -> None:
        if not self.work.checkpoint(f"{step} done", 0):
            self._run(step, pipeline, most_units, min(self.crew.size, pipeline.width))
            if not pipeline.took_each_slice_once():
                discard(self.work)
                raise NewsmillError(
                    f"The runner lost, repeated or split a group in the step {step!r}, so this "
                    "run's work was thrown away. The corpus is unchanged. Try another --runner."
                )
            self.work.write_checkpoint(f"{step} done", 0)
        storage.remove(self.work.folder(SHUFFLE))

    def in_a_process(self, step: str, job: Job, result: type[T]) -> T:
        """For a job that writes its own checkpoint."""
        if not self.work.checkpoint(step, 0):
            self.crew.dismiss()
            supervise(self.work, job, self._watch("working", 1))
        return self.work.checkpoints(step, result, expected=1)[0]

    def remove_meanwhile(self, folder: str) -> None:
        """A gigabyte takes half a second. What fails here goes with the whole work folder."""
        self.remover.submit(storage.remove, folder)

    def end(self) -> None:
        self.crew.dismiss()
        self.remover.shutdown()

    def _run(self, step: str, pipeline: Pipeline, units: int, workers: int) -> None:
        if self.session:
            self.session.run_pipeline(pipeline, self.work, self._watch(step, units))
        else:
            self.crew.run_pipeline(pipeline, workers, self.work, self._watch(step, units))

    def _watch(self, step: str, units: int) -> Callable[[], None]:
        before = self.work.units_done()
        return lambda: self.progress.update(step, self.work.units_done() - before, units)
