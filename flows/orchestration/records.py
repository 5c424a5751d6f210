"""Recording in Prefect the runs that failed or were killed."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import State, StateType
from prefect.states import Crashed, Failed

from newsmill.transforms.errors import NewsmillError

FLOW = "newsmill"
ACTIVE = (StateType.RUNNING, StateType.CANCELLING)
EXPECTED_ERRORS = (NewsmillError, OSError, httpx.HTTPError)


def failed(fault: Exception) -> State[Any]:
    """A Failed state with only a message. An exception's causes may quote a password."""
    if isinstance(fault, EXPECTED_ERRORS):
        return Failed(message=str(fault))
    return Failed(message=f"{type(fault).__name__}: see newsmill's standard error.")


def close_dead_runs(
    client: SyncPrefectClient, out: str, states: Sequence[StateType] = ACTIVE
) -> None:
    """Mark as crashed the runs on the folder `out` that are in one of these `states`.

    The caller has locked the folder, so none of them can still be running.
    """
    for run in client.read_flow_runs(
        flow_filter=FlowFilter.model_validate({"name": {"any_": [FLOW]}}),
        flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": states}}}),
    ):
        if run.parameters.get("out") == out:
            message = "Its process was killed. The next run carries on from the finished units."
            close(client, run.id, Crashed(message=message))


def close(client: SyncPrefectClient, run: UUID, state: State[Any]) -> None:
    """Put a run in `state`, and leave none of its stages running."""
    for task in client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run]}}),
        task_run_filter=TaskRunFilter.model_validate({"state": {"type": {"any_": ACTIVE}}}),
    ):
        client.set_task_run_state(task.id, Crashed(message=state.message), force=True)
    client.set_flow_run_state(run, state, force=True)
