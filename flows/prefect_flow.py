"""The run as a Prefect flow, with a task a stage."""

import os
import signal
from collections.abc import Callable
from typing import TypeVar

from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.flows.stages import all_stages
from newsmill.flows.summary import Section, as_markdown, summary
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.errors import NewsmillError

T = TypeVar("T")

_NO_ANALYTICS = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
_DEFAULTS = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
    # Prefect's 20 s are too few for a first start, which creates its database.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # The terminal shows our progress and our errors; the server still gets Prefect's log.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


def run_as_flow(request: Request, change: Change, progress: Progress) -> list[Section]:
    """Uses the configured Prefect server, or else a temporary one on loopback."""
    os.environ.update(_DEFAULTS | dict(os.environ) | _NO_ANALYTICS)
    # Prefect reads its settings on import.
    from prefect import flow, task
    from prefect.artifacts import create_markdown_artifact
    from prefect.cache_policies import NO_CACHE

    def as_task(name: str, stage: Callable[[], T]) -> T:
        return task(name=name, cache_policy=NO_CACHE, persist_result=False)(stage)()

    @flow(name="newsmill", persist_result=False)
    def newsmill(out: str) -> list[Section]:
        sections = summary(request.folder, all_stages(request, change, progress, as_task))
        markdown = as_markdown(sections)
        create_markdown_artifact(markdown, key="newsmill-summary", description="Run summary")
        return sections

    _connect(progress)
    # The parameter tells runs apart in the UI.
    return newsmill(request.folder.root)


def _connect(progress: Progress) -> None:
    from prefect import get_client
    from prefect.settings import get_current_settings

    configured = get_current_settings().api.url
    if not configured:
        progress.say("Starting a temporary Prefect server (--no-prefect runs without one).")
    # The temporary server inherits the mask. If Ctrl-C ended it too, Prefect would spend a minute
    # trying to tell it that the run has crashed.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        with get_client(sync_client=True) as client:
            fault = client.api_healthcheck()
    except (RuntimeError, ValueError, OSError) as error:
        fault = error
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if fault:
        which = "The server at PREFECT_API_URL" if configured else "Prefect's temporary server"
        raise NewsmillError(f"{which} does not answer: {fault}\nMend that, or pass --no-prefect.")
