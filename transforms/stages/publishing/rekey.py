"""New keys for a shard that was published under another version of the hashes."""

from collections.abc import Iterator

import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT, columns_of, whole
from newsmill.transforms.corpus.keys.columns import story_keys, text_keys
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.work.staging import CorpusFolder


def rekey(folder: CorpusFolder, run: int, number: int, shard: Shard) -> Shard:
    def tables() -> Iterator[pa.Table]:
        documents = folder.read_parquet(shard.documents, ["link", "feed", "title", "text"])
        lasting = folder.read_parquet(shard.keys, ["n_bytes", "raw_key"])
        for articles, old in zip(documents, lasting, strict=True):
            link, feed, title, text = (whole(each).cast(TEXT) for each in articles.columns)
            story = story_keys(link, feed, title.fill_null(""), text)
            yield pa.table(columns_of(old) | story | text_keys(text))

    path = f"keys/{shard.split}/{shard.lang}/{run:05}-anew-{number:05}.parquet"
    return shard.model_copy(update={"keys": folder.write_parquet(path, KEYS, tables())})
