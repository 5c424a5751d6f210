"""Choosing the articles on which tokenizers are trained and compared.

Both choices go by the hash of the text, so they depend on neither files nor their order.
"""

from collections.abc import Iterator

import pyarrow as pa

from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.corpus.schemas import SAMPLE
from newsmill.transforms.settings.tokenizer import SampleSettings
from newsmill.transforms.work.database import Ledger, write_units
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.parts import fetch_listed
from newsmill.transforms.work.slices import Routed, Slice
from newsmill.transforms.work.staging import CorpusFolder
from newsmill.transforms.work.tables import read_table, write_table

_TRAINING = """
CREATE TABLE for_training AS
SELECT place, doc_id, lang, n_chars, n_bytes
FROM kept JOIN (SELECT unnest(?) AS lang, unnest(?) AS budget) USING (lang)
-- An article above the whole budget must not end its language's sample.
WHERE split = 'train' AND n_chars <= budget
QUALIFY sum(n_chars) OVER (PARTITION BY lang ORDER BY text_key) <= budget
"""

# A language too small to have `val` articles is measured on `train`, never on `test`.
_EVALUATION = """
CREATE TABLE for_evaluation AS
SELECT place, doc_id, lang, n_chars, n_bytes
FROM kept SEMI JOIN (
    SELECT lang, max(split) AS split FROM kept WHERE split IN ('train', 'val') GROUP BY lang
) USING (lang, split)
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY text_key) <= ?
"""

_UNITS = "SELECT place, sum(n_bytes) OVER (ORDER BY place) // {size} AS unit FROM {chosen}"


def choose_training(ledger: Ledger, work: WorkFolder, settings: SampleSettings) -> Routed:
    languages = [lang for (lang,) in ledger.execute("SELECT DISTINCT lang FROM kept").fetchall()]
    ledger.execute(_TRAINING, [languages, [settings.budget(lang) for lang in languages]])
    query = _UNITS.format(size=16 << 20, chosen="for_training")
    return write_units(ledger, query, work.file("training-plan", 0))


def choose_evaluation(ledger: Ledger, work: WorkFolder, articles: int) -> Routed:
    ledger.execute(_EVALUATION, [articles])
    query = _UNITS.format(size=1 << 20, chosen="for_evaluation")
    return write_units(ledger, query, work.file("evaluation-plan", 0))


def gather_sample(work: WorkFolder, number: int, unit: Slice) -> None:
    texts = pa.concat_tables(fetch_listed(work, [unit], ["text"]))
    write_table(work.file("sample", number), texts)


def sample_texts(work: WorkFolder) -> Iterator[str]:
    """The gathered sample. No recipe depends on its order."""
    for path in work.files("sample"):
        for batch in read_table(path).to_batches(1024):
            yield from batch["text"].to_pylist()


def record_sample(folder: CorpusFolder, ledger: Ledger, run: int, *, trained: bool) -> File:
    purposes = ("training", "evaluation") if trained else ("evaluation",)
    query = " UNION ALL ".join(
        f"SELECT *, '{each}' AS purpose FROM for_{each}" for each in purposes
    )
    rows = ledger.sql(f"{query} ORDER BY purpose, lang, doc_id").to_arrow_reader(100_000)
    return folder.write_parquet(f"tokenizer/{run:05}-sample.parquet", SAMPLE, rows)
