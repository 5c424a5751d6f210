"""What the rules, filters and benchmarks did, for a run's summary, the report and the card."""

from collections import Counter, defaultdict
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.reasons import NAMED, Reason, label

_DROPS = f"""
SELECT reason, if(reason IN {NAMED}, detail, NULL), lang, count(*)
FROM dropped WHERE run >= ? GROUP BY ALL ORDER BY ALL
"""
_RULES = """
SELECT rule, count(*) AS articles, sum(removed_chars)
FROM edits WHERE run >= ? GROUP BY rule ORDER BY articles DESC, rule
"""
_BENCHMARKS = f"SELECT detail, count(*) FROM dropped WHERE reason = '{Reason.BENCHMARK}' GROUP BY 1"

BENCHMARK_HEADER = ["benchmark", "items", "too short", "rows dropped"]


class Drop(NamedTuple):
    """A kind of drop: a reason, and one filter or benchmark."""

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


def benchmark_rows(db: DuckDBPyConnection, manifest: Manifest) -> list[list[str]]:
    """The cells under `BENCHMARK_HEADER`."""
    dropped = dict(db.sql(_BENCHMARKS).fetchall()) if manifest.benchmarks else {}
    return [
        [x.name, *(f"{n:,}" for n in (x.n_items, x.n_too_short, dropped.get(x.name, 0)))]
        for x in manifest.benchmarks
    ]
