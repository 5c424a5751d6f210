"""Reaching the configured Prefect server, or else one of our own."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from newsmill.flows.orchestration.server import HOST, OwnServer, own_server
from newsmill.flows.progress import Progress
from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.errors import NewsmillError

_SECONDS_TO_SEND = 3


@contextmanager
def connected(
    progress: Progress, *, temporary: bool, starting: OwnServer | None = None
) -> Iterator[OwnServer | None]:
    """Point Prefect at a server that answers. Yields that server if it is our own.

    `starting` is one that the caller has started, in case that none is configured.
    """
    settings, server = get_current_settings(), None
    with ExitStack() as stack:
        if not settings.api.url:
            progress.say(
                "Starting a temporary Prefect server (--no-prefect runs without one)."
                if temporary
                else "Starting a Prefect server."
            )
            port, ui = (0, None) if temporary else (settings.server.api.port, settings.home / "ui")
            server = starting or stack.enter_context(own_server(port, ui))
            server.wait_until_ready()
            _bypass_proxies()
            stack.enter_context(using(f"{server.address}/api"))
        if fault := _health_fault():
            which = "Prefect's server" if server else "The server at PREFECT_API_URL"
            mend = "pass --no-prefect" if temporary else "unset it to have a server started"
            reason = without_password(str(fault))
            raise NewsmillError(f"{which} does not answer: {reason}\nMend that, or {mend}.")
        yield server


@contextmanager
def using(api: str) -> Iterator[None]:
    """Point Prefect at this API, and on leaving send what it has queued."""
    with temporary_settings({PREFECT_API_URL: api}):
        try:
            yield
        finally:
            # Logs and the states of tasks are sent in the background.
            APILogWorker.drain_all(_SECONDS_TO_SEND)
            EventsWorker.drain_all(_SECONDS_TO_SEND)


def _health_fault() -> Exception | None:
    try:
        with get_client(sync_client=True) as client:
            return client.api_healthcheck()
    except (RuntimeError, ValueError, OSError) as error:
        return error


def _bypass_proxies() -> None:
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if direct != "*":
        os.environ["no_proxy"] = f"{direct},{HOST}" if direct else HOST
