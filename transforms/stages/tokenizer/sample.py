"""Drawing the articles on which tokenizers are trained.

The choice goes by the hash of the text, so it depends on neither files nor their order.
"""

from collections.abc import Iterator
from functools import partial
from types import NoneType

import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, SliceUnits, read_slices
from newsmill.transforms.work.sql import Sql
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Articles

SAMPLED = pa.schema({"doc_id": pa.string(), "lang": pa.string(), "n_chars": pa.int64()})

_WITHIN_BUDGET = """
CREATE TABLE chosen AS
SELECT row_id, n_bytes
FROM kept JOIN (SELECT unnest(?) AS lang, unnest(?) AS budget) USING (lang)
-- An article above the whole budget must not end its language's sample.
WHERE split = 'train' AND n_chars <= budget
QUALIFY sum(n_chars) OVER (PARTITION BY lang ORDER BY text_key) <= budget
"""


def draw_sample(run: Run, kept: Articles) -> WorkTable:
    """The sampled articles with their text, gathered so that training reads nothing else."""
    with run.sql() as db:
        kept.load(db, "kept", ["lang", "split", "n_chars", "n_bytes", "text_key"])
        languages = [lang for (lang,) in db.execute("SELECT DISTINCT lang FROM kept").fetchall()]
        db.execute(_WITHIN_BUDGET, [languages, list(map(run.settings.sample.budget, languages))])
        units = chosen_as_units(run, db, "sample plan", 16 << 20)
    sample = run.new_table("sample", SAMPLED.append(pa.field("text", TEXT)))
    run.executor.for_each("gather", partial(_gather, kept.parts, sample), units, NoneType)
    return sample


def chosen_as_units(run: Run, db: Sql, name: str, unit_bytes: int) -> SliceUnits:
    """The row ids in the SQL table `chosen`, in units of about that much text."""
    unit = f"(sum(n_bytes) OVER (ORDER BY row_id) // {unit_bytes})::BIGINT"
    listed = db.sql(f"SELECT row_id, {unit} AS unit FROM chosen").to_arrow_table()
    return run.new_units(name, Routed(listed.select(["row_id"]), listed["unit"].to_numpy()))


def sample_texts(sample: WorkTable) -> Iterator[str]:
    """The sample's texts. No recipe depends on their order."""
    for table in sample.read_all(["text"]):
        for batch in table.to_batches(1024):
            yield from batch["text"].to_pylist()


def _gather(parts: Parts, out: WorkTable, number: int, unit: Slice) -> None:
    row_ids = read_slices([unit])["row_id"]
    out.write(number, pa.concat_tables(parts.fetch(row_ids, out.schema.names)))
