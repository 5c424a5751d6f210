"""The record of a run's dropped rows."""

from dataclasses import dataclass

from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.work.ledger import Ledger


@dataclass(frozen=True)
class Drops:
    file: File
    by_reason: dict[str, int]


def write_drops(folder: CorpusFolder, ledger: Ledger, run: int) -> Drops:
    counts = ledger.execute("SELECT reason, count(*) FROM drops GROUP BY ALL ORDER BY ALL")
    by_reason = dict(counts.fetchall())
    rows = ledger.sql(f"SELECT *, {run} AS run FROM drops ORDER BY reason, doc_id, detail")
    file = folder.write_parquet(f"dropped/{run:05}.parquet", DROPPED, rows.to_arrow_reader(100_000))
    return Drops(file, by_reason)
