"""Keeping a database's password out of all that is shown or stored."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

_HOST = r"(?:[\w.%-]*|\[[^\]@]*\])(?::\d+)?"
# People leave an @ or a / in a password unescaped. So unless the rest is a proper address,
# whose parameters may have an @ of their own, the password goes up to the last one.
_WITH_PARAMETERS = re.compile(rf"((?:[^?]*@)?{_HOST}(?:,{_HOST})*(?:/[^?@]*)?)(\?\w+=.*)", re.S)
_IN_FRONT = re.compile(r"([^:/]*):(.*)(@.*)", re.S)
_AS_PARAMETER = re.compile(r"(?<=[?&])(\w*password)=([^&]*(?:&(?!\w+=)[^&]*)*)&?", re.I)
_MISTYPED = re.compile(r"\b(postgres(?:ql)?)(?::/?|//)(?=[^/:]+:.*@)")
_AS_KEYWORD = re.compile(r"(?<![^\s;])\w*password\s*=\s*(?:'(?:\\.|[^'])*'|\S*)", re.I)


def split_passwords(address: str) -> tuple[str, dict[str, str]]:
    """The address without its passwords, and those passwords, URL-escaped, by parameter name."""
    scheme, separator, rest = address.partition("://")
    passwords = {name.lower(): value for name, value in _AS_PARAMETER.findall(rest)}
    if passwords:
        rest = _AS_PARAMETER.sub("", rest).rstrip("?&")
    proper = _WITH_PARAMETERS.fullmatch(rest)
    location, parameters = proper.groups() if proper else (rest, "")
    if found := _IN_FRONT.fullmatch(location):
        location = found[1] + found[3]
        passwords.setdefault("password", found[2])
    escaped = {
        name: quote(unquote(value, errors="surrogateescape"), safe="", errors="surrogateescape")
        for name, value in passwords.items()
    }
    return scheme + separator + location + parameters, escaped


def without_password(argument: str) -> str:
    """The same text, less the password of any address in it.

    >>> without_password("postgresql://me:p@ss@db.example/news?password=x&sslmode=require")
    'postgresql://me@db.example/news?sslmode=require'
    """
    if "://" not in argument:
        argument = _MISTYPED.sub(r"\1://", argument)
    first, *addresses = argument.split("://")
    shown = "".join([first, *(split_passwords(f"://{rest}")[0] for rest in addresses)])
    # A password may itself hold a ://.
    return _AS_KEYWORD.sub("", split_passwords(shown)[0] if shown == argument else shown)


def without_passwords_of(arguments: Iterable[str], message: str) -> str:
    """A message, less the passwords of the command line's arguments that it quotes.

    >>> without_passwords_of(["--runner=postgres://me:x@db"], "'postgres://me:x@db' is no runner")
    "'postgres://me@db' is no runner"
    """
    for argument in arguments:
        value = argument.partition("=")[2] if argument.startswith("-") else argument
        for text in (argument, value):
            if (shown := without_password(text)) != text:
                message = message.replace(text, shown).replace(repr(text), repr(shown))
    return message
