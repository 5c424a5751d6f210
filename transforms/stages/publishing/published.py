"""The shards that a run starts from, as parts that new articles can be compared with."""

from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from newsmill.transforms.base import hashing
from newsmill.transforms.corpus.files import check_hashes, footer_sha256
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import optional_columns
from newsmill.transforms.stages.publishing.new_keys import with_new_keys
from newsmill.transforms.work.part_files import PublishedPart
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, Parts
from newsmill.transforms.work.run import Run


@dataclass(frozen=True)
class Published:
    """Published shards, and the same as parts. The default is none."""

    shards: tuple[Shard, ...] = ()
    parts: Parts = field(default_factory=lambda: Parts({}))


def open_published(run: Run) -> Published:
    """The base version's shards, with new keys if theirs are outdated, or may be."""
    if not (base := run.change.base):
        return Published()
    root, path = run.folder.root, run.folder.path
    # A run and its summary read all keys and tables, and a retraining copies all documents.
    check_hashes(root, chain((shard.keys for shard in base.shards), *base.tables.values()))
    check_hashes(root, [shard.documents for shard in base.shards if run.change.retrain])
    shards = [_with_footer(root, shard) for shard in base.shards]
    if base.versions.hashes != hashing.VERSION or run.change.remeasure:
        renew = partial(with_new_keys, run.folder, run.change.run)
        shards = run.executor.for_each("renew keys", renew, list(enumerate(shards)), Shard)
    parts = {
        number: PublishedPart(shard.n_documents, path(shard.documents.path), path(shard.keys.path))
        for number, shard in enumerate(shards, FIRST_PUBLISHED_PART)
    }
    # The user's signals that are still wanted come back with their new values.
    outdated = base.runs[-1].settings.get("signals", {}) if run.change.remeasure else {}
    columns = (column for column in optional_columns(shards) if column.name not in outdated)
    return Published(tuple(shards), Parts(parts, tuple(columns)))


def _with_footer(root: str, shard: Shard) -> Shard:
    """The shard with its footer's hash. One that lacked it was hashed in full as the run began."""
    footer = shard.documents_footer or footer_sha256(f"{root}/{shard.documents.path}")
    return shard.model_copy(update={"documents_footer": footer})
