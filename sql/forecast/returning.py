"""The dropped rows that changed settings would let in. Of their text only the length is known."""

from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from newsmill.transforms.base.conditions import Condition, enclosed, literal
from newsmill.transforms.corpus.reasons import Reason, label
from newsmill.transforms.corpus.tables import DROPPED
from newsmill.transforms.settings import Changed, Settings
from newsmill.transforms.stages.steps import ActiveSteps

RETURNING_SETTINGS = ("dedupe.near", "dedupe.leak")

_SIMILARITY = r"try_cast(regexp_extract(detail, '^similarity ([\d.]+)', 1) AS DOUBLE)"
_COUNTED = """
SELECT coalesce(lang, 'und'), count(*), coalesce(sum(n_chars), 0),
       min_by([coalesce(link, id, doc_id), coalesce(evidence, detail, '')], doc_id)
FROM dropped WHERE reason = {reason} AND ({condition}) GROUP BY ALL ORDER BY ALL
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
    for reason, name, condition, is_sure in _loosened(settings, changed, steps):
        query = _COUNTED.format(reason=literal(reason), condition=condition)
        for row in db.sql(query).fetchall():
            yield Returning(label(reason, name), is_sure, *row)


def _loosened(
    settings: Settings, changed: Changed, steps: ActiveSteps
) -> Iterator[tuple[Reason, str | None, str, bool]]:
    """Each reason and filter that may take less, SQL for the drops it spares, and if surely."""
    conditions = {each.name: each.condition for each in steps.all_filters}
    for name in (key.removeprefix("filters.") for key in changed if key.startswith("filters.")):
        spared, is_sure = f"detail = {literal(name)}", name not in conditions
        if name in conditions:
            read = Condition.checked(conditions[name], steps.filter_columns, name).columns
            if is_sure := set(read) <= set(DROPPED.schema.names):
                spared += f" AND {enclosed(conditions[name])} IS NOT TRUE"
        yield Reason.FILTERED, name, spared, is_sure
    if "source.languages" in changed:
        wanted = ", ".join(map(literal, settings.source.languages))
        yield Reason.LANGUAGE, None, f"lang IN ({wanted})" if wanted else "true", False
    if any(key.startswith(RETURNING_SETTINGS) for key in changed):
        within, across = (min(each, 2) for each in settings.dedupe.thresholds())
        yield Reason.NEAR_DUPLICATE, None, f"{_SIMILARITY} < {within}", False
        yield Reason.SPLIT_LEAK, None, f"{_SIMILARITY} < {across}", False
