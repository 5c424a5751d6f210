"""The folder that an export goes to."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError

_UNFINISHED = "unfinished-export"


@contextmanager
def staged(folder: str) -> Iterator[str]:
    """Give a folder to write in, so that no trainer takes half an export for the whole."""
    folder = storage.absolute(folder)
    with (_for_a_bucket if storage.is_remote(folder) else _on_a_disk)(folder) as staging:
        yield staging


@contextmanager
def _for_a_bucket(folder: str) -> Iterator[str]:
    """Stage an export in a temporary folder, and then upload it.

    A bucket has no renaming, so `export.json`, which goes last, says that all is there.
    """
    _check_empty(folder)
    with tempfile.TemporaryDirectory(prefix="newsmill-export-") as staging:
        yield staging
        _check_empty(folder)
        for path in sorted(storage.files_below(staging), key=f"{staging}/export.json".__eq__):
            with (
                storage.open_file(path) as source,
                storage.create(folder + path.removeprefix(staging)) as target,
            ):
                shutil.copyfileobj(source, target, 8 << 20)


def _check_empty(folder: str) -> None:
    if names := set(storage.names_in(folder)) - {"lost+found"}:
        raise InputError(
            f"--to {folder} already holds {min(names)}, and nothing is overwritten. "
            "Name a new or empty folder."
        )


@contextmanager
def _on_a_disk(folder: str) -> Iterator[str]:
    existed = storage.is_folder(folder)
    if os.path.lexists(folder) and not existed:
        raise InputError(f"--to {folder} is not a folder. Name a new or empty folder.")
    staging = f"{folder}/{_UNFINISHED}"
    if storage.is_folder(staging):
        raise InputError(f"Another export is running, or was killed. If killed, delete {staging}.")
    _check_empty(folder)
    try:
        os.makedirs(staging)
    except OSError as error:
        raise InputError(f"--to {folder} cannot be written to: {error}") from None
    try:
        yield staging
        for name in storage.names_in(staging):
            os.rename(f"{staging}/{name}", f"{folder}/{name}")
    finally:
        storage.remove(staging)
        if not existed:
            # This removes only an empty folder, as a failure leaves it.
            with suppress(OSError):
                os.rmdir(folder)
