"""What the rules and filters did, for the summary of a run and for the report."""

from collections import Counter, defaultdict
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from newsmill.transforms.corpus.reasons import Reason, label

_DROPS = f"""
SELECT reason, if(reason = '{Reason.FILTERED}', detail, NULL), lang, count(*)
FROM dropped WHERE run >= ? GROUP BY ALL ORDER BY ALL
"""
_RULES = """
SELECT rule, count(*) AS articles, sum(removed_chars)
FROM edits WHERE run >= ? GROUP BY rule ORDER BY articles DESC, rule
"""


class Drop(NamedTuple):
    """A kind of drop: a reason, and for `filtered` one filter."""

    label: str
    reason: str


def drops_since(db: DuckDBPyConnection, run: int) -> dict[Drop, Counter[str | None]]:
    """The rows that were dropped from this run on, by kind and language."""
    counts: dict[Drop, Counter[str | None]] = defaultdict(Counter)
    for reason, detail, lang, count in db.execute(_DROPS, [run]).fetchall():
        counts[Drop(label(reason, detail), reason)][lang] += count
    return counts


def edits_since(db: DuckDBPyConnection, run: int) -> list[tuple[str, int, int]]:
    """Each rule with the articles that it changed from this run on, and the characters removed."""
    return db.execute(_RULES, [run]).fetchall()
