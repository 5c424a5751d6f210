"""The folder that an export goes to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from newsmill.transforms import storage
from newsmill.transforms.errors import InputError

_UNFINISHED = "unfinished-export"


@contextmanager
def staged(folder: str) -> Iterator[str]:
    """Give a sub-folder to write in, so that no trainer takes half an export for the whole."""
    if "://" in folder:
        raise InputError(f"--to {folder} is not a local folder. Export to one, and copy that.")
    folder = storage.absolute(folder)
    existed = storage.is_folder(folder)
    if os.path.lexists(folder) and not existed:
        raise InputError(f"--to {folder} is not a folder. Name a new or empty folder.")
    staging = f"{folder}/{_UNFINISHED}"
    if storage.is_folder(staging):
        raise InputError(f"Another export is running, or was killed. If killed, delete {staging}.")
    if names := set(storage.names_in(folder)) - {"lost+found"}:
        raise InputError(
            f"--to {folder} already holds {min(names)}, and nothing is overwritten. "
            "Name a new or empty folder."
        )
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
