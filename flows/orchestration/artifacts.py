"""Progress in Prefect's UI as well as on standard error."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast
from uuid import UUID

import httpx
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.exceptions import MissingContextError
from prefect.logging import get_run_logger

from newsmill.flows.progress import Progress

_SECONDS_BETWEEN_UPDATES = 3


class ProgressInPrefect(Progress):
    """Progress that also goes to the run's log, and to a bar for each stage's current step."""

    def __init__(self) -> None:
        super().__init__()
        self._artifact: UUID | None = None
        self._last_update = 0.0

    def say(self, line: str) -> None:
        super().say(line)
        with suppress(MissingContextError):
            get_run_logger().info(line)

    @contextmanager
    def stage(self, name: str, seconds: dict[str, float]) -> Iterator[None]:
        self._artifact, self._last_update = None, time.monotonic()
        key = re.sub("[^a-z0-9]", "-", f"newsmill-{name}")
        with suppress(httpx.HTTPError):
            self._artifact = cast(UUID, create_progress_artifact(0, key, name))
        with super().stage(name, seconds):
            yield
        self._show(100, f"{name}: done in {seconds[name]:.1f} s")

    def update(self, step: str, done: int, total: int) -> None:
        super().update(step, done, total)
        if time.monotonic() - self._last_update > _SECONDS_BETWEEN_UPDATES:
            self._show(min(100, 100 * done / max(1, total)), self._describe(step, done, total))

    def _show(self, percent: float, description: str) -> None:
        try:
            if self._artifact:
                update_progress_artifact(self._artifact, percent, description)
        except httpx.HTTPError:
            # A bar is not worth failing a stage for, nor waiting for the server again.
            self._artifact = None
        self._last_update = time.monotonic()
