"""The splits that are not left to a hash: those of published links, and those that sources give."""

from dataclasses import dataclass

import pyarrow as pa

from newsmill.transforms.work.database import Ledger, load_tables, write_units
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import DRAFTS, ROW_BITS, read_draft
from newsmill.transforms.work.slices import Slice

_COLUMNS = pa.schema([*map(DRAFTS.field, ("doc_id", "link_key", "split")), ("place", pa.int64())])

# Where a source gives one link several splits, the commonest wins, and then the held-out one.
_PINS = f"""
CREATE TABLE pins AS
WITH votes AS (
    SELECT link_key, split, is_former, count(*) AS votes
    FROM (
        SELECT link_key, split, true AS is_former FROM former SEMI JOIN drafts USING (link_key)
        UNION ALL
        SELECT link_key, split, false FROM drafts WHERE split NOT NULL AND link_key NOT NULL
    )
    GROUP BY link_key, split, is_former
    QUALIFY 1 = row_number() OVER (
        PARTITION BY link_key ORDER BY is_former DESC, votes DESC, split = 'train', split
    )
)
SELECT drafts.place, drafts.place >> {ROW_BITS} AS unit, drafts.split AS given,
       coalesce(former.split, votes.split, drafts.split) AS split,
       former.split NOT NULL OR coalesce(is_former, false) AS was_published
FROM drafts
LEFT JOIN former ON former.doc_id = drafts.doc_id
LEFT JOIN votes ON votes.link_key = drafts.link_key
WHERE coalesce(former.split, votes.split, drafts.split) NOT NULL
"""


@dataclass(frozen=True)
class Pins:
    by_part: dict[int, Slice]
    overruled: int

    def warnings(self) -> list[str]:
        if not self.overruled:
            return []
        return [
            "Articles in another split than their source gave, to be with others of their link: "
            f"{self.overruled:,}."
        ]


def _gives_none(work: WorkFolder, part: int) -> bool:
    splits = read_draft(work, part, ["split"])["split"]
    return bool(splits.null_count == len(splits))


def pin_splits(ledger: Ledger, work: WorkFolder, new: list[int], published: list[int]) -> Pins:
    if not published and all(_gives_none(work, part) for part in new):
        return Pins({}, 0)
    for name, parts in (("drafts", new), ("former", published)):
        tables = (read_draft(work, part, _COLUMNS.names) for part in parts)
        load_tables(ledger, name, tables, _COLUMNS)
    ledger.execute(_PINS)
    query = "SELECT unit, place, split, was_published FROM pins"
    by_part = dict(write_units(ledger, query, work.file("pins", 0)))
    [(overruled,)] = ledger.sql("SELECT count(*) FROM pins WHERE given <> split").fetchall()
    return Pins(by_part, overruled)
