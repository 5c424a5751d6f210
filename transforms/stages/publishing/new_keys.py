"""Making a published shard's keys again, from its stored text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import TEXT, whole
from newsmill.transforms.corpus.files import row_groups
from newsmill.transforms.corpus.keys.columns import story_keys, text_keys
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.errors import Damaged
from newsmill.transforms.work.staging import CorpusFolder

_RAW_KEY = KEYS.field("raw_key")


def with_new_keys(folder: CorpusFolder, run: int, number: int, shard: Shard) -> Shard:
    """The shard with a new file of keys, which is staged.

    The text does not give `raw_key`. If the old file no longer does either, the `doc_id` stands
    in, which equals no other article's key.
    """

    def tables() -> Iterator[pa.Table]:
        documents = folder.read_parquet(
            shard.documents, ["doc_id", "link", "feed", "title", "text"]
        )
        old = chain(readable_raw_keys(folder, shard), repeat(None))
        for articles, raw_keys in zip(documents, old, strict=False):
            doc_id, link, feed, title, text = (whole(each).cast(TEXT) for each in articles.columns)
            if raw_keys is None:
                raw_keys = pa.array(map(bytes.fromhex, doc_id.to_pylist()), _RAW_KEY.type)
            lasting = {"n_bytes": pc.binary_length(text), "raw_key": raw_keys}
            story = story_keys(link, feed, title.fill_null(""))
            yield pa.table(lasting | story | text_keys(text))

    path = f"keys/{shard.split}/{shard.lang}/{run:05}-anew-{number:05}.parquet"
    return shard.model_copy(update={"keys": folder.write_parquet(path, KEYS, tables())})


def readable_raw_keys(folder: CorpusFolder, shard: Shard) -> list[pa.ChunkedArray]:
    """The `raw_key`s of each row group, or nothing unless all of them pass their checksums."""
    with suppress(Damaged):
        tables = list(row_groups(folder.published(shard.keys.path), [_RAW_KEY.name]))
        fits = all(table.schema.equals(pa.schema([_RAW_KEY])) for table in tables)
        columns = [table[0] for table in tables] if fits else []
        if sum(len(column) - column.null_count for column in columns) == shard.n_documents:
            return columns
    return []
