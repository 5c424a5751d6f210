"""The SQL functions that turn ids into pieces and text."""

from functools import cache
from typing import Any

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.errors import InputError


def register_pieces(connection: duckdb.DuckDBPyConnection, root: str, manifest: Manifest) -> None:
    """Define `ids_to_pieces(ids)` and `ids_to_text(ids)`. The model is read at their first use."""
    tokenizer = manifest.tokenizer

    @cache
    def model() -> Any:
        from sentencepiece import SentencePieceProcessor

        path = checked_path(root, tokenizer.model)
        return SentencePieceProcessor(model_proto=storage.read_bytes(path))

    @cache
    def pieces() -> pa.Array:
        return pa.array(model().IdToPiece(list(range(tokenizer.vocab_size))))

    def ids_to_pieces(lists: pa.ChunkedArray) -> pa.Array:
        rows = _checked(lists, tokenizer.vocab_size)
        return pa.ListArray.from_arrays(rows.offsets, pieces().take(rows.values))

    def ids_to_text(lists: pa.ChunkedArray) -> pa.Array:
        rows = _checked(lists, tokenizer.vocab_size)
        return pa.array([model().Decode(row.values.to_numpy().tolist()) for row in rows], pa.utf8())

    for function, result in ((ids_to_pieces, "VARCHAR[]"), (ids_to_text, "VARCHAR")):
        connection.create_function(
            function.__name__,
            function,
            [connection.sqltype("BIGINT[]")],
            connection.sqltype(result),
            type=PythonUDFType.ARROW,
        )


def _checked(lists: pa.ChunkedArray, vocab_size: int) -> pa.ListArray:
    rows = pa.concat_arrays(lists.chunks)
    if rows.values.null_count:
        raise InputError("A list of ids holds NULL.")
    ids = rows.values.to_numpy()
    if len(strange := ids[(ids < 0) | (ids >= vocab_size)]):
        raise InputError(f"{strange[0]} is not an id: they run from 0 to {vocab_size - 1}.")
    return rows
