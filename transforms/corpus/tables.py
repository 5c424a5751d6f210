"""The tables of a corpus beside its documents. Each is any number of Parquet files."""

from typing import NamedTuple

import pyarrow as pa


class Table(NamedTuple):
    name: str
    schema: pa.Schema

    def without_run(self) -> pa.Schema:
        """The columns that a stage fills."""
        return self.schema.remove(self.schema.get_field_index("run"))


def _table(name: str, /, **columns: pa.DataType) -> Table:
    return Table(name, pa.schema(columns))


_TEXT, _COUNT, _RUN = pa.string(), pa.int64(), pa.int32()

DROPPED = _table(
    "dropped",
    **dict.fromkeys(("doc_id", "id", "link", "lang", "feed"), _TEXT),
    **dict.fromkeys(("reason", "duplicate_of", "detail"), _TEXT),
    n_chars=_COUNT,
    run=_RUN,
    evidence=_TEXT,
)
CLEANING = _table(
    "cleaning",
    lang=_TEXT,
    feed=_TEXT,
    **dict.fromkeys(("articles", "with_markup", "raw_chars"), _COUNT),
    **dict.fromkeys(("markup_chars", "repeated_chars", "boilerplate_chars"), _COUNT),
    run=_RUN,
)
# `kind` is markup, repetition or boilerplate: the step between `before` and `after`.
CLEANING_SAMPLES = _table(
    "cleaning_samples", doc_id=_TEXT, lang=_TEXT, kind=_TEXT, before=_TEXT, after=_TEXT
)
BOILERPLATE = _table(
    "boilerplate",
    feed=_TEXT,
    line=_TEXT,
    stories=_COUNT,
    feed_stories=_COUNT,
    run=_RUN,
    site=_TEXT,
    place=_TEXT,
)
# A row for each passage that an article lost: to a rule, or as `boilerplate`.
STRIPPED = _table("stripped", doc_id=_TEXT, rule=_TEXT, passage=_TEXT, run=_RUN)
# A row for each rule that changed an article. Corpora of format 1 lack it.
EDITS = _table("edits", doc_id=_TEXT, lang=_TEXT, rule=_TEXT, removed_chars=_COUNT, run=_RUN)
# A row for each kind of personal data that an article's text has placeholders for.
MASKS = _table("masks", doc_id=_TEXT, kind=_TEXT, masks=_COUNT, run=_RUN)
# Hashes of the files and chunks that a run has read. It is for later runs alone, and has no view.
ORIGINS = _table(
    "origins", key=_TEXT, stamp=_TEXT, chunks=pa.list_(_TEXT), rows=pa.list_(_COUNT), run=_RUN
)

# A table that a corpus lacks reads as empty, and a column as null, so neither needs a new format.
TABLES = (DROPPED, CLEANING, CLEANING_SAMPLES, BOILERPLATE, STRIPPED, EDITS, MASKS)
