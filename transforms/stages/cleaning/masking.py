"""Masking personal data in all that cleaning hands on: the articles, and the notes on them.

It comes after the rules, which go by the text as it was written, and before furniture is learnt.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import (
    Flags,
    applied,
    columns_of,
    flags,
    matching,
)
from newsmill.transforms.text.articles import Cleaned
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.privacy.masks import find_values, mask_all, masked, with_placeholders

# Where markup holds a value that the text does not show.
_IN_MARKUP = r"(?i)mailto:|\btel:|wa\.me/|cfemail|%40|&#0*64;|&#x0*40;|&commat;"
_GAP_IN_MARKUP = r"(?:&#?\w+;|</?\w+>)+"
_ESCAPE = re.compile(r"\\(?:[nrt]|u(?![dD][89a-fA-F]|00[01])(?P<code>[0-9a-fA-F]{4}))")
# A broken row is quoted only so far, and the cut may lie inside a value.
_CUT_VALUE = re.compile(r"(?:[\w.+\-]{1,64}[@＠][\w.\-]*|\d[\d ()./\-－]{5,40})\ufffd?\Z")


def with_masks(cleaned: Cleaned, edits: Edits, kinds: Collection[str]) -> Cleaned:
    """The articles with their text and title masked. So are the passages in `edits`."""
    values = find_values(cleaned.text, kinds)
    for row, found in values.items():
        for start, end, kind in found:
            edits.counts[f"mask {kind.name}"][row] += end - start - len(kind.placeholder)
    lost = list({passage for _, _, passage in edits.passages})
    shown = dict(zip(lost, masked(lost, kinds), strict=True))
    edits.passages = [(rule, row, shown[passage]) for rule, row, passage in edits.passages]
    text = with_placeholders(cleaned.text, values)
    return cleaned._replace(title=mask_all(cleaned.title, kinds), text=text)


def with_complaints_masked(records: pa.Table, kinds: Collection[str]) -> pa.Table:
    """The records with masks in the raw text that a drop's detail or a warning will quote."""
    columns = columns_of(records)
    for name in ("fault", "unread_date") if kinds else ():
        quotes = columns[name]
        is_given = flags(quotes.is_valid())
        quotes = mask_all(applied(_unescaped, quotes, is_given), kinds)
        if name == "fault":
            is_cut = flags(pc.greater(pc.binary_length(quotes), 150))
            quotes = applied(lambda quote: _CUT_VALUE.sub("…", quote), quotes, is_cut)
        columns[name] = quotes
    return pa.table(columns)


def hold_values(fields: Sequence[pa.Array], where: Flags, kinds: Collection[str]) -> Flags:
    """Which of the rows `where` may have personal data in one of these raw or plain fields."""
    found, rows = np.zeros_like(where), np.flatnonzero(where)
    if kinds and len(rows):
        # As one column, since compiling the cues takes longer than searching a sample.
        some = pa.concat_arrays([field.filter(where) for field in fields])
        rows = np.tile(rows, len(fields))
        spaced = pc.replace_substring_regex(some, _GAP_IN_MARKUP, " ")
        found[rows[list(find_values(spaced, kinds))]] = True
        found[rows[matching(some, _IN_MARKUP)]] = True
    return found


def _unescaped(json: str) -> str:
    r"""A piece of JSON, in which no escape hides a value or touches one.

    >>> _unescaped(r"Tel.\n\uff10\uff13")
    'Tel. ０３'
    """
    return _ESCAPE.sub(lambda found: chr(int(found["code"] or "20", 16)), json)
