"""Running the steps of a stage on Beam, and showing how far they are."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event, Thread
from typing import Any, Self, TypeVar

from newsmill.flows.engine.cluster import ClusterWorkers
from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.processes import supervise
from newsmill.flows.engine.runners import Needs
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work import relays
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import revoke
from newsmill.transforms.work.pipelines import ForEachUnit, Pipeline, Shuffle
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.spending import Spending, Spends
from newsmill.transforms.work.units import Unit, do_job

T = TypeVar("T")

_SECONDS_BETWEEN_SWEEPS = 3


@dataclass(frozen=True)
class BeamExecutor:
    """The `Executor` of a run: on a cluster if there is one, or else on the direct runner."""

    work: WorkFolder
    direct: DirectWorkers
    progress: Progress
    cluster: ClusterWorkers | None = None
    remover: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1))

    @classmethod
    def start(cls, request: Request, progress: Progress) -> Self:
        """Shut out the workers of an earlier run, and check those of this one."""
        folder = request.folder
        revoke(folder.own_work)
        cluster = ClusterWorkers(request.cluster, folder.own_work) if request.cluster else None
        if cluster:
            files = [source.name for source in request.sources.found if not source.address]
            for line in cluster.check(folder.reading, Needs(files, request.own_code.functions)):
                progress.say(line)
        return cls(folder.work, DirectWorkers(request.workers), progress, cluster)

    def stop(self) -> None:
        self.direct.dismiss()
        self.remover.shutdown()

    @property
    def n_workers(self) -> int:
        return self.direct.size

    def within(self, work: WorkFolder) -> Self:
        return replace(self, work=work)

    def for_each(
        self,
        name: str,
        function: Callable[..., Any],
        units: Sequence[Unit],
        result: type[T],
        spends: Spends | None = None,
    ) -> list[T]:
        if undone := [unit for unit in units if not self.work.checkpoint(name, unit[0])]:
            pipeline = ForEachUnit(name, function, undone)
            pipeline.work = self.work
            with _every_few_seconds(Spending(self.work, name, spends or {}).remove_spent):
                self._run(pipeline, len(undone), width=len(undone))
        return self.work.checkpoints(name, result, expected=len(units))

    def shuffle(self, transform: Shuffle) -> None:
        transform.work = self.work
        done, width = f"{transform.name} done", transform.partitions.count
        if not self.work.checkpoint(done, 0):
            hops = 1 + relays.levels_for(transform.partitions)
            self._run(transform, transform.TRIPS * hops * (len(transform.units) + width), width)
            if not transform.delivered_each_slice_once():
                discard(self.work)
                raise NewsmillError(
                    f"The runner lost, repeated or split a group in the step {transform.name!r}, "
                    "so this run's work was thrown away. The corpus is unchanged. "
                    "Try another --runner."
                )
            self.work.write_checkpoint(done, 0)
        storage.remove(transform.folder)

    def in_a_process(self, name: str, job: Callable[[], T], result: type[T]) -> T:
        if not self.work.checkpoint(name, 0):
            self.direct.dismiss()
            supervise(self.work, partial(do_job, self.work, name, job), self._tick("working", 1))
        return self.work.checkpoints(name, result, expected=1)[0]

    def remove_meanwhile(self, folder: str) -> None:
        # A gigabyte takes half a second. What fails here goes with the whole work folder.
        self.remover.submit(storage.remove, folder)

    def _run(self, pipeline: Pipeline, most_units: int, width: int) -> None:
        """Run a pipeline that can keep `width` workers busy."""
        tick = self._tick(pipeline.name, most_units)
        if self.cluster:
            self.cluster.run_pipeline(pipeline, self.work, tick)
        else:
            self.direct.run_pipeline(pipeline, min(self.n_workers, width), self.work, tick)

    def _tick(self, name: str, units: int) -> Callable[[], None]:
        before = self.work.units_done()
        return lambda: self.progress.update(name, self.work.units_done() - before, units)


@contextmanager
def _every_few_seconds(sweep: Callable[[], None]) -> Iterator[None]:
    ended = Event()

    def repeat() -> None:
        while not ended.wait(_SECONDS_BETWEEN_SWEEPS):
            # What fails to be deleted here goes with the whole work folder.
            with suppress(OSError, NewsmillError):
                sweep()

    (thread := Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
