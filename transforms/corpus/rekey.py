"""New keys for a shard that was published under another version of the hashes."""

from collections.abc import Iterator

import pyarrow as pa

from newsmill.transforms.batches import table_of
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import KEYS
from newsmill.transforms.dedupe.keys import story_keys, text_keys

_STORY = pa.schema(map(KEYS.field, ("link_key", "title_key", "feed_key", "line_keys")))


def rekey(folder: CorpusFolder, run: int, number: int, shard: Shard) -> Shard:
    def tables() -> Iterator[pa.Table]:
        documents = folder.read_parquet(shard.documents, ["link", "feed", "title", "text"])
        lasting = folder.read_parquet(shard.keys, ["n_bytes", "raw_key"])
        for articles, old in zip(documents, lasting, strict=True):
            story = table_of([story_keys(**row) for row in articles.to_pylist()], _STORY)
            kept = {name: table[name] for table in (old, story) for name in table.column_names}
            yield pa.table(kept | text_keys(articles["text"].to_pylist()))

    path = f"keys/{shard.split}/{shard.lang}/{run:05}-anew-{number:05}.parquet"
    return shard.model_copy(update={"keys": folder.write_parquet(path, KEYS, tables())})
