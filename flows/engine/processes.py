"""Child processes that cannot hang a run or outlive it."""

import fcntl
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Self

from newsmill.flows.engine.fork_server import CONTEXT, warm_up
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder

Job = Callable[[], object]

_POLL_SECONDS = 0.5


class Children(list[BaseProcess]):
    """All are ended on leaving the context."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self:
            child.kill()
        for child in self:
            child.join()

    def start(self, job: Job) -> None:
        warm_up()
        process = CONTEXT.Process(target=_child, args=(job,), daemon=True)
        process.start()
        self.append(process)

    def watch(
        self, work: WorkFolder, tick: Callable[[], None], answer: Connection | None = None
    ) -> None:
        """Until the `answer` comes or, without one, the first child ends. Raises for a failure."""
        while True:
            wait([*(each.sentinel for each in self), *filter(None, [answer])], _POLL_SECONDS)
            codes, is_answered = [each.exitcode for each in self], answer and answer.poll()
            work.raise_reported_failure()
            tick()
            if is_answered or (not answer and codes[0] == 0):
                return
            for code in codes:
                if code is not None:
                    raise NewsmillError(_death_notice(code, work))


def supervise(work: WorkFolder, job: Job, tick: Callable[[], None]) -> None:
    """Run a job in a process of its own."""
    with Children() as children:
        children.start(partial(_one_job, work, job))
        children.watch(work, tick)


def _death_notice(code: int, work: WorkFolder) -> str:
    if code == -signal.SIGKILL:
        return (
            "A worker was killed, perhaps for want of memory. Run the command again to carry on, "
            "with fewer --workers or smaller sample.budgets if memory is short."
        )
    return f"A worker ended with status {code}. Is the disk full? Details are in {work.log}"


def _child(job: Job) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    job()


def _one_job(work: WorkFolder, job: Job) -> None:
    with working_in(work):
        job()


@contextmanager
def working_in(work: WorkFolder) -> Iterator[None]:
    """For a child: its output and its failure go to this folder."""
    # Beam, gRPC and SentencePiece write hundreds of lines, partly from C++.
    with open(work.log, "ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    with work.reporting_failure():
        yield


def end_with_parent() -> None:
    """The kernel sends SIGIO when the parent's pipe closes, which ends even a busy C++ library."""
    if parent := multiprocessing.parent_process():
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        if not parent.is_alive():
            os._exit(1)
