"""A corpus's schedule, kept by the server as a deployment, and which of its runs is to start."""

import asyncio
import hashlib
import os
import re
from datetime import UTC, datetime
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.responses import OrchestrationResult, SetStateStatus
from prefect.client.schemas.schedules import CronSchedule
from prefect.server.schemas.schedules import CronSchedule as ServersSchedule
from prefect.states import Cancelled, Pending
from tzlocal import get_localzone_name

from newsmill.flows.orchestration.records import FLOW
from newsmill.transforms.errors import InputError


def checked_schedule(cron: str, zone: str | None) -> CronSchedule:
    try:
        zone = (get_localzone_name() or "UTC") if zone is None else zone
        ZoneInfo(zone)
        CronSchedule(cron="0 3 * * *", timezone=zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        which = "This machine's time zone" if zone is None else f"The time zone {zone!r}"
        raise InputError(f"{which} is unknown. Name one such as --timezone Asia/Tokyo.") from None
    try:
        schedule = CronSchedule(cron=cron, timezone=zone)
        next_time(schedule)
    except (ValueError, IndexError):
        raise InputError(
            f"--cron {cron!r} names no time. Expected minute, hour, day, month and weekday, "
            "such as '30 3 * * *'."
        ) from None
    return schedule


def next_time(schedule: CronSchedule) -> datetime:
    return asyncio.run(ServersSchedule(**schedule.model_dump()).get_dates(1))[0]


def deploy(client: SyncPrefectClient, out: str, schedule: CronSchedule) -> UUID:
    """Create the folder's one deployment and return its id. A new schedule replaces the old."""
    label = re.sub(r"[^\w.-]+", "-", os.path.basename(out))
    return client.create_deployment(
        client.create_flow_from_name(FLOW),
        name=f"{label}-{hashlib.sha256(out.encode()).hexdigest()[:6]}",
        description="Its runs are carried out by `newsmill serve`.",
        schedules=[DeploymentScheduleCreate(schedule=schedule)],
        parameters={"out": out},
        enforce_parameter_schema=False,
    )


def is_paused(client: SyncPrefectClient, deployment: UUID) -> bool:
    """Whether the deployment or its schedule was switched off, which deploying does not undo."""
    stored = client.read_deployment(deployment)
    return stored.paused or not any(each.active for each in stored.schedules)


def claim_due_run(client: SyncPrefectClient, deployment: UUID) -> UUID | None:
    """Mark the latest due run as pending and return its id, or None if there is none to start.

    It takes in all the articles that the others would, so they are skipped.
    """
    now = datetime.now(UTC)
    # The server gives them by pages, the earliest first.
    while len(due := client.get_scheduled_flow_runs_for_deployments([deployment], now)) > 1:
        for earlier in due[:-1]:
            _skip(client, earlier.id)
    if not due:
        return None
    waiting = {
        "deployment_id": {"any_": [deployment]},
        "state": {"name": {"any_": ["AwaitingRetry"]}},
    }
    for retry in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(waiting)):
        if retry.id != due[0].id:
            _skip(client, retry.id)
    claim: OrchestrationResult[None] = client.set_flow_run_state(due[0].id, Pending())
    return due[0].id if claim.status == SetStateStatus.ACCEPT else None


def _skip(client: SyncPrefectClient, run: UUID) -> None:
    why = "A later run takes its place."
    client.set_flow_run_state(run, Cancelled(name="Skipped", message=why), force=True)
