"""Records: a source's rows with their `doc_id`, their labels, and what is wrong with them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.texts import (
    TEXT,
    applied,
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
from newsmill.transforms.stages.reading.dates import timestamps
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.languages import UNDETERMINED, clean_sample, detect, language

_LABEL_LENGTH = 2_000
_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(
    ("valid", "validation", "dev"), "val"
)


def identified(tables: Sequence[RowTable]) -> pa.Table:
    """The rows with their `doc_id` and parsed labels. Most rows of a later run get no further.

    Labels count by their value, because each kind of source spells them in its own way.
    Stored corpora know their rows by `doc_id`, so it must stay as it is.
    """
    rows = pa.concat_tables(each.as_table() for each in tables).combine_chunks()
    raw = columns_of(rows)
    published = timestamps(raw["published"])
    split = by_value(_named_split, raw["split"])
    values = {name: raw[name] for name in FIELDS} | {
        "id": applied(_key_text, raw["id"], flags(pc.ends_with(raw["id"], ".0"))),
        "lang": by_value(language, raw["lang"]),
        "published": pc.replace_substring(published.cast(TEXT), " ", "T").fill_null(""),
        "feed": by_value(_key_text, raw["feed"]),
        "split": pc.coalesce(split, raw["split"]),
    }
    last = pc.if_else(raw["fault"].is_valid(), raw["raw_hash"], text(None))
    found = {
        "doc_id": hashes.identities([*(values[name] for name in FIELDS), last]),
        **{name: or_null(values[name]) for name in ("id", "link", "feed")},
        "lang": values["lang"],
        "published": published,
        "split": split,
        "unlabelled": pc.equal(values["lang"], text(UNDETERMINED)),
        "unread_date": pc.if_else(published.is_null(), or_null(raw["published"]), text(None)),
        "unread_split": pc.if_else(split.is_null(), or_null(raw["split"]), text(None)),
        "n_bytes": sum(pc.binary_length(raw[name]).to_numpy() for name in FIELDS),
    }
    return pa.table(raw | found)


def checked(records: pa.Table, settings: SourceSettings) -> pa.Table:
    """The records with detected languages, and the columns that filters on rows need.

    `fault` says why a row cannot be used, and `too_long` whether that is for its size. `is_blank`
    marks an unlabelled row that has no text to detect a language in.
    """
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

    undetected = flags(columns["unlabelled"]) & flags(fault.is_null())
    samples = list(map(clean_sample, records.select(TEXT_FIELDS).filter(undetected).to_pylist()))
    is_blank = np.zeros_like(undetected)
    is_blank[undetected] = [not sample for sample in samples]
    lang = replaced(columns["lang"], undetected, map(detect, samples))
    return pa.table(
        columns | {"lang": lang, "fault": fault, "too_long": too_long, "is_blank": is_blank}
    )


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
