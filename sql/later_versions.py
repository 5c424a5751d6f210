"""What a rebuild would gain from the longer versions among the drops."""

from newsmill.sql.connection import let_read
from newsmill.sql.tallies import Tallies
from newsmill.sql.views import parquet_relation

_GAIN = """
SELECT count(*), coalesce(sum(longest - n_chars), 0)
FROM {documents} JOIN (SELECT doc_id, max(n_chars) AS longest FROM later_versions GROUP BY doc_id)
USING (doc_id)
WHERE longest > n_chars
"""


def rebuild_gain(tallies: Tallies) -> tuple[int, int]:
    """The documents that have a longer version, and the characters that those add.

    A drop may concern any document, so this reads the `doc_id` and `n_chars` of all.
    """
    db, manifest = tallies.of("dropped"), tallies.manifest
    let_read(db, tallies.root, manifest)
    files = [shard.documents for shard in manifest.shards]
    documents = parquet_relation(f"{tallies.root}/", files, by_name=False)
    [(count, chars)] = db.sql(_GAIN.format(documents=documents)).fetchall()
    return count, chars
