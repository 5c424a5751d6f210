"""From `source.table` or `source.query` to the statements that workers run."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import map_columns, readable_columns
from newsmill.transforms.stages.reading.discover import Source
from newsmill.transforms.stages.reading.feed_readers import article_tables, joined_columns
from newsmill.transforms.stages.reading.kinds import reader_of
from newsmill.transforms.stages.reading.readers import tables
from newsmill.transforms.stages.reading.readers.database import (
    AS_JSON,
    Column,
    Database,
    Table,
    quoted,
)
from newsmill.transforms.stages.reading.readers.databases.watermark import Advance, advance
from newsmill.transforms.stages.reading.readers.lines import most_raw_bytes
from newsmill.transforms.stages.reading.rows import Chunk

_LAST_SEMICOLON = re.compile(r";\s*(?:--[^\n']*\s*)*\Z")


@dataclass(frozen=True)
class Selection:
    """One SELECT for a worker to run.

    `names` are the columns of the table or query, and `label` says which it is.
    """

    sql: str
    names: tuple[str, ...]
    as_json: tuple[str, ...]
    label: str
    row_noun: str
    snapshot: str


class Plan(NamedTuple):
    selections: list[Selection]
    n_bytes: int
    watermark: str


def _opened(
    source: Source, settings: SourceSettings, snapshot: str = ""
) -> AbstractContextManager[Database]:
    connect = reader_of(source.kind).connect
    assert connect, "only a file has no `connect`"
    return connect(source.address or source.name, settings.timeout_seconds, snapshot)


@contextmanager
def planned(source: Source, settings: SourceSettings, watermark: str | None) -> Iterator[Plan]:
    with ExitStack() as stack:
        database = stack.enter_context(_opened(source, settings))
        plan = _plan(database, source, settings, watermark)
        if not plan.selections[0].snapshot:
            stack.close()
        # The caller's failures are none of the database's, so they do not pass through it.
        held = stack.pop_all()
    with closing(held):
        yield plan


def _plan(
    database: Database, source: Source, settings: SourceSettings, watermark: str | None
) -> Plan:
    name = source.name
    found = {} if settings.query else database.tables()
    table = None if settings.query else _table(found, name, settings)
    joined = joined_columns(table, found) if table else {}
    query = _LAST_SEMICOLON.sub("", settings.query)
    relation = table.sql if table else f"({query}\n) AS articles"
    label = f"table {table.name}" if table else "query"
    columns = database.columns(relation)
    names = (*(column.name for column in columns), *joined)
    sorts = {column.name: column.sort for column in columns}
    as_json = tuple(column.name for column in columns if column.sort in AS_JSON)
    read = readable_columns(f"{name} ({label})", names, settings.columns, sorts)
    texts = {column.name: _as_text(column, source, settings) for column in columns} | joined
    values = ", ".join(f"{sql} AS {quoted(each)}" for each, sql in texts.items() if each in read)
    new = Advance()
    if settings.watermark:
        new = advance(database, name, relation, columns, settings, watermark)
        # That column has its use, so it is not among those to name as unread.
        used = settings.watermark.casefold()
        names = tuple(each for each in names if each in read or each.casefold() != used)
    extent = database.extent(table)
    conditions = [new.condition] if new.condition else extent.ranges or ["1 = 1"]
    selections = [
        Selection(
            f"SELECT {values} FROM {relation} WHERE {condition}",
            names,
            as_json,
            label,
            f"{label}, range {number}, row" if len(conditions) > 1 else f"{label}, row",
            extent.snapshot,
        )
        for number, condition in enumerate(conditions, 1)
    ]
    return Plan(selections, extent.n_bytes, new.watermark)


def _as_text(column: Column, source: Source, settings: SourceSettings) -> str:
    """SQL for a column as text, or as its bytes. The database knows best how to spell its types."""
    name = quoted(column.name)
    if column.sort == "bytes":
        return name
    value = f"to_json({name})" if column.sort in AS_JSON else name
    text = f"CAST({value} AS TEXT)"
    if source.kind != "PostgreSQL" or column.sort in ("number", "time"):
        return text
    # A huge value stays on the server. What comes instead is too long as well, and as distinct.
    stand_in = f"rpad(md5({text}), {settings.max_article_bytes + 33}, '.')"
    is_huge = f"octet_length({text}) > {most_raw_bytes(settings)}"
    return f"CASE WHEN {is_huge} THEN {stand_in} ELSE {text} END"


def _table(found: dict[Table, list[str]], name: str, settings: SourceSettings) -> Table:
    with_text = [each for each in found if map_columns(found[each], settings.columns).has_text]
    for candidates in (with_text, article_tables(found), list(found)):
        if not settings.table and len(candidates) == 1:
            return candidates[0]
    for spell in (str, lambda text: text.replace('"', "").casefold()):
        for table in found:
            if spell(settings.table) in map(spell, (table.name, ".".join(table))):
                return table
    cause = f"has no table {settings.table}" if settings.table else "needs a table or a query"
    listed = ", ".join(".".join(table) for table in (with_text or list(found))[:30]) or "none"
    raise InputError(
        f"{name} {cause}. Tables that may hold articles: {listed}.\n"
        "Name one, as in --set 'source.table=\"NAME\"', or set source.query."
    )


def cut(source: Source, selection: Selection, settings: SourceSettings) -> Iterator[Chunk]:
    with _opened(source, settings, selection.snapshot) as database:
        batches = database.batches(selection.sql)
        yield from tables.cut(batches, selection.names, selection.as_json, selection.row_noun)
