"""What the three databases have in common."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Protocol

import pyarrow as pa

from newsmill.transforms.stages.reading.readers.tables import nesting

Sort = Literal["number", "time", "bytes", "list", "record", "json", "other"]
AS_JSON = ("list", "record", "json")


class Table(NamedTuple):
    schema: str
    name: str

    @property
    def sql(self) -> str:
        return f"{quoted(self.schema)}.{quoted(self.name)}"


class Column(NamedTuple):
    name: str
    sort: Sort


class Extent(NamedTuple):
    """A table's size, the SQL conditions that divide it among workers, and their snapshot."""

    n_bytes: int
    ranges: tuple[str, ...] = ()
    snapshot: str = ""


class Database(Protocol):
    """A connection that cannot write. A `relation` is SQL that can follow FROM."""

    def tables(self) -> dict[Table, list[str]]:
        """Each table's column names. Tables that a name without a schema means come first."""

    def columns(self, relation: str) -> list[Column]: ...

    def extent(self, table: Table | None) -> Extent: ...

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]: ...


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def text_rows(database: Database, sql: str) -> list[list[str]]:
    """The rows of a small query whose columns are all text. A null becomes ""."""
    return [
        [(value or b"").decode(errors="replace") for value in row]
        for batch in database.batches(sql)
        for row in zip(
            *(column.cast(pa.large_binary()).to_pylist() for column in batch.columns), strict=True
        )
    ]


def by_table(rows: list[list[str]]) -> dict[Table, list[str]]:
    tables: dict[Table, list[str]] = {}
    for schema, name, column in rows:
        tables.setdefault(Table(schema, name), []).append(column)
    return tables


def columns_of(schema: pa.Schema) -> list[Column]:
    return [Column(_name(field), _sort(field)) for field in schema]


def _name(field: pa.Field) -> str:
    try:
        return str(field.name)
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


def _sort(field: pa.Field) -> Sort:
    kind = field.type
    if nested := nesting(kind):
        return nested
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return "time"
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "number"
    # ADBC hands over the types that it does not know as bytes too, and says which they were.
    original = (field.metadata or {}).get(b"ADBC:postgresql:typname")
    if original == b"numeric":
        return "number"
    if original in (b"json", b"jsonb"):
        return "json"
    return "bytes" if kind == pa.binary() and not original else "other"
