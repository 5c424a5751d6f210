"""Running SQL for the command line."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from newsmill.sql import connect
from newsmill.sql.interrupt import interruptible
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.sql.statements import refuse_writing_to
from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError

Result = tuple[list[str], Iterator[tuple[Any, ...]]]

_ROWS_A_FETCH = 1024
_NOT_THE_QUERYS_FAULT = (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.InternalException)


def print_query(corpus: str, query: str, output: OutputFormat, version: int | None = None) -> None:
    with clear_errors(), connect(corpus, version) as connection, interruptible(connection):
        for columns, rows in results(connection, corpus, query):
            write_rows(sys.stdout, output, columns, rows)


def read_script(file: str | None) -> str:
    """The SQL in a file, or on standard input."""
    try:
        data = sys.stdin.buffer.read() if file in (None, "-") else Path(str(file)).read_bytes()
    except OSError as error:
        raise InputError(f"--file {file} cannot be read: {error.strerror}.") from None
    return data.decode("utf-8-sig", errors="surrogateescape")


def results(connection: duckdb.DuckDBPyConnection, corpus: str, script: str) -> Iterator[Result]:
    """Run each statement, and give the columns and rows of those that ask for any."""
    if re.search("[\0\ud800-\udfff]", script):
        raise InputError("The query is not UTF-8 text.")
    statements = connection.extract_statements(script)
    if not statements:
        raise InputError("The query is empty. Try: SELECT count(*) FROM documents")
    connection.execute("SET enable_progress_bar = false")
    for statement in statements:
        refuse_writing_to(storage.absolute(corpus), statement.query)
        connection.execute(statement)
        columns = [column[0] for column in connection.description or ()]
        is_checkpoint = columns in ([], ["Count"], ["Success"])
        if statement.type == duckdb.StatementType.EXPLAIN:
            plans = (plan for _, plan in connection.fetchall())
            yield ["plan"], ((line,) for plan in plans for line in plan.splitlines())
        elif statement.type == duckdb.StatementType.SELECT or not is_checkpoint:
            yield columns, _rows(connection)
        else:
            connection.fetchall()


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except _NOT_THE_QUERYS_FAULT as error:
        raise NewsmillError(str(error)) from None
    except duckdb.Error as error:
        # DuckDB passes on an error of ours only as text, with a traceback after it.
        if ours := re.search(r"(NewsmillError|InputError|Damaged): (.*)", str(error)):
            raise (InputError if ours[1] == "InputError" else NewsmillError)(ours[2]) from None
        if re.search("Python exception.*KeyboardInterrupt", str(error)):
            raise KeyboardInterrupt from None
        raise InputError(str(error)) from None
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def _rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(_ROWS_A_FETCH):
        yield from rows
