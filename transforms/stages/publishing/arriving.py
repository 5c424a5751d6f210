"""The files that a version adds: where they are meanwhile, and the note that lists them."""

import gzip
import zlib
from contextlib import suppress

from pydantic import TypeAdapter

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import MANIFEST, File, Manifest, read_whole
from newsmill.transforms.corpus.versions import publishing_note
from newsmill.transforms.work.staging import CorpusFolder

_FILES = TypeAdapter(list[File])


def write_note(folder: CorpusFolder, manifest: Manifest) -> None:
    """Note the free places that the version will take, unless an earlier try has."""
    if not storage.is_file(path := folder.published(publishing_note(manifest.version))):
        new = new_files(folder, manifest)
        coming = [file for file in new if not storage.is_file(folder.published(file.path))]
        storage.write_bytes(path, gzip.compress(_FILES.dump_json(coming)), durable=True)


def noted_files(folder: CorpusFolder, version: int) -> list[File]:
    """The files that only this version has. None if the note is damaged, so none is deleted."""
    note = storage.read_bytes(folder.published(publishing_note(version)))
    with suppress(ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        return _FILES.validate_json(gzip.decompress(note))
    return []


def new_files(folder: CorpusFolder, manifest: Manifest) -> list[File]:
    """The manifest's files that the current version lacks."""
    current = read_whole(folder.root, MANIFEST)
    known = {(file.path, file.sha256) for file in current.files()} if current else set()
    return [file for file in manifest.files() if (file.path, file.sha256) not in known]


def missing_files(folder: CorpusFolder, files: list[File]) -> list[str]:
    """Those of the files that are absent or have the wrong size."""
    staged = set(staged_paths(folder, files))
    paths = [(folder.staged if f.path in staged else folder.published)(f.path) for f in files]
    found = zip(files, paths, storage.sizes(paths), strict=True)
    return [path for file, path, size in found if size != file.bytes]


def staged_paths(folder: CorpusFolder, files: list[File]) -> list[str]:
    """Those of the files that are still in the work folder, as relative paths."""
    top = folder.staged("").rstrip("/")
    found = set(storage.files_below(top)) if storage.is_folder(top) else set()
    return [file.path for file in files if folder.staged(file.path) in found]
