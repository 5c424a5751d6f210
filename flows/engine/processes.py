"""Child processes that cannot hang a run or outlive it."""

import fcntl
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.scratch import Scratch

Job = Callable[[], object]

_CONTEXT = multiprocessing.get_context("forkserver")
_PRELOADED = ["newsmill.flows.engine.preload"]
_POLL_SECONDS = 0.2


def preload(module: str) -> None:
    """Have `warm_up` import this too. After that, each child must import it for itself."""
    if module not in _PRELOADED:
        _PRELOADED.append(module)


@cache
def warm_up() -> None:
    """Import Beam once, in the background, in the process from which all children fork."""
    _CONTEXT.set_forkserver_preload(_PRELOADED)
    # It inherits our standard error, where Beam would complain about Google's libraries.
    terminal = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        forkserver.ensure_running()
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)


def supervise(
    scratch: Scratch, main: Job, helpers: Sequence[Job], tick: Callable[[], None]
) -> None:
    """Run each job in a process until `main` ends. Any failure ends them all at once."""
    warm_up()
    children: list[BaseProcess] = []
    try:
        for job in (main, *helpers):
            process = _CONTEXT.Process(target=_child, args=(scratch, job), daemon=True)
            process.start()
            children.append(process)
        while True:
            wait([each.sentinel for each in children if each.is_alive()], _POLL_SECONDS)
            codes = [each.exitcode for each in children]
            scratch.raise_reported_failure()
            tick()
            if codes[0] == 0:
                return
            if code := next(filter(None, codes), None):
                raise NewsmillError(_death_notice(code, scratch))
    finally:
        for child in children:
            child.kill()
        for child in children:
            child.join()


def _death_notice(code: int, scratch: Scratch) -> str:
    if code == -signal.SIGKILL:
        return (
            "A worker was killed, perhaps for want of memory. Run the command again to carry on, "
            "with fewer --workers or smaller sample.budgets if memory is short."
        )
    return f"A worker ended with status {code}. Is the disk full? Details are in {scratch.log}"


def _child(scratch: Scratch, job: Job) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    # Beam, gRPC and SentencePiece write hundreds of lines, partly from C++.
    log = os.open(scratch.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    with scratch.reporting_failure():
        job()


def end_with_parent() -> None:
    """The kernel sends SIGIO when the parent's pipe closes, which ends even a busy C++ library."""
    if parent := multiprocessing.parent_process():
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        if not parent.is_alive():
            os._exit(1)
