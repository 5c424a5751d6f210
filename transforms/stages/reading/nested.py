"""The text inside a nested value: a JSON object, a struct, or a column of JSON."""

import re
from collections.abc import Sequence
from typing import Any

from newsmill.transforms.stages.reading.columns import OFTEN_NOT_TEXT, Layout, spelling
from newsmill.transforms.stages.reading.rows import tidy
from newsmill.transforms.text import TEXT_FIELDS

# JavaScript leaves half an emoji behind where it cuts a string.
HALF_CHARACTER = re.compile("[\ud800-\udfff]")

# Where APIs keep an object's text: WordPress, Drupal, Feedly, Blogger, and XML turned into JSON.
_TEXT_KEYS = ("rendered", "value", "content", "html", "text", "$t", "#text", "raw")


class NotText(ValueError):
    """A row's value cannot fill its field. The message is the row's fault."""


def text_in(value: Any, field: str, column: str, layout: Layout) -> str:
    """The tidy text that a column's decoded JSON gives a field, or "" if it has none."""
    path = layout.paths.get(field, ())
    if isinstance(value, str) and not path:
        return tidy(value)
    if isinstance(value, str) and value and field in TEXT_FIELDS:
        raise NotText(f"{column} is a text, and source.columns.{field} looks for a path in it")
    value = value_at(value, path)
    if path or field not in OFTEN_NOT_TEXT:
        value = unwrapped(value)
    if isinstance(value, str):
        return tidy(HALF_CHARACTER.sub("", value))
    if value in (None, [], {}) or field in OFTEN_NOT_TEXT:
        return ""
    where, fault = ".".join((column, *path)), "is neither text nor a number"
    if isinstance(value, dict | list):
        step = 0 if isinstance(value, list) else HALF_CHARACTER.sub("", next(iter(value))[:40])
        fault += f' (source.columns.{field} can name a path, such as "{where}.{step}")'
    raise NotText(f"{where} {fault}")


def value_at(value: Any, path: Sequence[str]) -> Any:
    """What `path` leads to, or None. A step is a key in any spelling, or a position in a list.

    >>> value_at({"Blocks": [{"body": "a"}]}, ["blocks", "0", "body"]), value_at("a", ["b"])
    ('a', None)
    """
    for step in path:
        if isinstance(value, dict):
            alike = (key for key in value if spelling(key) == spelling(step))
            value = value.get(step if step in value else next(alike, step))
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def unwrapped(value: Any) -> Any:
    """The text that an object wraps, if it has one of the usual keys. Any other value as it is.

    >>> unwrapped({"rendered": "<p>a</p>", "protected": False}), unwrapped({"words": 7})
    ('<p>a</p>', {'words': 7})
    """
    if not isinstance(value, dict):
        return value
    held = [value[key] for key in _TEXT_KEYS if key in value]
    holds_more = any(each and isinstance(each, dict | list) for each in value.values())
    return next(filter(None, held), None if held and not holds_more else value)
