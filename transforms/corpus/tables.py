"""What a run adds to the corpus's tables: its drops, and what cleaning removed."""

from newsmill.transforms.boilerplate.stamps import NEWLY_LISTED, REMOVED
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.schemas import CLEANING_SAMPLES, TABLES
from newsmill.transforms.extract import samples
from newsmill.transforms.extract.finish import COUNTED
from newsmill.transforms.work.ledger import Ledger, load

_SUMS = ", ".join(f"sum({name})::BIGINT AS {name}" for name in COUNTED.names[2:])
_QUERIES = {
    "dropped": "FROM drops ORDER BY reason, doc_id, detail",
    "cleaning": f"SELECT lang, feed, {_SUMS} FROM cleaning GROUP BY ALL ORDER BY lang, feed",
    "cleaning_samples": samples.CHOSEN,
    "boilerplate": NEWLY_LISTED,
}


def write_tables(folder: CorpusFolder, ledger: Ledger, run: int) -> dict[str, File]:
    files = folder.scratch.files
    load(ledger, "cleaning", files("cleaning"), COUNTED)
    load(ledger, "removed_lines", files("removed-lines"), REMOVED)
    sampled = files("samples-clean") + files("samples-finish")
    load(ledger, "cleaning_samples", sampled, CLEANING_SAMPLES)
    return {
        name: folder.write_parquet(
            f"{name}/{run:05}.parquet",
            TABLES[name],
            ledger.sql(f"SELECT *, {run} AS run FROM ({query})").to_arrow_reader(100_000),
        )
        for name, query in _QUERIES.items()
    }


def drops_by_reason(ledger: Ledger) -> dict[str, int]:
    return dict(
        ledger.sql("SELECT reason, count(*) FROM drops GROUP BY ALL ORDER BY ALL").fetchall()
    )
