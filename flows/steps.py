"""Running one step of a stage on Beam, and showing how far it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from newsmill.flows.engine.direct import Pipeline, run_pipeline
from newsmill.flows.engine.processes import Job, supervise
from newsmill.flows.progress import Progress
from newsmill.transforms.pipelines import ForEachUnit
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.units import Unit, Work

T = TypeVar("T")


@dataclass(frozen=True)
class Steps:
    scratch: Scratch
    workers: int
    progress: Progress

    def for_each(self, step: str, work: Work, units: Sequence[Unit], result: type[T]) -> list[T]:
        """Each unit's result, in the order of their numbers."""
        if undone := [unit for unit in units if not self.scratch.receipt(step, unit[0])]:
            pipeline = partial(ForEachUnit, self.scratch, step, work, undone)
            workers = min(self.workers, len(undone))
            run_pipeline(pipeline, workers, self.scratch, self._watch(step, len(undone)))
        return self.scratch.receipts(step, result, expected=len(units))

    def pipeline(self, step: str, pipeline: Pipeline, most_units: int) -> None:
        if not self.scratch.receipt(f"{step} done", 0):
            run_pipeline(pipeline, self.workers, self.scratch, self._watch(step, most_units))
            self.scratch.write_receipt(f"{step} done", 0)

    def in_a_process(self, step: str, job: Job, result: type[T]) -> T:
        """For a job that leaves its own receipt. Its memory comes back, and Ctrl-C can end it."""
        if not self.scratch.receipt(step, 0):
            supervise(self.scratch, job, [], self._watch(step, 1))
        return self.scratch.receipts(step, result, expected=1)[0]

    def _watch(self, step: str, units: int) -> Callable[[], None]:
        before = self.scratch.units_done()
        return lambda: self.progress.update(step, self.scratch.units_done() - before, units)
