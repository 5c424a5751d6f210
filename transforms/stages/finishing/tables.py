"""The corpus's tables of what cleaning removed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.batches import rebatch, table_of
from newsmill.transforms.base.columns.texts import flags, matching, rows_where
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import (
    CLEANING,
    CLEANING_SAMPLES,
    DROPPED,
    EDITS,
    MASKS,
    STRIPPED,
)
from newsmill.transforms.text.privacy.placeholders import PLACEHOLDERS
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load, load_rows
from newsmill.transforms.work.tables import WorkTable

COUNTS, MASK_COUNTS = CLEANING.without_run(), MASKS.without_run()

_ROW_GROUP_BYTES = 16 << 20

_SUMS = ", ".join(f"sum({name})::BIGINT AS {name}" for name in COUNTS.names[2:])
_SUMMED = f"SELECT lang, feed, {_SUMS} FROM counts GROUP BY ALL ORDER BY lang, feed"
_SOME_SAMPLES = """
FROM samples
QUALIFY row_number() OVER (PARTITION BY lang, kind ORDER BY doc_id) <= 200
ORDER BY lang, kind, doc_id
"""


@dataclass(frozen=True)
class CleaningNotes:
    """The work tables from which those of the corpus are made."""

    counts: WorkTable
    edits: WorkTable
    masks: WorkTable
    losses: tuple[WorkTable, ...]
    samples: tuple[WorkTable, ...]


def counted(articles: pa.Table) -> pa.Table:
    """Articles and their removed characters, by language and feed."""
    sums: list[tuple[object, str]] = [
        ([], "count_all"),
        *((name, "sum") for name in COUNTS.names[3:]),
    ]
    groups = articles.group_by(["lang", "feed"], use_threads=False).aggregate(sums)
    return groups.rename_columns(COUNTS.names)


def counted_masks(articles: pa.Table, kinds: list[str]) -> pa.Table:
    """The placeholders in the finished texts. Those that went with the furniture do not count."""
    cue = "|".join(re.escape(PLACEHOLDERS[kind]) for kind in kinds)
    some = articles.select(["doc_id", "text"])
    rows = some.filter(matching(articles["text"], cue)).to_pylist() if kinds else []
    counts = ((x["doc_id"], k, x["text"].count(PLACEHOLDERS[k])) for x in rows for k in kinds)
    return table_of([each for each in counts if each[-1]], MASK_COUNTS)


def record_cleaning(run: Run, notes: CleaningNotes) -> None:
    """Add the notes to the corpus's tables, after the drops: a removed row leaves no text."""
    drops = run.rows_added(DROPPED, ["doc_id", "reason"])
    found = (each.filter(pc.field("reason") == Reason.REMOVED.value)["doc_id"] for each in drops)
    removed = pa.chunked_array((chunk for each in found for chunk in each.chunks), pa.string())

    def staying(tables: tuple[WorkTable, ...]) -> Iterator[pa.Table]:
        for rows in chain.from_iterable(table.read_all() for table in tables):
            yield rows_where(rows, ~flags(pc.is_in(rows["doc_id"], removed)))

    run.add_tables(STRIPPED, rebatch(staying(notes.losses), _ROW_GROUP_BYTES))
    with run.sql() as db:
        load(db, "counts", notes.counts)
        load(db, "edits", notes.edits)
        load(db, "masks", notes.masks)
        load_rows(db, "samples", staying(notes.samples), CLEANING_SAMPLES.schema)
        run.add_rows(CLEANING, db.sql(_SUMMED))
        run.add_rows(EDITS, db.sql("FROM edits ORDER BY doc_id, rule"))
        run.add_rows(MASKS, db.sql("SELECT DISTINCT * FROM masks ORDER BY ALL"))
        run.add_rows(CLEANING_SAMPLES, db.sql(_SOME_SAMPLES))
