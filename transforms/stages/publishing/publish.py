"""Making a run's files the next version of the corpus, in steps that a crash cannot tear.

1. The staged files are flushed, and a note in the work folder says that publishing has begun.
2. The version's manifest is created under `versions/`. From here on, the next run finishes the job.
3. The staged files move to their places.
4. `manifest.json` is replaced, and readers see the new version.
5. The tokenizer's copies and the derived files are written, and the note is deleted.

In a bucket the note is part of the lease, so only the lease's holder can leave it, and whoever
holds the lease next finishes the job from step 1 on. Steps 2, 4 and 5 are conditional writes.
"""

import gzip
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import (
    MANIFEST,
    Manifest,
    packed,
    read_stored,
    stored_manifest,
)
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.tokenizer.vocab import vocab_file
from newsmill.transforms.work.lease import Lease
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.staging import CorpusFolder

MODEL_COPY = "tokenizer/tokenizer.model"
VOCAB_COPY = "tokenizer/tokenizer.vocab"

# Writes the files that are made from a published corpus, such as the views and the report.
WriteDerived = Callable[[Manifest], None]


def publish(folder: CorpusFolder, manifest: Manifest, write_derived: WriteDerived) -> None:
    """Publish the staged files as `manifest`, if they are whole and all rows are accounted for."""
    run = manifest.runs[-1]
    accounted = run.kept + sum(run.dropped.values()) + run.already_seen + run.held_back
    if accounted != run.rows_in:
        raise NewsmillError(
            f"{run.rows_in:,} rows were read, but {accounted:,} are accounted for. "
            "This is a bug. Nothing was published."
        )
    if missing := _missing(folder, manifest):
        raise NewsmillError(f"{missing[0]} is missing or cut short. Nothing was published.")
    if storage.is_remote(folder.root):
        lease = Lease(folder.work_root, folder.attempt)
        # When this stage is tried again, the manifest of the first try may be stored already.
        if not lease.confirm().publishing:
            storage.write_bytes(_note(folder), packed(manifest))
            lease.change(publishing=folder.attempt)
        if not _finish_in_bucket(folder, write_derived):
            raise NewsmillError(
                f"Another run has published version {manifest.version}, so this one published "
                "nothing. Run the command again. If this repeats, delete "
                f"{folder.published(stored_manifest(manifest.version))}, left by a run given up."
            )
        return
    storage.flush(folder.staged(""))
    storage.write_bytes(_note(folder), str(manifest.version).encode(), durable=True)
    path = folder.published(stored_manifest(manifest.version))
    storage.write_bytes(path, packed(manifest), durable=True)
    _complete(folder, manifest, write_derived)
    storage.remove(_note(folder))


def is_publishing(folder: CorpusFolder) -> bool:
    """Whether a run has begun to publish and has not finished."""
    if storage.is_remote(folder.root):
        return bool(Lease(folder.work_root, folder.attempt).read().publishing)
    return storage.is_file(_note(folder))


def finish_publishing(folder: CorpusFolder, write_derived: WriteDerived) -> Manifest | None:
    """Complete the version that an interrupted run had begun to publish, if there is one."""
    if storage.is_remote(folder.root):
        return _finish_in_bucket(folder, write_derived)
    for name in ("", "tokenizer", "versions"):
        storage.remove_unfinished(folder.published(name))
    if not is_publishing(folder):
        return None
    version = int(storage.read_bytes(_note(folder)))
    if not storage.is_file(folder.published(stored_manifest(version))):
        if not storage.names_in(folder.published("versions")):
            storage.remove(folder.published("versions"))
        storage.remove(_note(folder))
        return None
    manifest = read_stored(folder.root, version)
    _check_can_finish(folder, manifest)
    _complete(folder, manifest, write_derived)
    storage.remove(_note(folder))
    return manifest


def _finish_in_bucket(folder: CorpusFolder, write_derived: WriteDerived) -> Manifest | None:
    """Publish the files of the attempt that the lease names, and return its manifest.

    Returns None if it names none, or if another run has published that version.
    """
    lease = Lease(folder.work_root, folder.attempt)
    if not (attempt := lease.confirm().publishing):
        return None
    author = CorpusFolder(folder.root, attempt)
    stored = storage.read_bytes(_note(author))
    manifest = Manifest.model_validate_json(gzip.decompress(stored))
    _check_can_finish(author, manifest)
    path = folder.published(stored_manifest(manifest.version))
    if is_ours := storage.objects().write_if(path, stored, None):
        with lease.guarding():
            _complete(author, manifest, write_derived)
    lease.change(publishing="")
    storage.remove(_note(author))
    return manifest if is_ours else None


def _check_can_finish(folder: CorpusFolder, manifest: Manifest) -> None:
    if missing := _missing(folder, manifest):
        stored = folder.published(stored_manifest(manifest.version))
        raise NewsmillError(
            f"An interrupted run cannot be completed: {missing[0]} is missing or cut short. "
            f"Remove {folder.work_root} and {stored} to give that run up."
        )


def _complete(folder: CorpusFolder, manifest: Manifest, write_derived: WriteDerived) -> None:
    """Steps 3 to 5, but for deleting the note. They may be repeated."""
    staged = _staged(folder, manifest)
    storage.move_durably([(folder.staged(path), folder.published(path)) for path in staged])
    # A corpus is never without its tokenizer, and never shows one before its shards.
    if not storage.is_file(folder.published(MANIFEST)):
        _copy_tokenizer(folder, manifest)
    content = manifest.model_dump_json(indent=1).encode()
    storage.write_bytes(folder.published(MANIFEST), content, durable=True)
    _copy_tokenizer(folder, manifest)
    with ThreadPoolExecutor(1) as meanwhile:
        discarded = meanwhile.submit(discard, folder.work)
        write_derived(manifest)
        discarded.result()


def tokenizer_copies(folder: CorpusFolder, manifest: Manifest) -> dict[str, bytes]:
    """The corpus's model and vocabulary, by the fixed paths at which users look for them."""
    vocab = pa.concat_tables(folder.read_parquet(manifest.tokenizer.vocab))
    model = storage.read_bytes(folder.published(manifest.tokenizer.model.path))
    return {MODEL_COPY: model, VOCAB_COPY: vocab_file(vocab)}


def _copy_tokenizer(folder: CorpusFolder, manifest: Manifest) -> None:
    for name, data in tokenizer_copies(folder, manifest).items():
        path = folder.published(name)
        if not storage.is_file(path) or storage.read_bytes(path) != data:
            storage.write_bytes(path, data, durable=True)


def _missing(folder: CorpusFolder, manifest: Manifest) -> list[str]:
    """The manifest's files that are absent or have the wrong size."""
    files, staged = manifest.files(), set(_staged(folder, manifest))
    paths = [(folder.staged if f.path in staged else folder.published)(f.path) for f in files]
    found = zip(files, paths, storage.sizes(paths), strict=True)
    return [path for file, path, size in found if size != file.bytes]


def _staged(folder: CorpusFolder, manifest: Manifest) -> list[str]:
    """The manifest's files that are still in the work folder, as relative paths."""
    top = folder.staged("").rstrip("/")
    found = set(storage.files_below(top)) if storage.is_folder(top) else set()
    return [file.path for file in manifest.files() if folder.staged(file.path) in found]


def _note(folder: CorpusFolder) -> str:
    return f"{folder.own_work}/publishing"
