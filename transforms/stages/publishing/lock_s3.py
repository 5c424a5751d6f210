"""Locking a corpus in S3: taking and renewing the lease, and a local folder for the attempt."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from filelock import FileLock, Timeout

from newsmill.transforms.base import storage
from newsmill.transforms.errors import Busy, InputError, NewsmillError
from newsmill.transforms.work.lease import Lease, LeaseLost
from newsmill.transforms.work.staging import CorpusFolder

LEASE_SECONDS = 60
RENEWAL_SECONDS = 10


@contextmanager
def leased(folder: CorpusFolder) -> Iterator[None]:
    """Hold the lease, or raise `Busy`. A failure after its loss is raised as `LeaseLost`."""
    lease = Lease(folder.work_root, folder.attempt)
    with _local_folder(folder):
        _acquire(folder, lease)
        ended = Event()
        Thread(target=_keep_renewing, args=(folder, lease, ended), daemon=True).start()
        try:
            _remove_dead_local_folders(folder)
            yield
        except Exception:
            # Losing the lease shows first as work files that vanish.
            if _is_lost(lease):
                raise LeaseLost from None
            raise
        finally:
            ended.set()
            with suppress(NewsmillError):
                lease.change(holder="")


def _acquire(folder: CorpusFolder, lease: Lease) -> None:
    objects, probe = storage.objects(), f"{folder.own_work}/probe"
    try:
        if not objects.honours_conditions(probe):
            raise InputError(
                f"The server of {folder.root} does not honour conditional writes (If-Match and "
                "If-None-Match), so two runs could damage the corpus. Upgrade the server, or "
                "write to a local folder and copy that."
            )
        # The server's clock, as those of two machines may differ.
        now = objects.read(probe).written
    except FileNotFoundError:
        # Only a run that holds the lease deletes another's files.
        raise Busy(f"Another run is writing to {folder.root}.") from None
    finally:
        objects.remove_all([probe])
    seen = lease.read()
    is_fresh = seen.written and (now - seen.written).total_seconds() < LEASE_SECONDS
    is_held = seen.holder not in ("", folder.attempt) and is_fresh
    is_busy = is_held and not _has_died_here(CorpusFolder(folder.root, seen.holder).local_work)
    if is_busy or not lease.replace(seen, holder=folder.attempt):
        raise Busy(
            f"Another run is writing to {folder.root}. If it was killed, "
            f"its lease ends within {LEASE_SECONDS} seconds."
        )


def _keep_renewing(folder: CorpusFolder, lease: Lease, ended: Event) -> None:
    """Renew the lease until `ended`. Its loss is reported as a failure, which stops the run."""
    while not ended.wait(RENEWAL_SECONDS):
        with suppress(NewsmillError, OSError):
            try:
                lease.change()
            except LeaseLost as lost:
                if not ended.is_set():
                    for work in (folder.reading, folder.work):
                        work.report_failure(str(lost))


def _is_lost(lease: Lease) -> bool:
    with suppress(NewsmillError):
        return lease.read().holder != lease.attempt
    return False


@contextmanager
def _local_folder(folder: CorpusFolder) -> Iterator[None]:
    """Make and lock the attempt's local folder. Delete it after, unless an error names its log."""
    os.makedirs(folder.local_work, mode=0o700, exist_ok=True)
    with _sign_of_life(folder.local_work):
        for work in (folder.reading, folder.work):
            storage.make_folder(work.local)
        to_delete = folder.local_work
        try:
            yield
        except Exception as error:
            if folder.local_work in str(error):
                to_delete = folder.work.spill
            raise
        finally:
            shutil.rmtree(to_delete, ignore_errors=True)


def _sign_of_life(local_work: str) -> FileLock:
    """The file lock that an attempt holds for as long as its process lives."""
    return FileLock(f"{local_work}/lock", blocking=False)


def _has_died_here(local_work: str) -> bool:
    """Whether the attempt ran on this machine and is dead, so that its lease can be taken now."""
    if os.path.isdir(f"{local_work}/run"):
        with suppress(Timeout, OSError), _sign_of_life(local_work):
            return True
    return False


def _remove_dead_local_folders(folder: CorpusFolder) -> None:
    for other in glob.glob(glob.escape(folder.local_work.removesuffix(folder.attempt)) + "*"):
        if _has_died_here(other):
            shutil.rmtree(other, ignore_errors=True)
