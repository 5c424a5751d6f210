"""Running a query for the command line."""

import re
import sys
from collections.abc import Iterator
from typing import Any

import duckdb

from newsmill.sql import connect
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.transforms.errors import InputError, NewsmillError

_ROWS_A_FETCH = 1024
_NOT_THE_QUERYS_FAULT = (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.InternalException)


def print_query(corpus: str, query: str, output: OutputFormat) -> None:
    try:
        with connect(corpus) as connection:
            if not connection.extract_statements(query):
                raise InputError("The query is empty. Try: SELECT count(*) FROM documents")
            connection.execute("SET enable_progress_bar = false")
            result = connection.execute(query)
            columns = [column[0] for column in result.description or ()]
            write_rows(sys.stdout, output, columns, _rows(result))
    except _NOT_THE_QUERYS_FAULT as error:
        raise NewsmillError(str(error)) from None
    except duckdb.Error as error:
        # DuckDB passes on an error of ours only as text, with a traceback after it.
        if ours := re.search(r"NewsmillError: (.*)", str(error)):
            raise NewsmillError(ours[1]) from None
        raise InputError(str(error)) from None


def _rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(_ROWS_A_FETCH):
        yield from rows
