"""The file that keeps each corpus file's tallies from one run to the next."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File

TALLIES = "tallies.zip"

# One file's tallies by their names.
Counted = dict[str, pa.Table]


class Cache:
    """Small tables, each under a name and the published file that it was counted from.

    They are stored as Arrow streams in a ZIP archive, which gives each a checksum. An archive that
    is missing or damaged counts as empty.
    """

    def __init__(self, root: str, *, afresh: bool = False) -> None:
        self._path = f"{root}/{TALLIES}"
        # By name and file: a hash of all else that the table depends on, and the table.
        self._entries = {} if afresh else _read(self._path)

    def tallied(
        self,
        names: Collection[str],
        files: Sequence[File],
        count: Callable[[list[File]], Iterable[Counted]],
        inputs: object = None,
    ) -> Iterator[Counted]:
        """Each file's tallies. `count` makes those that are missing, or had other `inputs`."""
        digest = _hash(ascii(inputs))

        def is_known(name: str, file: File) -> bool:
            return self._entries.get((name, _key(file)), [None])[0] == digest

        missing = [file for file in files if not all(is_known(name, file) for name in names)]
        for file, counted in zip(missing, count(missing) if missing else (), strict=True):
            for name in names:
                self._entries[name, _key(file)] = digest, _packed(counted[name])
        for key in map(_key, files):
            yield {name: _unpacked(self._entries[name, key][1]) for name in names}

    def save(self, files: Iterable[File]) -> None:
        """Store the tallies of these files and no others, so that none outlasts a purge."""
        keys = set(map(_key, files))
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for (name, key), (digest, table) in sorted(self._entries.items()):
                if key in keys:
                    archive.writestr(zipfile.ZipInfo(f"{name}/{key}/{digest}"), table)
        storage.write_bytes(self._path, pa.py_buffer(content.getbuffer()), durable=True)


def _read(path: str) -> dict[tuple[str, str], tuple[str, bytes]]:
    # A damaged archive raises errors of many kinds.
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(storage.read_bytes(path))) as archive:
        entries = {}
        for member in archive.namelist():
            name, key, digest = member.split("/")
            entries[name, key] = digest, archive.read(member)
        return entries
    return {}


def _key(file: File) -> str:
    return _hash(file.path + file.sha256)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _packed(table: pa.Table) -> bytes:
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink := io.BytesIO(), table.schema, options=options) as stream:
        stream.write_table(table.combine_chunks())
    return sink.getvalue()


def _unpacked(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
