"""Records: a source's rows with their `doc_id`, their labels, and what is wrong with them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import (
    TEXT,
    applied,
    blanked,
    by_value,
    chosen,
    columns_of,
    flags,
    or_null,
    replaced,
    text,
)
from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import FIELDS
from newsmill.transforms.stages.reading.dates import in_order, timestamps
from newsmill.transforms.stages.reading.marks import OUTSIDE_ID, marked
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.text.languages import language

Columns = dict[str, pa.Array]

_LABEL_LENGTH = 2_000
_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(
    ("valid", "validation", "dev"), "val"
)


def identified(tables: Sequence[RowTable]) -> pa.Table:
    """The rows with their `doc_id` and parsed labels. Most rows of a later run get no further."""
    raw = columns_of(pa.concat_tables(each.as_table() for each in tables).combine_chunks())
    labels = _labels(raw)
    published, split = labels["published"], labels["split"]
    for order in {each.date_order for each in tables} - {""}:
        needs_it = flags(published.is_null()) & flags(pc.equal(raw["date_order"], order))
        dates = by_value(partial(in_order, order=order), raw["published"].filter(needs_it))
        published = replaced(published, needs_it, timestamps(dates))
    found = {
        "doc_id": doc_ids(raw, labels),
        **{name: or_null((raw | labels)[name]) for name in ("id", "link", "feed")},
        "published": published,
        "unread_date": pc.if_else(published.is_null(), or_null(raw["published"]), text(None)),
        "unread_split": pc.if_else(split.is_null(), or_null(raw["split"]), text(None)),
        "n_bytes": sum(pc.binary_length(raw[name]).to_numpy() for name in FIELDS),
    }
    return pa.table(raw | labels | found)


def doc_ids(raw: Columns, labels: Columns | None = None) -> pa.Array:
    """The hash of each row's own fields. Stored corpora know rows by it: it must stay as it is.

    Labels count by their value, because each kind of source spells them in its own way.
    """
    labels = labels or _labels(raw)
    dates = pc.replace_substring(labels["published"].cast(TEXT), " ", "T").fill_null("")
    values = (
        raw | labels | {"published": dates, "split": pc.coalesce(labels["split"], raw["split"])}
    )
    for name, mark in OUTSIDE_ID.items():
        values[name] = blanked(values[name], marked(raw["marks"], mark))
    last = pc.if_else(raw["fault"].is_valid(), raw["raw_hash"], text(None))
    return hashes.identities([*(values[name] for name in FIELDS), last])


def _labels(raw: Columns) -> Columns:
    return {
        "id": applied(_key_text, raw["id"], flags(pc.ends_with(raw["id"], ".0"))),
        "lang": by_value(language, raw["lang"]),
        "published": timestamps(raw["published"]),
        "feed": by_value(_key_text, raw["feed"]),
        "split": by_value(_named_split, raw["split"]),
    }


def checked(records: pa.Table, settings: SourceSettings) -> pa.Table:
    """The records with a `fault` that says why one cannot be used. `too_long` if for its size."""
    columns, most = columns_of(records), settings.max_article_bytes
    fault = columns["fault"]
    is_oversize = flags(fault.is_null()) & (columns["n_bytes"].to_numpy() > most)
    complaint = f"longer than source.max_article_bytes, {most:,}"
    fault = replaced(fault, is_oversize, [complaint] * int(is_oversize.sum()))
    has_odd_split = flags(fault.is_null()) & flags(columns["unread_split"].is_valid())
    odd_splits = chosen(columns["unread_split"], has_odd_split)
    complaints = (f"split is {given[:40]!r}, not train, val or test" for given in odd_splits)
    fault = replaced(fault, has_odd_split, complaints)

    too_long = flags(columns["too_long"]) | is_oversize
    for name in ("id", "link", "feed"):
        cut = (label and label[:_LABEL_LENGTH] for label in chosen(columns[name], too_long))
        columns[name] = replaced(columns[name], too_long, cut)
    return pa.table(columns | {"fault": fault, "too_long": too_long})


def origin(record: Mapping[str, Any]) -> str:
    """Where a record stands in its source, such as "a.csv, line 7"."""
    return f"{record['source']}, {record['row_noun']} {record['number']}"


def _key_text(raw: str) -> str:
    """An id without the .0 that pandas gives whole numbers once their column has a gap.

    >>> [_key_text(raw) for raw in ("7.0", "007", "1.10", "v2.0")]
    ['7', '007', '1.10', 'v2.0']
    """
    return raw[:-2] if raw.endswith(".0") and raw[:-2].removeprefix("-").isdigit() else raw


def _named_split(raw: str) -> str | None:
    return _SPLIT_NAMES.get(raw.strip().lower())
