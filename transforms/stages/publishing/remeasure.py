"""Measuring the signals of published documents again, from their stored text."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pyarrow as pa

from newsmill.transforms.base.columns.texts import columns_of
from newsmill.transforms.corpus.files import footer_sha256
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.corpus.tables import STRIPPED
from newsmill.transforms.stages.filtering.measuring import loss_totals_query, remeasured
from newsmill.transforms.stages.publishing.published import Published
from newsmill.transforms.stages.publishing.tokenize import Tokenized
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.work.parts import FIRST_PUBLISHED_PART, ROW_BITS
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.sql import load, stream_rows
from newsmill.transforms.work.staging import CorpusFolder
from newsmill.transforms.work.tables import WorkTable

_KNOWN = f"""
SELECT reuse.* EXCLUDE (row_id), (row_id >> {ROW_BITS}) - {FIRST_PUBLISHED_PART} AS unit, doc_id,
       coalesce(furniture_chars, $none_lost) AS furniture_chars,
       lost_link_to_rest, lost_notice
FROM published JOIN reuse USING (row_id)
LEFT JOIN ({loss_totals_query("stripped")}) USING (doc_id)
ORDER BY row_id
"""


def remeasure(
    run: Run, steps: ActiveSteps, tokenized: Tokenized, published: Published, reuse: WorkTable
) -> Tokenized:
    """The shards, the older ones with new files of documents. Their ids stay as they are."""
    assert run.change.base
    with run.sql() as db:
        published.parts.load(db, "published", ["row_id", "doc_id"])
        load(db, "reuse", reuse)
        stream_rows(
            db, "stripped", run.folder.read_table(run.change.base, STRIPPED), STRIPPED.schema
        )
        none_lost = 0 if run.change.base.records_passages else None
        slices = run.queried_units("known signals", db.sql(_KNOWN, params={"none_lost": none_lost}))
    units = [(number, (published.shards[number], each)) for number, each in slices]
    others = published.parts.optional_columns
    columns = list({each.name: each for each in (*steps.signal_columns, *others)}.values())
    write = partial(_remeasure_shard, run.folder, run.change.run, steps, columns)
    return replace(tokenized, older=run.executor.for_each("remeasure", write, units, Shard))


def _remeasure_shard(
    folder: CorpusFolder,
    run: int,
    steps: ActiveSteps,
    optional: list[pa.Field],
    number: int,
    unit: tuple[Shard, Slice],
) -> Shard:
    shard, known = unit[0], read_slices([unit[1]])

    def row_groups() -> Iterator[pa.Table]:
        start = 0
        for documents in folder.read_parquet(shard.documents):
            own = known.slice(start, len(documents))
            documents = pa.table(columns_of(documents) | columns_of(own))
            yield remeasured(documents, own, steps.all_signals)
            start += len(documents)

    path = f"documents/{shard.split}/{shard.lang}/{run:05}-measured-{number:05}.parquet"
    written = folder.write_parquet(path, pa.schema([*DOCUMENTS, *optional]), row_groups())
    new = {
        "documents": written,
        "documents_footer": footer_sha256(folder.staged(path)),
        "optional_columns": {column.name: str(column.type) for column in optional},
    }
    return shard.model_copy(update=new)
