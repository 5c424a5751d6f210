"""Making a run's files the next version of the corpus, in steps that a crash cannot tear.

1. The staged files are flushed, and a note under `versions/` lists the places that they will take.
2. The version's manifest is created beside it. From here on, the next run finishes the job or, if
   the staged files are gone, undoes it.
3. The staged files move to their places. None replaces a published file.
4. `manifest.json` is replaced, and readers see the new version.
5. The tokenizer's copies and the derived files are written, and the note is deleted.

In a bucket the writer first enters its intent in the lease, which only the holder can, and whoever
holds the lease next finishes the job from step 1 on. Steps 2, 4 and 5 are conditional writes.
"""

import gzip
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import fault_of
from newsmill.transforms.corpus.manifest import (
    MANIFEST,
    Manifest,
    packed,
    read_whole,
    stored_manifest,
)
from newsmill.transforms.corpus.versions import begun_versions, publishing_note, stored_versions
from newsmill.transforms.errors import Damaged, NewsmillError
from newsmill.transforms.stages.publishing.arriving import (
    missing_files,
    new_files,
    noted_files,
    staged_paths,
    write_note,
)
from newsmill.transforms.stages.publishing.lock import while_locked
from newsmill.transforms.stages.publishing.tokenizer_copies import (
    MODEL_COPY,
    VOCAB_COPY,
    copy_tokenizer,
)
from newsmill.transforms.work.lease import Lease
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.staging import CorpusFolder

# Writes the files that are made from a published corpus, such as the views and the report.
WriteDerived = Callable[[Manifest], None]


def publish(folder: CorpusFolder, manifest: Manifest, write_derived: WriteDerived) -> None:
    """Publish the staged files as `manifest`, if they are whole and all rows are accounted for."""
    # When this stage is tried again, the first try may have got far enough to be finished.
    if _has_begun(folder, manifest.version) and finish_publishing(folder, write_derived):
        return
    _check_ready(folder, manifest)
    if storage.is_remote(folder.root):
        storage.write_bytes(_intent(folder), packed(manifest))
        Lease(folder.work_root, folder.attempt).change(publishing=folder.attempt)
        if not _finish_in_bucket(folder, write_derived):
            raise _published_by_another(manifest)
        return
    storage.flush(folder.staged(""))
    write_note(folder, manifest)
    path = folder.published(stored_manifest(manifest.version))
    storage.write_bytes(path, packed(manifest), durable=True)
    _complete(folder, manifest, write_derived)


def finish_publishing(folder: CorpusFolder, write_derived: WriteDerived) -> Manifest | None:
    """Complete the version that an interrupted run had begun to publish, and return it.

    If its files are lost before any reader saw them, what it has left is deleted.
    """
    finished = _finish_in_bucket(folder, write_derived) if storage.is_remote(folder.root) else None
    for name in ("", "tokenizer", "versions"):
        storage.remove_unfinished(folder.published(name))
    for version in begun_versions(folder.root):
        with while_locked(folder):
            finished = _finish_or_undo(folder, version, write_derived) or finished
    return finished


def write_manifest(folder: CorpusFolder, manifest: Manifest) -> None:
    content = manifest.model_dump_json(indent=1).encode()
    storage.write_bytes(folder.published(MANIFEST), content, durable=True)


def _has_begun(folder: CorpusFolder, version: int) -> bool:
    if storage.is_remote(folder.root):
        return bool(Lease(folder.work_root, folder.attempt).confirm().publishing)
    return version in begun_versions(folder.root)


def _check_ready(folder: CorpusFolder, manifest: Manifest) -> None:
    run = manifest.runs[-1]
    accounted = run.kept + sum(run.dropped.values()) + run.already_seen + run.held_back
    if accounted != run.rows_in:
        raise NewsmillError(
            f"{run.rows_in:,} rows were read, but {accounted:,} are accounted for. "
            "This is a bug. Nothing was published."
        )
    if max(stored_versions(folder.root), default=0) >= manifest.version:
        raise _published_by_another(manifest)
    new = new_files(folder, manifest)
    if missing := missing_files(folder, new):
        raise NewsmillError(f"{missing[0]} is missing or cut short. Nothing was published.")
    places = ((folder.published(file.path), file) for file in new)
    if taken := [path for path, file in places if storage.is_file(path) and fault_of(path, file)]:
        raise NewsmillError(
            "Nothing was published, as that would overwrite these files, perhaps of a version "
            "whose manifest is lost. Restore that, or move them away:\n" + "\n".join(taken)
        )


