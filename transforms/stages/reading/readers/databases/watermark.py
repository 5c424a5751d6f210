"""Reading only the rows whose `source.watermark` is not far below the last run's highest."""

import json
import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from newsmill.transforms.base import hashing
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.dates import timestamp
from newsmill.transforms.stages.reading.readers.database import Column, Database, quoted, text_rows
from newsmill.transforms.stages.reading.readers.databases.sqlite import SQLite

_EPOCH = datetime(1970, 1, 1)


class Advance(NamedTuple):
    """The `condition` for tonight's rows, if not all are read, and the mark for the next run."""

    condition: str = ""
    watermark: str = ""


def advance(
    database: Database,
    name: str,
    relation: str,
    columns: list[Column],
    settings: SourceSettings,
    stored: str | None,
) -> Advance:
    column, is_time = _column(database, name, relation, columns, settings.watermark)
    # SQLite keeps times as text, in which an offset or a T would spoil the order.
    value = f"datetime({column})" if is_time and isinstance(database, SQLite) else column
    [[text]] = text_rows(database, f"SELECT CAST(max({value}) AS TEXT) FROM {relation}")
    highest = _seconds(text) if is_time else _floor(text)
    if highest is None:
        return Advance()
    # A mark says nothing about another table, or about columns that were not read then.
    of = hashing.identity([relation, column, str(is_time), str(sorted(settings.columns.items()))])
    mark = json.dumps({"of": of, "highest": highest})
    last = json.loads(stored) if stored else {}
    # Where the highest value fell, the table may have been restored or numbered anew.
    if last.get("of") != of or highest < last["highest"]:
        return Advance("", mark)
    least = last["highest"] - settings.watermark_overlap
    if is_time:
        moment = _EPOCH + timedelta(seconds=max(least, 0))
        least = f"'{moment}'"
    return Advance(f"({value} >= {least} OR {value} IS NULL)", mark)


def _column(
    database: Database, name: str, relation: str, columns: list[Column], wanted: str
) -> tuple[str, bool]:
    alike = [column for column in columns if column.name.casefold() == wanted.casefold()]
    if not alike:
        names = ", ".join(column.name for column in columns)
        raise InputError(f"{name} has no column {wanted} for source.watermark, only: {names}.")
    found = max(alike, key=lambda column: column.name == wanted)
    column, sort = quoted(found.name), found.sort
    if isinstance(database, SQLite):
        sql = f"SELECT typeof(max({column})), datetime(max({column})) FROM {relation}"
        [[stored_as, moment]] = text_rows(database, sql)
        sort = "number" if stored_as in ("integer", "real", "null") else "time" if moment else sort
    if sort not in ("number", "time"):
        raise InputError(f"source.watermark needs a column of numbers or times. {wanted} is not.")
    return column, sort == "time"


def _seconds(text: str) -> int | None:
    """A time as Unix seconds, capped at now: a row dated next year must not hide earlier ones."""
    moment = timestamp(text)
    now = datetime.now(UTC).replace(tzinfo=None)
    return None if moment is None else int((min(moment, now) - _EPOCH).total_seconds())


def _floor(text: str) -> int | None:
    return math.floor(Decimal(text)) if text and Decimal(text).is_finite() else None
