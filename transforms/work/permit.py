"""The permit: a file that gives a cluster's workers leave to write into the work folder.

No library does this for us: we cannot end a cluster's workers, and a runner cancels only the tasks
that have not begun. The file holds an expiry time, which the driver renews while a pipeline runs.
The end of the pipeline removes it, and so does the next run.
"""

import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.installation import Installation, installation, mismatch

TERM_SECONDS = 60
_RENEWAL_SECONDS = 5
# For this long a worker relies on its last look at the permit.
_TRUST_SECONDS = 0.5
# So that a worker's threads never use a cache at once. It costs little, as the work holds the GIL.
_ONE_UNIT_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Permit:
    """What a worker is given: the permit's path, and what the driver has installed."""

    path: str
    driver: Installation

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wrap a unit of work: check the permit now, and again for each local file written."""
        with _ONE_UNIT_AT_A_TIME, storage.fenced(self.check):
            self.check()
            yield

    def check(self) -> None:
        if fault := _cached_fault(self.path, time.monotonic() // _TRUST_SECONDS):
            raise NewsmillError(f"{this_worker()} {fault}")

    def check_installation(self) -> None:
        if fault := mismatch(installation(), self.driver):
            raise NewsmillError(f"{this_worker()} {fault}")


def this_worker() -> str:
    return f"A worker on {socket.gethostname()}"


@lru_cache(maxsize=8)
def _cached_fault(path: str, _period: float) -> str:
    """`permit_fault`, cached for one period of `_TRUST_SECONDS`."""
    # Twice, as a network file system answers a read that crosses a renewal with an error.
    return permit_fault(path) and permit_fault(path)


def permit_fault(path: str) -> str:
    """Why this machine may not work under the permit, or "" if it may."""
    try:
        expiry = int(storage.read_bytes(path))
    except (OSError, NewsmillError) as error:
        return (
            f"cannot read the run's work folder: {error}\n"
            "Every worker must reach --out under the same name as the driver, or the run is over."
        )
    if time.time() > expiry:
        return (
            f"has not heard from the driver for {TERM_SECONDS} s. "
            "Either the driver was stopped, or their clocks differ."
        )
    return ""


@contextmanager
def granted(work_root: str) -> Iterator[Permit]:
    """Write a permit, renew it in the background, and revoke it on leaving."""
    path, over = f"{_folder(work_root)}/{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        storage.write_bytes(path, b"%d" % (time.time() + TERM_SECONDS))

    def keep_renewing() -> None:
        while not over.wait(_RENEWAL_SECONDS):
            with suppress(OSError, NewsmillError):
                renew()

    renew()
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    succeeded = False
    try:
        yield Permit(path, installation())
        succeeded = True
    finally:
        over.set()
        renewer.join()
        # After a success no unit is still running, so there is nobody to wait for.
        revoke(work_root, wait=not succeeded)


def revoke(work_root: str, *, wait: bool = True) -> None:
    """Delete all permits, and `wait` until no worker that had one can write any more."""
    must_wait = wait and storage.names_in(_folder(work_root))
    storage.remove(_folder(work_root))
    if must_wait:
        time.sleep(2 * _TRUST_SECONDS)


def _folder(work_root: str) -> str:
    return f"{work_root}/permits"
