"""Opening the files that the manifest names."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.errors import NewsmillError


@contextmanager
def opened(root: str, entry: File) -> Iterator[pa.NativeFile]:
    """The file, which is blamed by name if the block cannot make sense of it."""
    path = f"{root}/{entry.path}"
    if not storage.is_file(path):
        raise NewsmillError(f"The corpus is incomplete: {path} is missing.")
    with storage.open_file(path) as file:
        try:
            yield file
        except (pa.ArrowException, OSError, RuntimeError, ValueError):
            raise NewsmillError(
                f"The corpus is damaged: {path} cannot be read. Check it with newsmill verify."
            ) from None
