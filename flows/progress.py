"""Progress on standard error: a bar in a terminal, and plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, unit: str = "units") -> None:
        self._unit = unit
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", total=None)
        self._stage = ""
        self._last_line = 0.0

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)
        self._last_line = time.monotonic()

    @contextmanager
    def stage(self, name: str, seconds: dict[str, float]) -> Iterator[None]:
        """Show a stage while it runs, and enter its duration in `seconds`."""
        self._stage, start = name, time.monotonic()
        self._bar.reset(self._task, description=name)
        if self._bar.disable:
            self.say(f"{name}: started")
            yield
        else:
            with self._bar:
                yield
        seconds[name] = round(time.monotonic() - start, 2)
        self.say(f"{name}: done in {seconds[name]:.1f} s")

    def update(self, step: str, done: int, total: int) -> None:
        description = f"{self._stage}: {step}"
        self._bar.update(self._task, description=description, completed=done, total=total)
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self.say(self._describe(step, done, total))

    def _describe(self, step: str, done: int, total: int) -> str:
        return f"{self._stage}: {step}" + (f", {done} of {total} {self._unit}" if total > 1 else "")
