"""From a column of raw fields to plain text, by way of the rules on markup."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import (
    TEXT,
    Flags,
    matching,
    replaced,
)
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.plain import field
from newsmill.transforms.text.rules.rule import Rule


class PlainFields(NamedTuple):
    """Plain texts, the rows that may match a later rule's cue, and the rows that had markup."""

    texts: pa.Array
    cued: Flags
    had_markup: Flags


def plain_fields(
    raw: pa.Array, is_plain: Flags, rules: Sequence[Rule], edits: Edits
) -> PlainFields:
    """Make a column plain text, and add to `edits`. Most rows cost one search for all cues."""
    on_raw, on_markup = ([rule for rule in rules if rule.on == on] for on in ("raw", "markup"))
    raw_cues = [rule.cue or "" for rule in on_raw]
    cues = [rule.cue for rule in rules if rule.cue and rule.on in ("field", "body")]
    cued = matching(raw, _any_of([field.CUE, *raw_cues, *cues]))
    had_markup = np.zeros(len(raw), np.bool_)
    if not cued.any():
        return PlainFields(raw, cued, had_markup)

    some = raw.filter(cued)
    ruled = matching(some, _any_of(["<", field.ESCAPED_CUE, *raw_cues])) & ~is_plain[cued]
    rows = np.flatnonzero(cued)
    texts = some.to_pylist()
    markups = [field.unescaped(text) for text in compress(texts, ruled)]
    changed = _changed(markups, rows[ruled].tolist(), [*on_raw, *on_markup], edits)
    results = (
        (field.clean_plain_text(text), False)
        if as_it_is
        else changed.get(row) or field.read_field(text)
        for row, text, as_it_is in zip(rows.tolist(), texts, is_plain[cued].tolist(), strict=True)
    )
    read, had_markup[cued] = zip(*results, strict=True)
    plain = pa.array(read, raw.type)
    column = replaced(raw, cued, plain)
    cued[cued] = matching(plain, _any_of(cues))
    return PlainFields(column, cued, had_markup)


def _changed(
    markups: list[str], rows: list[int], rules: Sequence[Rule], edits: Edits
) -> dict[int, tuple[str, bool]]:
    """What `read_field` gives for the rows that a rule changes. An edit counts text, not tags."""
    read: dict[int, tuple[str, bool]] = {}
    if not (markups and rules):
        return read
    is_cued = matching(pa.array(markups, TEXT), _any_of(rule.cue or "" for rule in rules))
    markups, rows = list(compress(markups, is_cued)), list(compress(rows, is_cued))
    column = None
    for rule in rules if markups else ():
        column = column or pa.array(markups, TEXT)
        for at in np.flatnonzero(matching(column, rule.cue or "")).tolist():
            old, row = markups[at], rows[at]
            is_for_rule = "<" in old if rule.on == "markup" else bool(old)
            if is_for_rule and (new := rule.change(old)) != old:
                before, after = read.get(row) or field.read_field(old), field.read_field(new)
                if before[0] == after[0] or edits.accepts(rule.name, row, before[0], after[0]):
                    markups[at], read[row], column = new, after, None
    return read


def _any_of(cues: Iterable[str]) -> str:
    return "|".join(f"(?:{cue})" for cue in cues)
