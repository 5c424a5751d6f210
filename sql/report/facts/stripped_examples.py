"""The cleaning samples that the report shows."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.sql.report.facts.files import query_text
from newsmill.sql.tallies import Tallies
from newsmill.sql.tallies.cache import Counted
from newsmill.transforms.base.batches import conformed
from newsmill.transforms.base.columns.texts import flags
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.reasons import Reason
from newsmill.transforms.corpus.tables import CLEANING_SAMPLES, DROPPED
from newsmill.transforms.work.staging import CorpusFolder


def stripped_examples(tallies: Tallies, languages: list[str]) -> list[tuple[Any, ...]]:
    """Language, kind, `doc_id`, and the text before and after. Removed articles are left out."""
    manifest, query = tallies.manifest, query_text("stripped_examples")

    def best(*tables: pa.Table) -> pa.Table:
        schema = CLEANING_SAMPLES.schema
        rows = [schema.empty_table(), *(conformed(each, schema) for each in tables)]
        tallies.db.register("samples", pa.concat_tables(rows))
        return tallies.db.sql(query).to_arrow_table()

    def choose(files: list[File]) -> Iterator[Counted]:
        removed = _removed(tallies)
        for file in files:
            chosen = best()
            for rows in CorpusFolder(tallies.root).read_parquet(file):
                chosen = best(chosen, rows.filter(~flags(pc.is_in(rows["doc_id"], removed))))
            yield {"stripped_examples": chosen}

    files = manifest.tables.get(CLEANING_SAMPLES.name, [])
    inputs = query, [each.number for each in manifest.removals]
    found = tallies.cache.tallied(["stripped_examples"], files, choose, inputs)
    chosen = best(*(each["stripped_examples"] for each in found)).to_pylist()
    rows = [tuple(row.values()) for row in chosen if row["lang"] in languages]
    return sorted(rows, key=lambda row: (row[1] == "markup", row[1], languages.index(row[0])))


def _removed(tallies: Tallies) -> pa.Array:
    drops = tallies.rows(DROPPED, "doc_id", "reason")[0] if tallies.manifest.removals else ()
    removed = (rows.filter(pc.equal(rows["reason"], Reason.REMOVED))["doc_id"] for rows in drops)
    return pa.chunked_array([x for each in removed for x in each.chunks], pa.string())
