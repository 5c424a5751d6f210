"""The run as a Prefect flow, with a task a stage."""

from collections.abc import Callable
from typing import Any, TypeVar

import httpx
from prefect import flow, get_client, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, State
from prefect.flow_engine import run_flow_sync

from newsmill.flows.orchestration.artifacts import ProgressInPrefect
from newsmill.flows.orchestration.connection import connected
from newsmill.flows.orchestration.records import FLOW, close_dead_runs
from newsmill.flows.request import Request
from newsmill.flows.stages import all_stages
from newsmill.flows.summary import Section, as_markdown, summary
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import NewsmillError

T = TypeVar("T")


def run_as_flow(request: Request, change: Change) -> list[Section]:
    """Uses the configured Prefect server, or else a temporary one on loopback."""
    progress, sections = ProgressInPrefect(), []
    try:
        with connected(progress, temporary=True):
            in_a_flow(request, lambda: sections.extend(stages_as_tasks(request, change, progress)))
    except httpx.HTTPError as error:
        raise NewsmillError(
            f"Prefect's server was lost: {error}\nRun the command again to carry on."
        ) from None
    return sections


def in_a_flow(
    request: Request, work: Callable[[], State[Any] | None], scheduled: FlowRun | None = None
) -> None:
    """For the holder of the folder's lock. `work` may give the state in which the run ends."""

    # The parameter tells runs apart. The request is none, because it may hold a password.
    @flow(name=FLOW, persist_result=False)
    def newsmill(out: str) -> State[Any] | None:
        return work()

    out = request.folder.root
    with get_client(sync_client=True) as client:
        close_dead_runs(client, out)
    run_flow_sync(newsmill, scheduled, {"out": out}, return_type="state" if scheduled else "result")


def stages_as_tasks(request: Request, change: Change, progress: ProgressInPrefect) -> list[Section]:
    sections = summary(request.folder, all_stages(request, change, progress, _as_task))
    create_markdown_artifact(as_markdown(sections), "newsmill-summary", "Run summary")
    return sections


def _as_task(name: str, stage: Callable[[], T]) -> T:
    return task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)(stage)()
