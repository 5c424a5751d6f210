"""Conditions: SQL expressions that choose rows, in filters, the loader, exports and removals.

A corpus or a saved state may hold one, so they run in a DuckDB that reaches no file.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any, Self

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa

from newsmill.transforms.errors import InputError

_CONNECTION_IN_USE = Lock()
# DuckDB's catalogue does not tell these from the functions that depend only on the time zone.
_CLOCK = re.compile(
    r"now|today|ago|age|(?:get_)?current_(?:local)?(?:date|time|timestamp)"
    r"|localtime(?:stamp)?|transaction_timestamp"
)
_NOT_OF_ONE_ROW = {"BASE_TABLE", "TABLE_FUNCTION", "STAR", "POSITIONAL_REFERENCE", "WINDOW"}


class BadCondition(InputError):
    """A condition that is not one expression on the columns that there are."""


@dataclass(frozen=True)
class Condition:
    """A checked condition, the `columns` that it reads, and what to call it in a message."""

    text: str
    columns: tuple[str, ...]
    name: str

    @classmethod
    def checked(cls, text: str, schema: pa.Schema, name: str, advice: str = "") -> Self:
        """The condition, if it is true or false of a row of `schema` and of nothing else."""
        try:
            names = _names_in(text)
            (result,) = selected(schema.empty_table(), [enclosed(text)])
            selected(schema.empty_table(), [f"count(*) FILTER ({enclosed(text)})"])
            if result.type != pa.bool_():
                raise ValueError(f"It gives {result.type}, not true or false.")
        except (duckdb.Error, ValueError) as error:
            raise BadCondition(
                f"{name} is not a valid condition: {text!r}. {_first_line(error)}\n"
                f"The columns are: {', '.join(schema.names)}. {advice}".rstrip()
            ) from None
        return cls(text, tuple(each for each in schema.names if each.lower() in names), name)

    def holds(self, rows: pa.Table) -> npt.NDArray[np.bool_]:
        """Which rows meet it. As in SQL, one for which it is null does not."""
        try:
            (result,) = selected(rows, [enclosed(self.text)])
        except duckdb.Error as error:
            raise InputError(f"{self.name} failed on a row: {_first_line(error)}") from None
        return np.array(result.fill_null(False), np.bool_)


def enclosed(condition: str) -> str:
    """A condition as a part of a query. The line break ends any comment in it."""
    return f"({condition}\n)"


def literal(text: str) -> str:
    """Text as an SQL constant, for the places where DuckDB takes no parameter."""
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def selected(
    rows: pa.Table, expressions: Sequence[str], values: Mapping[str, Any] | None = None
) -> list[pa.ChunkedArray]:
    """The result of each expression on the rows. `values` are for any `$name` in them."""
    return list(queried(rows, f"SELECT {', '.join(expressions)} FROM documents", values).columns)


def queried(rows: pa.Table, query: str, values: Mapping[str, Any] | None = None) -> pa.Table:
    """The result of one query, in which the rows are the table `documents`."""
    with _CONNECTION_IN_USE:
        db = _connection()
        (statement,) = db.extract_statements(query)
        used = {k: v for k, v in (values or {}).items() if k in statement.named_parameters}
        db.register("documents", rows)
        try:
            return db.sql(statement.query, params=used).to_arrow_table()
        finally:
            db.unregister("documents")


def _names_in(text: str) -> set[str]:
    """The names that a condition uses, in lower case. Raises `ValueError` for what it may not."""
    if not isinstance(text, str) or not text.strip() or re.search("[\0\ud800-\udfff]", text):
        raise ValueError("It must be text, such as n_chars >= 200.")
    # It parses in both forms only if it closes no bracket that it has not opened.
    parsed = [_parsed(f"SELECT {each}") for each in (text, enclosed(text))][1]
    names: set[str] = set()
    for node in _nodes(parsed):
        if node.get("class") == "PARAMETER":
            raise ValueError("It may have no parameter.")
        if {node.get("class"), node.get("type")} & _NOT_OF_ONE_ROW:
            raise ValueError("It may read only the columns of its own row, by their names.")
        called = node.get("function_name", "").lower()
        words = [each.lower() for each in node.get("column_names", [])]
        clock = [each for each in words if each.startswith(("current_", "local"))]
        for name in filter(None, (called, *clock)):
            if _CLOCK.fullmatch(name) or name in _volatile_functions():
                raise ValueError(
                    f"{name} would choose other rows each time. Write a date out, and take a "
                    "random share as in doc_id < '4', which is a quarter."
                )
        names.update(words, [node.get("schema", "").lower()])
    return names


def _parsed(query: str) -> Any:
    with _CONNECTION_IN_USE:
        [(tree,)] = _connection().execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    if (parsed := json.loads(tree))["error"]:
        raise ValueError(f"Parser Error: {parsed['error_message']}")
    return parsed


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            if isinstance(node.get("type"), str):
                yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].removesuffix(" in FROM clause!").rstrip(".!") + "."


@cache
def _volatile_functions() -> frozenset[str]:
    query = "SELECT function_name FROM duckdb_functions() WHERE stability = 'VOLATILE'"
    with _CONNECTION_IN_USE:
        return frozenset(name for (name,) in _connection().execute(query).fetchall())


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    """One for the process, since connecting takes longer than testing a batch."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    return db.execute(
        "SET enable_progress_bar = false; SET TimeZone = 'UTC'; "
        "SET enable_external_access = false; SET lock_configuration = true"
    )
