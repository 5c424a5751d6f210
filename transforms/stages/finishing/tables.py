"""The corpus's tables of what cleaning removed."""

import pyarrow as pa

from newsmill.transforms.corpus.tables import CLEANING, CLEANING_SAMPLES, EDITS, STRIPPED
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.sql import load
from newsmill.transforms.work.tables import WorkTable

COUNTS = CLEANING.without_run()

_SUMS = ", ".join(f"sum({name})::BIGINT AS {name}" for name in COUNTS.names[2:])
_SUMMED = f"SELECT lang, feed, {_SUMS} FROM counts GROUP BY ALL ORDER BY lang, feed"
_SOME_SAMPLES = """
FROM samples
QUALIFY row_number() OVER (PARTITION BY lang, kind ORDER BY doc_id) <= 200
ORDER BY lang, kind, doc_id
"""


def counted(articles: pa.Table) -> pa.Table:
    """Articles and their removed characters, by language and feed."""
    sums: list[tuple[object, str]] = [
        ([], "count_all"),
        *((name, "sum") for name in COUNTS.names[3:]),
    ]
    groups = articles.group_by(["lang", "feed"], use_threads=False).aggregate(sums)
    return groups.rename_columns(COUNTS.names)


def add_losses(run: Run, losses: list[WorkTable]) -> None:
    with run.sql() as db:
        load(db, "losses", *losses)
        run.add_rows(STRIPPED, db.sql("FROM losses"))


def add_cleaning_tables(
    run: Run, counts: WorkTable, edits: WorkTable, samples: list[WorkTable]
) -> None:
    with run.sql() as db:
        load(db, "counts", counts)
        load(db, "edits", edits)
        load(db, "samples", *samples)
        run.add_rows(CLEANING, db.sql(_SUMMED))
        run.add_rows(EDITS, db.sql("FROM edits ORDER BY doc_id, rule"))
        run.add_rows(CLEANING_SAMPLES, db.sql(_SOME_SAMPLES))
