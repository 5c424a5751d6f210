"""Rows that are within the size limit only until their text is normalized.

Comparing and tokenizing both apply NFKC, and take memory by the size of its result.
"""

import pyarrow as pa

from newsmill.transforms.base.columns.texts import chosen, columns_of, flags, replaced
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.text import TEXT_FIELDS
from newsmill.transforms.text.fold import MOST_GROWTH, folded_bytes
from newsmill.transforms.text.plain.field import clean_field

# This much does no harm, and a lower limit would have ordinary articles cleaned twice.
_HARMLESS_BYTES = 10_000_000


def with_swelling_marked(records: pa.Table, settings: SourceSettings) -> pa.Table:
    """The records, with `too_long` and a `fault` for those that normalization makes too long."""
    most = max(settings.max_article_bytes, _HARMLESS_BYTES)
    swells = flags(records["fault"].is_null()) & (
        records["n_bytes"].to_numpy() > most / MOST_GROWTH
    )
    if not swells.any():
        return records
    columns = columns_of(records)
    # Cleaned first, since an entity or a wrong encoding can hide a character.
    rows = zip(*(chosen(columns[name], swells) for name in TEXT_FIELDS), strict=True)
    swells[swells] = [sum(folded_bytes(clean_field(raw)) for raw in row) > most for row in rows]
    complaint = f"longer than source.max_article_bytes, {settings.max_article_bytes:,}, in NFKC"
    fault = replaced(columns["fault"], swells, [complaint] * int(swells.sum()))
    return pa.table(columns | {"fault": fault, "too_long": flags(columns["too_long"]) | swells})
