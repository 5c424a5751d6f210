"""Columns of texts, of which only the few that need it pass through Python."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Flags = npt.NDArray[np.bool_]

TEXT = pa.large_string()


def text(value: str | None) -> pa.Scalar:
    return pa.scalar(value, TEXT)


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def flags(column: pa.Array | pa.ChunkedArray) -> Flags:
    """A boolean column as a NumPy mask. A null counts as false."""
    return np.array(column.fill_null(False), np.bool_)


def are_filled(texts: pa.Array | pa.ChunkedArray) -> Flags:
    return flags(pc.greater(pc.binary_length(texts), 0))


def or_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(are_filled(texts), texts, text(None))


def matching(texts: pa.Array, pattern: str) -> Flags:
    """A mask of the texts that match `pattern`, in RE2, which is fast as it has no lookaround."""
    if not len(texts):  # Arrow would compile the pattern, which can take milliseconds.
        return np.zeros(0, np.bool_)
    return flags(pc.match_substring_regex(texts, pattern))


def columns_of(table: pa.Table) -> dict[str, pa.Array]:
    return dict(zip(table.column_names, map(whole, table.columns), strict=True))


def rows_where(table: pa.Table, where: Flags) -> pa.Table:
    return table if where.all() else table.filter(where)


def chosen(column: pa.Array, where: Flags) -> list[Any]:
    values: list[Any] = (column if where.all() else column.filter(where)).to_pylist()
    return values


def as_bytes(texts: pa.Array) -> list[bytes]:
    values: list[bytes] = texts.cast(pa.large_binary()).to_pylist()
    return values


def replaced(column: pa.Array, where: Flags, values: Iterable[Any]) -> pa.Array:
    if not where.any():
        return column
    new = values if isinstance(values, pa.Array) else pa.array(list(values), column.type)
    return new if where.all() else pc.replace_with_mask(column, pa.array(where), new)


def applied(rule: Callable[[str], Any], texts: pa.Array, where: Flags) -> pa.Array:
    """Apply `rule` to the texts that `where` selects. It must be one that changes no others.

    >>> applied(str.upper, texts := pa.array(["A", "b"]), matching(texts, "[a-z]")).to_pylist()
    ['A', 'B']
    """
    return replaced(texts, where, map(rule, chosen(texts, where)))


def by_value(rule: Callable[[str], Any], texts: pa.Array, kind: pa.DataType = TEXT) -> pa.Array:
    """Apply `rule` to each text, calling it only once for each distinct one."""
    encoded = texts.dictionary_encode()
    return pa.array(map(rule, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def joined(columns: Sequence[pa.Array], joint: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*columns, text(joint))


def as_lines(first: pa.Array, second: pa.Array) -> pa.Array:
    r"""Join two columns row by row, with a line break between them unless one is empty.

    >>> as_lines(pa.array(["a", "", "c"], TEXT), pa.array(["b", "b", ""], TEXT)).to_pylist()
    ['a\nb', 'b', 'c']
    """
    joints = pc.if_else(are_filled(first) & are_filled(second), text("\n"), text(""))
    return pc.binary_join_element_wise(first, second, joints)


def slices_of(texts: pa.Array, size: int = 1 << 19) -> list[pa.Array]:
    """Cut a column into one or more slices of about `size` bytes, to fit the processor's cache."""
    portions = np.cumsum(pc.binary_length(texts).to_numpy()) // size
    starts = [0, *(np.flatnonzero(np.diff(portions)) + 1).tolist(), len(texts)]
    return [texts[start:end] for start, end in pairwise(starts)]


def blanked(texts: pa.Array, where: Flags) -> pa.Array:
    return pc.if_else(where, text(""), texts) if where.any() else texts
