"""What surrounds the stages: starting the workers, carrying on after a crash, and timing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, TypeVar

from newsmill.flows.engine.executor import BeamExecutor
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.cleaning.plan import CleaningPlan, plan_cleaning
from newsmill.transforms.stages.reading.read import Chunks
from newsmill.transforms.work.installation import installation
from newsmill.transforms.work.resume import discard, resume
from newsmill.transforms.work.run import Run

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class NothingNew:
    """The outcome of a run that found no row to take in, and so publishes nothing."""

    already_seen: int
    held_back: int
    warnings: list[str]
    kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)

    @property
    def rows_in(self) -> int:
        return self.already_seen + self.held_back


@dataclass(frozen=True)
class StageCaller:
    """Calls a stage, shows its progress and times it. Prefect makes a task of it in `around`."""

    progress: Progress
    around: Callable[[str, Callable[[], Any]], Any] = lambda _, call: call()

    def __call__(
        self,
        name: str,
        run: Run,
        function: Callable[Concatenate[Run, P], T],
        *arguments: P.args,
        **options: P.kwargs,
    ) -> T:
        def timed() -> T:
            with self.progress.stage(name, run.seconds):
                return function(run, *arguments, **options)

        result: T = self.around(name, timed)
        return result


@contextmanager
def running(request: Request, change: Change, progress: Progress) -> Iterator[Run]:
    """A run whose workers end with the context."""
    executor = BeamExecutor.start(request, progress)
    run = Run(change, request.folder, executor)
    try:
        yield run
    except InputError:
        # The same input would fail again.
        give_up(run)
        raise
    finally:
        executor.stop()


def give_up(run: Run) -> None:
    """End the workers and delete their work, from which nobody will carry on."""
    run.executor.stop()
    discard(run.folder.reading)
    discard(run.folder.work)


def carry_on(
    run: Run, request: Request, chunks: Chunks, benchmarks: list[Wanted], progress: Progress
) -> CleaningPlan:
    """Keep the work of an interrupted run, as far as it had the same inputs."""
    change = run.change
    inputs = [
        ascii(
            (
                installation(),
                change.rebuild,
                change.retrain,
                change.remeasure,
                request.allow_missing,
            )
        ),
        change.base.model_dump_json() if change.base else "",
        # So that a run can carry on with fewer workers, or more patience.
        run.settings.model_dump_json(exclude={"run": True, "source": {"timeout_seconds"}}),
        *(function.digest for function in request.own_code.functions),
        *(ascii((each.name, each.sha256)) for each in benchmarks),
        (request.given_model or b"").hex(),
    ]
    began = resume(run.folder.work, inputs, run.started)
    plan = plan_cleaning(run.folder.work, chunks.files, began, run.started)
    if run.folder.work.units_done():
        progress.say("Carrying on from the work of an interrupted run.")
    return plan
