"""The run as a Prefect flow, with a task for each stage."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import httpx
from prefect import flow, get_client, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, State
from prefect.flow_engine import run_flow_sync

from newsmill.flows.orchestration.artifacts import ProgressInPrefect
from newsmill.flows.orchestration.connection import connected
from newsmill.flows.orchestration.records import FLOW, close_dead_runs, failed
from newsmill.flows.orchestration.server import OwnServer
from newsmill.flows.request import Request
from newsmill.flows.running import StageCaller
from newsmill.flows.stages import all_stages
from newsmill.flows.summary import Summary, summary
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import NewsmillError

T = TypeVar("T")


def run_as_flow(request: Request, change: Change, starting: OwnServer | None) -> Summary:
    """Run all stages on the configured or a temporary Prefect server, and return the summary."""
    progress = ProgressInPrefect()
    try:
        with connected(progress, temporary=True, starting=starting):
            return stages_in_a_flow(request, change, progress)
    except httpx.HTTPError as error:
        raise NewsmillError(
            f"Prefect's server failed: {error}\nRun the command again to carry on."
        ) from None


def stages_in_a_flow(
    request: Request,
    change: Change,
    progress: ProgressInPrefect,
    scheduled: FlowRun | None = None,
    state_after: Callable[[Exception], State[Any]] = failed,
) -> Summary:
    """Run all stages as a new flow run, or as the `scheduled` one, and return the summary.

    The caller has locked the folder.
    """

    def work() -> Summary:
        result = summary(
            request.folder, all_stages(request, change, StageCaller(progress, _as_task))
        )
        create_markdown_artifact(result._repr_markdown_(), "newsmill-summary", "Run summary")
        return result

    call = _Call(work, state_after)

    # The parameter tells runs apart. The request is not one, as it may hold a password.
    @flow(name=FLOW, persist_result=False)
    def newsmill(out: str) -> State[Any] | None:
        return call.make()

    with get_client(sync_client=True) as client:
        close_dead_runs(client, request.folder.root)
    run_flow_sync(newsmill, scheduled, {"out": request.folder.root}, return_type="state")
    return call.result()


def _as_task(name: str, stage: Callable[[], T]) -> T:
    call = _Call(stage, failed)

    @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
    def run_stage() -> State[Any] | None:
        return call.make()

    run_stage(return_state=True)
    return call.result()


class _Call(Generic[T]):
    """A call whose result or exception is kept here, so that Prefect gets only a state."""

    def __init__(
        self, work: Callable[[], T], state_after: Callable[[Exception], State[Any]]
    ) -> None:
        self._work, self._state_after = work, state_after
        self._results: list[T] = []
        self._fault: BaseException = NewsmillError("Prefect did not start the run.")

    def make(self) -> State[Any] | None:
        try:
            self._results.append(self._work())
        except BaseException as fault:
            self._fault = fault
            if not isinstance(fault, Exception):
                raise
            return self._state_after(fault)
        return None

    def result(self) -> T:
        if not self._results:
            raise self._fault
        return self._results[0]
