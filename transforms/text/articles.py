"""Cleaning articles, a column at a time: plain text, then the rules, then one composed text."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.keywords import having
from newsmill.transforms.base.columns.texts import (
    TEXT,
    Flags,
    are_filled,
    blanked,
    chosen,
    flags,
    matching,
    replaced,
)
from newsmill.transforms.text.by_lines import with_line_rules
from newsmill.transforms.text.composition.compose import are_excerpts, compose_all
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.raw_fields import plain_fields
from newsmill.transforms.text.rules import RULES
from newsmill.transforms.text.rules.rule import Rule


class Cleaned(NamedTuple):
    """Clean articles as columns. `fields` are the three plain fields that `text` is made from."""

    title: pa.Array
    text: pa.Array
    fields: tuple[pa.Array, ...]
    had_markup: Flags

    def rows_where(self, where: Flags) -> "Cleaned":
        if where.all():
            return self
        title, text, *fields = (
            each.filter(where) for each in (self.title, self.text, *self.fields)
        )
        return Cleaned(title, text, tuple(fields), self.had_markup[where])


class _Column(NamedTuple):
    """Texts, and the rows that may match a rule's cue. All others are known not to."""

    texts: pa.Array
    cued: Flags


def clean_articles(
    titles: pa.Array,
    descriptions: pa.Array,
    contents: pa.Array,
    rules: Sequence[Rule] = RULES,
    are_plain: Sequence[Flags] = (),
    edits: Edits | None = None,
) -> Cleaned:
    """Clean articles, and add to `edits`. `are_plain` has each field's rows that are no HTML."""
    are_plain = are_plain or [np.zeros(len(titles), np.bool_)] * 3
    edits = edits or Edits()

    def with_rules(on: str, column: _Column, *others: pa.Array) -> _Column:
        for rule in rules:
            if rule.on == on:
                column = _apply(rule, column, others, edits)
        return column

    is_copy = flags(pc.equal(descriptions, contents)) & are_filled(contents)
    raws = (titles, blanked(descriptions, is_copy), contents)
    plain = [plain_fields(*each, rules, edits) for each in zip(raws, are_plain, strict=True)]
    title, description, content = (
        with_rules("field", _Column(each.texts, each.cued)) for each in plain
    )
    both = pc.if_else(is_copy, content.texts, description.texts) if is_copy.any() else None
    fields = (title.texts, description.texts if both is None else both, content.texts)

    # Before the body loses its footer, since the excerpt's cut may lie inside one.
    is_excerpt = are_excerpts(description.texts, content.texts)
    description = description._replace(texts=blanked(description.texts, is_excerpt))
    body = (with_rules("body", column, title.texts).texts for column in (description, content))
    text = _with_last_rules(compose_all(title.texts, *body), title.texts, rules, edits)
    had_markup = np.logical_or.reduce([each.had_markup for each in plain])
    return Cleaned(title.texts, text, fields, had_markup)


def clean_article(title: str, description: str, content: str) -> str:
    r"""The clean text of one article.

    >>> clean_article("朝市が復活", "五年ぶりに開か…", "<p>五年ぶりに開かれた。</p>")
    '朝市が復活\n五年ぶりに開かれた。'
    """
    columns = (pa.array([each], TEXT) for each in (title, description, content))
    return str(clean_articles(*columns).text[0].as_py())


def _with_last_rules(
    texts: pa.Array, titles: pa.Array, rules: Sequence[Rule], edits: Edits
) -> pa.Array:
    """Apply the rules on composed texts. Those on lines that follow each other share a search."""
    last = (rule for rule in rules if rule.on in ("article", "line"))
    for on, group in groupby(last, attrgetter("on")):
        if on == "line":
            texts = with_line_rules(texts, titles, list(group), edits)
            continue
        for rule in group:
            texts = _apply(rule, _Column(texts, are_filled(texts)), (), edits).texts
    return texts


def _apply(rule: Rule, column: _Column, others: Sequence[pa.Array], edits: Edits) -> _Column:
    where = are_filled(column.texts)
    if rule.cue:
        where &= column.cued
        where[where] = matching(
            column.texts if where.all() else column.texts.filter(where), rule.cue
        )
    if rule.keywords:
        where &= having(column.texts, rule.keywords)[0]
    if rule.sieve:
        where &= rule.sieve(column.texts)
    before = chosen(column.texts, where)
    results = map(rule.change, before, *(chosen(each, where) for each in others))
    changed, after = np.zeros_like(where), []
    for row, old, new in zip(np.flatnonzero(where).tolist(), before, results, strict=True):
        if edits.accepts(rule.name, row, old, new):
            changed[row] = True
            after.append(new)
    if not changed.any():
        return column
    # What a rule has changed may now match the cue of another.
    return _Column(replaced(column.texts, changed, after), column.cued | changed)
