"""Applying the rules on lines, of which only the few with a keyword pass through Python."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.keywords import having
from newsmill.transforms.base.columns.lines import Lines
from newsmill.transforms.base.columns.texts import TEXT, flags, replaced
from newsmill.transforms.text.edits import Edits
from newsmill.transforms.text.rules.rule import Rule


def with_line_rules(
    texts: pa.Array, titles: pa.Array, rules: Sequence[Rule], edits: Edits
) -> pa.Array:
    """Apply `rules` to each line but an article's title, and add to `edits`."""
    lines = Lines.of(texts)
    by_rule = having(lines.texts, *(rule.keywords for rule in rules))
    cued = np.array(by_rule.any(axis=0))
    numbers = np.flatnonzero(cued)
    rows, some = lines.rows(numbers), lines.texts.take(numbers)
    is_title = lines.starts[rows] == numbers
    firsts = pc.ascii_rtrim(some.filter(is_title), "\n")
    is_title[is_title] = flags(pc.equal(firsts, titles.take(rows[is_title])))
    current, changed = some.to_pylist(), np.zeros(len(numbers), np.bool_)
    for rule, has_keyword in zip(rules, by_rule[:, numbers] & ~is_title, strict=True):
        change = cache(rule.change)  # A site's lines come again in article after article.
        # What a rule has changed may now have the keyword of another.
        for at in np.flatnonzero(has_keyword | changed).tolist():
            old = current[at]
            if old and edits.accepts(rule.name, int(rows[at]), old, new := change(old)):
                current[at], changed[at] = new, True
    if not changed.any():
        return texts
    new_lines = replaced(lines.texts, cued, pa.array(current, TEXT))
    return pc.ascii_rtrim(lines._replace(texts=new_lines).joined(), "\n")
