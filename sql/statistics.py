"""The named statistics: a `.sql` file each, whose first line says what it shows."""

from importlib.resources import files

from newsmill.transforms.base.conditions import literal
from newsmill.transforms.errors import InputError


def statistics() -> dict[str, str]:
    found = files("newsmill.sql").joinpath("stats").iterdir()
    queries = {file.name.removesuffix(".sql"): file for file in found if file.name.endswith(".sql")}
    return {name: queries[name].read_text("utf-8") for name in sorted(queries)}


def statistic_query(name: str | None) -> str:
    """Without a name, the query that lists the statistics."""
    if name is None:
        return _index_query()
    known = statistics()
    if name not in known:
        raise InputError(f"There is no statistic {name}. Choose from: {', '.join(known)}.")
    return known[name]


def _index_query() -> str:
    rows = ", ".join(
        f"({literal(name)}, {literal(query.splitlines()[0].removeprefix('-- '))})"
        for name, query in statistics().items()
    )
    return f"FROM (VALUES {rows}) AS statistics(name, shows)"
