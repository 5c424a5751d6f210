"""The published articles that a rebuild would lose, because the sources no longer have them."""

from itertools import chain

import pyarrow as pa

from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.work.database import Ledger, load, load_tables
from newsmill.transforms.work.parts import DRAFTS, read_draft
from newsmill.transforms.work.staging import CorpusFolder

_NAMES = ("doc_id", "id", "link", "feed", "raw_key", "link_key", "title_key")
_IDENTITIES = pa.schema(map(DRAFTS.field, _NAMES))
_COPIES = pa.schema(map(DROPPED.field, ("doc_id", "reason", "duplicate_of")))

# An article that was edited in place is still there, as its later version.
_DEPARTED = """
SELECT count(*), min(coalesce(link, id, doc_id)) FROM formerly
ANTI JOIN (SELECT doc_id FROM now UNION ALL FROM refused) USING (doc_id)
ANTI JOIN now USING (raw_key)
ANTI JOIN now AS titled USING (link_key, title_key)
ANTI JOIN now AS edited ON edited.id = formerly.id
    AND edited.link_key IS NOT DISTINCT FROM formerly.link_key
    AND edited.feed IS NOT DISTINCT FROM formerly.feed
WHERE doc_id NOT IN (
    SELECT duplicate_of FROM copies SEMI JOIN now USING (doc_id) WHERE reason = 'later_version'
)
"""


def departed(
    folder: CorpusFolder, ledger: Ledger, base: Manifest, new: list[int], published: list[int]
) -> tuple[int, str | None]:
    """Their number, and one of them."""
    work = folder.work
    for name, parts in (("now", new), ("formerly", published)):
        load_tables(ledger, name, (read_draft(work, part, _NAMES) for part in parts), _IDENTITIES)
    load(ledger, "refused", work.files("rejections"), pa.schema([DROPPED.field("doc_id")]))
    drops = (folder.read_parquet(file, _COPIES.names) for file in base.tables["dropped"])
    load_tables(ledger, "copies", chain.from_iterable(drops), _COPIES)
    [(count, example)] = ledger.sql(_DEPARTED).fetchall()
    return count, example
