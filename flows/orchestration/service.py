"""`newsmill serve`: carry out the runs that the server schedules, one at a time.

Prefect's own `serve` would start every missed run, the earliest first, where we want only the last.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, NoReturn, TypeVar
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import State, StateType
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings
from prefect.states import Cancelled

from newsmill.flows.engine.processes import spawned
from newsmill.flows.orchestration.attempt import Attempt
from newsmill.flows.orchestration.connection import connected
from newsmill.flows.orchestration.order import Order
from newsmill.flows.orchestration.records import ACTIVE, close, close_dead_runs
from newsmill.flows.orchestration.schedule import claim_due_run, deploy, is_paused, next_time
from newsmill.flows.orchestration.server import OwnServer
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.sql.output import printable
from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.errors import Busy, NewsmillError
from newsmill.transforms.stages.publishing.lock import locked

T = TypeVar("T")

_POLL_SECONDS = 3
_UNFINISHED = (StateType.PENDING, *ACTIVE)


def serve(order: Order, request: Request, schedule: CronSchedule) -> None:
    """Register the schedule, and carry out its runs until interrupted."""
    progress, out = Progress(), request.folder.root
    with connected(progress, temporary=False) as server, get_client(sync_client=True) as client:
        try:
            with suppress(Busy), locked(request.folder):
                close_dead_runs(client, out, _UNFINISHED)
            deployment = deploy(client, out, schedule)
            paused = is_paused(client, deployment)
        except httpx.HTTPError as error:
            reason = without_password(str(error))
            raise NewsmillError(f"Prefect's server did not take the schedule: {reason}") from None
        ui = server.address if server else get_current_settings().ui_url
        print(f"Adding to {printable(out)} at '{schedule.cron}' in {schedule.timezone}.")
        if paused:
            print("The schedule is paused: no run starts until you resume it in Prefect's UI.")
        else:
            print(f"Next run: {next_time(schedule):%Y-%m-%d %H:%M:%S %Z}")
        print(f"Prefect's UI: {without_password(ui or 'unknown')}", flush=True)
        # The service asks again anyway, and Prefect's five retries would hold up its end.
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 1}):
            _Service(order, request, client, server, progress).follow(deployment)


@dataclass
class _Service:
    order: Order
    request: Request
    client: SyncPrefectClient
    server: OwnServer | None
    progress: Progress
    retries: Counter[UUID] = field(default_factory=Counter)

    def follow(self, deployment: UUID) -> NoReturn:
        while True:
            # A run can be deleted in the UI at any moment.
            with suppress(ObjectNotFound):
                while run := self._retrying(partial(claim_due_run, self.client, deployment)):
                    self._carry_out(run)
            time.sleep(_POLL_SECONDS)

    def _retrying(self, call: Callable[[], T]) -> T:
        """Make a request, and repeat it for as long as the server is down."""
        said = False
        while True:
            if self.server:
                self.server.check_alive()
            try:
                return call()
            except httpx.HTTPError as error:
                if not said:
                    self._say(f"Waiting for Prefect's server: {without_password(str(error))}")
                said = True
            time.sleep(_POLL_SECONDS)

    def _carry_out(self, run: UUID) -> None:
        """Make one attempt at a run, and see that its outcome is recorded."""
        tried = self.retries.pop(run, 0)
        delay = next(iter(self.request.settings.run.retry_seconds[tried:]), None)
        api = str(get_current_settings().api.url)
        attempt = Attempt(self.order, self.request.folder.root, api, run, delay)
        self._say(f"Starting retry {tried}." if tried else "Starting a run.")
        try:
            fallback = self._watch(attempt)
        except KeyboardInterrupt:
            with suppress(httpx.HTTPError, ObjectNotFound):
                if (state := self._state(run)).type in (*_UNFINISHED, StateType.CRASHED):
                    close(self.client, run, Cancelled(message="newsmill serve was stopped."))
            raise
        state = self._retrying(partial(self._state, run))
        if state.type in (*_UNFINISHED, StateType.CRASHED):
            state = fallback
            self._retrying(partial(close, self.client, run, fallback))
        if state.is_scheduled():
            self.retries[run] = tried + 1
        self._say(f"{state.name}: {state.message}" if state.message else f"{state.name}.")

    def _watch(self, attempt: Attempt) -> State[Any]:
        """Run an attempt in a child process until it ends or is cancelled.

        Returns the state to record if the attempt has recorded none.
        """
        with spawned(attempt) as process:
            process.join(_POLL_SECONDS)
            while process.is_alive():
                with suppress(httpx.HTTPError):
                    if self._state(attempt.run).type in (StateType.CANCELLING, StateType.CANCELLED):
                        return Cancelled(message="The next run carries on from the finished units.")
                process.join(_POLL_SECONDS)
        fault = NewsmillError(f"The run ended with status {process.exitcode} and no outcome.")
        return attempt.state_after(fault)

    def _state(self, run: UUID) -> State[Any]:
        with suppress(ObjectNotFound):
            if state := self.client.read_flow_run(run).state:
                return state
        return Cancelled(message="The run was deleted.")

    def _say(self, text: str) -> None:
        self.progress.say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {printable(' '.join(text.split()))}")
