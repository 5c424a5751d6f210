"""The files of one part. They all have the same rows in the same batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.spans import SPANS, kept_by
from newsmill.transforms.base.columns.texts import TEXT, flags, whole
from newsmill.transforms.corpus.files import all_rows, open_parquet, row_group
from newsmill.transforms.corpus.schemas import DOCUMENTS, KEYS
from newsmill.transforms.work.tables import Integers, WorkTable, by_batch

Columns: TypeAlias = dict[str, pa.ChunkedArray]

# What cleaning makes of a row. `split` is the source's, if it gives one.
DRAFTS = pa.schema(
    [
        *map(DOCUMENTS.field, ("doc_id", "id", "link", "lang", "feed", "published", "split")),
        *(("title", pa.string()), ("text", TEXT), ("n_chars", pa.int64())),
        *map(KEYS.field, ("raw_key", "link_key", "title_key", "feed_key", "site_key")),
        *(("with_markup", pa.bool_()), ("lang_chance", pa.float64())),
        *((name, pa.int64()) for name in ("raw_chars", "markup_chars", "repeated_chars")),
    ]
)
# Their texts are in a file of their own, which goes as soon as it is in shards.
LABELS, TEXTS = DRAFTS.remove(DRAFTS.get_field_index("text")), pa.schema([DRAFTS.field("text")])
# What finishing adds or replaces, beside the signals. A changed text is stored as the `spans` that
# it keeps of the draft's, or else as `text`.
FINISHED = pa.schema(
    [
        *(("is_kept", pa.bool_()), ("spans", SPANS), ("text", TEXT), ("tier", pa.int8())),
        *map(DOCUMENTS.field, ("title", "split", "n_chars", "run")),
        *map(KEYS.field, ("n_bytes", "title_key", "text_key", "signature", "sentence_keys")),
    ]
)
ARTICLES = pa.unify_schemas([DRAFTS, FINISHED])


@dataclass(frozen=True)
class NewPart:
    """Articles that this run has read: their drafts, and then what finishing lays over those.

    So a text is written only once.
    """

    number: int
    n_articles: int
    text_bytes: int
    drafts: WorkTable
    texts: WorkTable
    finished: WorkTable | None = None

    def read(self, columns: Sequence[str]) -> tuple[Integers, Columns]:
        """The rows that no filter has dropped, and their values."""
        files = self._files([*columns, "is_kept"])
        found = _laid_over([table.read(self.number, names) for table, names in files])
        if (is_kept := found.pop("is_kept", None)) is None or flags(is_kept).all():
            return np.arange(self.n_articles), found
        kept = {name: column.filter(is_kept) for name, column in found.items()}
        return np.flatnonzero(flags(is_kept)), kept

    def read_rows(self, rows: Integers, columns: Sequence[str]) -> Iterator[Columns]:
        files = self._files(columns)
        batches = [table.read_rows(self.number, rows, names) for table, names in files]
        return map(_laid_over, zip(*batches, strict=True))

    def _files(self, columns: Sequence[str]) -> list[tuple[WorkTable, list[str]]]:
        """The tables to read, each with its share of the columns."""
        wanted = [*columns, "spans"] if "text" in columns else columns
        later = [name for name in wanted if self.finished and name in self.finished.schema.names]
        earlier = [name for name in columns if name in LABELS.names and name not in later]
        texts = [name for name in columns if name in TEXTS.names]
        shares = ((self.drafts, earlier), (self.texts, texts), (self.finished, later))
        return [(table, names) for table, names in shares if table and names]


@dataclass(frozen=True)
class PublishedPart:
    """The articles of a published shard: the paths of its documents and of its keys."""

    n_articles: int
    documents: str
    keys: str

    def read(self, columns: Sequence[str]) -> tuple[Integers, Columns]:
        found = _laid_over([_read_all(path, columns) for path in (self.documents, self.keys)])
        return np.arange(self.n_articles), found | _best_tier(self.n_articles)

    def read_rows(self, rows: Integers, columns: Sequence[str]) -> Iterator[Columns]:
        files = (_read_rows(path, rows, columns) for path in (self.documents, self.keys))
        for (count, documents), (_, keys) in zip(*files, strict=True):
            yield _laid_over([documents, keys]) | _best_tier(count)


def by_language(articles: pa.Table) -> Integers:
    """The batch of each article in a new part: one a language, so a shard reads no other's text."""
    languages = whole(articles["lang"]).dictionary_encode()
    return np.array(pc.rank(languages.dictionary).take(languages.indices), np.int64)


def _best_tier(count: int) -> Columns:
    """Tier 0 wins against any other article."""
    return {"tier": pa.chunked_array([np.zeros(count, "i1")])}


def _read_all(path: str, columns: Sequence[str]) -> pa.Table:
    with open_parquet(path) as file:
        return all_rows(file, [name for name in file.schema_arrow.names if name in columns])


def _read_rows(path: str, rows: Integers, columns: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
    with open_parquet(path) as file:
        names = [name for name in file.schema_arrow.names if name in columns]
        sizes = [file.metadata.row_group(each).num_rows for each in range(file.num_row_groups)]
        for group, within in by_batch(sizes, rows):
            table = row_group(file, group, names)
            is_whole = not names or np.array_equal(within, np.arange(sizes[group]))
            yield len(within), table if is_whole else table.take(within)


def _laid_over(tables: Sequence[pa.Table]) -> Columns:
    """The columns of all tables. Of two with one name, the later wins where it is not null."""
    found: Columns = {}
    for table in tables:
        for name, column in zip(table.column_names, table.columns, strict=True):
            if name == "spans":
                if column.null_count < len(column):
                    found["text"] = pa.chunked_array([kept_by(whole(column), whole(found["text"]))])
            elif name not in found:
                found[name] = column
            elif column.null_count < len(column):
                found[name] = pc.coalesce(column, found[name])
    return found
