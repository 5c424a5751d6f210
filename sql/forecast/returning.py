"""The dropped rows that changed settings would let in. Of their text only the length is known."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from newsmill.transforms.base.conditions import Condition, enclosed, literal, quoted
from newsmill.transforms.corpus.reasons import Reason, label
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.settings import Changed, Settings
from newsmill.transforms.stages.steps import ActiveSteps

RETURNING_SETTINGS = ("dedupe.near", "dedupe.leak")

_SIMILARITY = r"try_cast(regexp_extract(detail, '^similarity ([\d.]+)', 1) AS DOUBLE)"
_COUNTED = """
SELECT ({known}), coalesce(lang, 'und'), count(*), coalesce(sum(n_chars), 0),
       min_by([coalesce(link, id, doc_id), coalesce(evidence, detail, '')], doc_id)
FROM (SELECT *{values} FROM dropped) WHERE {spared} GROUP BY ALL ORDER BY ALL
"""


class Returning(NamedTuple):
    """The rows of one language and `kind` of drop. Unless `is_sure`, some may stay out."""

    kind: str
    is_sure: bool
    lang: str
    rows: int
    chars: int
    example: list[str]


def returning_rows(
    db: DuckDBPyConnection, settings: Settings, changed: Changed, steps: ActiveSteps
) -> Iterator[Returning]:
    # A filter's evidence opens with the values that it went by.
    values = "".join(
        f", try_cast(regexp_extract(evidence, '^(?:\\w+ = [^;]*; )*?{each.name} = ([^;]*);', 1) "
        f"AS {'BOOLEAN' if each.type == pa.bool_() else 'DOUBLE'}) AS {quoted(each.name)}"
        for each in steps.signal_columns
    )
    for kind, spared, known in _loosened(settings, changed, steps):
        query = _COUNTED.format(known=known, values=values, spared=spared)
        yield from (Returning(kind, *row) for row in db.sql(query).fetchall())


def _loosened(
    settings: Settings, changed: Changed, steps: ActiveSteps
) -> Iterator[tuple[str, str, str]]:
    """Each kind of drop that may take less, SQL for the rows it spares, and for if that is sure."""
    for name in (key.removeprefix("filters.") for key in changed if key.startswith("filters.")):
        meets, is_known = _on_drops(name, steps)
        spared = f"detail = {literal(name)} AND NOT ({is_known} AND {meets} IS TRUE)"
        yield label(Reason.FILTERED, name), f"reason = '{Reason.FILTERED}' AND {spared}", is_known
    spared_by = {}
    if "source.languages" in changed:
        wanted = ", ".join(map(literal, settings.source.languages))
        spared_by[Reason.LANGUAGE] = f"lang IN ({wanted})" if wanted else "true"
    if any(key.startswith(RETURNING_SETTINGS) for key in changed):
        within, across = (min(each, 2) for each in settings.dedupe.thresholds())
        spared_by[Reason.NEAR_DUPLICATE] = f"{_SIMILARITY} < {within}"
        spared_by[Reason.SPLIT_LEAK] = f"{_SIMILARITY} < {across}"
    for reason, spared in spared_by.items():
        yield reason, f"reason = '{reason}' AND {spared}", "true"


def _on_drops(name: str, steps: ActiveSteps) -> tuple[str, str]:
    """SQL for whether a drop meets a filter, and for whether it has the values to tell."""
    condition = next((each.condition for each in steps.all_filters if each.name == name), "false")
    read = set(Condition.checked(condition, steps.filter_columns, name).columns)
    read -= set(DROPPED.schema.names)
    if read - {each.name for each in steps.signal_columns}:
        return "false", "false"
    return enclosed(condition), " AND ".join(["true", *(f"{quoted(x)} NOT NULL" for x in read)])
