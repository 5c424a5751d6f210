"""The ids that release 0.1 gave to rows which it misread, so that a corpus still knows them.

Such a row keeps that id in a corpus that has it. It is not taken in again, and a rebuild mends it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import (
    Flags,
    blanked,
    by_value,
    columns_of,
    matching,
    replaced,
    rows_where,
)
from newsmill.transforms.stages.reading.dates import LATER_ZONES, ORDERS, in_order
from newsmill.transforms.stages.reading.marks import Mark, marked
from newsmill.transforms.stages.reading.records import doc_ids
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import tidy

_HAS_LATER_ZONE = rf"(?i)[\d ](?:{'|'.join(LATER_ZONES)})\b"


def with_known_ids(
    records: pa.Table, tables: list[RowTable], are_known: Callable[[pa.Array], Flags]
) -> tuple[pa.Table, Flags]:
    """The records, each under the id by which the corpus knows it, and which of them it knows."""
    ids = records["doc_id"].combine_chunks()
    is_known = are_known(ids)
    is_doubtful = marked(records["marks"], Mark.LANGUAGE_OF_FEED)
    is_doubtful |= np.concatenate([_may_differ(each) for each in tables])
    if not (asked := is_doubtful & ~is_known).any():
        return records, is_known
    formerly = pa.concat_tables((each.former or each).as_table() for each in tables)
    for raw in _readings(columns_of(rows_where(formerly, asked))):
        former, is_found = doc_ids(raw), asked & ~is_known
        is_found[asked] &= are_known(former)
        ids = replaced(ids, is_found, former.filter(is_found[asked]))
        is_known = is_known | is_found
    return records.set_column(records.column_names.index("doc_id"), "doc_id", ids), is_known


def as_misread(rows: RowTable, misread: tuple[str, ...]) -> RowTable:
    """The rows with their `former` reading, given a chunk's `misread` encodings."""
    if not misread:
        return rows
    right, wrong = misread

    def garbled(text: str) -> str:
        return tidy(text.encode(right, "replace").decode(wrong, "replace"))

    fields = {name: by_value(garbled, texts) for name, texts in rows.fields.items()}
    return replace(rows, former=replace(rows, fields=fields))


def _may_differ(rows: RowTable) -> Flags:
    dates = rows.fields["published"]
    return matching(dates, _HAS_LATER_ZONE + "|^[0-9]{1,2}[/-]") | (rows.former is not None)


def _readings(raw: dict[str, pa.Array]) -> Iterator[dict[str, pa.Array]]:
    """The rows in each way that their labels may have been read.

    A feed's language was left out if the text belied it, and neighbours gave a date its order.
    """
    dates = blanked(raw["published"], matching(raw["published"], _HAS_LATER_ZONE))
    ordered = [by_value(partial(in_order, order=order), dates) for order in ORDERS]
    languages = blanked(raw["lang"], marked(raw["marks"], Mark.LANGUAGE_OF_FEED))
    for lang, published in product(_distinct(raw["lang"], languages), _distinct(dates, *ordered)):
        yield raw | {"lang": lang, "published": published}


def _distinct(first: pa.Array, *others: pa.Array) -> list[pa.Array]:
    return [first, *(each for each in others if not each.equals(first))]
