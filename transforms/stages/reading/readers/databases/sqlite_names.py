"""SQLite takes a name in double quotes for a text if no column has it, which hides a slip."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from newsmill.transforms.stages.reading.columns import map_columns

_IN_QUOTES = r'"(?:[^"]|"")*"'
_TOKEN = re.compile(
    rf"""'[^']*' | `[^`]*` | \[[^\]]*\] | --[^\n]* | /\*.*?\*/
    | (?: [=<>] | \b(?:LIKE|GLOB|MATCH|IS|IS\s+NOT|BETWEEN) ) \s* {_IN_QUOTES}
    | \bIN \s* \( (?: \s* {_IN_QUOTES} \s* ,? )+
    | (?P<name> (?="[^\W\d]) {_IN_QUOTES} )
        (?= \s* (?P<compared> [=<>!] | (?:IS|IN|LIKE)\b ) | \s+ AS \s+ \W? (?P<alias>\w+) | )
    | {_IN_QUOTES}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# A query may well give all its rows the same one of these.
_SHARED_LABELS = {"lang", "feed", "split"}


def with_strict_names(sql: str, columns: Collection[str]) -> str:
    """The same SQL with what is meant as a name in backticks, which SQLite never takes for a text.

    It is so meant if it resembles a column, is compared, or fills a field that differs by row.

    >>> with_strict_names('SELECT "titel", "en" AS lang FROM a WHERE "kind" = "news"', ["title"])
    'SELECT `titel`, "en" AS lang FROM a WHERE `kind` = "news"'
    """
    known = [name.lower() for name in columns]

    def respelled(token: re.Match[str]) -> str:
        if not token["name"]:
            return token[0]
        name = token["name"][1:-1].replace('""', '"')
        fields = map_columns([name, token["alias"] or ""], {}).columns.keys()
        is_meant = token["compared"] or fields - _SHARED_LABELS
        if is_meant or get_close_matches(name.lower(), known, cutoff=0.8):
            return "`" + name.replace("`", "``") + "`"
        return token[0]

    return _TOKEN.sub(respelled, sql)
