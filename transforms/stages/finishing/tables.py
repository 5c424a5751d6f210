"""What a run adds to the corpus's tables: its drops, and what cleaning removed."""

from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.schemas import CLEANING_SAMPLES, TABLES
from newsmill.transforms.stages.cleaning import samples
from newsmill.transforms.stages.finishing.finish import COUNTED
from newsmill.transforms.stages.furniture.learn import NEWLY_LISTED, REMOVED, STAMP_COUNTS
from newsmill.transforms.work.database import Ledger, load
from newsmill.transforms.work.staging import CorpusFolder

_SUMS = ", ".join(f"sum({name})::BIGINT AS {name}" for name in COUNTED.names[2:])
_QUERIES = {
    "dropped": "FROM drops ORDER BY reason, doc_id, detail",
    "cleaning": f"SELECT lang, feed, {_SUMS} FROM cleaning GROUP BY ALL ORDER BY lang, feed",
    "cleaning_samples": samples.CHOSEN,
    "boilerplate": NEWLY_LISTED,
}


def write_tables(
    folder: CorpusFolder, ledger: Ledger, run: int, *, skip_empty: bool
) -> dict[str, File]:
    files = folder.work.files
    load(ledger, "cleaning", files("cleaning"), COUNTED)
    load(ledger, "removed_lines", files("removed-lines"), REMOVED)
    load(ledger, "stamp_counts", files("stamp-counts"), STAMP_COUNTS)
    sampled = files("samples-clean") + files("samples-finish")
    load(ledger, "cleaning_samples", sampled, CLEANING_SAMPLES)
    return {
        name: folder.write_parquet(
            f"{name}/{run:05}.parquet",
            TABLES[name],
            ledger.sql(f"SELECT *, {run} AS run FROM ({query})").to_arrow_reader(100_000),
        )
        for name, query in _QUERIES.items()
        if not skip_empty or ledger.sql(f"SELECT 1 FROM ({query}) LIMIT 1").fetchall()
    }


def drops_by_reason(ledger: Ledger) -> dict[str, int]:
    return dict(
        ledger.sql("SELECT reason, count(*) FROM drops GROUP BY ALL ORDER BY ALL").fetchall()
    )
