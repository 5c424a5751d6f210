"""One attempt at a scheduled run.

It has a process of its own, so its memory comes back, and its death does not end the schedule.
"""

import signal
import traceback
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import State, StateType
from prefect.exceptions import Abort, ObjectNotFound
from prefect.states import AwaitingRetry

from newsmill.flows.engine.processes import STOP
from newsmill.flows.orchestration.artifacts import ProgressInPrefect
from newsmill.flows.orchestration.connection import using
from newsmill.flows.orchestration.order import Order
from newsmill.flows.orchestration.records import EXPECTED_ERRORS, failed
from newsmill.flows.run import prepared, start_workers_parent
from newsmill.transforms.errors import Busy, InputError


@dataclass(frozen=True)
class Attempt:
    """The job for that process. `delay` is the seconds before a retry, or None if none is left."""

    order: Order
    out: str
    api: str
    run: UUID
    delay: int | None

    def __call__(self) -> None:
        signal.signal(STOP, signal.default_int_handler)
        # Whatever is left unrecorded here, the parent records.
        with (
            suppress(KeyboardInterrupt, Abort, ObjectNotFound, httpx.HTTPError),
            using(self.api),
            get_client(sync_client=True) as client,
        ):
            try:
                self._run(client)
            except Exception as fault:
                if not isinstance(fault, EXPECTED_ERRORS):
                    traceback.print_exc()
                # A fault within the flow is on record already.
                if client.read_flow_run(self.run).state_type == StateType.PENDING:
                    client.set_flow_run_state(self.run, self.state_after(fault))

    def state_after(self, fault: Exception) -> State[Any]:
        """The run's state after a fault: awaiting a retry if the fault may pass, else failed."""
        is_bad_input = isinstance(fault, InputError) and not isinstance(fault, Busy)
        if self.delay is None or is_bad_input or not isinstance(fault, EXPECTED_ERRORS):
            return failed(fault)
        then = datetime.now(UTC) + timedelta(seconds=self.delay)
        return AwaitingRetry(scheduled_time=then, message=f"{fault}\nNext try in {self.delay} s.")

    def _run(self, client: SyncPrefectClient) -> None:
        request, progress = self.order.request(), ProgressInPrefect()
        if request.folder.root != self.out:
            raise InputError(f"run.out is no longer {self.out}. Start newsmill serve anew.")
        with prepared(request, progress) as change:
            start_workers_parent()
            from newsmill.flows.orchestration.flow import stages_in_a_flow

            run = client.read_flow_run(self.run)
            summary = stages_in_a_flow(request, change, progress, run, self.state_after)
        print(summary, end="\n\n", flush=True)
