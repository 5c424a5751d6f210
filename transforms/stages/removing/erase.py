"""Erasing purged articles from the older versions. It is the one change to a published version.

A note under `versions/` stands from before the purge's own version is published until the last
old file is deleted. Whoever locks the corpus next and finds the note finishes the job.
"""

import json
import re
from collections import Counter

import pyarrow as pa

from newsmill.transforms.base import storage
from newsmill.transforms.base.columns.texts import whole
from newsmill.transforms.corpus.manifest import Manifest, packed, read_manifest, stored_manifest
from newsmill.transforms.corpus.tables import TABLES
from newsmill.transforms.corpus.versions import begun_purges, purging_note
from newsmill.transforms.stages.publishing.arriving import staged_paths
from newsmill.transforms.stages.publishing.lock import while_locked
from newsmill.transforms.stages.removing.holders import older_versions
from newsmill.transforms.stages.removing.rewrite import Rewriter, Rewritten
from newsmill.transforms.stages.removing.withhold import REMOVED_FOLDER
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.staging import CorpusFolder

_FOLDERS = ("shards", "documents", "keys", REMOVED_FOLDER, *(table.name for table in TABLES))
# With what a killed writer may have left half written.
_OUR_FILE = re.compile(r"/(?:\d{5}[\w-]*\.(?:arrow|parquet)|\.newsmill-[^/]*)$")


def begin(rewriter: Rewriter) -> None:
    with while_locked(folder := rewriter.folder):
        note = folder.published(purging_note(rewriter.number))
        content = json.dumps([rewriter.origins, rewriter.phrases])
        storage.write_bytes(note, content.encode(), durable=True)


def finish_purging(folder: CorpusFolder) -> list[int]:
    """Complete the purges that were interrupted after their version was published."""
    finished = []
    for number in begun_purges(folder.root):
        current, note = read_manifest(folder.root), folder.published(purging_note(number))
        for removal in current.removals:
            if removal.number == number and removal.rows:
                rows = pa.concat_tables(folder.read_parquet(removal.rows, ["doc_id"]))
                origins, phrases = json.loads(storage.read_bytes(note))
                rewriter = Rewriter.of_removal(
                    folder, removal, whole(rows["doc_id"]), origins, phrases
                )
                from_older_versions(rewriter, current)
                finished.append(number)
        with while_locked(folder):
            storage.remove(note)
    return finished


def from_older_versions(rewriter: Rewriter, current: Manifest) -> None:
    """Replace each older version with one without the text, and delete the files that had it."""
    assert rewriter.purge
    folder, needed = rewriter.folder, {file.path for file in current.files()}
    for older in older_versions(folder.root, current):
        is_done = rewriter.purge in older.removals
        manifest = older if is_done else _recounted(older, rewriter.version(older, is_older=True))
        if manifest != older:
            manifest.removals = [*manifest.removals, rewriter.purge]
            _replace(folder, manifest)
        needed.update(file.path for file in manifest.files() if manifest.shards)
    with while_locked(folder):
        for top in filter(storage.is_folder, map(folder.published, _FOLDERS)):
            for path in filter(_OUR_FILE.search, storage.files_below(top)):
                if path.removeprefix(f"{folder.root}/") not in needed:
                    storage.remove(path)
        discard(folder.work)
        storage.remove(folder.published(purging_note(rewriter.number)))


def _recounted(older: Manifest, rewritten: Rewritten) -> Manifest:
    """The rewritten version, as if its last run had dropped the articles."""
    manifest, last = rewritten.manifest, older.runs[-1]
    dropped = Counter(last.dropped)
    dropped.update(rewritten.dropped)
    counts = {
        "kept": last.kept + manifest.n_documents - older.n_documents,
        "dropped": {reason: n for reason, n in dropped.items() if n or reason in last.dropped},
    }
    return manifest.model_copy(update={"runs": [*older.runs[:-1], last.model_copy(update=counts)]})


def _replace(folder: CorpusFolder, manifest: Manifest) -> None:
    """Put a version in the place of its former self. One with no document left is deleted."""
    path = folder.published(stored_manifest(manifest.version))
    if staged := staged_paths(folder, manifest.files()):
        storage.flush(folder.staged(""))
    with while_locked(folder):
        storage.move_durably([(folder.staged(each), folder.published(each)) for each in staged])
        if manifest.shards:
            storage.write_bytes(path, packed(manifest), durable=True)
        else:
            storage.remove(path)
