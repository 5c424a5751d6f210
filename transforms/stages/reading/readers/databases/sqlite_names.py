"""SQLite takes a name in double quotes for a text if no column has it, which hides a slip."""

import re

_IN_QUOTES = r'"(?:[^"]|"")*"'
_TOKEN = re.compile(
    rf"""'[^']*' | `[^`]*` | \[[^\]]*\] | --[^\n]* | /\*.*?\*/
    | (?: [=<>] | \b(?:LIKE|GLOB|MATCH|IS|IS\s+NOT|THEN|ELSE|BETWEEN) ) \s* {_IN_QUOTES}
    | \bIN \s* \( (?: \s* {_IN_QUOTES} \s* ,? )+
    | (?P<name> (?="[^\W\d]) {_IN_QUOTES} )
    | {_IN_QUOTES}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def with_strict_names(sql: str) -> str:
    """The same SQL with its names in backticks, which SQLite never takes for texts.

    What stands where people mean a value, or starts with no letter, may still be a text.

    >>> with_strict_names('SELECT "titel" || " " FROM items WHERE "lang" = "en"')
    'SELECT `titel` || " " FROM items WHERE `lang` = "en"'
    """

    def respelled(token: re.Match[str]) -> str:
        if not token["name"]:
            return token[0]
        return "`" + token["name"][1:-1].replace('""', '"').replace("`", "``") + "`"

    return _TOKEN.sub(respelled, sql)
