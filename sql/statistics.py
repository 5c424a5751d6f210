"""The named statistics: a `.sql` file each, whose first line says what it shows."""

from importlib.resources import files

from newsmill.sql.flaws import FEED_LOSSES, FEED_SUMS, SHARES
from newsmill.transforms.base import storage
from newsmill.transforms.base.conditions import literal
from newsmill.transforms.corpus.documents import how_to_get_signals
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.corpus.schemas import DOCUMENTS
from newsmill.transforms.errors import InputError

# How many documents have each value: far fewer rows than documents, and all quantiles are exact.
_SIGNAL_VALUES = f"""
SELECT signal, lang, value, count(*) AS documents
FROM (
    SELECT lang, COLUMNS(lambda name: name NOT IN {(*DOCUMENTS.names, "input_ids")})::DOUBLE
    FROM documents
) UNPIVOT (value FOR signal IN (COLUMNS(* EXCLUDE lang)))
GROUP BY ALL
"""

_BLANKS = {
    "flaws": ", ".join(f'round(sum("{x}") / greatest(1, sum(tokens)), 3) AS "{x}"' for x in SHARES),
    "feed_sums": f"(SELECT {FEED_SUMS.format(documents='documents')})",
    "feed_losses": f"(SELECT {FEED_LOSSES.format(dropped='dropped')})",
    "signal_values": _SIGNAL_VALUES,
}
_NEED_SIGNALS = ("quality", "signals")


def statistics(**blanks: str) -> dict[str, str]:
    """The queries by name. `blanks` name other relations for them to read."""
    found = files("newsmill.sql").joinpath("stats").iterdir()
    queries = {file.name.removesuffix(".sql"): file for file in found if file.name.endswith(".sql")}
    filled = _BLANKS | blanks
    return {name: queries[name].read_text("utf-8").format_map(filled) for name in sorted(queries)}


def statistic_query(name: str | None, corpus: str, version: int | None) -> str:
    """Without a name, the query that lists the statistics."""
    if name is None:
        return _index_query()
    known = statistics()
    if name not in known:
        raise InputError(f"There is no statistic {name}. Choose from: {', '.join(known)}.")
    if name in _NEED_SIGNALS and not read_manifest(storage.absolute(corpus), version).has_signals:
        raise InputError(how_to_get_signals(corpus))
    return known[name]


def _index_query() -> str:
    rows = ", ".join(
        f"({literal(name)}, {literal(query.splitlines()[0].removeprefix('-- '))})"
        for name, query in statistics().items()
    )
    return f"FROM (VALUES {rows}) AS statistics(name, shows)"
