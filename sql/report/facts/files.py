"""Opening the files that the manifest names, and the report's own queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import check_hashes, check_sizes
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.errors import Damaged


def query_text(name: str) -> str:
    return files("newsmill.sql.report").joinpath(f"queries/{name}.sql").read_text("utf-8")


@contextmanager
def opened(root: str, entry: File, *, hashed: bool = True) -> Iterator[pa.NativeFile]:
    """The file, which is blamed by name if the block cannot make sense of it."""
    (check_hashes if hashed else check_sizes)(root, [entry])
    with storage.open_file(path := f"{root}/{entry.path}") as file:
        try:
            yield file
        except (pa.ArrowException, OSError, RuntimeError, ValueError, KeyError):
            raise Damaged(path, "cannot be read") from None
