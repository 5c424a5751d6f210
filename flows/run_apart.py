"""A run in a fresh interpreter, which imports nothing of its caller's.

The options go in on standard input, so that no password shows in the list of processes, and the
outcome comes back on standard output. The run is interrupted when its standard input closes.
"""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, TextIO

from newsmill.flows.request import Options, checked_request
from newsmill.transforms.base.passwords import without_passwords_of
from newsmill.transforms.errors import InputError, NewsmillError

if TYPE_CHECKING:
    from newsmill.flows.summary import Summary


def run_apart(options: Options, with_prefect: bool, progress: TextIO) -> "Summary":
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
    # The caller may have made its own rules importable by changing the path.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        ) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        assert process.stdin and process.stdout and process.stderr
        answer = thread.submit(process.stdout.read)
        with process.stdin:
            pickle.dump((options, with_prefect), process.stdin)
            process.stdin.flush()
            for line in process.stderr:
                print(line.decode(errors="replace"), end="", file=progress, flush=True)
    if not answer.result():
        raise NewsmillError(f"The run ended with status {process.returncode}. Run it again.")
    outcome: Summary | NewsmillError = pickle.loads(answer.result())
    if isinstance(outcome, NewsmillError):
        raise outcome
    return outcome


def main() -> None:
    from newsmill.flows.run import run

    options, with_prefect = pickle.load(sys.stdin.buffer)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Thread(target=_interrupt_when_abandoned, daemon=True).start()
    # What the user's own code prints must not get into the answer.
    with open(os.dup(1), "wb") as answer, suppress(KeyboardInterrupt, BrokenPipeError):
        os.dup2(2, 1)
        try:
            pickle.dump(run(checked_request(options), with_prefect=with_prefect), answer)
        except (NewsmillError, OSError) as error:
            kind = InputError if isinstance(error, InputError) else NewsmillError
            pickle.dump(kind(without_passwords_of(options.sources, str(error))), answer)


def _interrupt_when_abandoned() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