def _published_by_another(manifest: Manifest) -> NewsmillError:
    return NewsmillError(
        f"Another run has published version {manifest.version}, so this one published nothing. "
        "Run the command again."
    )


def _finish_in_bucket(folder: CorpusFolder, write_derived: WriteDerived) -> Manifest | None:
    """Publish the files of the attempt that the lease names, and return its manifest.

    Returns None if it names none, if its files are gone, or if another run has that version.
    """
    lease = Lease(folder.work_root, folder.attempt)
    if not (attempt := lease.confirm().publishing):
        return None
    author, is_ours = CorpusFolder(folder.root, attempt), False
    stored = storage.read_if_there(_intent(author)) or b""
    manifest = Manifest.model_validate_json(gzip.decompress(stored)) if stored else None
    if manifest and not missing_files(author, new_files(author, manifest)):
        with lease.guarding():
            write_note(author, manifest)
        path = folder.published(stored_manifest(manifest.version))
        is_ours = storage.objects().write_if(path, stored, None)
        with lease.guarding():
            if is_ours:
                _complete(author, manifest, write_derived)
            else:
                storage.remove(folder.published(publishing_note(manifest.version)))
    else:
        # So that its author, if only frozen, has nothing left to copy.
        discard(author.work)
    lease.change(publishing="")
    storage.remove(_intent(author))
    return manifest if is_ours else None


def _finish_or_undo(
    folder: CorpusFolder, version: int, write_derived: WriteDerived
) -> Manifest | None:
    stored = folder.published(stored_manifest(version))
    if version == max(stored_versions(folder.root), default=0):
        manifest, noted = (
            read_whole(folder.root, stored_manifest(version)),
            noted_files(folder, version),
        )
        is_whole = manifest and not any(fault_of(folder.path(file.path), file) for file in noted)
        if not is_whole and _is_unseen(folder, version):
            discard(folder.work)
            copies = [MODEL_COPY, VOCAB_COPY] if version == 1 else []
            for path in [*(file.path for file in noted), *copies]:
                storage.remove(folder.published(path))
            storage.remove(stored)
        elif manifest:
            _complete(folder, manifest, write_derived)
            return manifest
    storage.remove(folder.published(publishing_note(version)))
    return None


def _is_unseen(folder: CorpusFolder, version: int) -> bool:
    """Whether it is certain that `manifest.json` has never had this version."""
    if current := read_whole(folder.root, MANIFEST):
        return current.version < version
    return version == 1 and not storage.is_file(folder.published(MANIFEST))


def _complete(folder: CorpusFolder, manifest: Manifest, write_derived: WriteDerived) -> None:
    """Steps 3 to 5. They may be repeated."""
    staged = staged_paths(folder, manifest.files())
    storage.move_durably([(folder.staged(path), folder.published(path)) for path in staged])
    # A corpus is never without its tokenizer, and never shows one before its shards.
    if not storage.is_file(folder.published(MANIFEST)):
        copy_tokenizer(folder, manifest)
    write_manifest(folder, manifest)
    # A damaged tokenizer leaves its copies alone, as they are what a repair needs.
    with suppress(Damaged):
        copy_tokenizer(folder, manifest)
    with ThreadPoolExecutor(1) as meanwhile:
        discarded = meanwhile.submit(discard, folder.work)
        write_derived(manifest)
        discarded.result()
    storage.remove(folder.published(publishing_note(manifest.version)))


def _intent(folder: CorpusFolder) -> str:
    """In a bucket, the manifest that an attempt is about to publish."""
    return f"{folder.own_work}/publishing"
