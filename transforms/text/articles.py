"""The text rules for whole columns.

Most articles need no rule. Each rule's module has a *cue*: an RE2 pattern that matches every text
which the rule would change. Only texts with a cue go through the rules themselves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.characters import CharacterMap
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import (
    Flags,
    are_filled,
    as_lines,
    chosen,
    flags,
    matching,
    replaced,
    slices_of,
    text,
    whole,
)
from newsmill.transforms.text.composition import compose, cuts
from newsmill.transforms.text.composition.comparison import comparable
from newsmill.transforms.text.composition.title import SITE_NAME_CUE, may_repeat, opening_chars
from newsmill.transforms.text.fold import fold
from newsmill.transforms.text.plain import field

_FOLD, _COMPARABLE = CharacterMap(fold), CharacterMap(comparable)
_ALL = 2**62


class CleanedColumns(NamedTuple):
    """As `Cleaned`."""

    title: pa.Array
    text: pa.Array
    fields: tuple[pa.Array, pa.Array, pa.Array]
    had_markup: Flags


def fold_all(texts: pa.Array) -> pa.Array:
    results = []
    for some in slices_of(texts):
        folded, left = _FOLD(some)
        results.append(replaced(folded, left, map(fold, chosen(some, left))))
    return whole(pa.chunked_array(results))


def clean_articles(titles: pa.Array, descriptions: pa.Array, contents: pa.Array) -> CleanedColumns:
    """What `clean_article` gives for each row."""
    is_copy = flags(pc.equal(descriptions, contents)) & are_filled(contents)
    title, in_title, _ = _read_fields(titles)
    description, in_description, with_ending = _read_fields(_without(descriptions, is_copy))
    content, in_content, ending_in_content = _read_fields(contents)
    has_both = are_filled(description) & are_filled(content)
    body = _without(pc.if_else(are_filled(content), content, description), has_both)
    with_ending = (with_ending | ending_in_content) & ~has_both
    body = _each(compose.without_endings, body, with_ending, body, title)
    texts = as_lines(title, body)
    texts = _each(_titled, texts, _may_repeat(title, body), title, body)
    if has_both.any():
        folded, odd = _COMPARABLE(content, np.where(has_both, _ALL, 0))
        folded = pc.if_else(odd, text(None), folded) if odd.any() else folded
        texts = _each(compose.from_fields, texts, has_both, title, description, content, folded)
    if is_copy.any():
        description = pc.if_else(is_copy, content, description)
    had_markup = in_title | in_description | in_content
    return CleanedColumns(title, texts, (title, description, content), had_markup)


def _each(rule: Callable[..., str], others: pa.Array, where: Flags, *columns: pa.Array) -> pa.Array:
    return replaced(others, where, map(rule, *(chosen(each, where) for each in columns)))


def _titled(title: str, body: str) -> str:
    return compose.compose(title, "", body)


def _without(texts: pa.Array, where: Flags) -> pa.Array:
    return pc.if_else(where, text(""), texts) if where.any() else texts


def _read_fields(raw: pa.Array) -> tuple[pa.Array, Flags, Flags]:
    """The plain texts, which of them had markup, and which may have an ending."""
    cued = matching(raw, f"{field.CUE}|{compose.ENDING_CUE}")
    had_markup, with_ending = np.zeros((2, len(raw)), np.bool_)
    if not cued.any():
        return raw, had_markup, with_ending
    read, had_markup[cued] = zip(*map(field.read_field, chosen(raw, cued)), strict=True)
    plain = pa.array(read, raw.type)
    with_ending[cued] = matching(plain, compose.ENDING_CUE)
    return replaced(raw, cued, plain), had_markup, with_ending


def _may_repeat(titles: pa.Array, bodies: pa.Array) -> Flags:
    asked = are_filled(titles) & are_filled(bodies)
    if not asked.any():
        return asked
    reach = opening_chars(lengths(titles)) * asked
    keys, odd_title = _COMPARABLE(titles, reach)
    openings, odd_body = _COMPARABLE(bodies, reach)
    found = asked & (odd_title | odd_body | matching(titles, cuts.CUE))
    asked &= ~found
    headlines = matching(bodies, "\n") | matching(titles, SITE_NAME_CUE)
    columns = chosen(keys, asked), chosen(openings, asked), headlines[asked].tolist()
    found[asked] = list(map(may_repeat, *columns))
    return found
