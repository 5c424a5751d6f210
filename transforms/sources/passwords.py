"""Keeping a database's password out of all that is shown or stored."""

import re

# Up to the last @, since people leave an @ or a / in a password unescaped.
_IN_ADDRESS = re.compile(r"(://[^:/]*):.*@", re.DOTALL)
_AS_PARAMETER = re.compile(r"(?<=[?&])\w*password=[^&]*(?:&(?!\w+=)[^&]*)*&?", re.IGNORECASE)
_AS_KEYWORD = re.compile(r"(?<![^\s;])\w*password\s*=\s*(?:'(?:\\.|[^'])*'|\S*)", re.IGNORECASE)


def without_password(argument: str) -> str:
    """The same text, less the password of an address in it.

    >>> without_password("postgresql://me:p@ss@db.example/news?password=x&sslmode=require")
    'postgresql://me@db.example/news?sslmode=require'
    """
    shown = argument
    if "://" in shown:
        shown = _IN_ADDRESS.sub(r"\1@", _AS_PARAMETER.sub("", shown))
    shown = _AS_KEYWORD.sub("", shown)
    return shown if shown == argument else shown.rstrip("?& ")
