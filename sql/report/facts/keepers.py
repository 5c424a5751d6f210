"""The documents in whose favour the report's example drops were made."""

from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from newsmill.sql.tallies import Tallies
from newsmill.sql.tallies.cache import Counted
from newsmill.transforms.corpus.documents import find_documents
from newsmill.transforms.corpus.manifest import File

_SHOWN = ["link", "title"]


def find_keepers(tallies: Tallies, doc_ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """Their links and titles by `doc_id`. Older shards are searched only for other examples."""
    shards = {shard.documents.path: shard for shard in tallies.manifest.shards}

    def search(files: list[File]) -> Iterator[Counted]:
        for file in files:
            found = find_documents(tallies.root, [shards[file.path]], doc_ids, _SHOWN)
            yield {"keepers": pa.Table.from_pylist(list(found.values()))}

    files = [shard.documents for shard in shards.values()]
    found = tallies.cache.tallied(["keepers"], files, search, sorted(doc_ids))
    return {row["doc_id"]: row for each in found for row in each["keepers"].to_pylist()}
