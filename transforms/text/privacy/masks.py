"""The kinds of personal data, and replacing each value by its kind's placeholder."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import TEXT, chosen, matching, replaced, whole
from newsmill.transforms.text.privacy.accounts import cards, ibans
from newsmill.transforms.text.privacy.emails import emails
from newsmill.transforms.text.privacy.ip_addresses import ip_addresses
from newsmill.transforms.text.privacy.phones import phones
from newsmill.transforms.text.privacy.placeholders import PLACEHOLDERS
from newsmill.transforms.text.privacy.surroundings import Span, before


class Kind(NamedTuple):
    """A kind of personal data. `find` gets narrow text, and only if that matches the RE2 `cue`."""

    name: str
    find: Callable[[str], Iterator[Span]]
    cue: str

    @property
    def placeholder(self) -> str:
        return PLACEHOLDERS[self.name]


class Value(NamedTuple):
    start: int
    end: int
    kind: Kind


_DIGIT = "[0-9０-９]"
_GAP = r"[ ./()\-．／（）－‐-―−ーｰ\x{a0}\x{2009}\x{202f}\x{3000}]"
_HEX = "[0-9A-Fa-f０-９Ａ-Ｆａ-ｆ]"


def _digits(count: int) -> str:
    return f"(?:{_DIGIT}{_GAP}{{0,4}}){{{count - 1}}}{_DIGIT}"


# Of two that overlap, the earlier one counts: a part of an IBAN looks like a phone number.
KINDS = (
    Kind("email", emails, r"[^\s][@＠]|(?i:[\[({（［][aäａ][tｔ][\])}）］])"),
    Kind("iban", ibans, _digits(7)),
    Kind("card", cards, _digits(14)),
    Kind(
        "ip",
        ip_addresses,
        f"(?:{_DIGIT}+[.．]){{3}}{_DIGIT}|[23２３]{_HEX}{{3}}(?:[:：]+{_HEX}+){{2}}",
    ),
    Kind("phone", phones, _digits(7)),
)

_NARROW = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys("‐‑‒–—―−ーｰ", "-") | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
# A long vowel's mark is a hyphen only between digits.
_WIDE = re.compile(r"[！-～‐-―−ーｰ\xa0\u2009\u202f\u3000](?:(?<![ーｰ])|(?<=\d.)(?=\d))")
_IN_A_LINK = re.compile(
    r"(?:://|[A-Za-z0-9]\.[a-z]{2,}(?=/)|\b10\.[0-9]{4,})[!-'*-~]*[/?#][!-'*-~]*\Z"
)
_LONGEST_LINK = 300


def masked(texts: Iterable[str], kinds: Collection[str] = PLACEHOLDERS.keys()) -> list[str]:
    """The texts with a placeholder for each value of these kinds.

    >>> masked(["お問い合わせは０３－１２３４－５６７８かinfo@news.exampleへ"])
    ['お問い合わせは[PHONE]か[EMAIL]へ']
    """
    return list(mask_all(pa.array(texts, TEXT), kinds).to_pylist())


def mask_all(texts: pa.Array, kinds: Collection[str]) -> pa.Array:
    """`masked`, for a column."""
    return with_placeholders(texts, find_values(texts, kinds))


def find_values(texts: pa.Array, kinds: Collection[str]) -> dict[int, list[Value]]:
    """The values of these kinds in a column, by row and in their order."""
    if not kinds or texts.null_count == len(texts):
        return {}
    # All kinds are looked for, so that one which the user keeps is not taken for another.
    is_cued = matching(texts, _any_cue())
    if not len(some := whole(texts.filter(is_cued))):
        return {}
    cues = {cue: matching(some, cue).tolist() for cue in {kind.cue for kind in KINDS}}
    found = {}
    for at, (row, text) in enumerate(zip(np.flatnonzero(is_cued), some.to_pylist(), strict=True)):
        values = _values_in(text, [kind for kind in KINDS if cues[kind.cue][at]])
        if values := [value for value in values if value.kind.name in kinds]:
            found[int(row)] = values
    return found


def with_placeholders(texts: pa.Array, values: dict[int, list[Value]]) -> pa.Array:
    where = np.zeros(len(texts), np.bool_)
    where[list(values)] = True
    return replaced(texts, where, map(_replaced, chosen(texts, where), values.values()))


@cache
def _any_cue() -> str:
    return "|".join(sorted({f"(?:{kind.cue})" for kind in KINDS}))


def _values_in(text: str, kinds: list[Kind]) -> list[Value]:
    # One character for one, so that positions hold for both.
    narrow = _WIDE.sub(lambda wide: _NARROW[wide[0]], text)
    values: list[Value] = []
    for kind in kinds:
        found = [
            Value(start, end, kind)
            for start, end in sorted(kind.find(narrow))
            if kind.name == "email" or not _is_in_a_link(text, start)
        ]
        narrow = _replaced(narrow, found, lambda value: "|" * (value.end - value.start))
        values += found
    return sorted(values)


def _is_in_a_link(text: str, start: int) -> bool:
    """Whether a position is in the path of a web address or a DOI."""
    return bool(_IN_A_LINK.search(before(text, start, _LONGEST_LINK)))


def _replaced(
    text: str, values: list[Value], by: Callable[[Value], str] = lambda v: v.kind.placeholder
) -> str:
    parts, done = [], 0
    for value in values:
        parts += [text[done : value.start], by(value)]
        done = value.end
    return "".join([*parts, text[done:]])
