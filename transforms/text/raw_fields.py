"""From a column of raw fields to plain text, by way of the rules on markup."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import Flags, are_filled, chosen, matching, replaced
from newsmill.transforms.text.plain import field
from newsmill.transforms.text.rules.rule import Rule


class PlainFields(NamedTuple):
    """Plain texts, the rows that may match a later rule's cue, and the rows that had markup."""

    texts: pa.Array
    cued: Flags
    had_markup: Flags


def plain_fields(
    raw: pa.Array, is_plain: Flags, rules: Sequence[Rule], edits: Mapping[str, Counter[int]]
) -> PlainFields:
    """Make a column plain text, and add to `edits`. Most rows cost one search for all cues."""
    on_markup = [rule for rule in rules if rule.on == "markup"]
    markup_cues = [field.ESCAPED_CUE, *(rule.cue or "" for rule in on_markup)]
    cues = [rule.cue for rule in rules if rule.cue and rule.on in ("field", "body")]
    cued = matching(raw, _any_of([field.CUE, *markup_cues, *cues]))
    had_markup = np.zeros(len(raw), np.bool_)
    if not cued.any():
        return PlainFields(raw, cued, had_markup)

    some = raw.filter(cued)
    texts = some.to_pylist()
    ruled = matching(some, _any_of(markup_cues)) & are_filled(some) & ~is_plain[cued]
    markups = [field.unescaped(text) for text in chosen(some, ruled)]
    rows = np.flatnonzero(cued)[ruled].tolist()
    for rule in on_markup:
        _apply(rule, markups, rows, edits[rule.name])
    for at, markup in zip(np.flatnonzero(ruled).tolist(), markups, strict=True):
        texts[at] = markup

    results = (
        (field.clean_plain_text(text), False) if as_it_is else field.read_field(text)
        for text, as_it_is in zip(texts, is_plain[cued].tolist(), strict=True)
    )
    read, had_markup[cued] = zip(*results, strict=True)
    plain = pa.array(read, raw.type)
    column = replaced(raw, cued, plain)
    cued[cued] = matching(plain, _any_of(cues))
    return PlainFields(column, cued, had_markup)


def _apply(rule: Rule, markups: list[str], rows: list[int], edits: Counter[int]) -> None:
    """Change `markups` in place. An edit counts the characters of text, not of tags."""
    is_cued = matching(pa.array(markups, pa.large_string()), rule.cue or "")
    for at in np.flatnonzero(is_cued).tolist():
        if (old := markups[at]) and (new := rule.change(old)) != old:
            markups[at] = new
            before, after = field.clean_field(old), field.clean_field(new)
            if before != after:
                edits[rows[at]] += len(before) - len(after)


def _any_of(cues: Iterable[str]) -> str:
    return "|".join(f"(?:{cue})" for cue in cues)
