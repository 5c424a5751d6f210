"""The shards that a run starts from, as parts that new articles can be compared with."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from newsmill.transforms.base import hashing
from newsmill.transforms.base.columns.texts import TEXT, columns_of, whole
from newsmill.transforms.corpus.keys.columns import story_keys, text_keys
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import KEYS, optional_columns
from newsmill.transforms.work.part_files import PublishedPart
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.staging import CorpusFolder


@dataclass(frozen=True)
class Published:
    """Published shards, and the same as parts. The default is none."""

    shards: tuple[Shard, ...] = ()
    parts: Parts = field(default_factory=lambda: Parts({}))


def open_published(run: Run) -> Published:
    """The base version's shards, with new keys if theirs are of another version of the hashes."""
    if not (base := run.change.base):
        return Published()
    shards, path = base.shards, run.folder.path
    if base.versions.hashes != hashing.VERSION:
        renew = partial(_with_new_keys, run.folder, run.change.run)
        shards = run.executor.for_each("renew keys", renew, list(enumerate(shards)), Shard)
    parts = {
        number: PublishedPart(shard.n_documents, path(shard.documents.path), path(shard.keys.path))
        for number, shard in enumerate(shards, FIRST_PUBLISHED_PART)
    }
    return Published(tuple(shards), Parts(parts, tuple(optional_columns(shards))))


def _with_new_keys(folder: CorpusFolder, run: int, number: int, shard: Shard) -> Shard:
    def tables() -> Iterator[pa.Table]:
        documents = folder.read_parquet(shard.documents, ["link", "feed", "title", "text"])
        lasting = folder.read_parquet(shard.keys, ["n_bytes", "raw_key"])
        for articles, old in zip(documents, lasting, strict=True):
            link, feed, title, text = (whole(each).cast(TEXT) for each in articles.columns)
            story = story_keys(link, feed, title.fill_null(""), text)
            yield pa.table(columns_of(old) | story | text_keys(text))

    path = f"keys/{shard.split}/{shard.lang}/{run:05}-anew-{number:05}.parquet"
    return shard.model_copy(update={"keys": folder.write_parquet(path, KEYS, tables())})
