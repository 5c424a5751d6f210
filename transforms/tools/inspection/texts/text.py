"""One text, and its language where nothing names it."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from newsmill.transforms.base import hashing
from newsmill.transforms.text.language_detection import detect
from newsmill.transforms.text.languages import UNDETERMINED

_ENOUGH_TO_DETECT = 2_000
_LANGUAGES = {
    name: names[0]
    for names in (
        ("en", "eng", "english"),
        ("de", "deu", "ger", "german"),
        ("fr", "fra", "fre", "french"),
        ("ja", "jpn", "japanese"),
    )
    for name in names
}


class Text(NamedTuple):
    """A text to tokenize. `key` orders texts at random, and `read` raises for a malformed row."""

    name: str
    lang: str
    key: bytes
    read: Callable[[], str]
    split: str | None = None


def verbatim(name: str, lang: str | None, text: str, split: str | None = None) -> Text:
    if lang is None or lang == UNDETERMINED:
        lang = detect(text[:_ENOUGH_TO_DETECT])
    return Text(name, lang, hashing.key(text), lambda: text, split)


def language_in_name(path: str) -> str | None:
    """
    >>> [language_in_name(name) for name in ("de/news-ref.jpn.txt", "train.en", "tour-de-ski.txt")]
    ['ja', 'en', None]
    """
    name = os.path.basename(path).lower().removesuffix(".txt").removesuffix(".md")
    return _LANGUAGES.get(re.split(r"[._-]", name)[-1])


def labelled(argument: str) -> tuple[str | None, str]:
    """
    >>> labelled("es=noticias.txt"), labelled("lang=ja/part.txt")
    (('es', 'noticias.txt'), (None, 'lang=ja/part.txt'))
    """
    given = re.fullmatch(r"([a-z]{2,3})=(.+)", argument)
    return (given[1], given[2]) if given and not os.path.exists(argument) else (None, argument)
